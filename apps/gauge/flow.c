/* `lattask flow`: the gradient flow of a gauge field, and the scales t0 and w0. */
#include "cli/command.h"
#include "files.h"
#include "smoothing.h"

#include <math.h>
#include <stdio.h>

enum { ACTION, DT, TIME, ADAPTIVE, STOP_AT, REFERENCE, OPTION_COUNT };

static const char *const action_names[] = {
    [LATTASK_WILSON_FLOW] = "wilson", [LATTASK_SYMANZIK_FLOW] = "symanzik", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {.name = "action",
                .type = OPTION_CHOICE,
                .choices = action_names,
                .required = true,
                .help = "the action whose gradient is followed"},
    [DT] = {.name = "dt",
            .type = OPTION_REAL,
            .placeholder = "H",
            .min = 1e-6,
            .max = 1,
            .fallback = "0.02",
            .help = "the step size; with --adaptive, the first"},
    [TIME] = {.name = "time",
              .type = OPTION_REAL,
              .placeholder = "T",
              .min = 0,
              .max = 1e4,
              .required = true,
              .help = "the flow time at the end"},
    [ADAPTIVE] = {.name = "adaptive",
                  .type = OPTION_REAL,
                  .placeholder = "TOL",
                  .min = 1e-12,
                  .max = 1,
                  .help =
                      "choose each step so that its estimated error in any link is below this, such as 1e-4"},
    [STOP_AT] = {.name = "stop-at",
                 .type = OPTION_REAL,
                 .placeholder = "T2E",
                 .min = 0,
                 .max = INFINITY,
                 .open_range = true,
                 .help = "end sooner, at the first step where t^2 E is this or more"},
    [REFERENCE] = {.name = "reference",
                   .type = OPTION_REAL,
                   .placeholder = "V",
                   .min = 0,
                   .max = INFINITY,
                   .open_range = true,
                   .fallback = "0.3",
                   .help = "the value that defines t0 and w0"},
};

static const struct option_group flow_options = {"Flow", options};

struct flow {
    struct smoothing smoothing;
    lattask_flow_action action;
    double dt, end;
    double tolerance, stop_at; /* 0 where they are not given */
    double time;
};

/* A remainder this small, in steps, is the rounding of the options. */
static const double slack = 1e-9;

static bool fixed_step(struct flow *flow, int step)
{
    const double left = flow->end - flow->time;
    const double dt = left < flow->dt * (1 - slack) ? left : flow->dt;
    flow->time = left <= flow->dt * (1 + slack) ? flow->end : step * flow->dt;
    return app_job_try(flow->smoothing.job, lattask_flow(flow->smoothing.smoother, flow->action, dt, 1));
}

/* Two even steps to the end are better for interpolation than a long one and a sliver. */
static bool adaptive_step(struct flow *flow)
{
    const double left = flow->end - flow->time;
    double taken = 0;
    flow->dt = left <= flow->dt ? left : fmin(flow->dt, left / 2);
    const lattask_status status =
        lattask_flow_adaptive(flow->smoothing.smoother, flow->action, flow->tolerance, &flow->dt, &taken);
    flow->time = taken == left ? flow->end : flow->time + taken;
    return app_job_try(flow->smoothing.job, status);
}

static bool integrate(struct flow *flow)
{
    struct smoothing *const smoothing = &flow->smoothing;
    for (int step = 0;; step++) {
        if (!app_smoothing_reach(smoothing, step, flow->time, flow->time == flow->end))
            return false;
        if (flow->time == flow->end)
            return true;
        if (flow->stop_at > 0 && !app_history_collect(smoothing->histories))
            return false;
        if (flow->stop_at > 0 &&
            flow->time * flow->time * smoothing->histories->energies[step] >= flow->stop_at)
            return app_smoothing_reach(smoothing, step, flow->time, true);
        if (step == MAX_STEPS)
            return FAIL(&smoothing->job->failure, "%d steps have reached only t = %g: raise --adaptive",
                        MAX_STEPS, flow->time);
        if (!(flow->tolerance > 0 ? adaptive_step(flow) : fixed_step(flow, step + 1)))
            return false;
    }
}

