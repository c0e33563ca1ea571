/* The flow up to a given time: the choice of steps, and E along the way for the scales. */
#include "operators/gauge/smoother.h"
#include "runtime/base/error.h"

#include <lattask/gauge.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* So many measurements are submitted before the host waits for the oldest. */
enum { POINTS_AHEAD = LATTASK_FLOW_POINTS_KEPT / 2 };

/* A remainder this small, in steps, is the rounding of the options. */
static const double slack = 1e-9;

struct flow {
    lattask_smoother *smoother;
    lattask_flow_options options;
    lattask_flow_point point;
    double dt;

    lattask_result *results[LATTASK_FLOW_POINTS_KEPT];
    double *times, *energies; /* of each point */
    int collected;
};

static bool check_options(const lattask_flow_options *options)
{
    double growth = 0;
    return lt_try(lattask_flow_growth(options->action, options->dt, &growth)) &&
           lt_require_range("max_steps", options->max_steps, 1, 1e7) &&
           lt_require_range("the time", options->time, 0, DBL_MAX) &&
           lt_require_range("the tolerance", options->tolerance, 0, 1) &&
           lt_require_range("stop_at", options->stop_at, 0, DBL_MAX) &&
           lt_require_range("the reference", options->reference, 0, DBL_MAX) &&
           LT_REQUIRE(options->tolerance > 0 || options->time / options->dt <= options->max_steps + slack,
                      "a time of %g at dt = %g takes more than %d steps", options->time, options->dt,
                      options->max_steps);
}

static void take_fixed_step(struct flow *flow)
{
    const double end = flow->options.time, left = end - flow->point.time;
    const double dt = left < flow->dt * (1 - slack) ? left : flow->dt;
    if (lt_try(lattask_flow(flow->smoother, flow->options.action, dt, 1))) {
        flow->point.step++;
        flow->point.time = left <= flow->dt * (1 + slack) ? end : flow->point.step * flow->dt;
    }
}

/* Two even steps to the end are better for interpolation than a long one and a sliver. */
static void take_adaptive_step(struct flow *flow)
{
    const double end = flow->options.time, left = end - flow->point.time;
    double taken = 0;
    flow->dt = left <= flow->dt ? left : fmin(flow->dt, left / 2);
    if (lt_try(lattask_flow_adaptive(flow->smoother, flow->options.action, flow->options.tolerance, &flow->dt,
                                     &taken))) {
        flow->point.step++;
        flow->point.time = taken == left ? end : flow->point.time + taken;
    }
}

static void collect_energies(struct flow *flow, int count)
{
    const size_t value_count = 2 * (size_t)(1 + flow->smoother->gauge->lattice->dims[LT_T]);
    double values[2 * (1 + LATTASK_MAX_EXTENT)];
    while (flow->collected < count && lt_ok() &&
           lt_try(lattask_result_wait(flow->results[flow->collected % LATTASK_FLOW_POINTS_KEPT], values,
                                      value_count)))
        flow->energies[flow->collected++] = values[0];
}

static void measure_point(struct flow *flow)
{
    lattask_flow_point *point = &flow->point;
    lattask_field *gauge = flow->smoother->gauge;
    lattask_result **result = &flow->results[point->step % LATTASK_FLOW_POINTS_KEPT];
    if (point->step - flow->collected == POINTS_AHEAD) /* each wait ends a task, so several at once */
        collect_energies(flow, flow->collected + POINTS_AHEAD / 2);
    if (!lt_ok() || (*result == NULL && !lt_try(lattask_result_create(gauge->lattice, result))) ||
        !lt_try(lattask_topology_by_slice(gauge, LATTASK_CLOVER_LEAF, *result)))
        return;
    point->topology = *result;
    flow->times[point->step] = point->time;
    if (flow->options.stop_at > 0) {
        collect_energies(flow, point->step + 1);
        point->is_last |= point->time * point->time * flow->energies[point->step] >= flow->options.stop_at;
    }
}

static void integrate(struct flow *flow)
{
    const lattask_flow_options *options = &flow->options;
    lattask_flow_point *point = &flow->point;
    while (lt_ok()) {
        point->is_last = point->time == options->time;
        if (flow->times != NULL)
            measure_point(flow);
        if (lt_ok() && options->observe != NULL)
            lt_try(options->observe(options->observe_context, point));
        if (!lt_ok() || point->is_last)
            return;
        if (point->step == options->max_steps)
            lt_fail(LATTASK_ERROR_NUMERIC, "%d steps have reached only t = %g", point->step, point->time);
        else if (options->tolerance > 0)
            take_adaptive_step(flow);
        else
            take_fixed_step(flow);
    }
}

lattask_status lattask_flow_to(lattask_smoother *smoother, const lattask_flow_options *options,
                               lattask_flow_report *report)
{
    struct flow flow = {smoother, .options = LATTASK_FLOW_OPTIONS};
    if (report != NULL)
        *report = (lattask_flow_report){.t0 = NAN, .w0 = NAN};
    if (!LT_GIVEN(smoother) || !lt_take_options(&flow.options, options) || !check_options(&flow.options))
        return lt_finish();
    flow.dt = flow.options.dt;
    if (flow.options.reference > 0 || flow.options.stop_at > 0) {
        flow.times =
            lt_allocate((size_t)flow.options.max_steps + 1, sizeof *flow.times, "the flow's history");
        flow.energies =
            lt_allocate((size_t)flow.options.max_steps + 1, sizeof *flow.energies, "the flow's history");
    }
    integrate(&flow);

    double t0 = NAN, w0 = NAN;
    if (flow.options.reference > 0)
        collect_energies(&flow, flow.point.step + 1);
    if (flow.options.reference > 0 && lt_ok())
        lt_try(lattask_flow_scales(flow.times, flow.energies, (size_t)flow.collected, flow.options.reference,
                                   &t0, &w0));
    if (report != NULL)
        *report = (lattask_flow_report){flow.point.step, flow.point.time, .t0 = t0, .w0 = w0};
    for (int i = 0; i < LATTASK_FLOW_POINTS_KEPT; i++)
        lattask_result_free(flow.results[i]);
    free(flow.energies);
    free(flow.times);
    return lt_finish();
}
