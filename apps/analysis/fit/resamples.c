#include "resamples.h"

#include "base/json.h"
#include "base/memory.h"

#include <lattask/statistics.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct resamples app_resamples_new(size_t bins, size_t columns)
{
    return (struct resamples){bins, columns, app_new((bins + 1) * columns, sizeof(double))};
}

static lattask_status keep_row(void *context, const double *means, size_t columns, double *values)
{
    double **const next = context;
    memcpy(*next, means, columns * sizeof *means);
    *next += columns;
    values[0] = 0;
    return LATTASK_OK;
}

struct resamples app_resample(const double *samples, size_t rows, size_t columns, size_t bin)
{
    const struct resamples made = app_resamples_new(rows / bin > 1 ? rows / bin : 0, columns);
    double *next = made.values, unused[2];
    lattask_jackknife_options options = LATTASK_JACKKNIFE_OPTIONS;
    options.bin = bin;
    options.value_count = 1;
    options.function = keep_row;
    options.context = &next;
    app_require(lattask_jackknife(samples, rows, columns, &options, &unused[0], &unused[1]));
    return made;
}

static double centre_of(const struct resamples *of, size_t column)
{
    double shift = 0;
    for (size_t row = 1; row <= of->bins; row++)
        shift += app_resample_row(of, row)[column] - of->values[column];
    return of->values[column] + shift / (double)of->bins;
}

static double jackknife_factor(const struct resamples *of)
{
    return of->bins > 0 ? 1 - 1 / (double)of->bins : (double)NAN;
}

double *app_resamples_covariance(const struct resamples *of)
{
    const size_t n = of->columns;
    double *const matrix = app_new(n * n, sizeof *matrix), *const centres = app_new(n, sizeof *centres);
    for (size_t i = 0; i < n; i++)
        centres[i] = centre_of(of, i);
    for (size_t row = 1; row <= of->bins; row++) {
        const double *const x = app_resample_row(of, row);
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                matrix[i * n + j] += (x[i] - centres[i]) * (x[j] - centres[j]);
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            matrix[i * n + j] = matrix[j * n + i] = matrix[i * n + j] * jackknife_factor(of);
    free(centres);
    return matrix;
}

double app_resamples_error(const struct resamples *of, size_t column)
{
    const double centre = centre_of(of, column);
    double squares = 0;
    for (size_t row = 1; row <= of->bins; row++) {
        const double deviation = app_resample_row(of, row)[column] - centre;
        squares += deviation * deviation;
    }
    return sqrt(squares * jackknife_factor(of));
}

bool app_resamples_exceed(const struct resamples *of, size_t column, double errors)
{
    return fabs(of->values[column]) > errors * app_resamples_error(of, column);
}

void app_resamples_widen(struct resamples *of, double factor)
{
    for (size_t row = 1; row <= of->bins; row++) {
        double *const x = app_resample_row(of, row);
        for (size_t i = 0; i < of->columns; i++)
            x[i] = of->values[i] + factor * (x[i] - of->values[i]);
    }
}

json_t *app_resamples_estimate(const struct resamples *of, size_t column)
{
    return json_pack("{s:o, s:o}", "mean", app_json_real(of->values[column]), "error",
                     app_json_real(app_resamples_error(of, column)));
}

json_t *app_resamples_estimates(const struct resamples *of)
{
    json_t *const errors = json_array();
    for (size_t i = 0; i < of->columns; i++)
        json_array_append_new(errors, app_json_real(app_resamples_error(of, i)));
    return json_pack("{s:o, s:o}", "mean", app_json_reals(of->values, (int)of->columns), "error", errors);
}
