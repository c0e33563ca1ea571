/* `lattask pion`: the Goldstone pion's correlator on a gauge file, for one or more masses. */
#include "command.h"
#include "files.h"

#include <stdio.h>

enum {
    ACTION,
    MASS,
    U0,
    NAIK_EPSILON,
    TIME_BOUNDARY,
    TOLERANCE,
    RELATIVE_TOLERANCE,
    MAX_ITERATIONS,
    PRECISION,
    OPTION_COUNT
};

static const char *const action_names[] = {
    [LATTASK_NAIVE] = "naive", [LATTASK_ASQTAD] = "asqtad", [LATTASK_HISQ] = "hisq", NULL};
static const char *const boundary_names[] = {
    [LATTASK_ANTIPERIODIC] = "antiperiodic", [LATTASK_PERIODIC] = "periodic", NULL};
static const char *const precision_names[] = {
    [LATTASK_DOUBLE] = "double", [LATTASK_SINGLE] = "single", [LATTASK_HALF] = "half", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {.name = "action",
                .type = OPTION_CHOICE,
                .choices = action_names,
                .required = true,
                .help = "the quark action"},
    [MASS] = {.name = "mass",
              .type = OPTION_REAL,
              .placeholder = "M[,M...]",
              .separator = ',',
              .fewest = 1,
              .most = MAX_LIST,
              .min = 1e-12,
              .max = 1e6,
              .required = true,
              .help = "bare quark masses m, in the operator 2m + D"},
    [U0] = {.name = "u0",
            .type = OPTION_REAL,
            .placeholder = "U",
            .min = 0.1,
            .max = 2,
            .fallback = "1",
            .depends_on = &options[ACTION],
            .only_for = 1U << LATTASK_ASQTAD,
            .help = "the tadpole factor"},
    [NAIK_EPSILON] = {.name = "naik-epsilon",
                      .type = OPTION_REAL,
                      .placeholder = "E",
                      .min = -10,
                      .max = 10,
                      .fallback = "0",
                      .depends_on = &options[ACTION],
                      .only_for = 1U << LATTASK_HISQ,
                      .help = "the correction to the Naik term"},
    [TIME_BOUNDARY] = {.name = "time-boundary",
                       .type = OPTION_CHOICE,
                       .choices = boundary_names,
                       .fallback = "antiperiodic",
                       .help = "the quarks' boundary condition in time"},
    [TOLERANCE] = {.name = "tolerance",
                   .type = OPTION_REAL,
                   .placeholder = "T",
                   .min = 0,
                   .max = 1,
                   .open_range = true,
                   .fallback = "1e-10",
                   .help = "on the true residual |b - Mx| / |b|"},
    [RELATIVE_TOLERANCE] = {.name = "relative-tolerance",
                            .type = OPTION_REAL,
                            .placeholder = "R",
                            .min = 0,
                            .max = 0.5,
                            .fallback = "0",
                            .help = "also on |r| / |x| site by site, as heavy quarks need; 0 is off"},
    [MAX_ITERATIONS] = {.name = "max-iterations",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 1,
                        .max = 1e9,
                        .fallback = "20000",
                        .help = "the most CG iterations per mass"},
    [PRECISION] = {.name = "precision",
                   .type = OPTION_CHOICE,
                   .choices = precision_names,
                   .fallback = "single",
                   .help = "of the iteration; the answer meets the tolerance in double"},
};

static const struct option_group pion_options = {"Quarks and solver", options};

/* The gauge field goes as soon as the links are submitted, so that the solver has its memory. */
static bool make_links(struct job *job, lattask_links **links)
{
    lattask_links_options quarks = LATTASK_LINKS_OPTIONS;
    quarks.action = (lattask_action)lt_job_integer(job, &options[ACTION]);
    quarks.time_boundary = (lattask_boundary)lt_job_integer(job, &options[TIME_BOUNDARY]);
    quarks.u0 = lt_job_real(job, &options[U0]);
    quarks.naik_epsilon = lt_job_real(job, &options[NAIK_EPSILON]);

    lattask_field *gauge = NULL;
    if (!lt_job_read(job, job->operands[0], &gauge, NULL))
        return false;
    lt_progress_say(&job->progress, "building the %s links", action_names[quarks.action]);
    const bool done = lt_job_try_on(job, job->operands[0], lattask_links_create(gauge, &quarks, links));
    lattask_field_free(gauge);
    return done;
}

static const double doubtful_relative_residual = 1e-3;

struct solving {
    struct progress *progress;
    double mass;
};

static void show_iterations(void *context, int iterations, double residual)
{
    const struct solving *const solving = context;
    lt_progress_say(solving->progress, "mass %g: iteration %d, residual %.1e", solving->mass, iterations,
                    residual);
}

