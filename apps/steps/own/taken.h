/* What a user's own step takes from others: eigenvectors, a multigrid set-up and propagators. */
#ifndef APP_STEPS_OWN_TAKEN_H
#define APP_STEPS_OWN_TAKEN_H

#include "steps/quarks/quark_options.h"
#include "steps/step_kind.h"

#include <lattask/step.h>

/* Starts as zero. */
struct taken {
    const lattask_eigenpairs *modes;
    const lattask_multigrid *multigrid;
    int propagator_count;
    lattask_step_propagator *propagators; /* for free() */
    lattask_staggered_options staggered[MAX_LIST];
    lattask_wilson_options wilson[MAX_LIST];
};

/* As a command's `check`, and a `step_kind`'s `declare_inputs`. */
bool app_taken_check(struct job *job);
void app_taken_declare(struct job *job, struct declaration *declaration);

bool app_taken_get(struct job *job, struct inputs *inputs, struct taken *taken);

#endif
