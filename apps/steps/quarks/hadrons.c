/* `lattask hadrons`: mesons and the nucleon, of staggered or of Wilson quarks, for one or more momenta. */
#include "cli/command.h"
#include "hadron_actions.h"
#include "hadron_entries.h"
#include "solves.h"
#include "steps/gauge/files.h"
#include "steps/gauge/smoothing.h"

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

static json_t *run_hadrons(struct job *job, struct inputs *inputs)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    json_t *const report = app_hadron_describe(job, &plan);
    json_object_update_new(report, json_pack("{s:[], s:[]}", "solves", "correlators"));
    if (!action_of(&plan)->measure(job, &plan, inputs, report)) {
        json_decref(report);
        return NULL;
    }
    app_judge_solves(job, &plan.quarks, json_object_get(report, "solves"));
    return report;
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
    return true;
}

static bool check_eigenvectors(struct job *job, const int dims[4])
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    return app_deflation_check_file(job, &plan.quarks, dims);
}

static bool estimate_hadrons(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    return app_source_check(job, &plan.quarks.sources) &&
           action_of(&plan)->estimate(job, &plan, inputs, cost);
}

static const struct step_kind hadrons_step = {
    .run = run_hadrons,
    .estimate = estimate_hadrons,
    .declare_inputs = declare_inputs,
    .check_inputs = check_eigenvectors,
    .complete_recipe = app_hadron_complete_recipe,
};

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
