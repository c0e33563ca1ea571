/* `lattask condensate`: Tr M^-1 / V of staggered quarks on a gauge file, for one or more masses. */
#include "cli/command.h"
#include "cli/memory.h"
#include "condensate_options.h"
#include "solves.h"
#include "steps/gauge/files.h"
#include "turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct condensate_run {
    struct job *job;
    const struct condensate_plan *plan;
    json_t *condensates; /* in the order of the masses */
};

static json_t *describe_mass(const struct condensate_plan *plan, int place, const lattask_condensate *found,
                             const double *by_hit)
{
    json_t *const described = app_describe_solve(&plan->quarks, place, found->worst, 0);
    app_note_twists(&plan->quarks, &place, 1, described);
    json_object_update_new(
        described, json_pack("{s:f, s:o, s:o, s:o}", "naik_epsilon", plan->quarks.naik_epsilons[place],
                             "value", app_json_real(found->value), "error", app_json_real(found->error),
                             "by_hit", app_json_reals(by_hit, plan->noise.hits)));
    return described;
}

static bool measure_turn(void *context, const struct turn *turn)
{
    const struct condensate_run *const whole = context;
    const struct condensate_plan *const plan = whole->plan;
    const lattask_mass_group *const group = turn->group;
    struct solve_watch watch;
    lattask_solve_options solver =
        app_watched_solver(&watch, whole->job, &plan->quarks, group->places[0], group->count);
    solver.deflation = turn->modes;

    const size_t hits = (size_t)plan->noise.hits;
    double *const by_hit = app_new((size_t)group->count * hits, sizeof *by_hit);
    lattask_condensate found[MAX_LIST];
    const bool done = app_job_try_on(whole->job, whole->job->operands[0],
                                     lattask_staggered_condensate(turn->dirac, group->count, group->masses,
                                                                  &plan->noise, &solver, found, by_hit));
    for (int i = 0; done && i < group->count; i++)
        json_array_set_new(whole->condensates, (size_t)group->places[i],
                           describe_mass(plan, group->places[i], &found[i], by_hit + (size_t)i * hits));
    free(by_hit);
    return done;
}

static json_t *run_condensate(struct job *job, struct inputs *inputs)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    struct condensate_run whole = {job, &plan, json_array()};
    for (int i = 0; i < plan.quarks.count; i++)
        json_array_append_new(whole.condensates, json_null());
    json_t *const report = app_condensate_describe(job, &plan);
    const bool done = app_take_turns(job, &plan.quarks, inputs, measure_turn, &whole, report);
    json_object_set_new(report, "condensates", whole.condensates);
    if (!done) {
        json_decref(report);
        return NULL;
    }
    app_judge_solves(job, &plan.quarks, whole.condensates);
    return report;
}

static bool check_condensate(struct job *job)
{
    struct condensate_plan plan;
    return app_condensate_plan(job, &plan);
}

static bool check_eigenvectors(struct job *job, const int dims[4])
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    return app_deflation_check_file(job, &plan.quarks, dims);
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    app_declare_turns(&plan.quarks, declaration);
}

static bool estimate_solves(struct job *job, const void *context, const struct planned_turn *turn,
                            lattask_cost *cost)
{
    const struct condensate_plan *const plan = context;
    lattask_pion_options walls = LATTASK_PION_OPTIONS;
    walls.source = LATTASK_RANDOM_WALL;
    walls.hits = plan->noise.hits;
    walls.batch = plan->noise.batch;
    return app_job_try(job,
                       lattask_deflated_pion_cost(job->lattice, &turn->dirac->key->options.staggered,
                                                  turn->group->count, turn->group->masses, &walls,
                                                  &plan->quarks.solver, turn->modes, turn->of_modes, cost));
}

static bool estimate_condensate(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    return app_estimate_turns(job, &plan.quarks, inputs, estimate_solves, &plan, cost);
}

static const struct step_kind condensate_step = {
    .run = run_condensate,
    .estimate = estimate_condensate,
    .declare_inputs = declare_inputs,
    .check_inputs = check_eigenvectors,
    .complete_recipe = app_condensate_complete_recipe,
};

static void print_condensate(const json_t *report)
{
    app_print_action(report);
    app_print_label("noise");
    printf("hits %lld, seed %lld\n", app_member_integer(report, "hits"), app_member_integer(report, "seed"));
    app_print_deflation(report);

    const json_t *const condensates = json_object_get(report, "condensates");
    for (size_t i = 0; i < json_array_size(condensates); i++) {
        const json_t *const condensate = json_array_get(condensates, i);
        const double error = app_member_real(condensate, "error");
        app_print_solve(condensate);
        app_print_label("Tr M^-1 / V");
        printf("%.10g", app_member_real(condensate, "value"));
        if (!isnan(error))
            printf(" +- %.2g", error);
        putchar('\n');
    }
}

const struct command app_condensate_command = {
    .name = "condensate",
    .summary = "estimate the chiral condensate of staggered quarks",
    .description = "Estimates Tr M^-1 / V for each mass from noise on all sites, with its statistical error. "
                   "Any low modes\n"
                   "are summed exactly, which lowers that error. Where a solve does not converge, the "
                   "results are still\n"
                   "printed, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05 --hits 24 --deflate 32",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_condensate_options, &app_volume_solver_options, &app_deflation_options,
               &app_reading_options},
    .check = check_condensate,
    .print_table = print_condensate,
    .step = &condensate_step,
};
