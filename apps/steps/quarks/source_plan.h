/* A step's sources: their kind, where they are given, and where the options move them on one gauge field. */
#ifndef APP_STEPS_QUARKS_SOURCE_PLAN_H
#define APP_STEPS_QUARKS_SOURCE_PLAN_H

#include "steps/quarks/hadrons/channels.h"

extern const char *const app_source_names[], *const app_point_or_wall[];

/* The first entries of app_solver_options. */
enum { SOURCE_TIMES, SOURCE_SHIFT, SOURCE_SEED, SOURCE_STRIDE, PLACE_OPTION_COUNT };

enum { MAX_VARIANTS = MAX_LIST + MAX_MESONS };

/* The entry for a source's place in space, but for when it applies and its help. */
#define SOURCE_SITE_OPTION                                                                                   \
    .name = "source-site", .type = OPTION_INTEGER, .placeholder = "X,Y,Z", .separator = ',', .fewest = 3,    \
    .most = 3, .min = 0, .max = LATTASK_MAX_EXTENT - 1, .fallback = "0,0,0", .is_addition = true,            \
    .varied_by = SOURCES_VARIED_BY
#define SOURCES_VARIED_BY "`source-shift: $number` or `source-seed: $configuration`"

/* Where a command's table has those. */
struct source_entries {
    const struct option_spec *kind, *site, *hits, *seed;
};

/* There is a source for each time and hit, numbered with the hit fastest. Noise on all sites has no times. */
struct source_plan {
    lattask_source_kind kind;
    int time_count, hits;
    uint64_t seed; /* of the noise */
    int given_times[MAX_LIST], given_site[3];
    bool moves;
    int64_t steps[4];             /* by which they move, along each axis */
    int stride[4];                /* the length of each */
    int times[MAX_LIST], site[3]; /* after that move, which needs the job's lattice */
    const struct option_spec *site_option;

    /* Of a point's Gaussian smearing; all zero for none */
    double width, stout_rho;
    int gaussian_steps, stout_steps;

    /* What is solved for each; only staggered hadrons have other than the source itself */
    int variant_count;
    lattask_source_variant variants[MAX_VARIANTS];
};

static inline int app_source_count(const struct source_plan *plan)
{
    return (plan->time_count > 0 ? plan->time_count : 1) * plan->hits;
}

static inline int app_source_time(const struct source_plan *plan, int source)
{
    return plan->times[source / plan->hits];
}

/* Finds wrong usage. */
bool app_source_plan(struct job *job, const struct source_entries *entries, struct source_plan *plan);

/* Only that variant has a file, and goes to a user's step. A wall that has only other momenta lacks it. */
bool app_is_source_itself(const lattask_source_variant *variant);
bool app_solves_source_itself(const struct source_plan *plan);

/* Finds what only the job's lattice shows. */
bool app_source_check(struct job *job, const struct source_plan *plan);

/* Gives a report `source`, and for a random wall `hits` and `seed`. */
void app_source_describe_kind(const struct source_plan *plan, json_t *report);

/* Gives a report `source_site`, where that is given or moves. */
void app_source_describe_site(const struct job *job, const struct source_plan *plan, json_t *report);

/* Whether a recipe's parameters move the sources. */
bool app_parameters_move_sources(const json_t *parameters);

#endif
