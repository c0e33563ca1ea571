#include "table.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "names.h"
#include "steps/own/running.h"
#include "steps/quarks/source_plan.h"
#include "workflow/reading/recipe.h"
#include "workflow/reading/warnings.h"
#include "workflow/store/store.h"

#include <math.h>
#include <stdlib.h>

static struct series *find(const struct table *table, const char *name)
{
    const json_t *const place = json_object_get(table->places, name);
    return place ? &table->series[json_integer_value(place)] : NULL;
}

bool app_table_is_own(const struct table *table)
{
    return json_object_get(table->recipe, CODE_KEY) != NULL;
}

const struct series *app_table_series(const struct table *table, const char *name)
{
    return app_table_is_own(table) ? NULL : find(table, name);
}

int app_series_shape(const struct table *table, const struct series *series, size_t extents[MAX_SERIES_RANK])
{
    const enum series_kind kind = series->kind;
    const bool has_layers = kind == SERIES_BY_SOURCE || kind == SERIES_LOOPS || kind == SERIES_MATRIX;
    extents[0] = table->rows;
    extents[1] = has_layers ? series->layers : series->columns;
    extents[2] = series->width;
    return 2 + has_layers - (kind == SERIES_NUMBER || kind == SERIES_NOISE);
}

static void widen(struct series *series, size_t rows, size_t layers, size_t width)
{
    double *const values = app_new(rows * layers * width, sizeof *values), *next = values;
    for (size_t row = 0; row < rows; row++)
        for (size_t layer = 0; layer < layers; layer++)
            for (size_t i = 0; i < width; i++)
                *next++ = layer < series->layers && i < series->width
                              ? app_series_row(series, row)[layer * series->width + i]
                              : (double)NAN;
    free(series->values);
    series->values = values;
    series->layers = layers;
    series->width = width;
    series->columns = layers * width;
}

/* The series, which the table's newest row can give a matrix of this size. */
static struct series *layers_for(struct table *table, const char *name, enum series_kind kind, size_t layers,
                                 size_t width)
{
    struct series *series = find(table, name);
    if (!series) {
        table->series = app_grow(table->series, table->count, sizeof *series);
        json_object_set_new(table->places, name, json_integer((json_int_t)table->count));
        series = &table->series[table->count++];
        *series = (struct series){app_format("%s", name), kind, .attributes = json_object()};
    }
    if (layers > series->layers || width > series->width)
        widen(series, table->room, layers > series->layers ? layers : series->layers,
              width > series->width ? width : series->width);
    return series;
}

static struct series *series_for(struct table *table, const char *name, enum series_kind kind, size_t columns)
{
    return layers_for(table, name, kind, 1, columns);
}

static void set(const struct table *table, struct series *series, size_t column, const json_t *number)
{
    series->values[table->rows * series->columns + column] = app_json_to_real(number);
}

/* What is no array is its own only item. */
static const json_t *item_of(const json_t *value, size_t index)
{
    return json_is_array(value) ? json_array_get(value, index) : value;
}

/* Of a number, an array, or an array of arrays. NULL where that is missing or empty. */
static struct series *add(struct table *table, const char *name, enum series_kind kind, const json_t *value)
{
    const bool is_matrix = json_is_array(json_array_get(value, 0));
    const json_t *const first = is_matrix ? json_array_get(value, 0) : value;
    const size_t layers = is_matrix ? json_array_size(value) : 1;
    const size_t width = json_is_array(first) ? json_array_size(first) : first != NULL;
    if (width == 0)
        return NULL;
    struct series *const series = layers_for(table, name, kind, layers, width);
    for (size_t layer = 0; layer < layers; layer++)
        for (size_t i = 0; i < width; i++)
            set(table, series, layer * series->width + i,
                item_of(is_matrix ? json_array_get(value, layer) : value, i));
    return series;
}

