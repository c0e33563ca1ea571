#include "summary.h"

#include "base/json.h"
#include "base/memory.h"
#include "effective_masses.h"
#include "fit/autocorrelation.h"
#include "fit/description.h"
#include "fit/potential.h"
#include "fit/spectrum.h"

#include <lattask/smooth.h>
#include <lattask/statistics.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sample {
    const double *values;
    size_t rows, columns, bin;
    void *context; /* for a function of the means */
};

typedef lattask_status of_means(void *context, const double *means, size_t columns, double *values);

/* A new object with `mean` and `error`, each a number or else an array. */
static json_t *estimate(struct sample sample, of_means *function, bool as_number)
{
    double *const values = app_new(2 * sample.columns, sizeof *values);
    double *const errors = values + sample.columns;
    lattask_jackknife_options options = LATTASK_JACKKNIFE_OPTIONS;
    options.bin = sample.bin;
    options.function = function;
    options.context = sample.context;
    if (sample.columns > 0)
        app_require(lattask_jackknife(sample.values, sample.rows, sample.columns, &options, values, errors));
    const int count = (int)sample.columns;
    json_t *const made =
        json_pack("{s:o, s:o}", "mean", as_number ? app_json_real(*values) : app_json_reals(values, count),
                  "error", as_number ? app_json_real(*errors) : app_json_reals(errors, count));
    free(values);
    return made;
}

static json_t *summarize_correlator(const struct series *series, size_t rows, size_t bin)
{
    const struct sample sample = {series->values, rows, series->columns, .bin = bin};
    json_t *const made = json_pack("{s:s}", "name", series->name);
    json_object_update(made, series->attributes);
    json_object_update_new(made, json_pack("{s:o, s:o}", "values", estimate(sample, NULL, false),
                                           "effective_mass", app_effective_masses(series, rows, bin)));
    return made;
}

/* Of a row's history, which the table's steps tell. */
static size_t length_of(const struct table *table, const struct series *series, size_t row)
{
    const struct series *const steps = app_table_series(table, "step");
    size_t length = series->columns;
    while (series->kind == SERIES_HISTORY && steps && length > 1 &&
           (length > steps->columns || isnan(app_series_row(steps, row)[length - 1])))
        length--;
    return length;
}

/* For free(): each configuration's last value. */
static double *last_values(const struct table *table, const struct series *series)
{
    double *const values = app_new(table->rows, sizeof *values);
    for (size_t row = 0; row < table->rows; row++)
        values[row] = app_series_row(series, row)[length_of(table, series, row) - 1];
    return values;
}

static json_t *summarize_number(const struct table *table, const struct series *series, size_t bin)
{
    double *const values = last_values(table, series);
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row++)
        if (!isnan(values[row]))
            values[count++] = values[row];
    json_t *const made = estimate((struct sample){values, count, 1, .bin = bin}, NULL, true);
    json_object_set_new(made, "count", json_integer((json_int_t)count));
    free(values);
    return made;
}

static json_t *summarize_charge(const struct table *table, const struct series *series, size_t bin)
{
    double *const values = last_values(table, series);
    json_t *const made =
        json_pack("{s:s, s:o}", "name", series->name, "history", app_json_reals(values, (int)table->rows));
    for (size_t row = 0; row < table->rows; row++)
        values[row] *= values[row];
    json_object_set_new(made, "squared",
                        estimate((struct sample){values, table->rows, 1, .bin = bin}, NULL, true));
    free(values);
    return made;
}

/* Linear between the entries, where a row has other times than the one that ends first. */
static void interpolate(const double *times, const double *values, size_t length, const double *grid,
                        size_t count, double *out)
{
    for (size_t k = 0, i = 0; k < count; k++) {
        while (i + 1 < length && times[i + 1] <= grid[k])
            i++;
        const bool between = i + 1 < length && times[i] != grid[k];
        out[k] =
            values[i] +
            (between ? (values[i + 1] - values[i]) * (grid[k] - times[i]) / (times[i + 1] - times[i]) : 0);
    }
}

struct scale {
    const double *times;
    double reference;
    bool is_w0;
};

static lattask_status find_scale(void *context, const double *t2e, size_t count, double *values)
{
    const struct scale *const scale = context;
    double found[2] = {NAN, NAN};
    for (size_t i = 0; i < count; i++)
        values[i] = scale->times[i] > 0 ? t2e[i] / (scale->times[i] * scale->times[i]) : 0;
    lattask_flow_scales(scale->times, values, count, scale->reference, &found[0], &found[1]);
    values[0] = found[scale->is_w0];
    return LATTASK_OK;
}

