#include "operators/solvers/runs.h"

#include "runtime/base/error.h"

#include <math.h>
#include <string.h>

void lt_runs_begin(struct lt_runs *runs, lattask_lattice *lattice, struct lt_attempt *attempt)
{
    const int values = attempt->batch * LT_MEMBER_STATE_VALUES;
    *runs = (struct lt_runs){
        .lattice = lattice,
        .attempt = attempt,
        .sight = LT_SOME_RUNNING,
        .state = lt_result_new(lattice, values),
        .snapshots = {lt_result_new(lattice, values), lt_result_new(lattice, values)},
        .running = lt_result_new(lattice, attempt->batch),
        .any_running = lt_result_new(lattice, 1),
    };
    lt_result_set(runs->state, (const double *)attempt->members);
    lt_result_set(runs->any_running, &(double){1});
}

void lt_runs_end(struct lt_runs *runs)
{
    lattask_result_free(runs->state);
    lattask_result_free(runs->snapshots[0]);
    lattask_result_free(runs->snapshots[1]);
    lattask_result_free(runs->running);
    lattask_result_free(runs->any_running);
}

void lt_runs_open(struct lt_runs *runs, int length, lt_iteration *submit, const void *solver)
{
    runs->outer = lt_enter_scope(runs->lattice, runs->any_running);
    for (int done = 0; done < length && lt_ok(); done++) {
        lt_mark_iteration(runs->lattice, runs->iterations);
        submit(solver, runs->iterations++);
    }
}

static enum lt_sight look(struct lt_attempt *attempt, lattask_result *snapshot)
{
    const double *values = lt_result_wait(snapshot);
    if (values == NULL)
        return LT_ALL_FINISHED;
    memcpy(attempt->members, values, (size_t)attempt->batch * sizeof *attempt->members);
    lt_attempt_report(attempt);
    enum lt_sight sight = LT_ALL_FINISHED;
    for (int k = 0; k < attempt->batch && sight != LT_SOME_RUNNING; k++)
        if (attempt->members[k].finished == 0)
            sight = attempt->members[k].running != 0 ? LT_SOME_RUNNING : LT_NONE_RUNNING;
    return sight;
}

void lt_runs_close(struct lt_runs *runs)
{
    const int run = runs->count++;
    lt_leave_scope(runs->lattice, runs->outer);
    lt_result_copy(runs->snapshots[run % 2], runs->state);
    lt_flush(runs->lattice); /* or the snapshot could share a task with the next run, and wait for it */
    if (run > 0)
        runs->sight = look(runs->attempt, runs->snapshots[(run - 1) % 2]);
}

/* A GPU idles between runs, and iterations past the end cost their launches. So runs are long only while the
 * start and, at the rate so far, the end are both far away. */
int lt_runs_best_length(const struct lt_runs *runs)
{
    double left = 0;
    for (int k = 0; k < runs->attempt->batch; k++) {
        const struct lt_member_state *member = &runs->attempt->members[k];
        const double fallen = -log(member->rr), to_fall = log(member->rr / member->target);
        const double estimate = fallen > 0 ? runs->iterations * to_fall / fallen : (double)INFINITY;
        if (member->finished == 0)
            left = fmax(left, fmin(estimate, member->max_iterations - member->iterations));
    }
    return (int)fmax(LT_SHORTEST_RUN, fmin(LT_LONGEST_RUN, fmin(runs->iterations, left) / 4));
}
