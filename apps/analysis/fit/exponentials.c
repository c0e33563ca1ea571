#include "exponentials.h"

#include <math.h>
#include <string.h>

/* Of the masses that a search starts from, and that count as determined. */
#define LIGHTEST 0.005
#define HEAVIEST 8.0

/* MINPACK knows no bounds. */
static double mass_of(double parameter)
{
    return fmin(fabs(parameter), 2 * HEAVIEST);
}

double app_shape_at(const struct shape *shape, double mass, int t)
{
    return exp(-mass * t) +
           shape->echo * app_alternation(shape->echo_alternates, t) * exp(-mass * (shape->extent - t));
}

/* The shape times exp(M first), by powers: this is the fits' inner loop. */
static void evaluate(const void *context, const double *masses, int k, int first, int count, double *values)
{
    const struct states *const states = context;
    const struct shape *const shape = &states->shape;
    const double mass = mass_of(masses[k]), fall = exp(-mass);
    const int last = first + count - 1;
    double forward = 1, echo = shape->echo ? shape->echo * exp(-mass * (shape->extent - last - first)) : 0;
    for (int i = 0; i < count; i++) {
        values[i] = forward;
        forward *= fall;
    }
    for (int t = last; t >= first; t--) {
        values[t - first] += app_alternation(shape->echo_alternates, t) * echo;
        values[t - first] *= app_alternation(states->oscillates[k], t);
        echo *= fall;
    }
}

static struct model model_of(const struct states *states)
{
    return (struct model){states->count, states->count, evaluate, states};
}

/* Tries a ladder of values for each mass in turn, and descends from the best. */
static void search(const struct window *window, const struct model *model, double *parameters)
{
    enum { RUNGS = 16 };
    double least = app_fit_linear(window, model, 0, parameters), trial[MOST_PARAMETERS];
    for (int k = 0; k < model->nonlinear; k++) {
        memcpy(trial, parameters, sizeof trial);
        for (int rung = 0; rung < RUNGS; rung++) {
            trial[k] = LIGHTEST * pow(HEAVIEST / LIGHTEST, (rung + 0.5) / RUNGS);
            const double chi2 = app_fit_linear(window, model, 0, trial);
            if (chi2 < least) {
                least = chi2;
                parameters[k] = trial[k];
            }
        }
    }
    app_fit_minimize(window, model, 0, parameters);
}

/* The valleys of a correlated chi^2 are too narrow for a ladder, so the uncorrelated one leads the way. A
 * weak state shows only once the strong one is right, hence a pass for each. */
static void find_minimum(const struct window *window, const struct model *model, double *parameters)
{
    struct window plain = app_window(window->data, window->first, window->first + window->count - 1, false);
    for (int k = 0; k < MOST_PARAMETERS; k++)
        parameters[k] = 1;
    for (int pass = 0; pass < model->nonlinear; pass++)
        search(&plain, model, parameters);
    app_window_free(&plain);
    app_fit_minimize(window, model, 0, parameters);
    search(window, model, parameters);
    for (int k = 0; k < model->nonlinear; k++)
        parameters[k] = mass_of(parameters[k]);
}

struct quality app_try_states(const struct fit_data *data, const struct states *states, int first, int last)
{
    const struct model model = model_of(states);
    struct window window = app_window(data, first, last, true);
    double parameters[MOST_PARAMETERS];
    find_minimum(&window, &model, parameters);
    const struct quality quality = app_fit_quality(&window, &model, parameters);
    app_window_free(&window);
    return quality;
}

struct state_fit app_fit_states(const struct fit_data *data, const struct states *states, int first, int last)
{
    const struct model model = model_of(states);
    struct window window = app_window(data, first, last, true);
    double parameters[MOST_PARAMETERS];
    find_minimum(&window, &model, parameters);
    struct state_fit fit = {*states, .quality = app_fit_quality(&window, &model, parameters)};
    fit.parameters = app_fit_resamples(&window, &model, parameters, &fit.quality);
    app_window_free(&window);
    return fit;
}

double app_state_mass(const struct state_fit *fit, int state, size_t row)
{
    return mass_of(app_resample_row(&fit->parameters, row)[state]);
}

double app_state_amplitude(const struct state_fit *fit, int state, size_t row)
{
    return app_resample_row(&fit->parameters, row)[fit->states.count + state] *
           exp(app_state_mass(fit, state, row) * fit->quality.first);
}

double app_state_at(const struct state_fit *fit, int state, size_t row, int t)
{
    return app_state_amplitude(fit, state, row) * app_alternation(fit->states.oscillates[state], t) *
           app_shape_at(&fit->states.shape, app_state_mass(fit, state, row), t);
}

bool app_state_is_determined(const struct state_fit *fit, int state)
{
    const double mass = app_state_mass(fit, state, 0);
    return mass > LIGHTEST && mass < HEAVIEST && app_resamples_exceed(&fit->parameters, (size_t)state, 4) &&
           app_resamples_exceed(&fit->parameters, (size_t)fit->states.count + (size_t)state, 2);
}

double app_amplitude_for(const struct window *window, const struct state_fit *fit, size_t row, double mass)
{
    const struct model model = model_of(&fit->states);
    double parameters[MOST_PARAMETERS] = {mass};
    app_fit_linear(window, &model, row, parameters);
    return parameters[1] * exp(mass * window->first);
}
