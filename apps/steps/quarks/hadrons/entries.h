/* The entries of `correlators` in a report of `lattask hadrons`: from an earlier result as far as that has
 * them, and else measured. */
#ifndef APP_STEPS_QUARKS_HADRONS_ENTRIES_H
#define APP_STEPS_QUARKS_HADRONS_ENTRIES_H

#include "steps/quarks/reuse/parts.h"

/* What decides an effective mass. */
struct decay {
    bool is_one_sided; /* not symmetric in time */
    bool oscillates;
};

struct hadron_entry {
    json_t *members; /* all but its values */
    int first, last; /* of its quarks */
    int slot;        /* those with the same are measured together */
    struct decay decay;
    bool is_twin; /* its members are those of an earlier entry, whose last bits are others */
};

struct hadron_entries {
    int sources, extent;
    bool have_low_parts;
    int slot_count;
    size_t count;
    struct hadron_entry *each;
    double *values; /* [entry][source][t][real, imaginary] */
    double *low;    /* likewise without the source, where they have low parts */
    bool *known;    /* [source][slot]: whether the earlier result has given all those entries */
};

/* Takes its members. */
void app_entries_add(struct hadron_entries *entries, struct hadron_entry entry);

/* Once all are added, makes room for their values. */
bool app_entries_complete(struct job *job, struct hadron_entries *entries, int slot_count);

static inline double *app_entry_values(const struct hadron_entries *entries, size_t entry, int source)
{
    return entries->values +
           (entry * (size_t)entries->sources + (size_t)source) * 2 * (size_t)entries->extent;
}

static inline bool *app_known_slots(const struct hadron_entries *entries, int source)
{
    return entries->known + (ptrdiff_t)source * entries->slot_count;
}

void app_entries_recall(struct hadron_entries *entries, const struct parts *parts);

/* Appends each, with the mean, its effective mass, any low part and, where there are several, each source's
 * values. */
void app_entries_describe(const struct hadron_entries *entries, json_t *correlators);

void app_entries_free(const struct hadron_entries *entries);

#endif
