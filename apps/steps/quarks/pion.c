/* `lattask pion`: the pion's correlator on a gauge file, for one or more masses and sources. */
#include "cli/command.h"
#include "operators.h"
#include "propagators.h"
#include "solves.h"
#include "steps/gauge/files.h"
#include "steps/step_kind.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_OPERATOR = FIELD + 1 }; /* among the inputs: one for each group of masses */

/* A group of masses while it is measured. */
struct group {
    struct job *job;
    const struct pion_plan *plan;
    const lattask_mass_group *of;
    json_t *saved; /* an object whose keys are paths */
    void *dirac;   /* staggered links, or a Wilson operator */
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
        json_t *const source = json_pack(
            "{s:i, s:i, s:o}", "time", plan->quarks.times[i / plan->sources.hits], "hit",
            i % plan->sources.hits, "values", app_json_reals(correlators + (ptrdiff_t)i * extent, extent));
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
    if (!plan->quarks.is_wilson && plan->links.action == LATTASK_HISQ)
        json_object_set_new(described, "naik_epsilon", json_real(plan->naik_epsilons[place]));
    json_object_update_new(described,
                           json_pack("{s:o, s:o, s:o}", "values", app_json_reals(mean, extent),
                                     "effective_mass", app_json_reals(effective_masses, extent), "sources",
                                     describe_sources(group, place, correlators, extent)));
    return described;
}

static bool measure_group(struct group *group, json_t *described)
{
    struct job *const job = group->job;
    struct solve_watch watch;
    const lattask_solve_options solver =
        app_watched_solver(&watch, job, &group->plan->quarks, group->of->places[0], group->of->count);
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
            ? lattask_wilson_pion(group->dirac, &sources, &solver, correlators, reports, &group->pcac_mass)
            : lattask_staggered_pion(group->dirac, group->of->count, group->of->masses, &sources, &solver,
                                     correlators, reports));
    for (int i = 0; done && i < group->of->count; i++)
        json_array_set_new(
            described, (size_t)group->of->places[i],
            describe_mass(group, group->of->places[i], correlators + (size_t)i * per_mass, reports[i]));
    free(correlators);
    return done;
}

/* The gauge field goes as soon as the last links are submitted, so that the solver has its memory. */
static bool measure_all(struct job *job, const struct pion_plan *plan, struct inputs *inputs,
                        json_t *described)
{
    for (int i = 0; i < plan->quarks.count; i++)
        json_array_append_new(described, json_null());
    lattask_mass_group groups[MAX_LIST];
    const int count = app_pion_groups(plan, groups);
    bool done = true;
    for (int i = 0; done && i < count; i++) {
        struct input *const dirac = &inputs->each[FIRST_OPERATOR + i];
        struct group group = {job, plan, &groups[i], json_object(), .dirac = app_input_get(job, dirac)};
        if (i == count - 1)
            app_input_drop(&inputs->each[FIELD]);
        done = group.dirac && measure_group(&group, described);
        app_input_drop(dirac);
        json_decref(group.saved);
    }
    return done;
}

static json_t *run_pion(struct job *job, struct inputs *inputs)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    plan.configuration = inputs->configuration;
    json_t *const correlators = json_array();
    if (!app_quark_bound_kappa(job, &plan.quarks, inputs->each[FIELD].product->value) ||
        (plan.folder && !app_propagators_prepare(job, &plan)) ||
        !measure_all(job, &plan, inputs, correlators)) {
        json_decref(correlators);
        return NULL;
    }
    app_judge_solves(job, &plan.quarks, correlators);
    json_t *const report = app_pion_describe(job, &plan);
    json_object_set_new(report, "correlators", correlators);
    return report;
}

static bool check_pion(struct job *job)
{
    struct pion_plan plan;
    return app_pion_plan(job, &plan);
}

static void declare_operators(struct job *job, struct declaration *declaration)
{
    struct pion_plan plan;
    lattask_mass_group groups[MAX_LIST];
    app_pion_plan(job, &plan);
    const int count = app_pion_groups(&plan, groups);
    for (const lattask_mass_group *group = groups; group < groups + count; group++) {
        plan.links.naik_epsilon = group->naik_epsilon;
        declaration->inputs[declaration->count++] =
            plan.quarks.is_wilson ? app_wilson_operator(app_wilson_options(&plan.quarks, group->places[0]))
                                  : app_staggered_links(plan.links);
    }
}

static bool estimate_solves(struct job *job, const struct pion_plan *plan, const lattask_mass_group *group,
                            const struct input *dirac, lattask_cost *cost)
{
    if (plan->quarks.is_wilson)
        return app_estimate_wilson_solves(job, dirac, &plan->sources, &plan->quarks.solver, cost);
    return app_job_try(job, lattask_staggered_pion_cost(job->lattice, &dirac->key->options.staggered,
                                                        group->count, group->masses, &plan->sources,
                                                        &plan->quarks.solver, cost));
}

static bool estimate_pion(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct pion_plan plan;
    lattask_mass_group groups[MAX_LIST];
    app_pion_plan(job, &plan);
    const int count = app_pion_groups(&plan, groups);
    *cost = (lattask_cost){0};
    bool fine = app_quark_check_times(job, &plan.quarks);
    for (int i = 0; fine && i < count; i++) {
        struct input *const dirac = &inputs->each[FIRST_OPERATOR + i];
        lattask_cost solves;
        fine =
            estimate_solves(job, &plan, &groups[i], dirac, &solves) &&
            app_estimate_turn(job, dirac, i == count - 1 ? inputs->each[FIELD].freed_bytes : 0, solves, cost);
    }
    return fine;
}

static const struct step_kind pion_step = {
    .run = run_pion,
    .estimate = estimate_pion,
    .declare_inputs = declare_operators,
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
    if (json_object_get(report, "hits"))
        printf("; hits %lld, seed %lld", app_member_integer(report, "hits"),
               app_member_integer(report, "seed"));
    putchar('\n');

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
    .groups = {&app_quark_options, &app_solver_options, &app_source_options, &app_reading_options},
    .check = check_pion,
    .print_table = print_pion,
    .step = &pion_step,
};