/* An ensemble's scales are those of its mean curve. A history that skips steps is too coarse for them. */
static void add_scales(json_t *flow, const struct table *table, struct sample curves, const double *times)
{
    const json_t *const parameters = json_object_get(table->recipe, "parameters");
    struct scale scale = {times, .reference = app_member_real(parameters, "reference")};
    curves.context = &scale;
    if (app_member_integer(parameters, "every") != 1)
        return;
    json_object_set_new(flow, "t0", estimate(curves, find_scale, true));
    scale.is_w0 = true;
    json_object_set_new(flow, "w0", estimate(curves, find_scale, true));
}

static json_t *summarize_flow(const struct table *table, const struct series *times, const struct series *t2e,
                              size_t bin)
{
    enum { MOST_CURVES = 24 };
    double *const ends = last_values(table, times);
    size_t shortest = 0;
    for (size_t row = 0; row < table->rows; row++)
        shortest = ends[row] < ends[shortest] ? row : shortest;
    const size_t count = length_of(table, times, shortest);
    const double *const grid = app_series_row(times, shortest);
    double *const values = app_new(table->rows * count, sizeof *values);
    json_t *const curves = json_array();
    for (size_t row = 0; row < table->rows; row++) {
        interpolate(app_series_row(times, row), app_series_row(t2e, row), length_of(table, t2e, row), grid,
                    count, values + row * count);
        if (row % ((table->rows + MOST_CURVES - 1) / MOST_CURVES) == 0)
            json_array_append_new(curves, app_json_reals(values + row * count, (int)count));
    }
    json_t *const made =
        json_pack("{s:o, s:o, s:o}", "t", app_json_reals(grid, (int)count), "t2E",
                  estimate((struct sample){values, table->rows, count, .bin = bin}, NULL, false),
                  "individual_t2E", curves);
    add_scales(made, table, (struct sample){values, table->rows, count, .bin = bin}, grid);
    free(values);
    free(ends);
    return made;
}

/* NULL for a table without eigenvalues. */
static json_t *summarize_spectrum(const struct table *table, size_t bin)
{
    const struct series *const series = app_table_series(table, "eigenvalues");
    return series ? estimate((struct sample){series->values, table->rows, series->columns, .bin = bin}, NULL,
                             false)
                  : NULL;
}

/* NULL for a table without a user's own lists. */
static json_t *summarize_lists(const struct table *table, size_t bin)
{
    json_t *lists = NULL;
    for (const struct series *series = table->series; series < table->series + table->count; series++) {
        if (series->kind != SERIES_LIST)
            continue;
        lists = lists ? lists : json_object();
        json_object_set_new(
            lists, series->name,
            estimate((struct sample){series->values, table->rows, series->columns, .bin = bin}, NULL, false));
    }
    return lists;
}

static json_t *list_warnings(const struct table *table)
{
    json_t *const list = json_array(), *configurations = NULL;
    const char *message = NULL;
    json_object_foreach (table->warnings, message, configurations)
        json_array_append_new(list,
                              json_pack("{s:s, s:O}", "message", message, "configurations", configurations));
    return list;
}

static bool is_observable(const struct table *table, const struct series *series)
{
    if (app_table_is_own(table))
        return series->kind == SERIES_NUMBER;
    return (series->kind == SERIES_NUMBER || series->kind == SERIES_HISTORY) &&
           strcmp(series->name, "step") != 0 && strcmp(series->name, "t") != 0 &&
           strncmp(series->name, LAST_PREFIX, strlen(LAST_PREFIX)) != 0;
}

static const struct series *charge_of(const struct table *table)
{
    const struct series *const improved = app_table_series(table, "Q_5loop");
    return improved ? improved : app_table_series(table, "Q");
}

/* Takes the history. */
static void add_autocorrelation(json_t *times, const char *name, double *history, size_t count)
{
    json_t *const time = app_autocorrelation(history, count);
    if (time)
        json_object_set_new(times, name, time);
    free(history);
}

