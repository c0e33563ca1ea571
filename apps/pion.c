/* `lattask pion`: the Goldstone pion's correlator on a gauge file, for one or more masses and sources. */
#include "command.h"
#include "files.h"
#include "propagators.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A group of masses while it is measured. */
struct group {
    struct job *job;
    const struct pion_plan *plan;
    const struct mass_group *of;
    json_t *saved; /* an object whose keys are paths */
};

static void show_iterations(void *context, int iterations, double residual)
{
    const struct group *const group = context;
    lt_progress_say(group->job->progress, "solving for %d mass%s: iteration %d, residual %.1e",
                    group->of->count, group->of->count == 1 ? "" : "es", iterations, residual);
}

/* Nothing in its file would keep another program from using a propagator that has not converged. */
static lattask_status keep_propagator(void *context, int mass, int source,
                                      const lattask_propagator *propagator, const lattask_solve_report *worst)
{
    const struct group *const group = context;
    char path[PATH_MAX];
    if (!worst->converged ||
        !lt_propagator_path(path, group->job, group->plan, group->of->places[mass], source))
        return LATTASK_OK;
    json_object_set_new_nocheck(group->saved, path, json_true());
    const lattask_status status =
        lt_propagator_save(group->job, group->plan, group->of->places[mass], source, propagator);
    lt_job_try(group->job, status);
    return status;
}

