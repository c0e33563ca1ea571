/* The options of `lattask pion`, and what they ask of the library. */
#ifndef LT_APPS_PION_OPTIONS_H
#define LT_APPS_PION_OPTIONS_H

#include "job.h"

extern const struct option_group lt_quark_options, lt_source_options;

struct pion_plan {
    int mass_count;
    double masses[MAX_LIST], naik_epsilons[MAX_LIST];
    int times[MAX_LIST];
    lattask_links_options quarks; /* but for the Naik epsilon */
    lattask_solve_options solver;
    lattask_pion_options sources; /* points into the plan */
    const char *folder;           /* for propagators; NULL where none are wanted */
    int bits;
    bool overwrite;
};

/* Both find wrong usage; the second what only the job's lattice shows. */
bool lt_pion_plan(struct job *job, struct pion_plan *plan);
bool lt_pion_check_times(struct job *job, const struct pion_plan *plan);

/* The masses that have one Naik epsilon, and so share their links and their solves. */
struct mass_group {
    lattask_links_options quarks;
    int count;
    int places[MAX_LIST]; /* among all the masses */
    double masses[MAX_LIST];
};

/* Returns their number. */
int lt_pion_groups(const struct pion_plan *plan, struct mass_group groups[MAX_LIST]);

/* A new report, with the settings that decide the results. */
json_t *lt_pion_describe(const struct job *job, const struct pion_plan *plan);

#endif
