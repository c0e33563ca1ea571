/* The jackknife, which leaves out one bin of configurations at a time. */
#include <lattask/statistics.h>

#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct jackknife {
    const double *samples;
    size_t rows, columns;
    lattask_jackknife_options options;
    double *totals, *means; /* of each column */
};

/* On the means of all but the rows from `first` to before `end`. */
static void evaluate(const struct jackknife *of, size_t first, size_t end, double *values)
{
    for (size_t k = 0; k < of->columns; k++) {
        double left_out = 0;
        for (size_t row = first; row < end; row++)
            left_out += of->samples[row * of->columns + k];
        of->means[k] = (of->totals[k] - left_out) / (double)(of->rows - (end - first));
    }
    if (of->options.function != NULL)
        lt_try(of->options.function(of->options.context, of->means, of->columns, values));
    else
        memcpy(values, of->means, of->columns * sizeof *values);
}

static double error_of(const double *resamples, size_t bins, size_t stride)
{
    double mean = 0, squares = 0;
    for (size_t b = 0; b < bins; b++)
        mean += resamples[b * stride] / (double)bins;
    for (size_t b = 0; b < bins; b++)
        squares += (resamples[b * stride] - mean) * (resamples[b * stride] - mean);
    return bins > 1 ? sqrt(squares * (double)(bins - 1) / (double)bins) : (double)NAN;
}

static bool check(const struct jackknife *of)
{
    const size_t most = 1U << 30, count = of->options.value_count;
    return LT_REQUIRE(of->columns > 0 && of->columns <= most && count <= most,
                      "there are %zu columns and %zu values, but must be from 1 to 2^30", of->columns,
                      count > 0 ? count : of->columns) &&
           LT_REQUIRE(of->options.bin > 0, "the bin is 0, but must hold one row at least") &&
           LT_REQUIRE(of->options.function != NULL || count == 0 || count == of->columns,
                      "value_count is %zu, but without a function there are %zu means", count, of->columns);
}

lattask_status lattask_jackknife(const double *samples, size_t rows, size_t columns,
                                 const lattask_jackknife_options *options, double *values, double *errors)
{
    struct jackknife of = {samples, rows, columns, .options = LATTASK_JACKKNIFE_OPTIONS};
    if ((rows > 0 && !LT_GIVEN(samples)) || !LT_GIVEN(values) || !LT_GIVEN(errors) ||
        !lt_take_options(&of.options, options) || !check(&of))
        return lt_finish();
    const size_t bin = of.options.bin, bins = rows / bin;
    const size_t count = of.options.value_count > 0 ? of.options.value_count : columns;
    of.totals = lt_allocate(columns, sizeof *of.totals, "a jackknife");
    of.means = lt_allocate(columns, sizeof *of.means, "a jackknife");
    double *resamples = lt_allocate(bins + 1, count * sizeof *resamples, "a jackknife");
    if (of.totals != NULL && of.means != NULL && resamples != NULL) {
        for (size_t i = 0; i < rows * columns; i++)
            of.totals[i % columns] += samples[i];
        evaluate(&of, 0, 0, values);
        for (size_t b = 0; lt_ok() && bins > 1 && b < bins; b++)
            evaluate(&of, b * bin, b + 1 < bins ? (b + 1) * bin : rows, resamples + b * count);
        for (size_t k = 0; lt_ok() && k < count; k++)
            errors[k] = error_of(resamples + k, bins, count);
    }
    free(resamples);
    free(of.means);
    free(of.totals);
    return lt_finish();
}
