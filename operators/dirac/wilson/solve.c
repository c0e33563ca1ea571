/* Solving for Wilson quarks, with multigrid or without. */
#include "operators/dirac/wilson/fields.h"
#include "operators/multigrid/cycle.h"
#include "operators/solvers/groups.h"
#include "operators/solvers/inverse.h"
#include "operators/solvers/problem.h"
#include "operators/solvers/workspace.h"
#include "runtime/base/error.h"

static lattask_operator *on_all_sites(lattask_wilson *wilson)
{
    lattask_operator *m = NULL;
    (void)(lt_ok() && lt_try(lattask_wilson_operator(wilson, LATTASK_BOTH, &m)));
    return m;
}

static lattask_multigrid *set_up(lattask_wilson *wilson, const lattask_multigrid_options *options)
{
    lattask_operator *m = on_all_sites(wilson);
    lattask_multigrid *made = m != NULL ? lt_multigrid_new(m, &wilson->options, options) : NULL;
    lattask_operator_free(m);
    return made;
}

lattask_status lattask_multigrid_create(lattask_wilson *wilson, const lattask_multigrid_options *options,
                                        lattask_multigrid **multigrid)
{
    if (LT_GIVEN(multigrid))
        *multigrid = set_up(wilson, options);
    return lt_finish();
}

static const lattask_multigrid *own_multigrid(lattask_wilson *wilson)
{
    (void)pthread_mutex_lock(&wilson->multigrid_lock);
    if (wilson->multigrid == NULL)
        wilson->multigrid = set_up(wilson, NULL);
    const lattask_multigrid *own = wilson->multigrid;
    (void)pthread_mutex_unlock(&wilson->multigrid_lock);
    return own;
}

static lattask_operator *cycle_for(const lattask_multigrid *multigrid, const lattask_wilson *wilson,
                                   lattask_operator *m)
{
    if (!lt_ok())
        return NULL;
    const lattask_wilson_options *own = &wilson->options, *other = &multigrid->quarks;
    LT_REQUIRE(multigrid->lattice == wilson->lattice,
               "the multigrid and the operator are on different lattices");
    LT_REQUIRE(own->csw == other->csw, "the multigrid was set up for csw = %.15g, but the operator has %.15g",
               other->csw, own->csw);
    LT_REQUIRE(own->time_boundary == other->time_boundary,
               "the multigrid was set up for the other time boundary");
    for (int mu = 0; mu < LT_TWIST_ANGLES; mu++)
        LT_REQUIRE(own->twist[mu] == other->twist[mu],
                   "the multigrid was set up for a twist of %.15g along %c, but the operator has %.15g",
                   other->twist[mu], 'x' + mu, own->twist[mu]);
    return lt_cycle_of(multigrid, m, own->kappa);
}

lattask_status lattask_multigrid_operator(const lattask_multigrid *multigrid, lattask_wilson *wilson,
                                          lattask_operator **cycle)
{
    lattask_operator *m = LT_GIVEN(multigrid) && LT_GIVEN(cycle) ? on_all_sites(wilson) : NULL;
    lattask_operator *made = m != NULL ? cycle_for(multigrid, wilson, m) : NULL;
    lattask_operator_free(m);
    return lt_hand_over(made, cycle);
}

static void solve_by_multigrid(lattask_wilson *wilson, lattask_operator *m, lattask_field *x,
                               lattask_field *b, lattask_solve_options options, lattask_solve_report *reports)
{
    if (!lt_check_solve_options(&options) || !lt_check_solve_fields(m->definition.space, 1, &x, b))
        return;
    if (options.relative_tolerance > 0) /* only rounds in double precision reach the far sites */
        options.precision = LATTASK_DOUBLE;
    /* What a member takes beside GCR's directions, in vectors as large as those. */
    const int other_vectors = 20,
              directions = options.directions > 0 ? options.directions : LT_USUAL_DIRECTIONS;
    const double vector_bytes = lt_bytes_of(m->even_odd.reduced->definition.space, LATTASK_SINGLE, 1) *
                                (options.precision == LATTASK_DOUBLE ? 2 : 1);
    lattask_operator *cycle =
        cycle_for(options.multigrid != NULL ? options.multigrid : own_multigrid(wilson), wilson, m);
    options.solver = LATTASK_GCR;
    lattask_operator *solver = lt_inverse_of(m, cycle, &options);
    lt_solve_in_groups(solver, x, b, reports,
                       lt_group_size_for(b->lattice, (2 * directions + other_vectors) * vector_bytes));
    lattask_operator_free(solver);
    lattask_operator_free(cycle);
}

lattask_status lattask_wilson_solve(lattask_wilson *wilson, lattask_field *x, lattask_field *b,
                                    const lattask_solve_options *options, lattask_solve_report *reports)
{
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    lattask_operator *m = LT_GIVEN(wilson) && lt_take_options(&chosen, options) ? on_all_sites(wilson) : NULL,
                     *solver = NULL;
    LT_REQUIRE(chosen.multigrid == NULL || chosen.solver == LATTASK_MULTIGRID,
               "a multigrid set-up is given, but the solver is not LATTASK_MULTIGRID");
    if (m != NULL && chosen.solver == LATTASK_MULTIGRID && LT_GIVEN(reports))
        solve_by_multigrid(wilson, m, x, b, chosen, reports);
    else if (lt_ok() && lt_try(lattask_solver_create(m, NULL, &chosen, &solver)))
        lt_try(lattask_solve(solver, x, b, reports));
    lattask_operator_free(solver);
    lattask_operator_free(m);
    return lt_finish();
}
