/* The files in which `lattask pion` and `lattask hadrons` save propagators, one for each mass and source. */
#ifndef APP_STEPS_QUARKS_REUSE_PROPAGATORS_H
#define APP_STEPS_QUARKS_REUSE_PROPAGATORS_H

#include "steps/quarks/quark_options.h"

#include <limits.h>

/* The entry for their folder, but for when it applies and its help. */
#define PROPAGATORS_OPTION                                                                                   \
    .name = "propagators", .type = OPTION_TEXT, .placeholder = "DIR", .output = OUTPUT_FOLDER,               \
    .spares_field = true

/* The entry for their bits, which needs that one. */
#define PROPAGATOR_BITS_OPTION(folder)                                                                       \
    BITS_OPTION, .needs = (folder), .fallback = "64", .spares_field = true,                                  \
                 .help = "per number of a saved propagator"

/* Gives the plan its folder and its bits, from the second of those entries. */
void app_propagators_plan(const struct job *job, const struct option_spec *bits, struct quark_plan *plan);

struct saving {
    const struct quark_plan *plan;
    const char *configuration; /* after which they are named */
    json_t *settings;          /* of a report, with which they describe themselves */
};

/* False where it would be too long. */
bool app_propagator_path(char path[PATH_MAX], const struct saving *saving, int place, int source);

/* Makes the folder, and checks that every file may be written. */
bool app_propagators_prepare(struct job *job, const struct saving *saving);

lattask_status app_propagator_save(struct job *job, const struct saving *saving, int place, int source,
                                   const lattask_propagator *propagator);

#endif
