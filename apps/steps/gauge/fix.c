/* `lattask fix`: a gauge field in Landau or Coulomb gauge. */
#include "command/command.h"
#include "field.h"
#include "files.h"
#include "steps/step_kind.h"

#include <stdio.h>

enum { GAUGE, TOLERANCE, MAX_ITERATIONS, OMEGA, OUTPUT, OPTION_COUNT };

static const char *const gauge_names[] = {[LATTASK_LANDAU] = "landau", [LATTASK_COULOMB] = "coulomb", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [GAUGE] = {.name = "gauge",
               .type = OPTION_CHOICE,
               .choices = gauge_names,
               .required = true,
               .help = "the condition"},
    [TOLERANCE] = {.name = "tolerance",
                   .type = OPTION_REAL,
                   .placeholder = "THETA",
                   .min = 1e-28,
                   .max = 0.1,
                   .fallback = "1e-12",
                   .help = "on the theta of every time slice"},
    [MAX_ITERATIONS] = {.name = "max-iterations",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 0,
                        .max = 1e9,
                        .fallback = "100000",
                        .help = "the most sweeps"},
    [OMEGA] = {.name = "omega",
               .type = OPTION_REAL,
               .placeholder = "W",
               .min = 1,
               .max = 1.999,
               .help = "a fixed over-relaxation, in place of one that rises towards 2"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "FILE",
                .output = OUTPUT_FILE,
                .spares_field = true,
                .help = "write the fixed field there"},
};

static const struct option_group fix_options = {"Gauge fixing", options};

static bool check_fix(struct job *job)
{
    return app_job_check_writing(job, &options[OUTPUT]);
}

static void show_theta(void *progress, int iterations, double theta)
{
    app_progress_say(progress, "sweep %d, with theta up to %.1e", iterations, theta);
}

static bool judge(struct job *job, const lattask_fix_options *asked, const lattask_fix_report *reached)
{
    if (reached->converged)
        return true;
    app_failure_set(&job->failure, STATUS_FAILED,
                    "%s: %s gauge is not reached: after %d sweeps a slice's theta is %.3g, above the "
                    "tolerance %g; raise --%s",
                    job->operands[0], gauge_names[asked->condition], reached->iterations,
                    reached->worst_slice_theta, asked->tolerance, options[MAX_ITERATIONS].name);
    job->failure.is_on_all_ranks = true;
    return false;
}

/* A field that has fallen short is written too, so that the search can go on from it. */
static json_t *serve(struct job *job, lattask_field *gauge, const lattask_fix_options *asked,
                     const lattask_fix_report *reached)
{
    const char *const output = app_job_text(job, &options[OUTPUT]);
    lattask_gauge_write_options writing;
    if (output && !(app_job_write_options(job, &writing) && app_job_write(job, gauge, output, &writing)))
        return NULL;
    judge(job, asked, reached);
    return json_pack("{s:o, s:s, s:f, s:o*, s:i, s:b, s:f, s:f, s:f, s:f, s:o*}", "dims",
                     app_json_integers(lattask_lattice_dims(job->lattice), 4), "gauge",
                     gauge_names[asked->condition], "tolerance", asked->tolerance, "omega",
                     asked->omega > 0 ? json_real(asked->omega) : NULL, "iterations", reached->iterations,
                     "converged", reached->converged, "functional", reached->functional, "theta",
                     reached->theta, "worst_slice_theta", reached->worst_slice_theta, "theta_start",
                     reached->theta_start, "file", output ? app_json_text(output) : NULL);
}

static bool make_fixed(const struct making *making)
{
    struct job *const job = making->job;
    lattask_fix_options asked = making->key->options.fixing;
    asked.progress = show_theta;
    asked.progress_context = job->progress;
    lattask_fix_report reached;
    lattask_field *gauge = NULL;
    bool done = app_take_field(job, making->source, LATTASK_DOUBLE, &gauge) &&
                app_job_try_on(job, job->operands[0], lattask_gauge_fix(gauge, &asked, NULL, &reached));
    for (int i = 0; done && i < making->watcher_count; i++) {
        *making->watchers[i].report = serve(making->watchers[i].job, gauge, &asked, &reached);
        done = app_watcher_leaves_making(making, making->watchers[i].job) || !reached.converged;
    }
    done = done && judge(job, &asked, &reached);
    if (done && making->order_count > 0)
        making->orders->product->value = gauge;
    else
        lattask_field_free(gauge);
    return done;
}

/* A source that nothing else needs is fixed in place. */
static bool estimate_fixed(const struct making *making, lattask_cost *cost)
{
    struct job *const job = making->job;
    lattask_cost field;
    if (!app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, &field)) ||
        !app_job_try(job, lattask_gauge_fix_cost(job->lattice, &making->key->options.fixing, cost)))
        return false;
    *cost = (lattask_cost){field.bytes + cost->bytes - making->source->freed_bytes,
                           making->order_count * field.bytes, cost->seconds};
    return true;
}

static struct product_key declare_fixed(struct job *job)
{
    static const struct product_type type = {"fix", make_fixed, estimate_fixed, .free = app_free_field};
    lattask_fix_options asked = LATTASK_FIX_OPTIONS;
    asked.condition = (lattask_gauge_condition)app_job_integer(job, &options[GAUGE]);
    asked.tolerance = app_job_real(job, &options[TOLERANCE]);
    asked.max_iterations = app_job_integer(job, &options[MAX_ITERATIONS]);
    asked.omega = app_job_real(job, &options[OMEGA]);
    return (struct product_key){&type, FIELD, LATTASK_DOUBLE, .options.fixing = asked};
}

static bool check_output(struct job *job)
{
    const char *const output = app_job_text(job, &options[OUTPUT]);
    return !output || app_job_check_gauge_output(job, output);
}

static void complete_fix(struct job *job, json_t *parameters)
{
    app_writing_complete_recipe(job, app_job_given(job, &options[OUTPUT]), parameters);
}

static const struct step_kind fix_step = {
    .declare_output = declare_fixed,
    .check_outputs = check_output,
    .complete_recipe = complete_fix,
};

static void print_fix(const json_t *report)
{
    app_print_lattice(report);
    app_print_label("gauge");
    printf("%s, %s after %lld sweeps\n", app_member_text(report, "gauge"),
           app_member_flag(report, "converged") ? "reached" : "NOT REACHED",
           app_member_integer(report, "iterations"));
    app_print_label("functional");
    printf("%.12f\n", app_member_real(report, "functional"));
    app_print_label("theta");
    printf("%.3e, from %.3e; at most %.3e on a time slice\n", app_member_real(report, "theta"),
           app_member_real(report, "theta_start"), app_member_real(report, "worst_slice_theta"));
    if (json_object_get(report, "file")) {
        app_print_label("written");
        puts(app_member_text(report, "file"));
    }
}

const struct command app_fix_command = {
    .name = "fix",
    .summary = "fix a gauge field to Landau or Coulomb gauge",
    .description =
        "Transforms the field by over-relaxation until the condition holds on every time slice. Where that\n"
        "takes too many sweeps, the field is still written as far as it has come, and the exit status is "
        "1.\n",
    .example = "gauge.0000.ildg --gauge coulomb --output coulomb.ildg",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&fix_options, &app_reading_options, &app_writing_options},
    .check = check_fix,
    .print_table = print_fix,
    .step = &fix_step,
};
