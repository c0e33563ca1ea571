/* Projecting gauge fields onto the group. */
#include "codelets/gauge/project.h"

#include "operators/fields/assign.h"
#include "operators/fields/gauge_field.h"
#include "operators/fields/marks.h"
#include "runtime/base/error.h"
#include "runtime/lattice/result.h"

#include <lattask/gauge.h>

#include <math.h>

/* 4 site + direction of the first link that a kernel marked, or -1. Directions are `stride` values apart. */
static int64_t first_marked_link(const lattask_lattice *lattice, const double *marks, ptrdiff_t stride)
{
    const struct lt_marked first = lt_first_marked(lattice, marks, LT_DIRECTIONS, stride);
    return first.site >= 0 ? LT_DIRECTIONS * first.site + first.part : -1;
}

static void worst_and_first(const lattask_lattice *lattice, const double *maxima, double *values)
{
    values[0] = 0;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        values[0] = fmax(values[0], maxima[mu * LT_DISTANCE_VALUES + LT_LARGEST_DISTANCE]);
    values[1] = (double)first_marked_link(lattice, maxima + LT_FIRST_TOO_FAR, LT_DISTANCE_VALUES);
}

lattask_status lattask_su3_distance(lattask_field *gauge, double tolerance, lattask_result *result)
{
    if (!lt_require_gauge(gauge, "gauge") ||
        !LT_REQUIRE(tolerance >= 0, "the tolerance is %g, but must be zero or more", tolerance))
        return lt_finish();
    lattask_result *maxima =
        lt_result_expect(result, gauge, LT_DIRECTIONS * LT_DISTANCE_VALUES, 2, worst_and_first);
    lt_submit((struct lt_call){&lt_su3_distance_codelet, .parts = LT_DIRECTIONS, .sums = maxima},
              &(struct lt_su3_distance){lattask_read(gauge), tolerance});
    return lt_finish();
}

lattask_status lattask_reunitarize(lattask_field *gauge)
{
    if (lt_require_gauge(gauge, "gauge"))
        lt_submit((struct lt_call){&lt_reunitarize_codelet, .parts = LT_DIRECTIONS},
                  &(struct lt_project){lattask_write(gauge), lattask_read(gauge)});
    lt_note_rebuilt_rows(gauge);
    return lt_finish();
}

static double count_links(const double *totals, int which)
{
    double count = 0;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        count += totals[mu * LT_UNITARIZE_VALUES + which];
    return count;
}

static void count_outcomes(const lattask_lattice *lattice, const double *totals, double *values)
{
    values[0] = count_links(totals, LT_SVD_LINKS);
    values[1] = count_links(totals, LT_FAILED_LINKS);
    values[2] = (double)first_marked_link(lattice, totals + LT_FIRST_FAILURE, LT_UNITARIZE_VALUES);
}

static void judge_unitarization(const lattask_lattice *lattice, const double *totals)
{
    const int64_t link = first_marked_link(lattice, totals + LT_FIRST_FAILURE, LT_UNITARIZE_VALUES);
    if (link >= 0)
        lt_fail(
            LATTASK_ERROR_NUMERIC,
            "cannot unitarize the link at site %s in direction %c: it is not finite, its rank is below 2, or "
            "the result misses the tolerance (%.0f such in all)",
            lt_site_name(lattice, link / LT_DIRECTIONS).text, "xyzt"[link % LT_DIRECTIONS],
            count_links(totals, LT_FAILED_LINKS));
}

static bool complete_options(lattask_unitarize_options *options, lattask_precision precision)
{
    if (options->svd_below == 0)
        options->svd_below = precision == LATTASK_DOUBLE ? LT_SVD_BELOW_DOUBLE : LT_SVD_BELOW_SINGLE;
    if (options->tolerance == 0)
        options->tolerance = precision == LATTASK_DOUBLE ? 1e-10 : 1e-4;
    return LT_REQUIRE(options->svd_below > 0, "svd_below is %g, but must be positive, or 0 for the default",
                      options->svd_below) &&
           LT_REQUIRE(options->tolerance > 0,
                      "the tolerance is %g, but must be positive, or 0 for the default", options->tolerance);
}

lattask_status lattask_unitarize(lattask_field *out, lattask_field *in,
                                 const lattask_unitarize_options *options, lattask_result *result)
{
    enum { SUMS = LT_DIRECTIONS * LT_UNITARIZE_VALUES };
    lattask_unitarize_options chosen = LATTASK_UNITARIZE_OPTIONS;
    if (!lt_require_gauge(out, "out") || !lt_require_gauge(in, "in") ||
        !lt_require_alike(out, "out", in, "in") || !lt_take_options(&chosen, options) ||
        !complete_options(&chosen, in->shape.precision))
        return lt_finish();
    lattask_result *reported = result != NULL ? lt_result_expect(result, in, SUMS, 3, count_outcomes) : NULL;
    lattask_result *counts = lt_result_new(in->lattice, SUMS);
    lt_submit((struct lt_call){&lt_unitarize_codelet, .parts = LT_DIRECTIONS, .sums = counts},
              &(struct lt_unitarize){lattask_write(out), lattask_read(in), chosen.svd_below, chosen.tolerance,
                                     chosen.special});
    if (reported != NULL)
        lt_result_copy(reported, counts);
    lt_submit_check(out, counts, judge_unitarization);
    return lt_finish();
}
