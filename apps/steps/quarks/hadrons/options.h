/* The options of `lattask hadrons`, and what they ask of the library. */
#ifndef APP_STEPS_QUARKS_HADRONS_OPTIONS_H
#define APP_STEPS_QUARKS_HADRONS_OPTIONS_H

#include "channels.h"
#include "steps/quarks/quark_options.h"

extern const struct option_group app_hadron_options;

struct hadron_plan {
    struct quark_plan quarks;
    int momenta[MAX_NUMBERS];

    /* For staggered quarks */
    struct channels channels;
    lattask_staggered_hadron_options staggered; /* points into the plan, and lacks the gauge field */

    /* For Wilson quarks */
    lattask_hadron_options hadrons; /* likewise, and lacks the time too */
    lattask_smear_options links;    /* for the Gaussian smearing */
    int stout_steps;
    bool all_pairs, axial, point_sink;
};

/* Finds wrong usage. */
bool app_hadron_plan(struct job *job, struct hadron_plan *plan);

/* As a `step_kind`'s. */
void app_hadron_complete_recipe(struct job *job, json_t *parameters);

/* A new report, with the settings that decide the results. */
json_t *app_hadron_describe(const struct job *job, const struct hadron_plan *plan);

#endif
