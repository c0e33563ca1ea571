/* What work will take, for planning. Each call makes a dry run of the work's own code, which allocates and
 * computes nothing, and counts. Only a solver's number of iterations is a guess. With several ranks, each
 * gets the cost of its own tiles, and waits for no other. */
#ifndef LATTASK_COST_H
#define LATTASK_COST_H

#include <lattask/all_to_all.h>
#include <lattask/chain.h>
#include <lattask/dynamics.h>
#include <lattask/gauge_fixing.h>
#include <lattask/hadrons.h>
#include <lattask/hmc.h>
#include <lattask/multigrid.h>
#include <lattask/smooth.h>
#include <lattask/staggered_hadrons.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_cost {
    double bytes;      /* the most that it adds to the fields that it is given */
    double kept_bytes; /* of those, what outlasts the call */
    double seconds;    /* with the workers to itself; rough */
} lattask_cost;

/* lattask_field_create(), without any halos. */
lattask_status lattask_field_cost(lattask_space space, lattask_precision precision, int batch,
                                  lattask_cost *cost);

/* A gauge field, and `measurements` of its plaquette and topology. Even for none, the kept bytes include
 * their halos, and the rest are the results of one. */
lattask_status lattask_gauge_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  double measurements, lattask_cost *cost);

/* A gauge field, and so many updates of lattask_chain_run() without `keep`, which would take a copy. */
lattask_status lattask_chain_cost(const lattask_lattice *lattice, const lattask_chain_options *options,
                                  double updates, lattask_cost *cost);

/* A gauge field, and so many calls of lattask_hmc_update(). Steps that are left to tuning are a guess too. */
lattask_status lattask_hmc_cost(const lattask_lattice *lattice, const lattask_dynamics *dynamics,
                                const lattask_hmc_options *options, double trajectories, lattask_cost *cost);

/* A smoother keeps its scratch fields. */
lattask_status lattask_smear_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  const lattask_smear_options *options, double steps, lattask_cost *cost);
lattask_status lattask_flow_cost(const lattask_lattice *lattice, lattask_precision precision,
                                 lattask_flow_action action, bool adaptive, double steps, lattask_cost *cost);

/* lattask_gauge_fix(), and lattask_action_loops() with lattask_wilson_loops(). They keep the field's halos.
 */
lattask_status lattask_gauge_fix_cost(const lattask_lattice *lattice, const lattask_fix_options *options,
                                      lattask_cost *cost);
lattask_status lattask_loops_cost(const lattask_lattice *lattice, int r_max, int t_max, lattask_cost *cost);

/* In double precision. */
lattask_status lattask_staggered_cost(const lattask_lattice *lattice,
                                      const lattask_staggered_options *options, lattask_cost *cost);

/* On links with the options `quarks`, which keep their copies in lower precisions. The bytes of a pion leave
 * room for a solve that stalls once, and so goes from half precision to single, or else to CG. */
lattask_status lattask_staggered_pion_cost(const lattask_lattice *lattice,
                                           const lattask_staggered_options *quarks, int count,
                                           const double *masses, const lattask_pion_options *options,
                                           const lattask_solve_options *solver, lattask_cost *cost);

/* The same, deflated with so many eigenpairs, which are not counted. */
lattask_status lattask_deflated_pion_cost(const lattask_lattice *lattice,
                                          const lattask_staggered_options *quarks, int count,
                                          const double *masses, const lattask_pion_options *options,
                                          const lattask_solve_options *solver, int modes,
                                          lattask_precision of_modes, lattask_cost *cost);

/* A quark of lattask_staggered_hadrons(), before there are links. Those that point to the same options share
 * their links. */
typedef struct lattask_planned_quark {
    const lattask_staggered_options *links;
    double mass;
    int modes; /* that deflate it, and are not counted; 0 for none */
    lattask_precision of_modes;
} lattask_planned_quark;

/* lattask_staggered_hadrons() and lattask_low_mode_average(), counted as a pion is. The kept bytes are the
 * lower precisions' copies of all the links. */
lattask_status lattask_staggered_hadrons_cost(const lattask_lattice *lattice, int count,
                                              const lattask_planned_quark *quarks,
                                              const lattask_staggered_hadron_options *options,
                                              const lattask_solve_options *solver, lattask_cost *cost);
lattask_status lattask_low_mode_average_cost(const lattask_lattice *lattice, int count,
                                             const lattask_planned_quark *quarks,
                                             const lattask_staggered_hadron_options *options,
                                             const lattask_solve_options *solver, lattask_cost *cost);

/* lattask_eigensolve() for -D^2 on the even sites. It keeps the pairs, and the links their copy in single
 * precision. `pairs_bytes`, which may be NULL, gets what the pairs alone take. */
lattask_status lattask_staggered_eigen_cost(const lattask_lattice *lattice,
                                            const lattask_staggered_options *quarks, int count,
                                            const lattask_eigen_options *options, lattask_cost *cost,
                                            double *pairs_bytes);

/* lattask_all_to_all() for so many masses, and modes that are not counted. The options' gauge field is
 * ignored.
 */
lattask_status lattask_all_to_all_cost(const lattask_lattice *lattice,
                                       const lattask_staggered_options *quarks, int modes,
                                       lattask_precision of_modes, int count,
                                       const lattask_all_to_all_options *options, lattask_cost *cost);

/* The operator alone, with the copies that it keeps after solves in `precision`. */
lattask_status lattask_wilson_cost(const lattask_lattice *lattice, const lattask_wilson_options *options,
                                   lattask_precision precision, lattask_cost *cost);

/* Making the operator, and then lattask_wilson_pion(). lattask_hadrons() takes as much as a point source does
 * here. With LATTASK_MULTIGRID, the set-up is counted only if the solver has none. A solve that stalls turns
 * to a stronger cycle with 32 directions, whose further vectors are not counted. */
lattask_status lattask_wilson_pion_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                        const lattask_pion_options *options,
                                        const lattask_solve_options *solver, lattask_cost *cost);

/* Making the operator, and then lattask_multigrid_create(). Only the set-up is kept. */
lattask_status lattask_multigrid_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                      const lattask_multigrid_options *options, lattask_cost *cost);

/* lattask_wilson_pion_cost() for a set-up that is yet to be made, with the options `multigrid` and at
 * `set_up_kappa`. The set-up is not counted, and takes the place of the solver's `multigrid`. */
lattask_status lattask_multigrid_pion_cost(const lattask_lattice *lattice,
                                           const lattask_wilson_options *quarks,
                                           const lattask_pion_options *options,
                                           const lattask_solve_options *solver,
                                           const lattask_multigrid_options *multigrid, double set_up_kappa,
                                           lattask_cost *cost);

LATTASK_END_DECLARATIONS

#endif
