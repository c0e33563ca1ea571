/* `lattask hadrons`: the local mesons and the nucleon of Wilson quarks, for one or more kappas and momenta.
 */
#include "cli/command.h"
#include "cli/memory.h"
#include "hadron_options.h"
#include "multigrid.h"
#include "operators.h"
#include "solves.h"
#include "steps/gauge/field.h"
#include "steps/gauge/files.h"
#include "steps/gauge/smoothing.h"
#include "steps/step_kind.h"

#include <stdio.h>
#include <stdlib.h>

/* Among the inputs: one for each kappa, and then any smeared field and any multigrid set-up. */
enum { FIRST_OPERATOR = FIELD + 1 };

/* `sums` are over the sources, as lattask_hadrons() orders them. */
static void describe_correlators(const struct hadron_plan *plan, int place, const double *sums, int extent,
                                 json_t *correlators)
{
    for (int i = 0; i < plan->hadrons.momentum_count * LATTASK_CHANNELS; i++) {
        const int channel = i % LATTASK_CHANNELS;
        double parts[2][LATTASK_MAX_EXTENT] = {0}, masses[LATTASK_MAX_EXTENT];
        for (int k = 0; k < 2 * extent; k++)
            parts[k % 2][k / 2] = *sums++ / plan->quarks.time_count;
        for (int t = 0; t < extent; t++)
            masses[t] = lattask_hadron_effective_mass(channel, parts[0], extent, t);
        json_array_append_new(
            correlators,
            json_pack("{s:f, s:s, s:o, s:o, s:o, s:o}", "kappa", plan->quarks.masses[place], "channel",
                      lattask_channel_name(channel), "momentum",
                      app_json_integers(&plan->momenta[(ptrdiff_t)3 * (i / LATTASK_CHANNELS)], 3), "values",
                      app_json_reals(parts[0], extent), "imaginary", app_json_reals(parts[1], extent),
                      "effective_mass", app_json_reals(masses, extent)));
    }
}

static bool measure_kappa(struct job *job, const struct hadron_plan *plan, int place, lattask_wilson *wilson,
                          json_t *report)
{
    const int extent = lattask_lattice_dims(job->lattice)[3];
    const size_t count = (size_t)plan->hadrons.momentum_count * LATTASK_CHANNELS * 2 * (size_t)extent;
    double *const values = app_new(2 * count, sizeof *values), *const sums = values + count, pcac_mass = 0;
    struct solve_watch watch;
    const lattask_solve_options solver = app_watched_solver(&watch, job, &plan->quarks, place, 1);
    lattask_hadron_options hadrons = plan->hadrons;
    lattask_solve_report worst = {.converged = true};
    bool done = true;
    for (int source = 0; done && source < plan->quarks.time_count; source++) {
        lattask_solve_report solve = {0};
        double mass = 0;
        hadrons.time = plan->quarks.times[source];
        done = app_job_try_on(job, job->operands[0],
                              lattask_hadrons(wilson, &hadrons, &solver, values, &solve, &mass));
        lattask_solve_report_merge(&worst, &solve);
        pcac_mass += mass / plan->quarks.time_count;
        for (size_t k = 0; k < count; k++)
            sums[k] += values[k];
    }
    json_array_append_new(json_object_get(report, "solves"),
                          app_describe_solve(&plan->quarks, place, worst, pcac_mass));
    describe_correlators(plan, place, sums, extent, json_object_get(report, "correlators"));
    free(values);
    return done;
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    for (int place = 0; place < plan.quarks.count; place++)
        declaration->inputs[declaration->count++] =
            app_wilson_operator(app_wilson_options(&plan.quarks, place));
    if (plan.stout_steps > 0)
        declaration->inputs[declaration->count++] =
            app_smeared_field(plan.links, LATTASK_DOUBLE, plan.stout_steps);
    app_declare_multigrid(&plan.quarks, declaration);
}

static struct input *links_for_sources(const struct hadron_plan *plan, struct inputs *inputs)
{
    return &inputs->each[plan->stout_steps > 0 ? FIRST_OPERATOR + plan->quarks.count : FIELD];
}

static bool measure_all(struct job *job, struct hadron_plan *plan, struct inputs *inputs, json_t *report)
{
    plan->hadrons.gauge = app_input_get(job, links_for_sources(plan, inputs));
    bool done = plan->hadrons.gauge != NULL;
    for (int place = 0; done && place < plan->quarks.count; place++) {
        struct input *const dirac = &inputs->each[FIRST_OPERATOR + place];
        lattask_wilson *const wilson = app_input_get(job, dirac);
        done = wilson && measure_kappa(job, plan, place, wilson, report);
        app_input_drop(dirac);
    }
    return done;
}

