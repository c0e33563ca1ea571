#include "effective_masses.h"

#include "base/json.h"
#include "base/memory.h"
#include "fit/resamples.h"
#include "steps/quarks/hadrons/particles.h"

#include <lattask/hadrons.h>
#include <lattask/staggered_hadrons.h>
#include <lattask/statistics.h>

#include <stdlib.h>

struct decay {
    int extent, step;
    bool is_one_sided;
};

/* Two slices apart, (-1)^t cancels. */
static int step_of(const json_t *attributes)
{
    const bool is_pure = app_member_text(attributes, "taste") && !app_member_text(attributes, "partner");
    return json_object_get(attributes, "masses") && !is_pure ? 2 : 1;
}

static double mass_at(const struct decay *decay, const double *correlator, int t)
{
    if (decay->step == 2)
        return lattask_staggered_effective_mass(decay->is_one_sided, correlator, decay->extent, t);
    return lattask_hadron_effective_mass(decay->is_one_sided ? LATTASK_NUCLEON : LATTASK_PION, correlator,
                                         decay->extent, t);
}

static lattask_status find_masses(void *decay, const double *correlator, size_t extent, double *masses)
{
    for (int t = 0; t < (int)extent; t++)
        masses[t] = mass_at(decay, correlator, t);
    return LATTASK_OK;
}

static json_t *solve_each_resample(struct decay decay, const double *samples, size_t rows, size_t bin)
{
    double *const masses = app_new(2 * (size_t)decay.extent, sizeof *masses), *const errors =
                                                                                  masses + decay.extent;
    lattask_jackknife_options options = LATTASK_JACKKNIFE_OPTIONS;
    options.bin = bin;
    options.function = find_masses;
    options.context = &decay;
    app_require(lattask_jackknife(samples, rows, (size_t)decay.extent, &options, masses, errors));
    json_t *const made = json_pack("{s:o, s:o}", "mean", app_json_reals(masses, decay.extent), "error",
                                   app_json_reals(errors, decay.extent));
    free(masses);
    return made;
}

static json_t *expand_about_mean(struct decay decay, const double *samples, size_t rows, size_t bin)
{
    const double nudge = 1e-6;
    const struct resamples means = app_resample(samples, rows, (size_t)decay.extent, bin);
    const struct resamples masses = app_resamples_new(means.bins, means.columns);
    for (int t = 0; t < decay.extent; t++) {
        const int later = (t + decay.step) % decay.extent;
        const double here = means.values[t], mass = mass_at(&decay, means.values, t);
        means.values[t] *= 1 + nudge;
        const double slope = (mass_at(&decay, means.values, t) - mass) / nudge;
        means.values[t] = here;
        masses.values[t] = mass;
        for (size_t row = 1; row <= means.bins; row++) {
            const double *const own = app_resample_row(&means, row);
            app_resample_row(&masses, row)[t] =
                mass + slope * (own[t] / here - own[later] / means.values[later]);
        }
    }
    json_t *const made = app_resamples_estimates(&masses);
    free(means.values);
    free(masses.values);
    return made;
}

/* Solving for a mass on every resample takes several times as long as all else in the report, so the many
 * channels of staggered quarks get their errors to first order. The others keep the bits of release 0.1. */
json_t *app_effective_masses(const struct series *correlator, size_t rows, size_t bin)
{
    const json_t *const attributes = correlator->attributes;
    const bool is_mixed = json_object_get(attributes, "masses") && !app_member_text(attributes, "taste");
    const struct decay decay = {(int)correlator->columns, step_of(attributes),
                                is_mixed || app_channel_is(attributes, "nucleon") ||
                                    app_channel_is(attributes, "nucleon-minus") ||
                                    app_channel_is(attributes, "axial")};
    return (json_object_get(attributes, "masses") ? expand_about_mean : solve_each_resample)(
        decay, correlator->values, rows, bin);
}
