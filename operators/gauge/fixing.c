/* Gauge fixing by over-relaxation, with the even and the odd sites in turn. */
#include "codelets/gauge/fixing.h"

#include "operators/fields/assign.h"
#include "operators/fields/gauge_field.h"
#include "operators/gauge/transport.h"
#include "runtime/base/error.h"

#include <lattask/gauge_fixing.h>

#include <math.h>

enum { LINK_TRACES, THETA, SUM_COUNT };

static int fixed_directions(lattask_gauge_condition condition)
{
    return condition == LATTASK_LANDAU ? LT_DIRECTIONS : LT_T;
}

static double slice_theta(const lattask_lattice *lattice, const double *sums, ptrdiff_t t)
{
    return sums[SUM_COUNT * (1 + t) + THETA] * lattice->dims[LT_T] /
           (LT_COLOURS * (double)lattask_lattice_volume(lattice));
}

/* Each link meets two sites. A NaN in any slice shows in the total. */
static void normalize(const lattask_lattice *lattice, const double *sums, int dims, double *values)
{
    const double traces = LT_COLOURS * (double)lattask_lattice_volume(lattice);
    values[0] = sums[LINK_TRACES] / (2 * dims * traces);
    values[1] = values[2] = sums[THETA] / traces;
    for (int t = 0; t < lattice->dims[LT_T] && !isnan(values[1]); t++)
        values[2] = fmax(values[2], slice_theta(lattice, sums, t));
}

static void for_landau(const lattask_lattice *lattice, const double *sums, double *values)
{
    normalize(lattice, sums, fixed_directions(LATTASK_LANDAU), values);
}

static void for_coulomb(const lattask_lattice *lattice, const double *sums, double *values)
{
    normalize(lattice, sums, fixed_directions(LATTASK_COULOMB), values);
}

static void submit_theta(lattask_field *gauge, lattask_field *g, int dims, lattask_result *sums)
{
    lt_submit((struct lt_call){&lt_gauge_theta_codelet, .sums = sums},
              &(struct lt_gauge_theta){lattask_read_axes(gauge, 1), lattask_read_axes(g, 1), dims});
}

static bool require_condition(lattask_gauge_condition condition)
{
    return LT_REQUIRE(condition <= LATTASK_COULOMB, "unknown gauge condition %u", condition);
}

lattask_status lattask_gauge_theta(lattask_field *gauge, lattask_gauge_condition condition,
                                   lattask_result *result)
{
    if (lt_require_gauge(gauge, "gauge") && require_condition(condition))
        submit_theta(gauge, NULL, fixed_directions(condition),
                     lt_result_expect(result, gauge, SUM_COUNT, 3,
                                      condition == LATTASK_LANDAU ? for_landau : for_coulomb));
    return lt_finish();
}

struct search {
    const lattask_fix_options *options;
    lattask_field *gauge, *g;
    lattask_field
        *by_parity[2]; /* g again: tiles then never read a field that their neighbours are writing */
    lattask_result *sums, *running;
    lattask_fix_report *report;
};

/* Measures, and tells whether to go on. In Coulomb gauge the slices do not feel each other, so each stops on
 * its own. */
static bool look(const struct search *search)
{
    const lattask_fix_options *options = search->options;
    const lattask_lattice *lattice = search->gauge->lattice;
    lattask_fix_report *report = search->report;
    const int dims = fixed_directions(options->condition);
    submit_theta(search->gauge, search->g, dims, search->sums);
    const double *sums = lt_result_wait(search->sums);
    if (sums == NULL)
        return false;
    double values[3], running[LATTASK_MAX_EXTENT];
    normalize(lattice, sums, dims, values);
    if (!isfinite(values[1]))
        lt_fail(LATTASK_ERROR_NUMERIC, "the gauge cannot be fixed: a link is not finite, or far from SU(3)");
    *report = (lattask_fix_report){
        report->iterations, values[2] <= options->tolerance,
        values[0],          values[1],
        values[2],          .theta_start = report->iterations == 0 ? values[1] : report->theta_start};
    for (int t = 0; t < lattice->dims[LT_T]; t++)
        running[t] =
            options->condition == LATTASK_LANDAU || slice_theta(lattice, sums, t) > options->tolerance;
    lt_result_set(search->running, running);
    if (options->progress != NULL && lt_ok())
        options->progress(options->progress_context, report->iterations, report->worst_slice_theta);
    return lt_ok() && !report->converged && report->iterations < options->max_iterations;
}