static json_t *run_hadrons(struct job *job, struct inputs *inputs)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    json_t *const report = app_hadron_describe(job, &plan);
    json_object_update_new(report, json_pack("{s:[], s:[]}", "solves", "correlators"));
    if (!app_quark_bound_kappa(job, &plan.quarks, inputs->each[FIELD].product->value) ||
        !app_take_multigrid(job, &plan.quarks, inputs, report) || !measure_all(job, &plan, inputs, report)) {
        json_decref(report);
        return NULL;
    }
    app_judge_solves(job, &plan.quarks, json_object_get(report, "solves"));
    return report;
}

static bool check_hadrons(struct job *job)
{
    struct hadron_plan plan;
    double growth = 0;
    if (!app_hadron_plan(job, &plan) || !app_job_try(job, lattask_smear_growth(&plan.links, &growth)))
        return false;
    if (plan.stout_steps > 0)
        app_warn_of_growth(job, growth, "lower --stout-rho");
    return true;
}

static bool estimate_hadrons(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct hadron_plan plan;
    lattask_cost set_up, links;
    app_hadron_plan(job, &plan);
    if (!app_quark_check_times(job, &plan.quarks) ||
        !app_estimate_multigrid(job, &plan.quarks, inputs, &set_up) ||
        !app_input_estimate(job, links_for_sources(&plan, inputs), &links))
        return false;
    *cost = (lattask_cost){0};
    for (int place = 0; place < plan.quarks.count; place++) {
        struct input *const dirac = &inputs->each[FIRST_OPERATOR + place];
        lattask_cost solves;
        if (!app_estimate_wilson_solves(job, dirac, NULL, &plan.quarks, &solves))
            return false;
        solves.seconds *= plan.quarks.time_count;
        if (!app_estimate_turn(job, dirac, 0, solves, cost))
            return false;
    }
    *cost = app_cost_with_input(set_up, app_cost_with_input(links, *cost));
    return true;
}

static const struct step_kind hadrons_step = {
    .run = run_hadrons,
    .estimate = estimate_hadrons,
    .declare_inputs = declare_inputs,
    .complete_recipe = app_hadron_complete_recipe,
};

/* C(t) of a few channels side by side. */
static void print_block(const json_t *correlators, size_t first, size_t count)
{
    const json_t *const momentum = json_object_get(json_array_get(correlators, first), "momentum");
    if (first % LATTASK_CHANNELS == 0)
        printf("\nC(t) at momentum %lld,%lld,%lld", json_integer_value(json_array_get(momentum, 0)),
               json_integer_value(json_array_get(momentum, 1)),
               json_integer_value(json_array_get(momentum, 2)));
    printf("\n%4s", "t");
    for (size_t i = first; i < first + count; i++)
        printf("%16s", app_member_text(json_array_get(correlators, i), "channel"));
    for (size_t t = 0; t < json_array_size(json_object_get(json_array_get(correlators, first), "values"));
         t++) {
        printf("\n%4zu", t);
        for (size_t i = first; i < first + count; i++)
            printf("%16.7e", app_json_to_real(json_array_get(
                                 json_object_get(json_array_get(correlators, i), "values"), t)));
    }
    putchar('\n');
}

static void print_hadrons(const json_t *report)
{
    enum { COLUMNS = LATTASK_CHANNELS / 3 };
    const json_t *const solves = json_object_get(report, "solves"), *const correlators = json_object_get(
                                                                        report, "correlators");
    app_print_quarks(report, "point");
    printf("; width %g, and %g at the sink\n", app_member_real(report, "source_width"),
           app_member_real(report, "sink_width"));
    app_print_multigrid(report);
    for (size_t i = 0; i < json_array_size(solves); i++) {
        const size_t each = json_array_size(correlators) / json_array_size(solves);
        app_print_solve(json_array_get(solves, i));
        for (size_t first = i * each; first < (i + 1) * each; first += COLUMNS)
            print_block(correlators, first, COLUMNS);
    }
}

const struct command app_hadrons_command = {
    .name = "hadrons",
    .summary = "compute the meson and nucleon correlators of Wilson quarks",
    .description =
        "Computes C(t) of the 16 local mesons and the nucleon for each kappa and momentum, as the mean over\n"
        "the sources, with t counted from each source. The table has the real parts. Where a solve does not\n"
        "converge, the results are still printed, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action clover --kappa 0.12 --source-width 2 --momenta 0,0,0:1,0,0",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_hadron_options, &app_solver_options, &app_multigrid_options, &app_reading_options},
    .check = check_hadrons,
    .print_table = print_hadrons,
    .step = &hadrons_step,
};