static void add_numbers(struct table *table, const json_t *result)
{
    static const char *const keys[] = {"plaq_spatial", "plaq_temporal", "link_trace",   "polyakov_re",
                                       "polyakov_im",  "E_plaq",        "E_clover",     "Q",
                                       "E_5loop",      "Q_5loop",       "t0",           "w0",
                                       "plaquette",    "rectangle",     "parallelogram"};
    static const char *const of_fixing[] = {"functional", "theta", "theta_start", "worst_slice_theta",
                                            "iterations"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        add(table, keys[i], SERIES_NUMBER, json_object_get(result, keys[i]));
    for (size_t i = 0; json_object_get(result, "functional") && i < sizeof of_fixing / sizeof *of_fixing; i++)
        add(table, of_fixing[i], SERIES_NUMBER, json_object_get(result, of_fixing[i]));
}

/* A value that has more dimensions on a later configuration gives them to the dataset. */
static void add_own_values(struct table *table, json_t *values)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (values, name, value) {
        const enum series_kind of_arrays =
            json_is_array(json_array_get(value, 0)) ? SERIES_MATRIX : SERIES_LIST;
        const enum series_kind kind = json_is_array(value) ? of_arrays : SERIES_NUMBER;
        struct series *const series = add(table, name, kind, value);
        if (series && kind > series->kind)
            series->kind = kind;
    }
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

/* An entry of a result's list, with what its datasets share. */
struct entry {
    const json_t *members;
    char *name;
    json_t *attributes;
};

static void add_part(struct table *table, const struct entry *entry, const char *suffix,
                     enum series_kind kind, const json_t *value)
{
    char *const name = app_format("%s%s", entry->name, suffix);
    const struct series *const series = add(table, name, kind, value);
    if (series && json_object_size(series->attributes) == 0)
        json_object_update(series->attributes, entry->attributes);
    free(name);
}

/* `pion` lists its sources as objects. */
static void add_sources(struct table *table, const struct entry *entry)
{
    const json_t *const sources = json_object_get(entry->members, "sources");
    json_t *const values = json_array();
    for (size_t i = 0; json_array_size(sources) > 1 && i < json_array_size(sources); i++)
        json_array_append(values, json_object_get(json_array_get(sources, i), "values"));
    const json_t *const listed = json_object_get(entry->members, "by_source");
    add_part(table, entry, ".by_source", SERIES_BY_SOURCE, listed ? listed : values);
    add_part(table, entry, ".im.by_source", SERIES_BY_SOURCE,
             json_object_get(entry->members, "imaginary_by_source"));
    json_decref(values);
}

static void add_correlator(struct table *table, const struct entry *entry)
{
    static const char *const keys[] = {"particle", "partner", "taste"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (json_object_get(entry->members, keys[i]))
            json_object_set(entry->attributes, keys[i], json_object_get(entry->members, keys[i]));
    add_part(table, entry, "", SERIES_CORRELATOR, json_object_get(entry->members, "values"));
    add_part(table, entry, ".im", SERIES_PART, json_object_get(entry->members, "imaginary"));
    add_part(table, entry, ".low", SERIES_PART, json_object_get(entry->members, "low"));
    add_part(table, entry, ".correction", SERIES_PART, json_object_get(entry->members, "correction"));
    add_sources(table, entry);
}

static void add_condensate(struct table *table, const struct entry *entry)
{
    add_part(table, entry, ".condensate", SERIES_NUMBER, json_object_get(entry->members, "value"));
    add_part(table, entry, ".condensate.error", SERIES_NOISE, json_object_get(entry->members, "error"));
}

static void add_pcac_mass(struct table *table, const struct entry *entry)
{
    add_part(table, entry, ".pcac_mass", SERIES_NUMBER, json_object_get(entry->members, "pcac_mass"));
}

/* For free(): a name that no other entry in `taken` has. Masses may differ beyond a name's digits. */
static char *claim_name(json_t *taken, const json_t *members, json_t *identity)
{
    char *name = app_entry_name(members);
    while (json_object_get(taken, name) && !json_equal(json_object_get(taken, name), identity)) {
        char *const longer = app_format("%s~", name);
        free(name);
        name = longer;
    }
    json_object_set_new(taken, name, json_copy(identity));
    return name;
}

static void add_entries(struct table *table, const json_t *list,
                        void (*add_entry)(struct table *, const struct entry *))
{
    json_t *const taken = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *const members = json_array_get(list, i);
        json_t *const identity = app_entry_identity(members);
        const struct entry entry = {members, claim_name(taken, members, identity), identity};
        add_entry(table, &entry);
        free(entry.name);
        json_decref(identity);
    }
    json_decref(taken);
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
        const char *const text = app_text_at(warnings, i);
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
    if (!app_table_is_own(table) &&
        app_parameters_move_sources(json_object_get(table->recipe, "parameters"))) {
        add(table, "source_times", SERIES_PLACES, json_object_get(result, "source_times"));
        add(table, "source_site", SERIES_PLACES, json_object_get(result, "source_site"));
    }
    add_own_values(table, json_object_get(result, OWN_VALUES_KEY));
    add_doubts(table, configuration, solves);
    add_entries(table, solves, add_pcac_mass);
    add_history(table, json_object_get(result, "history"));
    add(table, "eigenvalues", SERIES_SPECTRUM, json_object_get(result, "eigenvalues"));
    add(table, "wilson_loops", SERIES_LOOPS, json_object_get(result, "wilson_loops"));
    add_entries(table, correlators, add_correlator);
    add_entries(table, json_object_get(result, "condensates"), add_condensate);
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
                            .series = app_new(0, sizeof *table->series),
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
