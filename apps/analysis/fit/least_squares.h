/* Correlated fits of a sum of functions, which may depend on further parameters, as a sum of exponentials
 * does on its masses. The coefficients are solved for exactly, so that MINPACK searches only the others, and
 * needs no guess for an amplitude or its sign. */
#ifndef APP_ANALYSIS_FIT_LEAST_SQUARES_H
#define APP_ANALYSIS_FIT_LEAST_SQUARES_H

#include "quality.h"
#include "resamples.h"

enum { MOST_NONLINEAR = 2, MOST_LINEAR = 3, MOST_PARAMETERS = MOST_NONLINEAR + MOST_LINEAR };

/* A covariance of more points than bins / this is too noisy to invert. */
enum { BINS_PER_POINT = 2 };

/* Its parameters are the nonlinear ones, and then the coefficients. */
struct model {
    int nonlinear, linear;
    /* Function k at `count` columns from `first` on. */
    void (*evaluate)(const void *context, const double *nonlinear, int k, int first, int count,
                     double *values);
    const void *context;
};

struct fit_data {
    struct resamples means;
    double *covariance;
};

/* Takes the resamples. */
struct fit_data app_fit_data(struct resamples means);
void app_fit_data_free(struct fit_data *data);

/* Whether a column is finite, with an error above rounding. */
bool app_fit_data_varies(const struct fit_data *data, int column);

/* Some columns of the data with their weights, which are the same for every resample. */
struct window {
    const struct fit_data *data;
    int first, count;
    unsigned flaws; /* that keep it from being correlated */
    bool correlated;
    double *factor; /* Cholesky's, of the covariance or its diagonal */
    double *scratch;
};

/* All those columns must vary. It is correlated if that is wanted, and the covariance allows it. */
struct window app_window(const struct fit_data *data, int first, int last, bool correlated);
void app_window_free(struct window *window);

/* Sets the coefficients that fit a row of the data best, and returns chi^2. */
double app_fit_linear(const struct window *window, const struct model *model, size_t row, double *parameters);

/* Moves all parameters to the nearest minimum. False where it has not converged. */
bool app_fit_minimize(const struct window *window, const struct model *model, size_t row, double *parameters);

/* Of the whole ensemble's fit, with these nonlinear parameters. */
struct quality app_fit_quality(const struct window *window, const struct model *model, double *parameters);

/* Repeats that fit on every resample, with errors that include the quality's scale. */
struct resamples app_fit_resamples(const struct window *window, const struct model *model,
                                   const double *parameters, struct quality *quality);

#endif
