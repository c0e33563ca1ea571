/* The lowest eigenpairs of staggered quarks' -D^2 on the even sites, as a product of their links. */
#ifndef APP_STEPS_QUARKS_EIGEN_EIGENPAIRS_H
#define APP_STEPS_QUARKS_EIGEN_EIGENPAIRS_H

#include "steps/step_kind.h"

/* The entry for a number of eigenpairs, but for its name and help. */
#define MODE_COUNT_OPTION .type = OPTION_INTEGER, .placeholder = "N", .min = 1, .max = LATTASK_MAX_EIGENPAIRS

/* Whoever declares the key gives it the links as its source. */
struct product_key app_eigenpairs(int count, const lattask_eigen_options *options);

/* -D^2, for lattask_operator_free(); NULL after a failure. */
lattask_operator *app_squared_hopping(struct job *job, lattask_staggered *links);

/* What so many pairs take once they are there. */
bool app_estimate_kept_pairs(struct job *job, const struct input *links, int count,
                             lattask_precision precision, double *bytes);

/* Turns the cost of `work` into that of getting eigenpairs first, and holding them meanwhile. Its kept bytes
 * stay those that it leaves with the links. `getting` must be estimated already, since that may leave some.
 */
void app_add_cost_of_pairs(const struct input *links, lattask_cost getting, lattask_cost *work);

/* The eigenpairs that a job of `eigen` finds, and their links. */
struct modes {
    struct product_key links, pairs;
};

struct modes app_modes_of(struct job *eigen);

/* For a step whose first inputs, after the field, are those. */
enum { MODES_LINKS = FIELD + 1, MODES_PAIRS };
void app_declare_modes(struct job *eigen, struct declaration *declaration);

#endif