static bool add_correlator(struct job *job, lattask_links *links, double mass, json_t *correlators)
{
    struct solving solving = {&job->progress, mass};
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.tolerance = lt_job_real(job, &options[TOLERANCE]);
    solver.relative_tolerance = lt_job_real(job, &options[RELATIVE_TOLERANCE]);
    solver.max_iterations = lt_job_integer(job, &options[MAX_ITERATIONS]);
    solver.precision = (lattask_precision)lt_job_integer(job, &options[PRECISION]);
    solver.progress = show_iterations;
    solver.progress_context = &solving;

    double values[LATTASK_MAX_EXTENT];
    lattask_solve_report solve;
    if (!lt_job_try_on(job, job->operands[0], lattask_pion(links, mass, &solver, values, &solve)))
        return false;
    if (solve.converged && solver.relative_tolerance == 0 &&
        solve.relative_residual > doubtful_relative_residual) {
        char warning[256];
        snprintf(warning, sizeof warning,
                 "mass %g: the residual is %.1e of the propagator, site by site, so C(t) may be inexact "
                 "where it is "
                 "smallest; --relative-tolerance 1e-6 mends that",
                 mass, solve.relative_residual);
        lt_progress_warn(&job->progress, job->operands[0], warning);
    }
    json_array_append_new(correlators,
                          json_pack("{s:f, s:o, s:i, s:o, s:o, s:b}", "mass", mass, "values",
                                    lt_json_reals(values, lattask_lattice_dims(job->lattice)[3]),
                                    "iterations", solve.iterations, "true_residual",
                                    lt_json_real(solve.true_residual), "relative_residual",
                                    lt_json_real(solve.relative_residual), "converged", solve.converged));
    return true;
}

static bool converged(const json_t *correlator)
{
    return json_is_true(json_object_get(correlator, "converged"));
}

static void fail_unless_converged(struct job *job, const json_t *correlators)
{
    for (size_t i = 0; i < json_array_size(correlators); i++) {
        const json_t *const correlator = json_array_get(correlators, i);
        if (!converged(correlator))
            lt_failure_set(&job->failure, STATUS_FAILED,
                           "%s: mass %g did not converge: the true residual is %.2e, and %.2e site by site, "
                           "after %lld iterations, "
                           "with --tolerance %s and --max-iterations %s",
                           job->operands[0], lt_report_real(correlator, "mass"),
                           lt_report_real(correlator, "true_residual"),
                           lt_report_real(correlator, "relative_residual"),
                           lt_report_integer(correlator, "iterations"), lt_job_text(job, &options[TOLERANCE]),
                           lt_job_text(job, &options[MAX_ITERATIONS]));
    }
}

static json_t *describe_quarks(const struct job *job)
{
    json_t *const report =
        json_pack("{s:o, s:s}", "dims", lt_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                  lt_job_text(job, &options[ACTION]));
    const int action = lt_job_integer(job, &options[ACTION]);
    if (action == LATTASK_ASQTAD)
        json_object_set_new(report, "u0", json_real(lt_job_real(job, &options[U0])));
    if (action == LATTASK_HISQ)
        json_object_set_new(report, "naik_epsilon", json_real(lt_job_real(job, &options[NAIK_EPSILON])));
    json_object_set_new(report, "time_boundary", json_string(lt_job_text(job, &options[TIME_BOUNDARY])));
    json_object_set_new(report, "precision", json_string(lt_job_text(job, &options[PRECISION])));
    json_object_set_new(report, "tolerance", json_real(lt_job_real(job, &options[TOLERANCE])));
    json_object_set_new(report, "relative_tolerance",
                        json_real(lt_job_real(job, &options[RELATIVE_TOLERANCE])));
    return report;
}

static json_t *run_pion(struct job *job)
{
    const struct setting *const masses = lt_setting(&job->settings, &options[MASS]);
    json_t *const correlators = json_array();
    lattask_links *links = NULL;
    bool done = make_links(job, &links);
    for (int i = 0; done && i < masses->count; i++)
        done = add_correlator(job, links, masses->reals[i], correlators);
    lattask_links_free(links);
    if (!done) {
        json_decref(correlators);
        return NULL;
    }
    fail_unless_converged(job, correlators);
    json_t *const report = describe_quarks(job);
    json_object_set_new(report, "correlators", correlators);
    return report;
}

static void print_correlator(const json_t *correlator)
{
    printf("\nmass %g: %s after %lld iterations, true residual %.2e\n", lt_report_real(correlator, "mass"),
           converged(correlator) ? "converged" : "NOT CONVERGED", lt_report_integer(correlator, "iterations"),
           lt_report_real(correlator, "true_residual"));
    printf("%4s  %s\n", "t", "C(t)");
    const json_t *const values = json_object_get(correlator, "values");
    for (size_t t = 0; t < json_array_size(values); t++)
        printf("%4zu  %.12e\n", t, lt_json_to_real(json_array_get(values, t)));
}

static void print_pion(const json_t *report)
{
    lt_print_lattice(report);
    lt_print_label("action");
    printf("%s", lt_report_text(report, "action"));
    if (json_object_get(report, "u0"))
        printf(", u0 %g", lt_report_real(report, "u0"));
    if (json_object_get(report, "naik_epsilon"))
        printf(", Naik epsilon %g", lt_report_real(report, "naik_epsilon"));
    printf(", %s in time\n", lt_report_text(report, "time_boundary"));
    const json_t *const correlators = json_object_get(report, "correlators");
    for (size_t i = 0; i < json_array_size(correlators); i++)
        print_correlator(json_array_get(correlators, i));
}

const struct command lt_pion_command = {
    .name = "pion",
    .summary = "compute the pion correlator on a gauge file",
    .description =
        "Computes the Goldstone pion's correlator C(t) from a point source at the origin, for each mass.\n"
        "Where a solve does not converge, the results are still printed, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&pion_options, &lt_reading_options},
    .run = run_pion,
    .print_table = print_pion,
};
