/* `lattask pion`: the pion's correlator on a gauge file, for one or more masses and sources. */
#include "cli/command.h"
#include "multigrid.h"
#include "operators.h"
#include "propagators.h"
#include "solves.h"
#include "steps/gauge/files.h"
#include "turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A group of masses while it is measured. */
struct group {
    struct job *job;
    const struct pion_plan *plan;
    const lattask_mass_group *of;
    json_t *saved; /* an object whose keys are paths */
    double pcac_mass;
};

/* Nothing in its file would keep another program from using a propagator that has not converged. */
static lattask_status keep_propagator(void *context, int mass, int source,
                                      const lattask_propagator *propagator, const lattask_solve_report *worst)
{
    const struct group *const group = context;
    char path[PATH_MAX];
    if (!worst->converged || !app_propagator_path(path, group->plan, group->of->places[mass], source))
        return LATTASK_OK;
    json_object_set_new_nocheck(group->saved, path, json_true());
    const lattask_status status =
        app_propagator_save(group->job, group->plan, group->of->places[mass], source, propagator);
    app_job_try(group->job, status);
    return status;
}

static json_t *describe_sources(const struct group *group, int place, const double *correlators, int extent)
{
    const struct pion_plan *const plan = group->plan;
    json_t *const sources = json_array();
    for (int i = 0; i < plan->sources.time_count * plan->sources.hits; i++) {
        json_t *const source = json_pack("{s:i, s:i, s:o}", "time", app_source_time(&plan->quarks.sources, i),
                                         "hit", i % plan->sources.hits, "values",
                                         app_json_reals(correlators + (ptrdiff_t)i * extent, extent));
        char path[PATH_MAX];
        if (plan->folder && app_propagator_path(path, plan, place, i) && json_object_get(group->saved, path))
            json_object_set_new(source, "file", app_json_text(path));
        json_array_append_new(sources, source);
    }
    return sources;
}

static json_t *describe_mass(const struct group *group, int place, const double *correlators,
                             lattask_solve_report solve)
{
    const struct pion_plan *const plan = group->plan;
    const int extent = lattask_lattice_dims(group->job->lattice)[3],
              sources = plan->sources.time_count * plan->sources.hits;
    double mean[LATTASK_MAX_EXTENT] = {0}, effective_masses[LATTASK_MAX_EXTENT];
    for (int t = 0; t < extent; t++) {
        for (ptrdiff_t source = 0; source < sources; source++)
            mean[t] += correlators[source * extent + t];
        mean[t] /= sources;
    }
    for (int t = 0; t < extent; t++)
        effective_masses[t] = lattask_effective_mass(mean, extent, t);

    json_t *const described = app_describe_solve(&plan->quarks, place, solve, group->pcac_mass);
    if (!plan->quarks.is_wilson && plan->quarks.links.action == LATTASK_HISQ)
        json_object_set_new(described, "naik_epsilon", json_real(plan->quarks.naik_epsilons[place]));
    app_note_twists(&plan->quarks, (const int[]){place, place}, 2, described);
    json_object_update_new(described,
                           json_pack("{s:o, s:o, s:o}", "values", app_json_reals(mean, extent),
                                     "effective_mass", app_json_reals(effective_masses, extent), "sources",
                                     describe_sources(group, place, correlators, extent)));
    return described;
}

static bool measure_group(struct group *group, const struct turn *turn, json_t *described)
{
    struct job *const job = group->job;
    struct solve_watch watch;
    lattask_solve_options solver =
        app_watched_solver(&watch, job, &group->plan->quarks, group->of->places[0], group->of->count);
    solver.deflation = turn->modes;
    lattask_pion_options sources = group->plan->sources;
    sources.keep = group->plan->folder ? keep_propagator : NULL;
    sources.keep_context = group;

    const size_t per_mass =
        (size_t)sources.time_count * (size_t)sources.hits * (size_t)lattask_lattice_dims(job->lattice)[3];
    double *const correlators = calloc((size_t)group->of->count * per_mass, sizeof *correlators);
    if (!correlators)
        return FAIL(&job->failure, "out of memory: the correlators need %zu bytes",
                    (size_t)group->of->count * per_mass * sizeof *correlators);
    lattask_solve_report reports[MAX_LIST];
    const bool done = app_job_try_on(
        job, job->operands[0],
        group->plan->quarks.is_wilson
            ? lattask_wilson_pion(turn->dirac, &sources, &solver, correlators, reports, &group->pcac_mass)
            : lattask_staggered_pion(turn->dirac, group->of->count, group->of->masses, &sources, &solver,
                                     correlators, reports));
    for (int i = 0; done && i < group->of->count; i++)
        json_array_set_new(
            described, (size_t)group->of->places[i],
            describe_mass(group, group->of->places[i], correlators + (size_t)i * per_mass, reports[i]));
    free(correlators);
    return done;
}

struct pion_run {
    struct job *job;
    const struct pion_plan *plan;
    json_t *correlators; /* in the order of the masses */
};

static bool measure_turn(void *context, const struct turn *turn)
{
    const struct pion_run *const whole = context;
    struct group group = {whole->job, whole->plan, turn->group, .saved = json_object()};
    const bool done = measure_group(&group, turn, whole->correlators);
    json_decref(group.saved);
    return done;
}

static json_t *run_pion(struct job *job, struct inputs *inputs)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    plan.configuration = inputs->configuration;
    struct pion_run whole = {job, &plan, json_array()};
    for (int i = 0; i < plan.quarks.count; i++)
        json_array_append_new(whole.correlators, json_null());
    json_t *const report = app_pion_describe(job, &plan);
    const bool done = app_quark_bound_kappa(job, &plan.quarks, inputs->each[FIELD].product->value) &&
                      (!plan.folder || app_propagators_prepare(job, &plan)) &&
                      app_take_multigrid(job, &plan.quarks, inputs, report) &&
                      app_take_turns(job, &plan.quarks, inputs, measure_turn, &whole, report);
    json_object_set_new(report, "correlators", whole.correlators);
    if (!done) {
        json_decref(report);
        return NULL;
    }
    app_judge_solves(job, &plan.quarks, whole.correlators);
    return report;
}

static bool check_pion(struct job *job)
{
    struct pion_plan plan;
    return app_pion_plan(job, &plan);
}

static bool check_eigenvectors(struct job *job, const int dims[4])
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    return app_deflation_check_file(job, &plan.quarks, dims);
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
    const lattask_mass_group *const group = turn->group;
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
    return true;
}

static const struct step_kind pion_step = {
    .run = run_pion,
    .estimate = estimate_pion,
    .declare_inputs = declare_inputs,
    .check_inputs = check_eigenvectors,
    .complete_recipe = app_pion_complete_recipe,
};

static void print_correlator(const json_t *correlator)
{
    app_print_solve(correlator);
    printf("%4s  %-18s  %s\n", "t", "C(t)", "effective mass");
    const json_t *const values = json_object_get(correlator, "values"), *const masses = json_object_get(
                                                                            correlator, "effective_mass");
    for (size_t t = 0; t < json_array_size(values); t++) {
        const double mass = app_json_to_real(json_array_get(masses, t));
        printf("%4zu  %.12e  ", t, app_json_to_real(json_array_get(values, t)));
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
