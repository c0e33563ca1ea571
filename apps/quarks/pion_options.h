/* The options of `lattask pion`, and what they ask of the library. */
#ifndef APP_QUARKS_PION_OPTIONS_H
#define APP_QUARKS_PION_OPTIONS_H

#include "quark_options.h"

extern const struct option_group app_quark_options, app_source_options;

struct pion_plan {
    struct quark_plan quarks;
    double naik_epsilons[MAX_LIST];
    lattask_staggered_options links; /* but for the Naik epsilon */
    lattask_pion_options sources;    /* points into the plan */
    const char *folder;              /* for propagators; NULL where none are wanted */
    int bits;
};

/* Finds wrong usage. */
bool app_pion_plan(struct job *job, struct pion_plan *plan);

/* As a `step_kind`'s. */
void app_pion_complete_recipe(struct job *job, json_t *parameters);

/* One kappa; or the masses that have one Naik epsilon, and so share their links and their solves. */
struct mass_group {
    lattask_staggered_options links;
    int count;
    int places[MAX_LIST]; /* among all the masses */
    double masses[MAX_LIST];
};

/* Returns their number. */
int app_pion_groups(const struct pion_plan *plan, struct mass_group groups[MAX_LIST]);

/* A new report, with the settings that decide the results. */
json_t *app_pion_describe(const struct job *job, const struct pion_plan *plan);

#endif
