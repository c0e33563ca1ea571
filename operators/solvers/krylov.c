#include "operators/solvers/krylov.h"

#include "codelets/krylov/start.h"
#include "runtime/base/error.h"

#include <math.h>
#include <string.h>

static void start_from_host(struct lt_krylov *krylov)
{
    double running[LATTASK_MAX_BATCH];
    for (int k = 0; k < krylov->batch; k++)
        running[k] = krylov->members[k].running;
    for (int i = 0; i < 2; i++)
        krylov->snapshots[i] = lt_take_scalars(krylov->workspace, krylov->batch * LT_MEMBER_STATE_VALUES);
    lt_result_set(krylov->state, (const double *)krylov->members);
    lt_result_set(krylov->running, running);
    lt_result_set(krylov->any_running, &(double){1});
}

static void start_on_device(const struct lt_krylov *krylov, lattask_result *rr)
{
    /* The fall of |r|^2 beyond which further steps would only stir rounding errors. */
    static const double deepest_fall[LT_PRECISIONS] = {[LATTASK_SINGLE] = 1e-14, [LATTASK_HALF] = 1e-8};
    const double tolerance = krylov->options->tolerance;
    const struct lt_start_members op = {
        .state = lattask_scalars(krylov->state, LATTASK_WRITE),
        .rr = lattask_scalars(rr, LATTASK_READ),
        .gate = lattask_scalars(lt_gate(krylov->b->lattice), LATTASK_READ),
        .running = lattask_scalars(krylov->running, LATTASK_WRITE),
        .any_running = lattask_scalars(krylov->any_running, LATTASK_WRITE),
        .fall = fmax(tolerance * tolerance, deepest_fall[krylov->precision]),
        .batch = krylov->batch,
        .steps = krylov->options->steps,
    };
    lt_submit((struct lt_call){.codelet = &lt_start_members_codelet}, &op);
}

void lt_krylov_begin(struct lt_krylov *krylov, lattask_precision precision)
{
    struct lt_workspace *workspace = krylov->workspace;
    lattask_field *b = krylov->b;
    const lattask_precision of_x = precision == LATTASK_DOUBLE ? LATTASK_DOUBLE : LATTASK_SINGLE;
    krylov->x = b->shape.precision == of_x ? krylov->solution : lt_take_vector(workspace, of_x);
    krylov->r = lt_waits(krylov) && precision == LATTASK_DOUBLE ? b : lt_take_vector(workspace, precision);
    krylov->state = lt_take_scalars(workspace, krylov->batch * LT_MEMBER_STATE_VALUES);
    krylov->running = lt_take_scalars(workspace, krylov->batch);
    krylov->any_running = lt_take_scalars(workspace, 1);
    krylov->sight = LT_SOME_RUNNING;

    lt_zero(krylov->x);
    if (lt_waits(krylov)) {
        if (krylov->r != b)
            lt_copy(krylov->r, b);
        start_from_host(krylov);
    } else {
        lattask_result *rr = lt_take_scalars(workspace, krylov->batch);
        lt_combine((struct lt_pass){.out = krylov->r, .terms = {lt_just(b)}, .sums = rr});
        start_on_device(krylov, rr);
    }
}

lattask_field *lt_precondition(const struct lt_krylov *krylov, lattask_field *z, lattask_field *in)
{
    if (krylov->preconditioner == NULL)
        return in;
    lt_apply(krylov->preconditioner, (lattask_product){.out = z, .in = in});
    return z;
}

void lt_submit_iterations(struct lt_krylov *krylov, int count, lt_iteration *submit, const void *method)
{
    lattask_lattice *lattice = krylov->b->lattice;
    const struct lt_scope outer = lt_enter_scope(lattice, krylov->any_running);
    for (int done = 0; done < count && lt_ok(); done++) {
        lt_mark_iteration(lattice, krylov->iterations);
        submit(method, krylov->iterations++);
    }
    lt_leave_scope(lattice, outer);
}

static void tell_progress(const struct lt_krylov *krylov)
{
    double iterations = 0, residual = 0;
    for (int k = 0; k < krylov->batch; k++) {
        iterations = fmax(iterations, krylov->members[k].iterations);
        residual = fmax(residual, sqrt(krylov->members[k].rr) * krylov->as_reported[k]);
    }
    const lattask_solve_options *options = krylov->options;
    if (options->progress != NULL)
        options->progress(options->progress_context, (int)iterations, residual);
}

static enum lt_sight look(const struct lt_krylov *krylov, lattask_result *snapshot)
{
    const double *values = lt_result_wait(snapshot);
    if (values == NULL)
        return LT_ALL_FINISHED;
    struct lt_member_state *members = krylov->members;
    memcpy(members, values, (size_t)krylov->batch * sizeof *members);
    tell_progress(krylov);
    enum lt_sight sight = LT_ALL_FINISHED;
    for (int k = 0; k < krylov->batch && sight != LT_SOME_RUNNING; k++)
        if (members[k].finished == 0)
            sight = members[k].running != 0 ? LT_SOME_RUNNING : LT_NONE_RUNNING;
    return sight;
}

void lt_close_run(struct lt_krylov *krylov)
{
    const int run = krylov->runs++;
    lt_result_copy(krylov->snapshots[run % 2], krylov->state);
    lt_flush(krylov->b->lattice); /* or the snapshot could share a task with the next run, and wait for it */
    if (run > 0)
        krylov->sight = look(krylov, krylov->snapshots[(run - 1) % 2]);
}

/* An iteration with a preconditioner is long, and those past the end cost their launches. */
static int run_length(const struct lt_krylov *krylov)
{
    if (krylov->preconditioner == NULL)
        return LT_SHORTEST_RUN;
    return lt_advice(krylov).patience > 0 ? 1 : 2;
}

void lt_iterate(struct lt_krylov *krylov, lt_iteration *submit, const void *method)
{
    if (!lt_waits(krylov))
        lt_submit_iterations(krylov, krylov->options->steps, submit, method);
    while (lt_waits(krylov) && lt_ok() && krylov->sight == LT_SOME_RUNNING) {
        lt_submit_iterations(krylov, run_length(krylov), submit, method);
        lt_close_run(krylov);
    }
    if (krylov->x != krylov->solution)
        lt_copy(krylov->solution, krylov->x);
}