static json_t *describe_sources(const struct group *group, int place, const double *correlators, int extent)
{
    const struct pion_plan *const plan = group->plan;
    json_t *const sources = json_array();
    for (int i = 0; i < plan->sources.time_count * plan->sources.hits; i++) {
        json_t *const source = json_pack("{s:i, s:i, s:o}", "time", plan->times[i / plan->sources.hits],
                                         "hit", i % plan->sources.hits, "values",
                                         lt_json_reals(correlators + (ptrdiff_t)i * extent, extent));
        char path[PATH_MAX];
        if (plan->folder && lt_propagator_path(path, group->job, plan, place, i) &&
            json_object_get(group->saved, path))
            json_object_set_new(source, "file", lt_json_text(path));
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

    json_t *const described = json_pack("{s:f}", "mass", plan->masses[place]);
    if (plan->quarks.action == LATTASK_HISQ)
        json_object_set_new(described, "naik_epsilon", json_real(plan->naik_epsilons[place]));
    json_object_update_new(described,
                           json_pack("{s:o, s:o, s:i, s:o, s:o, s:b, s:o}", "values",
                                     lt_json_reals(mean, extent), "effective_mass",
                                     lt_json_reals(effective_masses, extent), "iterations", solve.iterations,
                                     "true_residual", lt_json_real(solve.true_residual), "relative_residual",
                                     lt_json_real(solve.relative_residual), "converged", solve.converged,
                                     "sources", describe_sources(group, place, correlators, extent)));
    return described;
}

static bool measure_group(struct group *group, lattask_links *links, json_t *described)
{
    struct job *const job = group->job;
    lattask_solve_options solver = group->plan->solver;
    solver.progress = show_iterations;
    solver.progress_context = group;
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
    const bool done = lt_job_try_on(
        job, job->operands[0],
        lattask_pion(links, group->of->count, group->of->masses, &sources, &solver, correlators, reports));
    for (int i = 0; done && i < group->of->count; i++)
        json_array_set_new(
            described, (size_t)group->of->places[i],
            describe_mass(group, group->of->places[i], correlators + (size_t)i * per_mass, reports[i]));
    free(correlators);
    return done;
}

/* The gauge field goes as soon as the last links are submitted, so that the solver has its memory. */
static bool measure_all(struct job *job, const struct pion_plan *plan, lattask_field **gauge,
                        json_t *described)
{
    for (int i = 0; i < plan->mass_count; i++)
        json_array_append_new(described, json_null());
    struct mass_group groups[MAX_LIST];
    const int count = lt_pion_groups(plan, groups);
    bool done = true;
    for (int i = 0; done && i < count; i++) {
        struct group group = {job, plan, &groups[i], json_object()};
        const struct shared_links *const shared = lt_job_shared_links(job, &groups[i].quarks);
        lattask_links *own = NULL;
        lt_progress_say(job->progress, "building the links");
        done = shared ||
               lt_job_try_on(job, job->operands[0], lattask_links_create(*gauge, &groups[i].quarks, &own));
        if (i == count - 1)
            lt_job_return_input(job, gauge);
        done = done && measure_group(&group, shared ? shared->links : own, described);
        lattask_links_free(own);
        json_decref(group.saved);
    }
    return done;
}

static bool converged(const json_t *correlator)
{
    return json_is_true(json_object_get(correlator, "converged"));
}

static void judge(struct job *job, const lattask_solve_options *solver, const json_t *correlator)
{
    const double doubtful_relative_residual = 1e-3;
    const double mass = lt_report_real(correlator, "mass"),
                 relative = lt_report_real(correlator, "relative_residual");
    if (!converged(correlator)) {
        lt_failure_set(&job->failure, STATUS_FAILED,
                       "%s: mass %g did not converge: the true residual is %.2e, and %.2e site by site, "
                       "after %lld iterations, with --tolerance %g and --max-iterations %d",
                       job->operands[0], mass, lt_report_real(correlator, "true_residual"), relative,
                       lt_report_integer(correlator, "iterations"), solver->tolerance,
                       solver->max_iterations);
    } else if (solver->relative_tolerance == 0 && relative > doubtful_relative_residual) {
        char warning[256];
        snprintf(warning, sizeof warning,
                 "mass %g: the residual is %.1e of the propagator, site by site, so C(t) may be inexact "
                 "where it is smallest; --relative-tolerance 1e-6 mends that",
                 mass, relative);
        lt_progress_warn(job->progress, job->operands[0], warning);
    }
}

static json_t *run_pion(struct job *job)
{
    struct pion_plan plan;
    lattask_field *gauge = NULL;
    json_t *const correlators = json_array();
    const bool done = lt_pion_plan(job, &plan) && lt_job_borrow_input(job, &gauge, NULL) &&
                      lt_pion_check_times(job, &plan) &&
                      (!plan.folder || lt_propagators_prepare(job, &plan)) &&
                      measure_all(job, &plan, &gauge, correlators);
    lt_job_return_input(job, &gauge);
    if (!done) {
        json_decref(correlators);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(correlators); i++)
        judge(job, &plan.solver, json_array_get(correlators, i));
    json_t *const report = lt_pion_describe(job, &plan);
    json_object_set_new(report, "correlators", correlators);
    return report;
}

static bool check_pion(struct job *job)
{
    struct pion_plan plan;
    return lt_pion_plan(job, &plan);
}

static int list_links(struct job *job, lattask_links_options links[MAX_LIST])
{
    struct pion_plan plan;
    struct mass_group groups[MAX_LIST];
    const int count = lt_pion_plan(job, &plan) ? lt_pion_groups(&plan, groups) : 0;
    for (int i = 0; i < count; i++)
        links[i] = groups[i].quarks;
    return count;
}

static bool estimate_pion(struct job *job, lattask_cost *cost)
{
    struct pion_plan plan;
    struct mass_group groups[MAX_LIST];
    const int count =
        lt_pion_plan(job, &plan) && lt_pion_check_times(job, &plan) ? lt_pion_groups(&plan, groups) : 0;
    *cost = (lattask_cost){0};
    for (const struct mass_group *group = groups; group < groups + count; group++) {
        lattask_cost links = {0}, solves;
        const bool shared = lt_job_shared_links(job, &group->quarks) != NULL;
        if (!(shared || lt_job_try(job, lattask_links_cost(job->lattice, &group->quarks, &links))) ||
            !lt_job_try(job, lattask_pion_cost(job->lattice, &group->quarks, group->count, group->masses,
                                               &plan.sources, &plan.solver, &solves)))
            return false;
        cost->bytes = fmax(cost->bytes,
                           fmax(links.bytes, links.kept_bytes + solves.bytes - shared * solves.kept_bytes));
        cost->kept_bytes = solves.kept_bytes;
        cost->seconds += links.seconds + solves.seconds;
    }
    return count > 0;
}

static void print_correlator(const json_t *correlator)
{
    printf("\nmass %g", lt_report_real(correlator, "mass"));
    if (json_number_value(json_object_get(correlator, "naik_epsilon")) != 0)
        printf(", Naik epsilon %g", lt_report_real(correlator, "naik_epsilon"));
    printf(": %s after %lld iterations, true residual %.2e\n",
           converged(correlator) ? "converged" : "NOT CONVERGED", lt_report_integer(correlator, "iterations"),
           lt_report_real(correlator, "true_residual"));
    printf("%4s  %-18s  %s\n", "t", "C(t)", "effective mass");
    const json_t *const values = json_object_get(correlator, "values"), *const masses = json_object_get(
                                                                            correlator, "effective_mass");
    for (size_t t = 0; t < json_array_size(values); t++) {
        const double mass = lt_json_to_real(json_array_get(masses, t));
        printf("%4zu  %.12e  ", t, lt_json_to_real(json_array_get(values, t)));
        if (isnan(mass))
            puts("-");
        else
            printf("%.6f\n", mass);
    }
}

static void print_pion(const json_t *report)
{
    lt_print_lattice(report);
    lt_print_label("action");
    printf("%s", lt_report_text(report, "action"));
    if (json_object_get(report, "u0"))
        printf(", u0 %g", lt_report_real(report, "u0"));
    printf(", %s in time\n", lt_report_text(report, "time_boundary"));

    lt_print_label("source");
    printf("%s", lt_report_text(report, "source"));
    const json_t *const times = json_object_get(report, "source_times");
    for (size_t i = 0; i < json_array_size(times); i++)
        printf("%s%lld", i == 0 ? " at t = " : ", ", json_integer_value(json_array_get(times, i)));
    if (json_object_get(report, "hits"))
        printf("; hits %lld, seed %lld", lt_report_integer(report, "hits"),
               lt_report_integer(report, "seed"));
    putchar('\n');

    const json_t *const correlators = json_object_get(report, "correlators");
    for (size_t i = 0; i < json_array_size(correlators); i++)
        print_correlator(json_array_get(correlators, i));
}

const struct command lt_pion_command = {
    .name = "pion",
    .summary = "compute the pion correlator on a gauge file",
    .description =
        "Computes the Goldstone pion's correlator C(t) for each mass, as the mean over the sources, with t\n"
        "counted from each source. Where a solve does not converge, the results are still printed, and the\n"
        "exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&lt_quark_options, &lt_source_options, &lt_reading_options},
    .check = check_pion,
    .run = run_pion,
    .print_table = print_pion,
    .step = {.estimate = estimate_pion, .list_links = list_links},
};
