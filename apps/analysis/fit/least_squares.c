#include "least_squares.h"

#include "base/memory.h"

#include <cminpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is smaller than this, relative to its source, is taken for rounding. */
#define ROUNDING 1e-12

/* The vectors of a window's scratch, each as long as the window. */
enum { WEIGHTED_DATA, RESIDUALS, FIRST_FUNCTION, MINPACK_WORK = FIRST_FUNCTION + MOST_LINEAR };

struct fit_data app_fit_data(struct resamples means)
{
    return (struct fit_data){means, app_resamples_covariance(&means)};
}

void app_fit_data_free(struct fit_data *data)
{
    free(data->means.values);
    free(data->covariance);
}

static double covariance(const struct fit_data *data, int i, int j)
{
    return data->covariance[(size_t)i * data->means.columns + (size_t)j];
}

bool app_fit_data_varies(const struct fit_data *data, int column)
{
    const double error = sqrt(covariance(data, column, column));
    return isfinite(error) && error > ROUNDING * fabs(data->means.values[column]);
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double *factor_row(const struct window *window, int i)
{
    return window->factor + (ptrdiff_t)i * window->count;
}

static double *vector(const struct window *window, int place)
{
    return window->scratch + (ptrdiff_t)place * window->count;
}

/* False where the covariance is singular. */
static bool factorize(const struct window *window)
{
    for (int i = 0; i < window->count; i++) {
        double *const row = factor_row(window, i);
        for (int j = 0; j < i; j++)
            row[j] = window->correlated ? (covariance(window->data, window->first + i, window->first + j) -
                                           dot(row, factor_row(window, j), j)) /
                                              factor_row(window, j)[j]
                                        : 0;
        const double variance = covariance(window->data, window->first + i, window->first + i);
        row[i] = sqrt(variance - dot(row, row, i));
        if (!(row[i] * row[i] > ROUNDING * variance))
            return false;
    }
    return true;
}

static int minpack_work_size(int count)
{
    return (MOST_NONLINEAR + 1) * count + 5 * MOST_NONLINEAR;
}

struct window app_window(const struct fit_data *data, int first, int last, bool correlated)
{
    const int count = last - first + 1;
    const bool has_bins = data->means.bins >= (size_t)count * BINS_PER_POINT;
    struct window window = {
        data,
        first,
        count,
        has_bins ? 0 : FLAW_FEW_BINS,
        correlated && has_bins,
        app_new((size_t)count * (size_t)count, sizeof(double)),
        app_new((size_t)count * MINPACK_WORK + (size_t)minpack_work_size(count), sizeof(double))};
    if (!factorize(&window)) {
        window.flaws |= FLAW_SINGULAR;
        window.correlated = false;
        factorize(&window);
    }
    return window;
}

void app_window_free(struct window *window)
{
    free(window->factor);
    free(window->scratch);
}

/* After this, chi^2 is a plain sum of squares. */
static void weigh(const struct window *window, const double *values, double *weighted)
{
    for (int i = 0; i < window->count; i++) {
        const double *const row = factor_row(window, i);
        weighted[i] = (values[i] - (window->correlated ? dot(row, weighted, i) : 0)) / row[i];
    }
}

static void select_row(const struct window *window, size_t row)
{
    weigh(window, app_resample_row(&window->data->means, row) + window->first, vector(window, WEIGHTED_DATA));
}

/* Takes a unit vector's part out of another, and returns its size. */
static double remove_part(const double *unit, double *other, int count)
{
    const double part = dot(unit, other, count);
    for (int i = 0; i < count; i++)
        other[i] -= part * unit[i];
    return part;
}

/* Linear least squares on the selected row, by Gram-Schmidt. A function that adds nothing gets 0. */
static void project(const struct window *window, const struct model *model, const double *nonlinear,
                    double *coefficients, double *residuals)
{
    const int n = window->count;
    double upper[MOST_LINEAR][MOST_LINEAR] = {0};
    memcpy(residuals, vector(window, WEIGHTED_DATA), (size_t)n * sizeof *residuals);
    for (int k = 0; k < model->linear; k++) {
        double *const function = vector(window, FIRST_FUNCTION + k);
        model->evaluate(model->context, nonlinear, k, window->first, n, function);
        weigh(window, function, function);
        const double whole = sqrt(dot(function, function, n));
        for (int j = 0; j < k; j++)
            upper[j][k] = remove_part(vector(window, FIRST_FUNCTION + j), function, n);
        const double rest = sqrt(dot(function, function, n));
        upper[k][k] = rest > ROUNDING * whole ? rest : (double)INFINITY;
        for (int i = 0; i < n; i++)
            function[i] /= upper[k][k];
        coefficients[k] = remove_part(function, residuals, n);
    }
    for (int k = model->linear - 1; k >= 0; k--) {
        coefficients[k] /= upper[k][k];
        for (int j = 0; j < k; j++)
            coefficients[j] -= upper[j][k] * coefficients[k];
    }
}

double app_fit_linear(const struct window *window, const struct model *model, size_t row, double *parameters)
{
    double *const residuals = vector(window, RESIDUALS);
    select_row(window, row);
    project(window, model, parameters, parameters + model->nonlinear, residuals);
    return dot(residuals, residuals, window->count);
}

struct search {
    const struct window *window;
    const struct model *model;
};

static int find_residuals(void *context, int count, int unknowns, const double *nonlinear, double *residuals,
                          int purpose)
{
    (void)unknowns, (void)purpose;
    const struct search *const search = context;
    double coefficients[MOST_LINEAR];
    project(search->window, search->model, nonlinear, coefficients, residuals);
    return isfinite(dot(residuals, residuals, count)) ? 0 : -1;
}

bool app_fit_minimize(const struct window *window, const struct model *model, size_t row, double *parameters)
{
    enum { TOO_MANY_CALLS = 5 };
    const double tolerance = 1e-9;
    struct search search = {window, model};
    int pivots[MOST_NONLINEAR], outcome = 1;
    if (model->nonlinear > 0) {
        select_row(window, row);
        outcome = lmdif1(find_residuals, &search, window->count, model->nonlinear, parameters,
                         vector(window, RESIDUALS), tolerance, pivots, vector(window, MINPACK_WORK),
                         minpack_work_size(window->count));
    }
    return isfinite(app_fit_linear(window, model, row, parameters)) && outcome > 0 &&
           outcome != TOO_MANY_CALLS;
}

/* Weights from the same data as the means make a fit scatter more, and its jackknife less. To first order in
 * dof / bins the scale makes up for both. */
struct quality app_fit_quality(const struct window *window, const struct model *model, double *parameters)
{
    const size_t bins = window->data->means.bins;
    struct quality quality = {window->first,
                              window->first + window->count - 1,
                              window->correlated,
                              window->count - model->nonlinear - model->linear,
                              app_fit_linear(window, model, 0, parameters),
                              .p_value = NAN,
                              .error_scale = 1,
                              .flaws = window->flaws};
    if (window->correlated) {
        quality.p_value = app_p_value(quality.chi2, quality.dof, bins);
        quality.error_scale = ((double)bins - 1) / ((double)bins - 1 - quality.dof);
    }
    if (quality.p_value < POOR_P)
        quality.flaws |= FLAW_POOR;
    return quality;
}

struct resamples app_fit_resamples(const struct window *window, const struct model *model,
                                   const double *parameters, struct quality *quality)
{
    const int count = model->nonlinear + model->linear;
    struct resamples fits = app_resamples_new(window->data->means.bins, (size_t)count);
    for (size_t row = 0; row <= fits.bins; row++) {
        memcpy(app_resample_row(&fits, row), parameters, fits.columns * sizeof *parameters);
        if (!app_fit_minimize(window, model, row, app_resample_row(&fits, row)))
            quality->flaws |= FLAW_NOT_CONVERGED;
    }
    app_resamples_widen(&fits, quality->error_scale);
    return fits;
}
