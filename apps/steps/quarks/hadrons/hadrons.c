/* `lattask hadrons`: mesons and the nucleon, of staggered or of Wilson quarks, for one or more momenta.
 * `lattask lma` is the same run for staggered mesons, averaged over low modes. */
#include "actions.h"
#include "command/command.h"
#include "lma_options.h"
#include "steps/gauge/files.h"
#include "steps/gauge/smoothing.h"
#include "table.h"

static const struct hadron_action *action_of(const struct hadron_plan *plan)
{
    return plan->quarks.is_wilson ? &app_wilson_hadrons : &app_staggered_hadrons;
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    action_of(&plan)->declare_inputs(&plan, declaration);
}

/* Takes what the job's `earlier` has. close_run() follows. */
static bool open_run(struct hadron_run *run, struct job *job, const char *configuration, struct tally *tally)
{
    const struct source_plan *const sources = &run->plan.quarks.sources;
    app_hadron_plan(job, &run->plan);
    run->parts = app_parts_open(job, &run->plan.quarks, configuration);
    run->entries = (struct hadron_entries){app_source_count(sources), lattask_lattice_dims(job->lattice)[3],
                                           .have_low_parts = run->plan.is_averaged};
    const int64_t all = (int64_t)run->plan.quarks.count * run->entries.sources * sources->variant_count;
    *tally = (struct tally){all, all, app_parts_are_saved(&run->parts)};
    if (!action_of(&run->plan)->list_entries(run))
        return false;
    app_entries_recall(&run->entries, &run->parts);
    tally->left = action_of(&run->plan)->count_solves(run);
    return true;
}

static void close_run(const struct hadron_run *run, const json_t *solves)
{
    app_parts_close(&run->parts, solves);
    app_entries_free(&run->entries);
}

/* Propagators are saved before the sink is smeared. */
static json_t *settings_of_files(json_t *report)
{
    json_t *const settings = json_copy(report);
    json_object_del(settings, "sink_width");
    return settings;
}

static json_t *run_hadrons(struct job *job, struct inputs *inputs)
{
    struct hadron_run run;
    bool done = open_run(&run, job, inputs->configuration, &(struct tally){0});
    json_t *const report = app_hadron_describe(job, &run.plan);
    done = done && app_parts_begin(&run.parts, inputs, settings_of_files(report));
    json_object_update_new(report, json_pack("{s:[], s:[]}", "solves", "correlators"));
    done = done && action_of(&run.plan)->measure(&run, inputs, report);
    if (done)
        app_entries_describe(&run.entries, json_object_get(report, "correlators"));
    close_run(&run, done ? json_object_get(report, "solves") : NULL);
    if (!done)
        json_decref(report);
    return done ? report : NULL;
}

static struct tally count_solves(struct job *job, const char *configuration)
{
    struct hadron_run run;
    struct tally tally;
    open_run(&run, job, configuration, &tally);
    close_run(&run, NULL);
    return tally;
}

static void plan_quarks(struct job *job, struct quark_plan *quarks)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    *quarks = plan.quarks;
}

static void warn_of_moving_wall(struct job *job, const struct hadron_plan *plan)
{
    bool moves = false;
    for (int i = 0; i < 3 * plan->staggered.momentum_count; i++)
        moves = moves || plan->momenta[i] != 0;
    if (moves && plan->staggered.source == LATTASK_CORNER_WALL)
        app_progress_warn(
            job->progress, job->operands[0],
            "a corner wall makes hadrons at rest, so other momenta give mostly noise; a point, a "
            "random wall or a --twist gives them a signal");
}

static bool check_hadrons(struct job *job)
{
    struct hadron_plan plan;
    double growth = 0;
    if (!app_hadron_plan(job, &plan) || !app_job_try(job, lattask_smear_growth(&plan.links, &growth)))
        return false;
    if (plan.stout_steps > 0)
        app_warn_of_growth(job, growth, "lower --stout-rho");
    warn_of_moving_wall(job, &plan);
    return app_handed_check(job, &plan.quarks);
}

static bool estimate_hadrons(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    return app_source_check(job, &plan.quarks.sources) &&
           action_of(&plan)->estimate(job, &plan, inputs, cost) &&
           app_handed_estimate(job, &plan.quarks, cost);
}

#define HADRON_STEP                                                                                          \
    .run = run_hadrons, .estimate = estimate_hadrons, .declare_inputs = declare_inputs,                      \
    .plan_quarks = plan_quarks, .count_solves = count_solves, .check_inputs = app_deflation_check_file,      \
    .complete_recipe = app_hadron_complete_recipe

static const struct step_kind hadrons_step = {
    HADRON_STEP, .gives = 1U << WARE_SET_UP | 1U << WARE_PROPAGATORS, .takes = EVERY_WARE};

static const struct step_kind lma_step = {HADRON_STEP, .gives = 1U << WARE_PROPAGATORS,
                                          .takes = 1U << WARE_MODES | 1U << WARE_PROPAGATORS,
                                          .is_all_to_all = true};

const struct command app_hadrons_command = {
    .name = "hadrons",
    .summary = "compute meson and nucleon correlators",
    .description =
        "Computes C(t) for each momentum, as the mean over the sources, with t counted from each source.\n"
        "Staggered quarks give the --channels, with mesons for each pair of masses. Wilson quarks give the "
        "16\n"
        "local mesons and the nucleon for each kappa. The table has the real parts. Where a solve does not\n"
        "converge, the results are still printed, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05 --channels all-pions,rhox,nucleon",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_hadron_options, &app_solver_options, &app_deflation_options, &app_multigrid_options,
               &app_reading_options},
    .check = check_hadrons,
    .print_table = app_print_hadrons,
    .step = &hadrons_step,
};

const struct command app_lma_command = {
    .name = "lma",
    .summary = "compute staggered mesons with low-mode averaging",
    .description =
        "Computes C(t) as 'hadrons' does, with a smaller error. The low modes' part is all-to-all: the mean\n"
        "over all places of the source. Deflated solves at the given sources correct for the rest, so any\n"
        "number of modes gives no bias. The table has the real parts of C(t) and of those two. Where a "
        "solve\n"
        "does not converge, the results are still printed, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01 --channels pion5,rhox --deflate 32 --source wall",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_lma_options, &app_low_mode_options, &app_solver_options, &app_reading_options},
    .check = check_hadrons,
    .print_table = app_print_hadrons,
    .step = &lma_step,
};
