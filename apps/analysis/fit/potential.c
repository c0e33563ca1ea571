#include "potential.h"

#include "base/json.h"
#include "base/memory.h"
#include "cornell.h"
#include "exponentials.h"

#include <math.h>
#include <stdlib.h>

/* The loops that fit into half the lattice. Column t of each[r - 1] is W(r, t). */
struct loops {
    int distances, times;
    struct fit_data *each;
};

/* V(r) from the loops that start at one time, as far in r as they have a signal, and its fit. */
struct potential {
    int start, count;
    struct quality *decays;
    struct fit_data data;
    struct cornell_fit cornell;
};

static int within_half(size_t count, const json_t *dims, size_t first, size_t last)
{
    json_int_t most = (json_int_t)count;
    for (size_t mu = first; mu <= last; mu++)
        if (app_integer_at(dims, mu) / 2 < most)
            most = app_integer_at(dims, mu) / 2;
    return most > 1 ? (int)most : 1;
}

static struct loops resample_loops(const struct table *table, const struct series *series, size_t bin)
{
    const json_t *const dims = json_array_get(table->dims, 0);
    struct loops loops = {within_half(series->layers, dims, 0, 2),
                          .times = within_half(series->width, dims, 3, 3)};
    const size_t columns = (size_t)loops.times + 1;
    double *const samples = app_new(table->rows * columns, sizeof *samples);
    loops.each = app_new((size_t)loops.distances, sizeof *loops.each);
    for (size_t layer = 0; layer < (size_t)loops.distances; layer++) {
        for (size_t row = 0; row < table->rows; row++)
            for (size_t t = 1; t < columns; t++)
                samples[row * columns + t] = app_series_row(series, row)[layer * series->width + t - 1];
        loops.each[layer] = app_fit_data(app_resample(samples, table->rows, columns, bin));
    }
    free(samples);
    return loops;
}

/* Five errors keep the logarithm's bias small. */
static int last_signal(const struct fit_data *loop, struct span times)
{
    int t = times.first;
    while (t <= times.last && t < (int)loop->means.columns && app_fit_data_varies(loop, t) &&
           loop->means.values[t] > 0 && app_resamples_exceed(&loop->means, (size_t)t, 5))
        t++;
    return t - 1;
}

static struct potential find_potential(const struct loops *loops, struct span times,
                                       const struct fit_options *options)
{
    const struct states decay = {.count = 1};
    const struct resamples values = app_resamples_new(loops->each->means.bins, (size_t)loops->distances);
    struct potential made = {times.first, .decays = app_new(values.columns, sizeof *made.decays)};
    for (; made.count < loops->distances; made.count++) {
        const struct fit_data *const loop = &loops->each[made.count];
        if (last_signal(loop, times) <= times.first)
            break;
        const struct state_fit fit = app_fit_states(loop, &decay, times.first, last_signal(loop, times));
        made.decays[made.count] = fit.quality;
        for (size_t row = 0; row <= values.bins; row++)
            app_resample_row(&values, row)[made.count] = app_state_mass(&fit, 0, row);
        free(fit.parameters.values);
    }
    made.data = app_fit_data(values);
    for (int i = made.count - 1; i >= 0; i--)
        if (!app_fit_data_varies(&made.data, i))
            made.count = i;
    made.cornell = app_fit_cornell(&made.data, made.count, options);
    return made;
}

static bool has_r0(const struct potential *potential)
{
    return potential->cornell.values.values && !(potential->cornell.quality.flaws & FLAW_ILL_DETERMINED);
}

static double r0_on(const struct potential *potential, size_t row)
{
    return app_resample_row(&potential->cornell.values, row)[CORNELL_R0];
}

static double r0_error(const struct potential *potential)
{
    return app_resamples_error(&potential->cornell.values, CORNELL_R0);
}

/* How much r0 moves from the start before this one. */
struct drift {
    int start;
    double size, error;
};

static struct drift drift_to(const struct potential *later)
{
    const struct resamples change = app_resamples_new(later->cornell.values.bins, 1);
    for (size_t row = 0; row <= change.bins; row++)
        change.values[row] = r0_on(later, row) - r0_on(later - 1, row);
    const struct drift drift = {later->start, fabs(change.values[0]), app_resamples_error(&change, 0)};
    free(change.values);
    return drift;
}

/* What is left of a drift that falls as the string's first excitation does, by about 3 / r0 in the exponent.
 */
static double drift_beyond(const struct potential *potential, struct drift drift)
{
    const double fall = exp(-3 / r0_on(potential, 0));
    return fmax(drift.size, drift.error) * pow(fall, potential->start - drift.start + 1) / (1 - fall);
}

struct choice {
    const struct potential *potential;
    double excitation; /* the shift of r0 that excited states may have left; NaN where that is unknown */
};