static bool check_steps(struct job *job, const struct flow *flow)
{
    if (flow->tolerance > 1e-2)
        app_progress_warn(job->progress, job->operands[0],
                          "above 0.01, --adaptive may let unstable steps pass");
    if (flow->tolerance > 0)
        return flow->tolerance >= 1e-5 || app_smoothing_precision(job) == LATTASK_DOUBLE ||
               MISUSE(&job->failure, "--adaptive: single precision cannot meet less than 1e-5");
    double growth = 0;
    if (flow->end / flow->dt > MAX_STEPS + slack)
        return MISUSE(&job->failure, "--time %g at --dt %g takes more than %d steps", flow->end, flow->dt,
                      MAX_STEPS);
    if (!app_job_try(job, lattask_flow_growth(flow->action, flow->dt, &growth)))
        return false;
    app_warn_of_growth(job, growth, "lower --dt, or use --adaptive");
    return true;
}

static struct flow choose_flow(const struct job *job)
{
    return (struct flow){
        .action = (lattask_flow_action)app_job_integer(job, &options[ACTION]),
        .dt = app_job_real(job, &options[DT]),
        .end = app_job_real(job, &options[TIME]),
        .tolerance = app_job_real(job, &options[ADAPTIVE]),
        .stop_at = app_job_real(job, &options[STOP_AT]),
    };
}

static bool check_flow(struct job *job)
{
    const struct flow flow = choose_flow(job);
    return check_steps(job, &flow) && app_history_check(job);
}

static bool estimate_flow(struct job *job, lattask_cost *cost)
{
    const double usual_adaptive_step = 0.06;
    const struct flow flow = choose_flow(job);
    const bool adaptive = flow.tolerance > 0;
    const double steps = flow.end / (adaptive ? usual_adaptive_step : flow.dt);
    return app_job_try(job, lattask_flow_cost(job->lattice, app_smoothing_precision(job), flow.action,
                                              adaptive, steps, cost)) &&
           app_smoothing_estimate(job, true, steps, cost);
}

static int most_steps(const struct flow *flow)
{
    return flow->tolerance > 0 ? MAX_STEPS : (int)ceil(flow->end / flow->dt - slack);
}

static json_t *run_flow(struct job *job)
{
    struct flow flow = choose_flow(job);
    const double reference = app_job_real(job, &options[REFERENCE]);
    json_t *const report = json_pack("{s:s, s:f}", "action", action_names[flow.action], "dt", flow.dt);
    if (flow.tolerance > 0)
        json_object_set_new(report, "adaptive", json_real(flow.tolerance));

    struct smoothing *const smoothing = &flow.smoothing;
    double t0 = NAN, w0 = NAN;
    if (app_smoothing_open(smoothing, job, true, most_steps(&flow)) && integrate(&flow) &&
        app_history_collect(smoothing->histories)) {
        const struct history *const own = smoothing->histories;
        app_job_try(
            job, lattask_flow_scales(own->times, own->energies, (size_t)own->collected, reference, &t0, &w0));
    }
    json_object_update_new(report, json_pack("{s:f, s:o, s:o}", "reference", reference, "t0",
                                             app_json_real(t0), "w0", app_json_real(w0)));
    return app_smoothing_close(smoothing, report);
}

static void print_scale(const json_t *report, const char *key, const char *label)
{
    app_print_label(label);
    if (isnan(app_member_real(report, key)))
        puts("not reached");
    else
        printf("%.8f\n", app_member_real(report, key));
}

static void print_flow(const json_t *report)
{
    app_print_lattice(report);
    app_print_label("flow");
    if (json_object_get(report, "adaptive"))
        printf("%s, adaptive to %g\n", app_member_text(report, "action"),
               app_member_real(report, "adaptive"));
    else
        printf("%s, dt %g\n", app_member_text(report, "action"), app_member_real(report, "dt"));
    app_print_history(report);
    putchar('\n');
    print_scale(report, "t0", "t0 / a^2");
    print_scale(report, "w0", "w0 / a");
}

const struct command app_flow_command = {
    .name = "flow",
    .summary = "follow the gradient flow of a gauge field, and find t0 and w0",
    .description =
        "Integrates the Wilson or Symanzik flow by third-order Runge-Kutta, and prints the plaquettes, the\n"
        "energy density and the topological charge along the way. t0 and w0 come from the clover energy.\n",
    .example = "gauge.0000.ildg --action wilson --dt 0.02 --time 10 --stop-at 0.35 --every 10",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&flow_options, &app_smoothing_options, &app_history_options, &app_probe_options,
               &app_reading_options, &app_writing_options},
    .check = check_flow,
    .run = run_flow,
    .print_table = print_flow,
    .step = {.estimate = estimate_flow, .complete_recipe = app_history_complete_recipe, .leaves_field = true},
};
