/* Numbers on the whole ensemble and on each jackknife resample of it. What is computed from them row by row
 * has the right error, whatever their correlations. */
#ifndef APP_ANALYSIS_FIT_RESAMPLES_H
#define APP_ANALYSIS_FIT_RESAMPLES_H

#include <jansson.h>
#include <stdbool.h>

/* Row 0 is the whole ensemble's, and rows 1 to `bins` each lack a bin. There are no bins, or two at least. */
struct resamples {
    size_t bins, columns;
    double *values; /* for free() */
};

/* Zeros. */
struct resamples app_resamples_new(size_t bins, size_t columns);

/* The means of `samples`, which has a row for each configuration. */
struct resamples app_resample(const double *samples, size_t rows, size_t columns, size_t bin);

static inline double *app_resample_row(const struct resamples *of, size_t row)
{
    return of->values + row * of->columns;
}

/* For free(): the covariance of the columns' values, as a square matrix. */
double *app_resamples_covariance(const struct resamples *of);

/* NaN without bins. */
double app_resamples_error(const struct resamples *of, size_t column);

/* Whether a column's value is so many errors from zero. */
bool app_resamples_exceed(const struct resamples *of, size_t column, double errors);

/* Multiplies all errors. */
void app_resamples_widen(struct resamples *of, double factor);

/* New objects with `mean` and `error`: the numbers of one column, or arrays of them all. */
json_t *app_resamples_estimate(const struct resamples *of, size_t column);
json_t *app_resamples_estimates(const struct resamples *of);

#endif
