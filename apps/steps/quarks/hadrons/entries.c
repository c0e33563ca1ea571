#include "entries.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { REAL, IMAGINARY, PARTS };

static const char *const keys_of_means[PARTS] = {"values", "imaginary"};
static const char *const keys_by_source[PARTS] = {"by_source", "imaginary_by_source"};
static const char *const keys_of_low[PARTS] = {"low", "imaginary_low"};
static const char *const keys_of_correction[PARTS] = {"correction", "imaginary_correction"};

void app_entries_add(struct hadron_entries *entries, struct hadron_entry entry)
{
    entries->each = app_grow(entries->each, entries->count, sizeof entry);
    entries->each[entries->count++] = entry;
}

bool app_entries_complete(struct job *job, struct hadron_entries *entries, int slot_count)
{
    const size_t each = entries->count * PARTS * (size_t)entries->extent,
                 numbers = each * (size_t)(entries->sources + entries->have_low_parts);
    entries->slot_count = slot_count;
    entries->values = calloc(numbers, sizeof *entries->values);
    if (!entries->values)
        return FAIL(&job->failure, "out of memory: the correlators need %zu bytes",
                    numbers * sizeof *entries->values);
    entries->low = entries->have_low_parts ? entries->values + each * (size_t)entries->sources : NULL;
    return true;
}

static double *low_part_of(const struct hadron_entries *entries, size_t number)
{
    return entries->low + number * PARTS * (size_t)entries->extent;
}

/* For free(): what tells an entry from the others of its step. */
static char *identity_of(const json_t *members)
{
    static const char *const keys[] = {"kappa",  "kappas",  "masses",   "naik_epsilons",
                                       "twists", "channel", "momentum", "sink"};
    json_t *const values = json_array();
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        json_array_append(values, json_object_get(members, keys[i]) ? json_object_get(members, keys[i])
                                                                    : json_null());
    char *const identity = json_dumps(values, JSON_COMPACT | JSON_REAL_PRECISION(17));
    json_decref(values);
    return identity;
}

/* A new object, with the first of any twins. */
static json_t *by_identity(const json_t *correlators)
{
    json_t *const index = json_object();
    for (size_t i = 0; i < json_array_size(correlators); i++) {
        char *const identity = identity_of(json_array_get(correlators, i));
        if (!json_object_get(index, identity))
            json_object_set(index, identity, json_array_get(correlators, i));
        free(identity);
    }
    return index;
}

/* A lone source's values are the mean. */
static bool recall_source(const struct hadron_entries *entries, size_t number, int source,
                          const struct parts *parts, const json_t *earlier)
{
    const struct hadron_entry *const entry = &entries->each[number];
    const int theirs = app_parts_kept(parts, entry->first, source);
    bool found = theirs != UNMATCHED && app_parts_kept(parts, entry->last, source) != UNMATCHED;
    for (int part = 0; found && part < PARTS; part++)
        found = app_earlier_numbers(
            parts->earlier.source_count > 1
                ? json_array_get(json_object_get(earlier, keys_by_source[part]), (size_t)theirs)
                : json_object_get(earlier, keys_of_means[part]),
            entries->extent, PARTS, app_entry_values(entries, number, source) + part);
    return found;
}

static bool recall_low_part(const struct hadron_entries *entries, size_t number, const json_t *earlier)
{
    bool found = true;
    for (int part = 0; entries->low && found && part < PARTS; part++)
        found = app_earlier_numbers(json_object_get(earlier, keys_of_low[part]), entries->extent, PARTS,
                                    low_part_of(entries, number) + part);
    return found;
}

void app_entries_recall(struct hadron_entries *entries, const struct parts *parts)
{
    const size_t slots = (size_t)entries->sources * (size_t)entries->slot_count;
    entries->known = app_new(slots, sizeof *entries->known);
    if (!parts->job->earlier)
        return;
    memset(entries->known, true, slots * sizeof *entries->known);
    json_t *const index = by_identity(json_object_get(parts->job->earlier, "correlators"));
    for (size_t i = 0; i < entries->count; i++) {
        char *const identity = identity_of(entries->each[i].members);
        const json_t *const earlier = entries->each[i].is_twin ? NULL : json_object_get(index, identity);
        const bool is_there = earlier && recall_low_part(entries, i, earlier);
        for (int source = 0; source < entries->sources; source++)
            if (!is_there || !recall_source(entries, i, source, parts, earlier))
                app_known_slots(entries, source)[entries->each[i].slot] = false;
        free(identity);
    }
    json_decref(index);
}

/* Fills `mean`, and returns each source's values as a new array. A zero loses its sign, as it does in the
 * mean of a lone source, from which a later run may take it. */
static json_t *take_part(const struct hadron_entries *entries, size_t number, int part, double *mean)
{
    json_t *const each = json_array();
    for (int source = 0; source < entries->sources; source++) {
        double values[LATTASK_MAX_EXTENT];
        for (ptrdiff_t t = 0; t < entries->extent; t++) {
            values[t] = 0.0 + app_entry_values(entries, number, source)[PARTS * t + part];
            mean[t] += values[t];
        }
        json_array_append_new(each, app_json_reals(values, entries->extent));
    }
    for (int t = 0; t < entries->extent; t++)
        mean[t] /= entries->sources;
    return each;
}

static void enter_low_part(const struct hadron_entries *entries, size_t number, int part, const double *mean)
{
    json_t *const members = entries->each[number].members;
    double low[LATTASK_MAX_EXTENT], correction[LATTASK_MAX_EXTENT];
    for (ptrdiff_t t = 0; t < entries->extent; t++) {
        low[t] = 0.0 + low_part_of(entries, number)[PARTS * t + part];
        correction[t] = mean[t] - low[t];
    }
    json_object_set_new(members, keys_of_low[part], app_json_reals(low, entries->extent));
    json_object_set_new(members, keys_of_correction[part], app_json_reals(correction, entries->extent));
}

static void enter_values(const struct hadron_entries *entries, size_t number)
{
    json_t *const members = entries->each[number].members, *each[PARTS];
    const struct decay decay = entries->each[number].decay;
    const int extent = entries->extent;
    double means[PARTS][LATTASK_MAX_EXTENT] = {0}, masses[LATTASK_MAX_EXTENT];
    for (int part = 0; part < PARTS; part++) {
        each[part] = take_part(entries, number, part, means[part]);
        json_object_set_new(members, keys_of_means[part], app_json_reals(means[part], extent));
    }
    for (int t = 0; t < extent; t++)
        masses[t] = decay.oscillates
                        ? lattask_staggered_effective_mass(decay.is_one_sided, means[REAL], extent, t)
                        : lattask_hadron_effective_mass(decay.is_one_sided ? LATTASK_NUCLEON : LATTASK_PION,
                                                        means[REAL], extent, t);
    json_object_set_new(members, "effective_mass", app_json_reals(masses, extent));
    for (int part = 0; part < PARTS; part++) {
        if (entries->low)
            enter_low_part(entries, number, part, means[part]);
        if (entries->sources > 1)
            json_object_set(members, keys_by_source[part], each[part]);
        json_decref(each[part]);
    }
}

void app_entries_describe(const struct hadron_entries *entries, json_t *correlators)
{
    for (size_t i = 0; i < entries->count; i++) {
        enter_values(entries, i);
        json_array_append(correlators, entries->each[i].members);
    }
}

void app_entries_free(const struct hadron_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        json_decref(entries->each[i].members);
    free(entries->each);
    free(entries->values);
    free(entries->known);
}
