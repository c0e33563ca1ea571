/* `lattask flow`: the gradient flow of a gauge field, and the scales t0 and w0. */
#include "command/command.h"
#include "field.h"
#include "files.h"
#include "smoothing.h"
#include "steps/step_kind.h"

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

/* A remainder this small, in steps, is the rounding of the options. */
static const double slack = 1e-9;

static lattask_flow_options choose_flow(const struct job *job)
{
    lattask_flow_options flow = LATTASK_FLOW_OPTIONS;
    flow.action = (lattask_flow_action)app_job_integer(job, &options[ACTION]);
    flow.max_steps = MAX_STEPS;
    flow.time = app_job_real(job, &options[TIME]);
    flow.dt = app_job_real(job, &options[DT]);
    flow.tolerance = app_job_real(job, &options[ADAPTIVE]);
    flow.stop_at = app_job_real(job, &options[STOP_AT]);
    flow.reference = app_job_real(job, &options[REFERENCE]);
    return flow;
}

static bool check_steps(struct job *job, const lattask_flow_options *flow)
{
    if (flow->tolerance > 1e-2)
        app_progress_warn(job->progress, job->operands[0],
                          "above 0.01, --adaptive may let unstable steps pass");
    if (flow->tolerance > 0)
        return flow->tolerance >= 1e-5 || app_smoothing_precision(job) == LATTASK_DOUBLE ||
               MISUSE_OF(&job->failure, &options[ADAPTIVE], ": single precision cannot meet less than 1e-5");
    double growth = 0;
    if (flow->time / flow->dt > MAX_STEPS + slack)
        return MISUSE_OF(&job->failure, &options[TIME], " %g at --dt %g takes more than %d steps", flow->time,
                         flow->dt, MAX_STEPS);
    if (!app_job_try(job, lattask_flow_growth(flow->action, flow->dt, &growth)))
        return false;
    app_warn_of_growth(job, growth, "lower --dt, or use --adaptive");
    return true;
}

static bool check_flow(struct job *job)
{
    const lattask_flow_options flow = choose_flow(job);
    return check_steps(job, &flow) && app_history_check(job);
}

struct observer {
    struct smoothing smoothing;
    bool has_stopped_flow;
};

static lattask_status observe(void *context, const lattask_flow_point *point)
{
    struct observer *const observer = context;
    const struct making *const making = observer->smoothing.making;
    observer->has_stopped_flow = !app_smoothing_reach(&observer->smoothing, point);
    app_progress_say(making->job->progress, "step %d, at t = %g of %g", point->step, point->time,
                     making->key->options.flow.time);
    return observer->has_stopped_flow ? LATTASK_ERROR_INTERRUPTED : LATTASK_OK;
}

static json_t *describe(const lattask_flow_options *flow, const lattask_flow_report *reached)
{
    return json_pack("{s:s, s:f, s:o*, s:f, s:o, s:o}", "action", action_names[flow->action], "dt", flow->dt,
                     "adaptive", flow->tolerance > 0 ? json_real(flow->tolerance) : NULL, "reference",
                     flow->reference, "t0", app_json_real(reached->t0), "w0", app_json_real(reached->w0));
}

static bool make_flowed(const struct making *making)
{
    struct observer observer = {0};
    lattask_flow_options flow = making->key->options.flow;
    flow.reference = making->watcher_count > 0 ? flow.reference : 0; /* nobody would see the scales */
    flow.observe = observe;
    flow.observe_context = &observer;
    lattask_flow_report reached = {0};
    if (app_smoothing_open(&observer.smoothing, making, true) &&
        lattask_flow_to(observer.smoothing.smoother, &flow, &reached) != LATTASK_OK &&
        !observer.has_stopped_flow)
        app_failure_set(&making->job->failure, STATUS_FAILED, "%s%s", lattask_error_message(),
                        reached.steps == MAX_STEPS && reached.time < flow.time ? ": raise --adaptive" : "");
    return app_smoothing_close(&observer.smoothing, describe(&flow, &reached));
}

static bool estimate_flowed(const struct making *making, lattask_cost *cost)
{
    const double usual_adaptive_step = 0.06;
    struct job *const job = making->job;
    const lattask_flow_options *const flow = &making->key->options.flow;
    const lattask_precision precision = making->key->precision;
    const bool adaptive = flow->tolerance > 0;
    const double steps = flow->time / (adaptive ? usual_adaptive_step : flow->dt);
    lattask_cost energies = {0};
    bool fine =
        app_job_try(job, lattask_flow_cost(job->lattice, precision, flow->action, adaptive, steps, cost)) &&
        app_job_try(job, lattask_gauge_cost(job->lattice, precision, steps, &energies)) &&
        app_smoothing_estimate(making, cost);

    /* A history takes its E from the flow, and adds little to that. */
    cost->seconds += energies.seconds;
    cost->bytes += LATTASK_FLOW_POINTS_KEPT * (energies.bytes - energies.kept_bytes);
    for (int i = 0; fine && i < making->watcher_count; i++)
        fine = app_history_estimate(making->watchers[i].job, precision, 0, cost);
    return fine;
}

static struct product_key declare_flowed(struct job *job)
{
    static const struct product_type type = {"flow", make_flowed, estimate_flowed, .free = app_free_field};
    return (struct product_key){&type, FIELD, app_smoothing_precision(job), .options.flow = choose_flow(job)};
}

static bool check_outputs(struct job *job)
{
    const lattask_flow_options flow = choose_flow(job);
    return app_history_check_outputs(job,
                                     flow.tolerance > 0 ? MAX_STEPS : (int)ceil(flow.time / flow.dt - slack));
}

static const struct step_kind flow_step = {
    .declare_output = declare_flowed,
    .check_outputs = check_outputs,
    .complete_recipe = app_history_complete_recipe,
};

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
    .print_table = print_flow,
    .step = &flow_step,
};
