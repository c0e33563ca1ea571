#include "operators/solvers/reliable.h"

#include "codelets/krylov/cg_scalars.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <limits.h>
#include <math.h>

/* In 16 bits, CG can go round in circles with a residual that is true. A plateau is seldom that long. */
static const struct {
    int period;          /* in iterations, or 0 */
    int patience;        /* how many may pass without an update finding a smaller residual */
    double trusted_fall; /* of |r|^2 between updates */
} updates[LT_PRECISIONS] = {[LATTASK_SINGLE] = {128, INT_MAX, 1e-8}, [LATTASK_HALF] = {96, 1000, 1e-4}};

struct updater {
    struct lt_cg *cg;
    lattask_field *wide; /* scratch in double precision */
    lattask_result *any_unfinished;
    int updated_at; /* the iteration of the latest */
};

void lt_prepare_updates(struct lt_krylov *krylov)
{
    for (int k = 0; k < krylov->batch; k++) {
        struct lt_member_state *member = &krylov->members[k];
        member->trusted = updates[krylov->precision].trusted_fall;
        member->exact_rr = krylov->precision != LATTASK_DOUBLE ? member->rr : 0;
        member->finished = 1 - member->running;
        member->shifts = member->running * krylov->shift_count;
    }
}

/* A GPU idles between runs, and iterations past the end cost their launches. So runs are long only while the
 * start and, at the rate so far, the end are both far away. */
static int best_length(const struct lt_krylov *krylov)
{
    const int longest_run = 96;
    double left = 0;
    for (int k = 0; k < krylov->batch; k++) {
        const struct lt_member_state *member = &krylov->members[k];
        const double fallen = -log(member->rr), to_fall = log(member->rr / member->target);
        const double estimate = fallen > 0 ? krylov->iterations * to_fall / fallen : (double)INFINITY;
        if (member->finished == 0)
            left = fmax(left, fmin(estimate, member->max_iterations - member->iterations));
    }
    return (int)fmax(LT_SHORTEST_RUN, fmin(longest_run, fmin(krylov->iterations, left) / 4));
}

struct run {
    int length;
    bool ends_in_update;
};

/* Where every member waits, the iterations left before the update would do nothing, and are left out. A look
 * lags by a run, so it tells that only if the latest run brought no update. */
static struct run plan_run(const struct lt_krylov *krylov, int since_update)
{
    const int period = updates[krylov->precision].period, wanted = best_length(krylov);
    if (period > 0 && krylov->sight == LT_NONE_RUNNING && since_update > 0)
        return (struct run){.length = 0, .ends_in_update = true};
    if (period > 0 && since_update + wanted >= period)
        return (struct run){.length = period - since_update, .ends_in_update = true};
    return (struct run){.length = wanted};
}

static void add_progress(lattask_field *solution, lattask_field *progress, lattask_field *wide)
{
    lt_copy(wide, progress);
    lt_combine((struct lt_pass){.out = solution, .terms = {lt_just(solution), lt_just(wide)}});
}

static void resume(const struct updater *updater)
{
    const struct lt_krylov *krylov = updater->cg->krylov;
    const struct lt_cg_resume op = {
        .state = lattask_scalars(krylov->state, LATTASK_UPDATE),
        .exact_rr = lattask_scalars(updater->cg->rr, LATTASK_READ),
        .any_running = lattask_scalars(krylov->any_running, LATTASK_WRITE),
        .any_unfinished = lattask_scalars(updater->any_unfinished, LATTASK_WRITE),
        .batch = krylov->batch,
        .patience = updates[krylov->precision].patience,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_resume_codelet}, &op);
}

static void update(struct updater *updater)
{
    const struct lt_cg *cg = updater->cg;
    const struct lt_krylov *krylov = cg->krylov;
    lattask_field *x = krylov->x, *r = krylov->r, *p = cg->p, *wide = updater->wide;
    const struct lt_scope outer = lt_enter_scope(krylov->b->lattice, updater->any_unfinished);
    lt_mark_iteration(krylov->b->lattice, krylov->iterations - 1);
    for (int i = 0; i < krylov->shift_count; i++) {
        add_progress(krylov->shifts[i].x, cg->shifts.x[i], wide);
        lt_zero(cg->shifts.x[i]);
    }
    add_progress(krylov->solution, x, wide);

    /* The true r is b - A x. It borrows the room of the progress, which the solution has taken. */
    lattask_field *true_r = x;
    lt_apply(krylov->a, (lattask_product){.out = wide, .in = krylov->solution});
    lt_combine(
        (struct lt_pass){.out = wide, .terms = {lt_just(krylov->b), lt_times(-1, wide)}, .sums = cg->rr});
    lt_copy(true_r, wide);

    /* p was r + beta p, and becomes that with the true r. */
    lt_combine((struct lt_pass){.out = p,
                                .terms = {lt_just(true_r), lt_times(-1, r), lt_just(p)},
                                .then_out = r,
                                .then_terms = {lt_just(true_r)}});
    lt_zero(x);
    resume(updater);
    lt_leave_scope(krylov->b->lattice, outer);
    updater->updated_at = krylov->iterations;
}

void lt_iterate_reliably(struct lt_cg *cg, lt_iteration *submit)
{
    struct lt_krylov *krylov = cg->krylov;
    struct updater updater = {.cg = cg};
    if (krylov->precision != LATTASK_DOUBLE) {
        updater.wide = lt_take_vector(krylov->workspace, LATTASK_DOUBLE);
        updater.any_unfinished = lt_take_scalars(krylov->workspace, 1);
        lt_result_set(updater.any_unfinished, &(double){1});
        lt_zero(krylov->solution);
    }
    lt_shifts_begin(&cg->shifts, krylov);
    while (lt_ok() && krylov->sight != LT_ALL_FINISHED) {
        const struct run run = plan_run(krylov, krylov->iterations - updater.updated_at);
        lt_submit_iterations(krylov, run.length, submit, cg);
        if (run.ends_in_update)
            update(&updater);
        lt_close_run(krylov);
        lt_shifts_observe(&cg->shifts, krylov);
    }
    /* A dry run has ended before its first update, whose product takes memory of its own. */
    if (lt_is_dry(krylov->b->lattice) && updater.wide != NULL)
        lt_apply(krylov->a, (lattask_product){.out = updater.wide, .in = krylov->solution});
    lt_shifts_end(&cg->shifts, krylov);
}
