#include "table.h"

#include "cli/fingerprint.h"
#include "cli/memory.h"
#include "steps/quarks/label.h"
#include "workflow/recipe.h"
#include "workflow/store.h"
#include "workflow/warnings.h"

#include <math.h>
#include <stdlib.h>

const struct series *app_table_series(const struct table *table, const char *name)
{
    const json_t *const place = json_object_get(table->places, name);
    return place ? &table->series[json_integer_value(place)] : NULL;
}

static void widen(struct series *series, size_t rows, size_t columns)
{
    double *const values = app_new(rows * columns, sizeof *values);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            values[row * columns + column] =
                column < series->columns ? app_series_row(series, row)[column] : (double)NAN;
    free(series->values);
    series->values = values;
    series->columns = columns;
}

/* The series, which the table's newest row can give so many columns. */
static struct series *series_for(struct table *table, const char *name, enum series_kind kind, size_t columns)
{
    struct series *series = (struct series *)app_table_series(table, name);
    if (!series) {
        table->series = app_grow(table->series, table->count, sizeof *series);
        json_object_set_new(table->places, name, json_integer((json_int_t)table->count));
        series = &table->series[table->count++];
        *series = (struct series){app_format("%s", name), kind, .attributes = json_object()};
    }
    if (columns > series->columns)
        widen(series, table->room, columns);
    return series;
}

static void set(const struct table *table, struct series *series, size_t column, const json_t *number)
{
    series->values[table->rows * series->columns + column] = app_json_to_real(number);
}

static void add_numbers(struct table *table, const json_t *result)
{
    static const char *const keys[] = {"plaq_spatial", "plaq_temporal", "link_trace", "polyakov_re",
                                       "polyakov_im",  "E_plaq",        "E_clover",   "Q",
                                       "E_5loop",      "Q_5loop",       "t0",         "w0"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (json_object_get(result, keys[i]))
            set(table, series_for(table, keys[i], SERIES_NUMBER, 1), 0, json_object_get(result, keys[i]));
}

static void add_history(struct table *table, const json_t *history)
{
    const size_t count = json_array_size(history);
    const char *key = NULL;
    const json_t *first = NULL;
    json_object_foreach (json_array_get(history, 0), key, first) {
        if (json_is_object(first))
            continue;
        struct series *const series = series_for(table, key, SERIES_HISTORY, count);
        for (size_t i = 0; i < count; i++)
            set(table, series, i, json_object_get(json_array_get(history, i), key));
        char *const last = app_format(LAST_PREFIX "%s", key);
        set(table, series_for(table, last, SERIES_NUMBER, 1), 0,
            json_object_get(json_array_get(history, count - 1), key));
        free(last);
    }
}

static void add_spectrum(struct table *table, const json_t *eigenvalues)
{
    const size_t count = json_array_size(eigenvalues);
    for (size_t i = 0; i < count; i++)
        set(table, series_for(table, "eigenvalues", SERIES_SPECTRUM, count), i,
            json_array_get(eigenvalues, i));
}

/* For free(): the name of a correlator or a solve. */
static char *name_of(const json_t *entry, const char *suffix)
{
    const json_t *const momentum = json_object_get(entry, "momentum");
    const char *const channel = app_member_text(entry, "channel");
    const bool is_wilson = json_object_get(entry, "kappa") != NULL;
    char *const quark = app_quark_label(is_wilson, app_member_real(entry, is_wilson ? "kappa" : "mass"),
                                        json_number_value(json_object_get(entry, "naik_epsilon")));
    char *const name = channel ? app_format("%s.%s.p%lld_%lld_%lld%s", quark, channel,
                                            json_integer_value(json_array_get(momentum, 0)),
                                            json_integer_value(json_array_get(momentum, 1)),
                                            json_integer_value(json_array_get(momentum, 2)), suffix)
                               : app_format("%s%s", quark, suffix);
    free(quark);
    return name;
}

static void add_correlator(struct table *table, const json_t *correlator, enum series_kind kind)
{
    static const char *const keys[] = {"mass", "naik_epsilon", "kappa", "channel", "momentum"};
    const json_t *const values =
        json_object_get(correlator, kind == SERIES_IMAGINARY ? "imaginary" : "values");
    if (json_array_size(values) == 0)
        return;
    char *const name = name_of(correlator, kind == SERIES_IMAGINARY ? ".im" : "");
    struct series *const series = series_for(table, name, kind, json_array_size(values));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (json_object_get(correlator, keys[i]))
            json_object_set(series->attributes, keys[i], json_object_get(correlator, keys[i]));
    for (size_t t = 0; t < json_array_size(values); t++)
        set(table, series, t, json_array_get(values, t));
    free(name);
}

static void add_pcac_masses(struct table *table, const json_t *solves)
{
    for (size_t i = 0; i < json_array_size(solves); i++) {
        const json_t *const solve = json_array_get(solves, i);
        if (!json_object_get(solve, "pcac_mass"))
            continue;
        char *const name = name_of(solve, ".pcac_mass");
        struct series *const series = series_for(table, name, SERIES_NUMBER, 1);
        json_object_set(series->attributes, "kappa", json_object_get(solve, "kappa"));
        set(table, series, 0, json_object_get(solve, "pcac_mass"));
        free(name);
    }
}

static void add_doubts(struct table *table, json_t *configuration, const json_t *solves)
{
    for (size_t i = 0; i < json_array_size(solves); i++) {
        const json_t *const solve = json_array_get(solves, i);
        const bool is_past = app_member_flag(solve, "past_critical");
        if (is_past || app_member_flag(solve, "fell_back"))
            json_array_append_new(table->doubts,
                                  json_pack("{s:O, s:f, s:o, s:b}", "configuration", configuration, "kappa",
                                            app_member_real(solve, "kappa"), "pcac_mass",
                                            app_json_real(app_member_real(solve, "pcac_mass")),
                                            "past_critical", is_past));
    }
}

static void add_warnings(struct table *table, json_t *configuration, const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *const text = json_string_value(json_array_get(warnings, i));
        if (!json_object_get(table->warnings, text))
            json_object_set_new(table->warnings, text, json_array());
        json_array_append(json_object_get(table->warnings, text), configuration);
    }
}

