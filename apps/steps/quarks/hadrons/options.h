/* The options of `lattask hadrons`, and what they or those of `lattask lma` ask of the library. */
#ifndef APP_STEPS_QUARKS_HADRONS_OPTIONS_H
#define APP_STEPS_QUARKS_HADRONS_OPTIONS_H

#include "channels.h"
#include "steps/quarks/quark_options.h"

extern const struct option_group app_hadron_options;

/* Entries of both commands, but for when they apply. The first lacks its help. */
#define SELECTS_CORRELATORS .selects_parts = true, .spares_field = true
#define CHANNELS_OPTION                                                                                      \
    .name = "channels", .type = OPTION_TEXT, .placeholder = "C[,C...]", .separator = ',', .required = true,  \
    SELECTS_CORRELATORS
#define MESONS_HELP "labels such as G5-G5X, MILC's names such as pion5 or rhox, SOURCE/SINK of two, "
#define MOMENTA_OPTION                                                                                       \
    .name = "momenta", .type = OPTION_INTEGER, .placeholder = "X,Y,Z[:X,Y,Z...]", .separator = ',',          \
    .fewest = 3, .most = MAX_NUMBERS, .tuple = 3, .tuple_separator = ':', .min = -LATTASK_MAX_EXTENT,        \
    .max = LATTASK_MAX_EXTENT, .fallback = "0,0,0", SELECTS_CORRELATORS,                                     \
    .help = "in units of 2 pi over the extents"

/* Where a command's table has its entries. */
struct hadron_table {
    struct staggered_entries staggered;
    struct source_entries sources;
    const struct option_spec *channels, *momenta, *batch;
    const struct wilson_entries *wilson; /* NULL for none, as is the next */
    const struct option_spec *bits;      /* of saved propagators */
};

struct hadron_plan {
    const struct hadron_table *table;
    struct quark_plan quarks;
    int momenta[MAX_NUMBERS];

    /* For staggered quarks */
    bool is_averaged; /* with the low modes' part from all sources */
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
