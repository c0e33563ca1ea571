/* What a multigrid keeps. A quark operator is 1 - kappa X, and P^dagger P is one, so the coarse operators for
 * another kappa are those of the set-up, scaled and shifted. */
#ifndef LT_OPERATORS_MULTIGRID_SET_UP_H
#define LT_OPERATORS_MULTIGRID_SET_UP_H

#include "operators/multigrid/coarse.h"
#include "operators/multigrid/smoother.h"

/* All that depends on kappa, by level. The finest has no fields here. */
struct lt_levels {
    struct lt_coarse_fields fields[LATTASK_MAX_LEVELS];
    struct lt_polynomial smoothers[LATTASK_MAX_LEVELS];
};

struct lattask_multigrid {
    lattask_multigrid *self; /* through which those that may only read it keep it */
    _Atomic int references;
    lattask_multigrid_info info;
    lattask_lattice *lattice;
    lattask_wilson_options quarks;
    lattask_multigrid_options options; /* as given, so that a dry run can make its like */
    struct lt_coarsening {
        struct lt_transfer transfer;
        struct lt_galerkin galerkin;
    } coarsenings[LATTASK_MAX_LEVELS - 1]; /* from each level to the next */
    struct lt_levels levels;               /* at its own kappa */
};

/* M is the operator of those quarks on both parities. NULL on an error. */
lattask_multigrid *lt_multigrid_new(lattask_operator *m, const lattask_wilson_options *quarks,
                                    const lattask_multigrid_options *options);

/* Returns it with one more reference, which lattask_multigrid_free() gives up. */
lattask_multigrid *lt_multigrid_keep(const lattask_multigrid *multigrid);

/* For M at another kappa. They must be freed after an error too. */
void lt_adapt_levels(struct lt_levels *levels, const lattask_multigrid *multigrid, lattask_operator *m,
                     double kappa);
void lt_levels_free(struct lt_levels *levels);

#endif
