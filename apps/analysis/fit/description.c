#include "description.h"

#include "base/json.h"
#include "steps/quarks/hadrons/particles.h"

#include <math.h>
#include <stdlib.h>

static json_t *estimate_of(const struct state_fit *fit, int state,
                           double (*quantity)(const struct state_fit *, int, size_t))
{
    const struct resamples values = app_resamples_new(fit->parameters.bins, 1);
    for (size_t row = 0; row <= values.bins; row++)
        values.values[row] = quantity(fit, state, row);
    json_t *const estimate = app_resamples_estimate(&values, 0);
    free(values.values);
    return estimate;
}

json_t *app_describe_mass(const struct state_fit *fit, int state)
{
    return estimate_of(fit, state, app_state_mass);
}

static json_t *describe_states(const struct correlator_fit *correlator)
{
    const struct state_fit *const fit = &correlator->fit;
    json_t *const states = json_array();
    for (int state = 0; state < fit->states.count; state++) {
        const bool oscillates = fit->states.oscillates[state];
        json_array_append_new(states,
                              json_pack("{s:s?, s:b, s:o, s:o, s:b}", "particle",
                                        app_particle_in(correlator->series->attributes, oscillates),
                                        "oscillates", oscillates, "mass", app_describe_mass(fit, state),
                                        "amplitude", estimate_of(fit, state, app_state_amplitude),
                                        "determined", app_state_is_determined(fit, state)));
    }
    return states;
}

static json_t *describe_curve(const struct correlator_fit *correlator)
{
    json_t *const curve = json_array();
    for (int t = 0; t < (int)correlator->folded.data.means.columns; t++) {
        double sum = 0;
        for (int state = 0; state < correlator->fit.states.count; state++)
            sum += app_state_at(&correlator->fit, state, 0, t);
        json_array_append_new(curve, app_json_real(sum));
    }
    return curve;
}

/* The data without the fit's other state, and without any (-1)^t. */
static double wanted_part(const struct correlator_fit *correlator, size_t row, int t)
{
    const struct state_fit *const fit = &correlator->fit;
    const double other = fit->states.count == 2 ? app_state_at(fit, 1 - correlator->wanted, row, t) : 0;
    return (app_resample_row(&correlator->folded.data.means, row)[t] - other) *
           app_alternation(fit->states.oscillates[correlator->wanted], t);
}

static double fall_of(const struct shape *shape, double mass, int t)
{
    return app_shape_at(shape, mass, t + 1) / app_shape_at(shape, mass, t);
}

/* By bisection, within a factor of 16 of the guess. */
static double mass_for(const struct shape *shape, int t, double fall, double guess)
{
    double low = guess / 16, high = fmin(16 * guess, 600.0 / (t + 1));
    if (!(fall_of(shape, low, t) > fall && fall > fall_of(shape, high, t)))
        return NAN;
    for (int step = 0; step < 48; step++) {
        const double middle = (low + high) / 2;
        *(fall_of(shape, middle, t) > fall ? &low : &high) = middle;
    }
    return low;
}

/* The resamples are linear about the mean, so that a noisy slice still has an error. */
static json_t *describe_effective_mass(const struct correlator_fit *correlator)
{
    const struct shape *const shape = &correlator->folded.shape;
    const struct resamples *const means = &correlator->folded.data.means;
    const struct resamples masses = app_resamples_new(means->bins, means->columns - 1);
    for (int t = 0; t < (int)masses.columns; t++) {
        const double fall = wanted_part(correlator, 0, t + 1) / wanted_part(correlator, 0, t), step = 1e-6;
        const double mass = mass_for(shape, t, fall, app_state_mass(&correlator->fit, correlator->wanted, 0));
        const double slope = (fall_of(shape, mass + step, t) - fall_of(shape, mass, t)) / step;
        for (size_t row = 0; row <= masses.bins; row++)
            app_resample_row(&masses, row)[t] =
                mass + (wanted_part(correlator, row, t + 1) / wanted_part(correlator, row, t) - fall) / slope;
    }
    json_t *const estimates = app_resamples_estimates(&masses);
    free(masses.values);
    return estimates;
}

json_t *app_describe_fit(const struct correlator_fit *correlator)
{
    const json_t *const attributes = correlator->series->attributes;
    const struct resamples *const means = &correlator->folded.data.means;
    json_t *const made = json_pack("{s:s?, s:s, s:I, s:o}", "particle",
                                   app_particle_in(attributes, app_wants_oscillating(attributes)), "model",
                                   correlator->folded.model, "bins", (json_int_t)means->bins, "states",
                                   describe_states(correlator));
    app_describe_flaws(made, correlator->flaws);
    json_object_set_new(made, "folded", app_resamples_estimates(means));
    if (correlator->fit.states.count > 0) {
        app_describe_quality(made, &correlator->fit.quality, 0);
        json_object_set_new(made, "curve", describe_curve(correlator));
    }
    if (correlator->wanted != NO_STATE) {
        json_object_set_new(made, "mass", app_describe_mass(&correlator->fit, correlator->wanted));
        json_object_set_new(made, "effective_mass", describe_effective_mass(correlator));
    }
    return made;
}
