/* The propagators that one step of a workflow solves for, and keeps in memory for others. */
#ifndef APP_STEPS_QUARKS_REUSE_HANDED_H
#define APP_STEPS_QUARKS_REUSE_HANDED_H

#include "signature.h"
#include "steps/step_kind.h"

/* One solve of a plan. */
struct solve_id {
    int place, source;
    lattask_source_variant variant;
};

struct solve_outcome {
    lattask_solve_report worst;
    double pcac_mass; /* of Wilson quarks */
};

struct solution {
    lattask_field *field; /* NULL until it is solved */
    struct solve_outcome outcome;
};

struct propagators {
    struct quark_plan plan; /* whose texts are gone */
    json_t *signature;
    struct solution *each; /* [quark][source][variant] */
};

/* Its product is filled by its step, and has no making of its own. */
struct product_key app_handed_key(void);

/* With no solution yet. */
struct propagators *app_handed_new(const struct quark_plan *plan);

/* NULL for a variant that their plan lacks. */
struct solution *app_handed_solution(const struct propagators *propagators, struct solve_id id);

/* Wrong usage where the job takes propagators that lack one of its quarks, or all of its sources. */
bool app_handed_check(struct job *job, const struct quark_plan *plan);

/* Of the field for one quark and source. */
bool app_solution_cost(struct job *job, const struct quark_plan *plan, lattask_cost *cost);

/* Adds those that the job keeps for others. */
bool app_handed_estimate(struct job *job, const struct quark_plan *plan, lattask_cost *cost);

/* The share of the first job's solves that the second has too. */
double app_handed_share(struct job *taker, struct job *giver);

#endif
