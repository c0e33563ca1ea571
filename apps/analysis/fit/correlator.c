#include "correlator.h"

#include "analysis/names.h"
#include "steps/quarks/hadrons/particles.h"

#include <stdlib.h>
#include <string.h>

/* More would only make the covariance noisier. */
enum { MOST_POINTS = 48 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int most(int a, int b)
{
    return a > b ? a : b;
}

/* The last of the columns from `first` on that all vary. */
static int last_usable(const struct fit_data *data, int first)
{
    int t = first;
    while (t < (int)data->means.columns && app_fit_data_varies(data, t))
        t++;
    return t - 1;
}

/* The signal ends before two slices without one: two states may cancel on every other slice. */
static int last_signal(const struct fit_data *data, int end)
{
    int last = 0;
    for (int t = 1; t <= end && t <= last + 2; t++)
        if (app_resamples_exceed(&data->means, (size_t)t, 3))
            last = t;
    return last;
}

/* Excited states still shift a mass by an error or two where chi^2 has stopped showing them. So the range
 * starts half as late again as the first acceptable one. */
static struct span find_plateau(const struct fit_data *data, const struct states *states, int last,
                                unsigned *flaws)
{
    const int fewest = 2 * states->count + 1, latest = last + 1 - fewest;
    const int room = least(MOST_POINTS, (int)(data->means.bins / BINS_PER_POINT));
    if (room < fewest)
        return (struct span){least((last + 1) / 2, latest), last};
    int start = 1;
    for (; start < latest; start++) {
        const struct quality trial = app_try_states(data, states, start, least(last, start + room - 1));
        if (!trial.correlated || trial.p_value >= ACCEPTABLE_P)
            break;
    }
    if (start == latest)
        *flaws |= FLAW_NO_PLATEAU;
    const int first = least(start + (start + 1) / 2, most(latest - 1, least(start + 1, latest)));
    return (struct span){first, least(last, first + room - 1)};
}

/* Its `last` is 0 where there is none, and the flaws then say why. */
static struct span choose_range(const struct fit_data *data, const struct states *states, struct span given,
                                unsigned *flaws)
{
    const int fewest = 2 * states->count + 1, first = given.last > 0 ? given.first : 1;
    const int end = (int)data->means.columns - 1, last = given.last > 0 ? least(given.last, end) : end;
    const int usable = last_usable(data, first);
    if (last - first + 1 < fewest)
        *flaws |= FLAW_FEW_POINTS;
    else if (usable < (given.last > 0 ? last : fewest))
        *flaws |= FLAW_NO_ERRORS;
    else if (given.last > 0)
        return (struct span){first, last};
    else if (last_signal(data, usable) < 2)
        *flaws |= FLAW_NO_SIGNAL;
    else
        return find_plateau(data, states, most(last_signal(data, usable), fewest), flaws);
    return (struct span){0, 0};
}

/* A state that the data do not ask for has no mass to find, and would only unsettle the other. Chance gains
 * 8 in chi^2 with two parameters about once in 50 times. */
static struct states needed_states(const struct fit_data *data, const struct states *both, struct span range)
{
    const struct states steady = {both->shape, 1, {false}}, oscillating = {both->shape, 1, {true}};
    const struct quality full = app_try_states(data, both, range.first, range.last);
    const double of_steady = app_try_states(data, &steady, range.first, range.last).chi2;
    const double of_oscillating = app_try_states(data, &oscillating, range.first, range.last).chi2;
    const double enough = full.chi2 + 8 * full.error_scale * full.error_scale;
    if (of_steady > enough && of_oscillating > enough)
        return *both;
    return of_oscillating < of_steady ? oscillating : steady;
}

/* Without names, the first state that is there serves. */
static int wanted_state(const json_t *attributes, const struct states *states)
{
    const bool oscillates = app_wants_oscillating(attributes);
    for (int state = 0; state < states->count; state++)
        if (states->oscillates[state] == oscillates || !app_particle_in(attributes, oscillates))
            return state;
    return NO_STATE;
}

struct correlator_fit app_fit_correlator(const struct table *table, const struct series *series,
                                         const struct fit_options *options)
{
    struct correlator_fit made = {series, app_fold(table, series, options->bin), .wanted = NO_STATE};
    const struct fit_data *const data = &made.folded.data;
    struct states states = {made.folded.shape, app_may_oscillate(series->attributes) ? 2 : 1, {false, true}};
    const struct span range = choose_range(data, &states, options->times, &made.flaws);
    if (range.last == 0)
        return made;
    if (states.count == 2)
        states = needed_states(data, &states, range);
    made.fit = app_fit_states(data, &states, range.first, range.last);
    made.wanted = wanted_state(series->attributes, &states);
    made.flaws |= made.fit.quality.flaws;
    if (made.wanted == NO_STATE)
        made.flaws |= FLAW_NO_SIGNAL;
    else if (!app_state_is_determined(&made.fit, made.wanted))
        made.flaws |= FLAW_ILL_DETERMINED;
    return made;
}

void app_correlator_fit_free(struct correlator_fit *correlator)
{
    app_fit_data_free(&correlator->folded.data);
    free(correlator->fit.parameters.values);
}

bool app_is_fitted_at_rest(const struct correlator_fit *correlator)
{
    return correlator->wanted != NO_STATE && app_is_at_rest(correlator->series->attributes);
}

bool app_fits_belong_together(const struct correlator_fit *a, const struct correlator_fit *b)
{
    char *const of_a = app_quarks_name(a->series->attributes), *const of_b =
                                                                   app_quarks_name(b->series->attributes);
    const bool are_alike = strcmp(of_a, of_b) == 0;
    free(of_a);
    free(of_b);
    return are_alike && app_is_fitted_at_rest(a) && app_is_fitted_at_rest(b);
}