/* All distances share one start: on its own, a noisy one would pass for a plateau too early, and tilt the
 * potential. Nor does it prove anything that two noisy starts agree. So the last drift that is clearly seen
 * is extrapolated, and the start with the least error from that and from noise together is taken. */
static struct choice choose_start(const struct potential *by_start, int count)
{
    const struct potential *first = by_start;
    while (first < by_start + count && !has_r0(first))
        first++;
    const struct potential *end = first;
    while (end < by_start + count && has_r0(end))
        end++;
    if (end - first < 2)
        return (struct choice){end > first ? first : by_start, NAN};
    struct drift seen = drift_to(first + 1);
    for (const struct potential *later = first + 2; later < end; later++) {
        const struct drift drift = drift_to(later);
        if (drift.size >
            (drift.size < seen.size ? 3 : 5) * drift.error) /* one that grows is likelier noise */
            seen = drift;
    }
    const struct potential *best = &by_start[seen.start - 1];
    /* Smeared time links distort the shortest loops, which may cancel a drift. */
    if (best->start == 2 && best + 1 < end && r0_error(best + 1) < 0.01 * r0_on(best + 1, 0))
        best++;
    for (const struct potential *later = best + 1; later < end; later++)
        if (pow(r0_error(later), 2) + pow(drift_beyond(later, seen), 2) <
            pow(r0_error(best), 2) + pow(drift_beyond(best, seen), 2))
            best = later;
    return (struct choice){best, drift_beyond(best, seen)};
}

static json_t *describe_points(const struct potential *potential, const struct fit_options *options)
{
    json_t *const points = json_array();
    for (int r = 1; r <= potential->count; r++) {
        json_t *const point = json_pack("{s:i, s:f, s:o}", "r", r, "r_improved", 1 / app_coulomb(r, options),
                                        "V", app_resamples_estimate(&potential->data.means, (size_t)r - 1));
        app_describe_quality(point, &potential->decays[r - 1], 0);
        json_array_append_new(points, point);
    }
    return points;
}

static json_t *describe_starts(const struct potential *by_start, int count)
{
    json_t *const list = json_array();
    for (const struct potential *potential = by_start; potential < by_start + count; potential++)
        if (has_r0(potential))
            json_array_append_new(list,
                                  json_pack("{s:i, s:o}", "t_min", potential->start, "r0",
                                            app_resamples_estimate(&potential->cornell.values, CORNELL_R0)));
    return list;
}

static json_t *describe(const struct potential *potential, unsigned flaws, const struct fit_options *options)
{
    static const char *const keys[CORNELL_VALUES] = {"V0", "sigma", "e", "r0"};
    const struct cornell_fit *const cornell = &potential->cornell;
    json_t *const made =
        json_pack("{s:i, s:o}", "t_min", potential->start, "points", describe_points(potential, options));
    if (!cornell->values.values) {
        app_describe_flaws(made, cornell->quality.flaws);
        return made;
    }
    for (size_t k = 0; k < CORNELL_VALUES; k++)
        json_object_set_new(made, keys[k], app_resamples_estimate(&cornell->values, k));
    app_describe_quality(made, &cornell->quality, 1);
    app_describe_flaws(made, flaws | cornell->quality.flaws);
    return made;
}

static void free_potential(struct potential *potential)
{
    free(potential->decays);
    app_fit_data_free(&potential->data);
    free(potential->cornell.values.values);
}

json_t *app_describe_potential(const struct table *table, const struct series *series,
                               const struct fit_options *options)
{
    enum { LATER_TIMES = 3 }; /* beyond those, loops add little but noise to the covariance */
    const struct loops loops = resample_loops(table, series, options->bin);
    const int starts = loops.times > 1 ? loops.times - 1 : 1;
    const bool is_given = options->loop_times.last > 0;
    struct potential *const all = app_new((size_t)starts + 1, sizeof *all);
    for (int i = 0; i < starts + is_given; i++)
        all[i] = find_potential(
            &loops, i < starts ? (struct span){i + 1, i + 1 + LATER_TIMES} : options->loop_times, options);
    const struct choice choice = is_given ? (struct choice){&all[starts], NAN} : choose_start(all, starts);
    const bool is_flat =
        is_given || (isfinite(choice.excitation) && choice.excitation < 1.5 * r0_error(choice.potential));
    json_t *const made = describe(choice.potential, is_flat ? 0 : FLAW_NO_PLATEAU, options);
    json_object_set_new(made, "r0_excitation", app_json_real(choice.excitation));
    if (!app_fit_data_varies(loops.each, 1))
        app_describe_flaws(made, FLAW_NO_ERRORS);
    json_object_set_new(made, "by_t_min", describe_starts(all, starts));
    for (int i = 0; i < starts + is_given; i++)
        free_potential(&all[i]);
    for (int i = 0; i < loops.distances; i++)
        app_fit_data_free(&loops.each[i]);
    free(all);
    free(loops.each);
    return made;
}
