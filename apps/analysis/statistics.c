#include "statistics.h"

#include "cli/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* On the means of all but the rows from `first` to before `end`. */
static void evaluate(struct sample sample, const double *totals, size_t first, size_t end, of_means *function,
                     double *values)
{
    double *const means = app_new(sample.columns, sizeof *means);
    for (size_t k = 0; k < sample.columns; k++) {
        double left_out = 0;
        for (size_t row = first; row < end; row++)
            left_out += sample.values[row * sample.columns + k];
        means[k] = (totals[k] - left_out) / (double)(sample.rows - (end - first));
    }
    if (function)
        function(sample.context, means, sample.columns, values);
    else
        memcpy(values, means, sample.columns * sizeof *means);
    free(means);
}

void app_jackknife(struct sample sample, of_means *function, double *values, double *errors)
{
    const size_t columns = sample.columns, bins = sample.rows / sample.bin;
    double *const totals = app_new(columns, sizeof *totals), *const resamples =
                                                                 app_new(bins * columns, sizeof *resamples);
    for (size_t i = 0; i < sample.rows * columns; i++)
        totals[i % columns] += sample.values[i];
    evaluate(sample, totals, 0, 0, function, values);
    for (size_t b = 0; bins > 1 && b < bins; b++)
        evaluate(sample, totals, b * sample.bin, b + 1 < bins ? (b + 1) * sample.bin : sample.rows, function,
                 resamples + b * columns);
    for (size_t k = 0; k < columns; k++) {
        double mean = 0, squares = 0;
        for (size_t b = 0; b < bins; b++)
            mean += resamples[b * columns + k] / (double)bins;
        for (size_t b = 0; b < bins; b++)
            squares += (resamples[b * columns + k] - mean) * (resamples[b * columns + k] - mean);
        errors[k] = bins > 1 ? sqrt(squares * (double)(bins - 1) / (double)bins) : (double)NAN;
    }
    free(resamples);
    free(totals);
}