static void add_row(struct table *table, json_t *configuration, const json_t *result)
{
    const json_t *const correlators = json_object_get(result, "correlators");
    const json_t *const solves =
        json_object_get(result, json_object_get(result, "solves") ? "solves" : "correlators");
    const char *const checksum =
        app_member_text(json_object_get(app_provenance_of(result), "input"), "crc32");
    add_numbers(table, result);
    add_doubts(table, configuration, solves);
    add_pcac_masses(table, solves);
    add_history(table, json_object_get(result, "history"));
    add_spectrum(table, json_object_get(result, "eigenvalues"));
    for (size_t i = 0; i < json_array_size(correlators); i++) {
        add_correlator(table, json_array_get(correlators, i), SERIES_CORRELATOR);
        add_correlator(table, json_array_get(correlators, i), SERIES_IMAGINARY);
    }
    json_array_append(table->configurations, configuration);
    json_array_append_new(table->checksums, json_string(checksum ? checksum : ""));
    json_array_append(table->dims, json_object_get(result, "dims"));
    table->rows++;
}

/* A new object, whose keys are configurations. */
static json_t *failed_in(const json_t *index, const json_t *step)
{
    const json_t *const failures = json_object_get(index, "failures");
    json_t *const failed = json_object();
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *const failure = json_array_get(failures, i), *const steps =
                                                                       json_object_get(failure, "steps");
        for (size_t k = 0; k < json_array_size(steps); k++)
            if (json_equal(json_array_get(steps, k), step))
                json_object_set_new(failed, app_member_text(failure, "configuration"), json_true());
    }
    return failed;
}

/* A result that was stored without its warnings gets those of the recipe. */
static void consider(struct table *table, const json_t *result, const json_t *input, const json_t *dims,
                     const json_t *recipe_warnings)
{
    const json_t *const provenance = app_provenance_of(result), *const own = json_object_get(result, "dims");
    const json_t *const source = json_object_get(provenance, "input");
    const json_t *const warnings = json_object_get(provenance, "warnings");
    json_t *const name = json_object_get(input, "name");
    if (json_object_get(provenance, "failure") || json_array_size(own) != 4 ||
        (dims && !json_equal(dims, own)))
        return;
    const bool is_sure = app_same_stamp(source, input) || app_same_content(source, input);
    const bool is_likely = !app_fingerprint_is_complete(input) && app_same_size(source, input);
    const bool belongs = (is_sure || is_likely) && !app_extents_differ(source, input) &&
                         app_recipe_answers(json_object_get(provenance, "recipe"), table->recipe);
    if (!belongs || !is_sure)
        json_array_append_new(belongs ? table->unchecked : table->outdated,
                              json_sprintf("%s/%s", json_string_value(name), table->step));
    if (belongs) {
        add_row(table, name, result);
        add_warnings(table, name, warnings ? warnings : recipe_warnings);
    }
}

bool app_table_load(struct table *table, const char *folder, const json_t *index, size_t step,
                    const json_t *dims, struct failure *failure)
{
    const json_t *const entry = json_array_get(json_object_get(index, "steps"), step);
    const json_t *const inputs = json_object_get(index, "configurations");
    *table = (struct table){app_member_text(entry, "name"),
                            json_object_get(entry, "recipe"),
                            .room = json_array_size(inputs),
                            json_array(),
                            json_array(),
                            .dims = json_array(),
                            .doubts = json_array(),
                            .warnings = json_object(),
                            .outdated = json_array(),
                            .unchecked = json_array(),
                            .places = json_object()};
    json_t *const failed = failed_in(index, json_object_get(entry, "name"));
    json_t *const recipe_warnings = app_recipe_warnings(table->recipe);
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(inputs); i++) {
        const json_t *const input = json_array_get(inputs, i);
        json_t *const name = json_object_get(input, "name"), *result = NULL;
        if (json_object_get(failed, json_string_value(name)))
            continue;
        fine = app_store_read_result(folder, json_string_value(name), table->step, &result, failure);
        consider(table, result, input, dims, recipe_warnings);
        json_decref(result);
    }
    json_decref(recipe_warnings);
    json_decref(failed);
    return fine;
}

void app_table_free(struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->series[i].name);
        free(table->series[i].values);
        json_decref(table->series[i].attributes);
    }
    free(table->series);
    json_decref(table->configurations);
    json_decref(table->checksums);
    json_decref(table->dims);
    json_decref(table->doubts);
    json_decref(table->warnings);
    json_decref(table->outdated);
    json_decref(table->unchecked);
    json_decref(table->places);
}
