#include "cornell.h"

#include <math.h>
#include <stdlib.h>

#define SOMMER_FORCE 1.65

/* One gluon's exchange with Wilson's action: 4 pi times the Green's function of the lattice's Laplacian,
 * which is the integral over s > 0 of exp(-6 s) I_r(2 s) I_0(2 s)^2. Beyond the table, its series is good to
 * 1e-6. */
double app_coulomb(int r, const struct fit_options *options)
{
    static const double near[] = {1.0815164, 0.5389630, 0.3461423, 0.2549574,
                                  0.2023321, 0.1679457, 0.1436380, 0.1255135};
    if (options->plain_coulomb)
        return 1.0 / r;
    const size_t place = (size_t)r - 1;
    return place < sizeof near / sizeof *near ? near[place] : 1.0 / r + 0.25 / pow(r, 3) + 0.78 / pow(r, 5);
}

static void evaluate(const void *options, const double *unused, int k, int first, int count, double *values)
{
    (void)unused;
    for (int i = 0; i < count; i++) {
        const int r = first + i + 1;
        const double terms[] = {
            [CORNELL_V0] = 1, [CORNELL_SIGMA] = r, [CORNELL_E] = -app_coulomb(r, options)};
        values[i] = terms[k];
    }
}

static struct cornell_fit fit_on(const struct fit_data *potential, struct span distances,
                                 const struct fit_options *options)
{
    const struct model model = {0, CORNELL_R0, evaluate, options};
    struct window window = app_window(potential, distances.first - 1, distances.last - 1, true);
    double parameters[MOST_PARAMETERS] = {0};
    struct cornell_fit fit = {app_fit_quality(&window, &model, parameters),
                              app_resamples_new(potential->means.bins, CORNELL_VALUES)};
    const struct resamples terms = app_fit_resamples(&window, &model, parameters, &fit.quality);
    for (size_t row = 0; row <= terms.bins; row++) {
        double *const values = app_resample_row(&fit.values, row);
        for (int k = 0; k < CORNELL_R0; k++)
            values[k] = app_resample_row(&terms, row)[k];
        values[CORNELL_R0] = values[CORNELL_SIGMA] > 0
                                 ? sqrt((SOMMER_FORCE - values[CORNELL_E]) / values[CORNELL_SIGMA])
                                 : (double)NAN;
    }
    const double r0 = fit.values.values[CORNELL_R0];
    if (!app_resamples_exceed(&fit.values, CORNELL_R0, 10))
        fit.quality.flaws |= FLAW_ILL_DETERMINED;
    if (r0 < distances.first || r0 > distances.last)
        fit.quality.flaws |= FLAW_OUT_OF_RANGE;
    if (fit.quality.dof == 0)
        fit.quality.flaws |= FLAW_FEW_POINTS;
    free(terms.values);
    app_window_free(&window);
    return fit;
}

/* Below r = 3 the artefacts go beyond tree level, and smeared time links distort the potential. A coarse
 * lattice has too few distances to do without them. On a fine one, the coupling's running shows further out.
 */
struct cornell_fit app_fit_cornell(const struct fit_data *potential, int count,
                                   const struct fit_options *options)
{
    const struct span given = options->loop_distances;
    struct span distances = {count >= 7 ? 3 : 1 + (count >= 5), count};
    if (given.last > 0)
        distances = (struct span){given.first, given.last < count ? given.last : count};
    if (distances.last - distances.first + 1 < CORNELL_R0)
        return (struct cornell_fit){.quality.flaws = FLAW_FEW_POINTS};
    struct cornell_fit fit = fit_on(potential, distances, options);
    while (given.last == 0 && fit.quality.p_value < POOR_P && fit.quality.dof > 2 &&
           distances.first + 2 < fit.values.values[CORNELL_R0]) {
        free(fit.values.values);
        distances.first++;
        fit = fit_on(potential, distances, options);
    }
    return fit;
}
