/* `lattask pion`: the pion's correlator on a gauge file, for one or more masses and sources. */
#include "command/command.h"
#include "options.h"
#include "run.h"
#include "steps/gauge/files.h"
#include "steps/quarks/multigrid/multigrid.h"
#include "steps/quarks/operators.h"
#include "steps/quarks/reuse/handed.h"
#include "steps/quarks/solves.h"
#include "steps/quarks/turns.h"

#include <math.h>
#include <stdio.h>

static void plan_quarks(struct job *job, struct quark_plan *quarks)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    *quarks = plan.quarks;
}

static bool check_pion(struct job *job)
{
    struct pion_plan plan;
    return app_pion_plan(job, &plan) && app_handed_check(job, &plan.quarks);
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    app_declare_turns(&plan.quarks, declaration);
    app_declare_multigrid(&plan.quarks, declaration);
}

static bool estimate_solves(struct job *job, const void *context, const struct planned_turn *turn,
                            lattask_cost *cost)
{
    const struct pion_plan *const plan = context;
    const lattask_solve_options *const solver = &plan->quarks.solver;
    if (plan->quarks.is_wilson)
        return app_estimate_wilson_solves(job, turn->dirac, &plan->sources, &plan->quarks, cost);
    const lattask_staggered_options *const links = &turn->dirac->key->options.staggered;
    const struct mass_group *const group = turn->group;
    if (turn->modes == 0)
        return app_job_try(job, lattask_staggered_pion_cost(job->lattice, links, group->count, group->masses,
                                                            &plan->sources, solver, cost));
    return app_job_try(job,
                       lattask_deflated_pion_cost(job->lattice, links, group->count, group->masses,
                                                  &plan->sources, solver, turn->modes, turn->of_modes, cost));
}

static bool estimate_pion(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    lattask_cost set_up;
    if (!app_source_check(job, &plan.quarks.sources) ||
        !app_estimate_multigrid(job, &plan.quarks, inputs, &set_up) ||
        !app_estimate_turns(job, &plan.quarks, inputs, estimate_solves, &plan, cost))
        return false;
    *cost = app_cost_with_input(set_up, *cost);
    return app_handed_estimate(job, &plan.quarks, cost);
}

static const struct step_kind pion_step = {
    .run = app_pion_run,
    .estimate = estimate_pion,
    .declare_inputs = declare_inputs,
    .gives = 1U << WARE_SET_UP | 1U << WARE_PROPAGATORS,
    .takes = EVERY_WARE,
    .plan_quarks = plan_quarks,
    .count_solves = app_pion_count_solves,
    .check_inputs = app_deflation_check_file,
    .complete_recipe = app_pion_complete_recipe,
};

static void print_correlator(const json_t *correlator)
{
    app_print_solve(correlator);
    printf("%4s  %-18s  %s\n", "t", "C(t)", "effective mass");
    const json_t *const values = json_object_get(correlator, "values"), *const masses = json_object_get(
                                                                            correlator, "effective_mass");
    for (size_t t = 0; t < json_array_size(values); t++) {
        const double mass = app_real_at(masses, t);
        printf("%4zu  %.12e  ", t, app_real_at(values, t));
        if (isnan(mass))
            puts("-");
        else
            printf("%.6f\n", mass);
    }
}

static void print_pion(const json_t *report)
{
    app_print_quarks(report, app_member_text(report, "source"));
    putchar('\n');
    app_print_deflation(report);
    app_print_multigrid(report);

    const json_t *const correlators = json_object_get(report, "correlators");
    for (size_t i = 0; i < json_array_size(correlators); i++)
        print_correlator(json_array_get(correlators, i));
}

const struct command app_pion_command = {
    .name = "pion",
    .summary = "compute the pion correlator on a gauge file",
    .description =
        "Computes the pion's correlator C(t) for each mass or kappa, as the mean over the sources, with t\n"
        "counted from each source. Where a solve does not converge, the results are still printed, and the\n"
        "exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_quark_options, &app_solver_options, &app_deflation_options, &app_multigrid_options,
               &app_source_options, &app_reading_options},
    .check = check_pion,
    .print_table = print_pion,
    .step = &pion_step,
};
