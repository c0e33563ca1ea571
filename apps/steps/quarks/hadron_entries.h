/* The entries of `correlators` in a report of `lattask hadrons`, and their table. */
#ifndef APP_STEPS_QUARKS_HADRON_ENTRIES_H
#define APP_STEPS_QUARKS_HADRON_ENTRIES_H

#include "cli/job.h"

/* One correlator for each source, as [t][real, imaginary]. */
struct by_source {
    const double *first;
    ptrdiff_t stride; /* in numbers */
    int sources, extent;
};

/* What decides an effective mass. */
struct decay {
    bool is_one_sided; /* not symmetric in time */
    bool oscillates;
};

/* Zeroed room for so many correlators, for free(); NULL after a failure. */
double *app_new_correlators(struct job *job, double count);

/* Adds the mean, its effective mass and, where there are several, each source's values. */
void app_enter_values(json_t *entry, struct by_source correlators, struct decay decay);

void app_print_hadrons(const json_t *report);

#endif