/* The softer the slowest mode, the nearer to 2 is the best omega, but no mode then falls faster than by omega
 * - 1 a sweep. How soft it is shows only in how long the search lasts, so 2 - omega falls with that. */
static double omega_after(int sweeps)
{
    const double first_gap = 0.4, halved_after = 40;
    return 2 - first_gap / (1 + sweeps / halved_after);
}

/* A look costs half a sweep, and a wait. */
static void sweep_until_next_look(const struct search *search)
{
    const lattask_fix_options *options = search->options;
    int *done = &search->report->iterations;
    const int usual = 20 + *done / 32, left = options->max_iterations - *done;
    for (const int end = *done + (usual < left ? usual : left); *done < end && lt_ok(); ++*done)
        for (int parity = 0; parity < 2; parity++)
            lt_submit((struct lt_call){.codelet = &lt_relax_gauge_codelet},
                      &(struct lt_relax_gauge){lattask_update(search->by_parity[parity]),
                                               lattask_read_axes(search->by_parity[1 - parity], 1),
                                               lattask_read_axes(search->gauge, 1),
                                               lattask_scalars(search->running, LATTASK_READ),
                                               options->omega > 0 ? options->omega : omega_after(*done),
                                               fixed_directions(options->condition)});
    lt_copy(search->g, search->by_parity[0]);
    lt_copy(search->g, search->by_parity[1]);
}

static void fix(lattask_field *gauge, const lattask_fix_options *options, lattask_field *g,
                lattask_fix_report *report)
{
    const struct search search = {
        options,
        gauge,
        g,
        {lt_matrices_new(gauge, LATTASK_EVEN, 1), lt_matrices_new(gauge, LATTASK_ODD, 1)},
        lt_result_new(gauge->lattice, SUM_COUNT),
        lt_result_new(gauge->lattice, gauge->lattice->dims[LT_T]),
        report};
    lt_transport(g, NULL, NULL, 1, (const int[]){LATTASK_X},
                 LATTASK_PERIODIC); /* without links, that is one */
    lt_copy(search.by_parity[0], g);
    lt_copy(search.by_parity[1], g);
    while (lt_ok() && look(&search))
        sweep_until_next_look(&search);
    if (report->iterations > 0)
        lt_transform(gauge, g);
    lattask_field_free(search.by_parity[0]);
    lattask_field_free(search.by_parity[1]);
    lattask_result_free(search.sums);
    lattask_result_free(search.running);
}

static bool check_options(const lattask_fix_options *options)
{
    return require_condition(options->condition) &&
           LT_REQUIRE(options->tolerance > 0 && options->tolerance < 1,
                      "the tolerance is %g, but must lie between 0 and 1", options->tolerance) &&
           LT_REQUIRE(options->omega == 0 || (options->omega >= 1 && options->omega < 2),
                      "omega is %g, but must be 0, or from 1 to below 2", options->omega) &&
           LT_REQUIRE(options->max_iterations >= 0, "max_iterations is %d, but must not be negative",
                      options->max_iterations);
}

lattask_status lattask_gauge_fix(lattask_field *gauge, const lattask_fix_options *options, lattask_field *g,
                                 lattask_fix_report *report)
{
    lattask_fix_options chosen = LATTASK_FIX_OPTIONS;
    if (!lt_require_gauge(gauge, "gauge") || !LT_GIVEN(report) || !lt_take_options(&chosen, options) ||
        !check_options(&chosen) ||
        !LT_REQUIRE(gauge->shape.precision == LATTASK_DOUBLE,
                    "gauge fixing needs its field in double precision") ||
        (g != NULL && !lt_require_transformation(g, gauge)))
        return lt_finish();
    *report = (lattask_fix_report){0};
    lattask_field *own = g == NULL ? lt_matrices_new(gauge, LATTASK_BOTH, 1) : NULL;
    fix(gauge, &chosen, g != NULL ? g : own, report);
    lattask_field_free(own);
    return lt_finish();
}
