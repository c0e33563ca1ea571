#include "operators/multigrid/set_up.h"

#include "operators/multigrid/null_vectors.h"
#include "operators/multigrid/plan.h"
#include "runtime/base/error.h"

#include <stdlib.h>
#include <string.h>

static struct lt_grid grid_of(const lattask_multigrid_info *info, int level)
{
    struct lt_grid grid = {.components = level > 0 ? 2 * info->level[level - 1].vectors : 1};
    memcpy(grid.extents, info->extents[level], sizeof grid.extents);
    return grid;
}

static void coarsen(lattask_multigrid *multigrid, int level, lattask_operator *m,
                    const lattask_multigrid_options *options)
{
    static const double shares_done[LATTASK_MAX_LEVELS] = {0, 0.85, 0.99};
    const lattask_multigrid_info *info = &multigrid->info;
    struct lt_coarsening *own = &multigrid->coarsenings[level];
    const struct lt_set_up_progress progress = {options, shares_done[level], shares_done[level + 1]};
    lt_transfer_begin(&own->transfer, (struct lt_blocking){grid_of(info, level), grid_of(info, level + 1)},
                      lt_find_null_vectors(m, &info->level[level], progress));
    own->galerkin = lt_galerkin_of(m, &own->transfer);
    lt_transfer_drop_odd(&own->transfer);
}

/* Gives up the operator of the level above, and returns this one's. */
static lattask_operator *descend(struct lt_levels *levels, const lattask_multigrid *multigrid, int level,
                                 double kappa, lattask_operator *above)
{
    const struct lt_coarsening *coarsening = &multigrid->coarsenings[level - 1];
    lattask_operator_free(above);
    levels->fields[level] = lt_coarse_fields_for(&coarsening->galerkin, &coarsening->transfer.blocking.coarse,
                                                 kappa / multigrid->quarks.kappa);
    return lt_coarse_operator(&levels->fields[level]);
}

lattask_multigrid *lt_multigrid_new(lattask_operator *m, const lattask_wilson_options *quarks,
                                    const lattask_multigrid_options *options)
{
    lattask_multigrid_options chosen = LATTASK_MULTIGRID_OPTIONS;
    lattask_multigrid *made =
        lt_ok() && lt_take_options(&chosen, options) ? lt_allocate(1, sizeof *made, "a multigrid") : NULL;
    if (made == NULL)
        return NULL;
    made->self = made;
    made->references = 1;
    made->lattice = m->definition.space.lattice;
    made->info = lt_plan_multigrid(made->lattice->dims, &chosen);
    made->quarks = *quarks;
    made->options = chosen;
    const struct lt_scope outer = lt_enter_scope(made->lattice, NULL); /* it outlasts a solver's iteration */
    lt_operator_keep(m);
    for (int level = 0; level < made->info.levels && level < LATTASK_MAX_LEVELS && lt_ok(); level++) {
        if (level > 0) {
            coarsen(made, level - 1, m, &chosen);
            m = descend(&made->levels, made, level, quarks->kappa, m);
        }
        made->levels.smoothers[level] = lt_fit_smoother(m, made->info.level[level].smoothing);
    }
    lattask_operator_free(m);
    lt_leave_scope(made->lattice, outer);
    lt_flush(made->lattice); /* before another thread can read it */
    if (lt_ok())
        return made;
    lattask_multigrid_free(made);
    return NULL;
}

lattask_multigrid *lt_multigrid_keep(const lattask_multigrid *multigrid)
{
    multigrid->self->references++;
    return multigrid->self;
}

void lt_adapt_levels(struct lt_levels *levels, const lattask_multigrid *multigrid, lattask_operator *m,
                     double kappa)
{
    const struct lt_scope outer = lt_enter_scope(multigrid->lattice, NULL);
    lt_operator_keep(m);
    for (int level = 0; level < multigrid->info.levels; level++) {
        if (level > 0)
            m = descend(levels, multigrid, level, kappa, m);
        levels->smoothers[level] = lt_fit_smoother(m, multigrid->info.level[level].smoothing);
    }
    lattask_operator_free(m);
    lt_leave_scope(multigrid->lattice, outer);
}

void lt_levels_free(struct lt_levels *levels)
{
    for (int level = 0; level < LATTASK_MAX_LEVELS; level++)
        lt_coarse_fields_free(&levels->fields[level]);
}

/* A level's fields go before its lattice. */
void lattask_multigrid_free(lattask_multigrid *multigrid)
{
    if (multigrid == NULL || --multigrid->references > 0)
        return;
    lt_levels_free(&multigrid->levels);
    for (int level = LATTASK_MAX_LEVELS - 2; level >= 0; level--) {
        lt_galerkin_free(&multigrid->coarsenings[level].galerkin);
        lt_transfer_end(&multigrid->coarsenings[level].transfer);
    }
    free(multigrid);
}

const lattask_multigrid_info *lattask_multigrid_describe(const lattask_multigrid *multigrid)
{
    return &multigrid->info;
}
