#include "runtime/lattice/scope.h"

struct lt_scope lt_enter_scope(lattask_lattice *lattice, lattask_result *gate)
{
    struct lt_scope *scope = &lt_submitter(&lattice->runtime->tasks)->scope;
    const struct lt_scope outer = *scope;
    *scope = (struct lt_scope){gate, outer.iteration, .keeps_label = outer.iteration > 0};
    return outer;
}

void lt_leave_scope(lattask_lattice *lattice, struct lt_scope outer)
{
    lt_submitter(&lattice->runtime->tasks)->scope = outer;
}

void lt_confine(lattask_lattice *lattice, struct lt_window slices)
{
    lt_submitter(&lattice->runtime->tasks)->scope.slices = slices;
}

bool lt_is_confined(lattask_lattice *lattice)
{
    const struct lt_window slices = lt_submitter(&lattice->runtime->tasks)->scope.slices;
    return slices.count < slices.period;
}

static bool is_among(struct lt_window slices, int extent, int t)
{
    for (int near = t - slices.margin; near <= t + slices.margin; near++) {
        const int place = (near + extent) % extent % slices.period - slices.first;
        if (place >= 0 && place < slices.count)
            return true;
    }
    return false;
}

struct lt_slice_run lt_run_from(lattask_lattice *lattice, int t)
{
    const struct lt_window slices = lt_submitter(&lattice->runtime->tasks)->scope.slices;
    const int extent = lattice->dims[LT_T];
    if (!lt_is_confined(lattice))
        return (struct lt_slice_run){t, extent};
    struct lt_slice_run run = {t, t};
    while (run.t_begin < extent && !is_among(slices, extent, run.t_begin))
        run.t_end = ++run.t_begin;
    while (run.t_end < extent && is_among(slices, extent, run.t_end))
        run.t_end++;
    return run;
}

lattask_result *lt_gate(lattask_lattice *lattice)
{
    return lt_submitter(&lattice->runtime->tasks)->scope.gate;
}

void lt_bind_gate(struct lt_step *step, lattask_lattice *lattice)
{
    lattask_result *gate = lt_gate(lattice);
    if (gate != NULL)
        lt_step_bind(step, &step->launch.gate, &gate->data, LATTASK_READ, 0);
}

bool lt_gate_is_closed(lattask_lattice *lattice)
{
    const double *gate = lt_gate(lattice) != NULL ? lt_result_wait(lt_gate(lattice)) : NULL;
    return gate != NULL && *gate == 0;
}

uint64_t lt_wait_count(lattask_lattice *lattice)
{
    return lt_submitter(&lattice->runtime->tasks)->waits;
}

void lt_mark_iteration(lattask_lattice *lattice, int iteration)
{
    struct lt_scope *scope = &lt_submitter(&lattice->runtime->tasks)->scope;
    if (!scope->keeps_label)
        scope->iteration = iteration + 1;
}
