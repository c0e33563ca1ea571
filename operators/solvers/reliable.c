#include "operators/solvers/reliable.h"

#include "operators/algebra/combine.h"
#include "operators/fields/assign.h"

#include <limits.h>

static const struct {
    int period; /* in iterations, or 0 */
    double trusted_fall;
} updates[LT_PRECISIONS] = {[LATTASK_SINGLE] = {128, 1e-8}, [LATTASK_HALF] = {96, 1e-4}};

double lt_trusted_fall(lattask_precision precision)
{
    return updates[precision].trusted_fall;
}

/* In 16 bits, CG can go round in circles with a residual that is true. A plateau is seldom that long. */
int lt_patience(lattask_precision precision)
{
    return precision == LATTASK_HALF ? 1000 : INT_MAX;
}

/* Where every member waits, the iterations left before the update would do nothing, and are left out. A look
 * lags by a run, so it tells that only if the latest run brought no update. */
struct lt_planned_run lt_plan_run(const struct lt_cg_state *cg)
{
    const int period = updates[cg->system.precision].period,
              since_update = cg->runs.iterations - cg->updated_at;
    if (cg->runs.sight == LT_NONE_RUNNING && since_update > 0)
        return (struct lt_planned_run){.length = 0, .ends_in_update = true};
    const int wanted = lt_runs_best_length(&cg->runs);
    if (period > 0 && since_update + wanted >= period)
        return (struct lt_planned_run){.length = period - since_update, .ends_in_update = true};
    return (struct lt_planned_run){.length = wanted};
}

static void add_progress(lattask_field *solution, lattask_field *progress, lattask_field *wide)
{
    lt_copy(wide, progress);
    lt_combine((struct lt_pass){.out = solution, .terms = {lt_just(solution), lt_just(wide)}});
}

void lt_reliable_update(struct lt_cg_state *cg)
{
    const struct lt_cg_system *system = &cg->system;
    lattask_field *r = cg->r, *p = cg->p, *wide = cg->wide;
    (void)lt_enter_scope(cg->runs.lattice, cg->any_unfinished); /* closing the run leaves it */
    for (int i = 0; i < system->shift_count; i++) {
        add_progress(system->shifts[i].x, cg->shifts.x[i], wide);
        lt_zero(cg->shifts.x[i]);
    }
    add_progress(system->x, cg->x, wide);

    /* The true r is b - A x. It borrows the room of the progress, which the solution has taken. */
    lattask_field *true_r = cg->x;
    system->a.apply(system->a.context, wide, system->x, NULL);
    lt_combine(
        (struct lt_pass){.out = wide, .terms = {lt_just(system->b), lt_times(-1, wide)}, .sums = cg->rr});
    lt_copy(true_r, wide);

    /* p was r + beta p, and becomes that with the true r. */
    lt_combine((struct lt_pass){.out = p,
                                .terms = {lt_just(true_r), lt_times(-1, r), lt_just(p)},
                                .then_out = r,
                                .then_terms = {lt_just(true_r)}});
    lt_zero(cg->x);
    lt_cg_resume(cg);
    cg->updated_at = cg->runs.iterations;
}
