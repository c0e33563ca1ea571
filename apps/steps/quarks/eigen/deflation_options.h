/* --deflate and --eigenvectors, for any command whose solves take turns (turns.h). */
#ifndef APP_STEPS_QUARKS_EIGEN_DEFLATION_OPTIONS_H
#define APP_STEPS_QUARKS_EIGEN_DEFLATION_OPTIONS_H

#include "steps/product.h"

extern const struct option_group app_deflation_options, app_low_mode_options; /* the same, under two titles */

/* At most one of the first three is there. */
struct deflation_plan {
    struct product_key pairs;       /* to be found, without their source; its type is NULL for none */
    const char *path;               /* to be read */
    const lattask_eigenpairs *lent; /* by the host */
    int group;                 /* of masses: whose links they are of or, for the last two, most likely are */
    const struct giver *giver; /* of the pairs; without one, they are for the first lightest mass */
};

struct quark_plan;

/* Completes a plan that has all else, from those options and from what a workflow hands to the job. Finds
 * wrong usage. */
bool app_deflation_plan(struct job *job, struct quark_plan *plan);

/* Whether the pairs that are to be found deflate this quark. */
bool app_pairs_deflate(const struct quark_plan *plan, int place);

/* Whether the plan's file can be of its quarks on such a lattice, as far as the header shows. */
bool app_deflation_inspect(const struct quark_plan *plan, const int dims[4], lattask_eigen_header *header,
                           struct failure *failure);

/* The same as a `step_kind`'s `check_inputs`, whether the plan has a file or not. */
bool app_deflation_check_file(struct job *job, const int dims[4]);

#endif