static json_t *list_autocorrelations(const struct table *table)
{
    json_t *const times = json_object();
    for (const struct series *series = table->series; series < table->series + table->count; series++)
        if (is_observable(table, series))
            add_autocorrelation(times, series->name, last_values(table, series), table->rows);
    if (charge_of(table)) {
        double *const squares = last_values(table, charge_of(table));
        for (size_t row = 0; row < table->rows; row++)
            squares[row] *= squares[row];
        add_autocorrelation(times, "charge_squared", squares, table->rows);
    }
    return times;
}

/* Over all planes, where a step gives it in two halves. */
static void add_plaquette(json_t *summary, const struct table *table, size_t bin)
{
    const struct series *const spatial = app_table_series(table, "plaq_spatial");
    const struct series *const temporal = app_table_series(table, "plaq_temporal");
    if (!spatial || !temporal || app_table_series(table, "plaquette"))
        return;
    double *const values = last_values(table, spatial), *const others = last_values(table, temporal);
    for (size_t row = 0; row < table->rows; row++)
        values[row] = (values[row] + others[row]) / 2;
    free(others);
    json_object_set_new(summary, "plaquette",
                        estimate((struct sample){values, table->rows, 1, .bin = bin}, NULL, true));
    add_autocorrelation(json_object_get(summary, "autocorrelations"), "plaquette", values, table->rows);
}

/* Of the slice that weighs most in the fit, its first. */
static void add_fit_autocorrelation(json_t *description, const struct correlator_fit *correlator, size_t rows)
{
    const struct series *const series = correlator->series;
    double *const history = app_new(rows, sizeof *history);
    for (size_t row = 0; row < rows; row++)
        history[row] =
            app_folded_at(&correlator->folded, app_series_row(series, row), correlator->fit.quality.first);
    add_autocorrelation(description, "autocorrelation", history, rows);
}

static void add_correlators(json_t *summary, const struct table *table, const struct fit_options *options)
{
    struct spectrum spectrum = {json_object_get(table->recipe, "parameters"), 0,
                                app_new(table->count, sizeof *spectrum.fits)};
    for (const struct series *series = table->series; series < table->series + table->count; series++) {
        if (series->kind != SERIES_CORRELATOR)
            continue;
        struct correlator_fit *const fit = &spectrum.fits[spectrum.count++];
        *fit = app_fit_correlator(table, series, options);
        json_t *const entry = summarize_correlator(series, table->rows, options->bin);
        json_t *const description = app_describe_fit(fit);
        if (fit->wanted != NO_STATE)
            add_fit_autocorrelation(description, fit, table->rows);
        json_object_set_new(entry, "fit", description);
        json_array_append_new(json_object_get(summary, "correlators"), entry);
    }
    if (spectrum.count > 0)
        json_object_update_new(summary, json_pack("{s:o, s:o, s:o}", "masses", app_list_masses(&spectrum),
                                                  "decay_constants", app_list_decay_constants(&spectrum),
                                                  "taste_splittings", app_list_taste_splittings(&spectrum)));
    for (size_t i = 0; i < spectrum.count; i++)
        app_correlator_fit_free(&spectrum.fits[i]);
    free(spectrum.fits);
}

json_t *app_summarize(const struct table *table, const struct fit_options *options)
{
    const size_t bin = options->bin;
    json_t *const means = json_object();
    for (const struct series *series = table->series; series < table->series + table->count; series++)
        if (is_observable(table, series))
            json_object_set_new(means, series->name, summarize_number(table, series, bin));
    const struct series *const charge = charge_of(table), *const loops =
                                                              app_table_series(table, "wilson_loops");
    const struct series *const times = app_table_series(table, "t"), *const t2e =
                                                                         app_table_series(table, "t2E");
    const bool flows = times && t2e && times->columns == t2e->columns;
    json_t *const summary = json_pack(
        "{s:O, s:O, s:O, s:o, s:o, s:[], s:o*, s:o*, s:o*, s:o*, s:o, s:o*}", "dims",
        json_array_get(table->dims, 0), "configurations", table->configurations, "doubts", table->doubts,
        "warnings", list_warnings(table), "means", means, "correlators", "charge",
        charge ? summarize_charge(table, charge, bin) : NULL, "flow",
        flows ? summarize_flow(table, times, t2e, bin) : NULL, "eigenvalues", summarize_spectrum(table, bin),
        "lists", summarize_lists(table, bin), "autocorrelations", list_autocorrelations(table), "potential",
        loops ? app_describe_potential(table, loops, options) : NULL);
    add_plaquette(summary, table, bin);
    add_correlators(summary, table, options);
    return summary;
}
