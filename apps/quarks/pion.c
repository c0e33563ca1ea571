/* `lattask pion`: the pion's correlator on a gauge file, for one or more masses and sources. */
#include "cli/command.h"
#include "gauge/files.h"
#include "propagators.h"
#include "solves.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A group of masses while it is measured. */
struct group {
    struct job *job;
    const struct pion_plan *plan;
    const struct mass_group *of;
    json_t *saved; /* an object whose keys are paths */
    lattask_staggered *links;
    lattask_wilson *wilson;
    double pcac_mass;
};

/* Nothing in its file would keep another program from using a propagator that has not converged. */
static lattask_status keep_propagator(void *context, int mass, int source,
                                      const lattask_propagator *propagator, const lattask_solve_report *worst)
{
    const struct group *const group = context;
    char path[PATH_MAX];
    if (!worst->converged ||
        !app_propagator_path(path, group->job, group->plan, group->of->places[mass], source))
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
        if (plan->folder && app_propagator_path(path, group->job, plan, place, i) &&
            json_object_get(group->saved, path))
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
        group->wilson
            ? lattask_wilson_pion(group->wilson, &sources, &solver, correlators, reports, &group->pcac_mass)
            : lattask_staggered_pion(group->links, group->of->count, group->of->masses, &sources, &solver,
                                     correlators, reports));
    for (int i = 0; done && i < group->of->count; i++)
        json_array_set_new(
            described, (size_t)group->of->places[i],
            describe_mass(group, group->of->places[i], correlators + (size_t)i * per_mass, reports[i]));
    free(correlators);
    return done;
}

static lattask_status make_operator(struct group *group, lattask_field *gauge)
{
    const lattask_wilson_options wilson = app_wilson_options(&group->plan->quarks, group->of->places[0]);
    app_progress_say(group->job->progress, "building the links");
    return group->plan->quarks.is_wilson ? lattask_wilson_create(gauge, &wilson, &group->wilson)
                                         : lattask_staggered_create(gauge, &group->of->links, &group->links);
}

/* The gauge field goes as soon as the last links are submitted, so that the solver has its memory. */
static bool measure_all(struct job *job, const struct pion_plan *plan, lattask_field **gauge,
                        json_t *described)
{
    for (int i = 0; i < plan->quarks.count; i++)
        json_array_append_new(described, json_null());
    struct mass_group groups[MAX_LIST];
    const int count = app_pion_groups(plan, groups);
    bool done = true;
    for (int i = 0; done && i < count; i++) {
        const struct shared_links *const shared =
            plan->quarks.is_wilson ? NULL : app_job_shared_links(job, &groups[i].links);
        struct group group = {job, plan, &groups[i], json_object(), .links = shared ? shared->links : NULL};
        done = shared || app_job_try_on(job, job->operands[0], make_operator(&group, *gauge));
        if (i == count - 1)
            app_job_return_input(job, gauge);
        done = done && measure_group(&group, described);
        lattask_staggered_free(shared ? NULL : group.links);
        lattask_wilson_free(group.wilson);
        json_decref(group.saved);
    }
    return done;
}

static json_t *run_pion(struct job *job)
{
    struct pion_plan plan;
    lattask_field *gauge = NULL;
    json_t *const correlators = json_array();
    const bool done =
        app_pion_plan(job, &plan) && app_job_borrow_input(job, &gauge, NULL) &&
        app_quark_check_times(job, &plan.quarks) && app_quark_bound_kappa(job, &plan.quarks, gauge) &&
        (!plan.folder || app_propagators_prepare(job, &plan)) && measure_all(job, &plan, &gauge, correlators);
    app_job_return_input(job, &gauge);
    if (!done) {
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

static int list_links(struct job *job, lattask_staggered_options links[MAX_LIST])
{
    struct pion_plan plan;
    struct mass_group groups[MAX_LIST];
    const int count =
        app_pion_plan(job, &plan) && !plan.quarks.is_wilson ? app_pion_groups(&plan, groups) : 0;
    for (int i = 0; i < count; i++)
        links[i] = groups[i].links;
    return count;
}

static bool estimate_group(struct job *job, const struct pion_plan *plan, const struct mass_group *group,
                           lattask_cost *cost)
{
    const lattask_wilson_options wilson = app_wilson_options(&plan->quarks, group->places[0]);
    if (plan->quarks.is_wilson)
        return app_job_try(
            job, lattask_wilson_pion_cost(job->lattice, &wilson, &plan->sources, &plan->quarks.solver, cost));
    lattask_cost links = {0};
    const bool shared = app_job_shared_links(job, &group->links) != NULL;
    if (!(shared || app_job_try(job, lattask_staggered_cost(job->lattice, &group->links, &links))) ||
        !app_job_try(job,
                     lattask_staggered_pion_cost(job->lattice, &group->links, group->count, group->masses,
                                                 &plan->sources, &plan->quarks.solver, cost)))
        return false;
    cost->bytes = fmax(links.bytes, links.kept_bytes + cost->bytes - shared * cost->kept_bytes);
    cost->seconds += links.seconds;
    return true;
}

static bool estimate_pion(struct job *job, lattask_cost *cost)
{
    struct pion_plan plan;
    struct mass_group groups[MAX_LIST];
    const int count = app_pion_plan(job, &plan) && app_quark_check_times(job, &plan.quarks)
                          ? app_pion_groups(&plan, groups)
                          : 0;
    *cost = (lattask_cost){0};
    for (const struct mass_group *group = groups; group < groups + count; group++) {
        lattask_cost own;
        if (!estimate_group(job, &plan, group, &own))
            return false;
        *cost = (lattask_cost){fmax(cost->bytes, own.bytes), own.kept_bytes, cost->seconds + own.seconds};
    }
    return count > 0;
}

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
    .run = run_pion,
    .print_table = print_pion,
    .step = {.estimate = estimate_pion,
             .list_links = list_links,
             .complete_recipe = app_pion_complete_recipe},
};
