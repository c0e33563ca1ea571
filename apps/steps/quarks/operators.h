/* Dirac operators as products, on a step's field. */
#ifndef APP_STEPS_QUARKS_OPERATORS_H
#define APP_STEPS_QUARKS_OPERATORS_H

#include "quark_options.h"

struct product_key app_staggered_links(lattask_staggered_options options);
struct product_key app_wilson_operator(lattask_wilson_options options);

/* What lattask_wilson_pion() takes beyond the operator and any set-up. With the operator it leaves its
 * `kept_bytes`. */
bool app_estimate_wilson_solves(struct job *job, const struct input *wilson,
                                const lattask_pion_options *sources, const struct quark_plan *plan,
                                lattask_cost *cost);

/* Adds a turn to the cost of a step that has one operator at a time: it gets the operator, frees
 * `freed_bytes`, solves, and drops the operator. */
bool app_estimate_turn(struct job *job, struct input *dirac, double freed_bytes, lattask_cost solves,
                       lattask_cost *cost);

#endif
