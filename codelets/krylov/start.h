/* Starts a solver that the host never looks at, such as a preconditioner. */
#ifndef LT_CODELETS_KRYLOV_START_H
#define LT_CODELETS_KRYLOV_START_H

#include <lattask/kernel.h>

/* Each member, whose |r|^2 is in `rr`, is to run for so many steps or until that has fallen by `fall`. None
 * runs where the gate of an outer solver, which may be absent, is closed. */
struct lt_start_members {
    struct lattask_scalars state, rr, gate, running, any_running;
    double fall;
    int batch, steps;
};

extern const struct lattask_codelet lt_start_members_codelet;

#endif
