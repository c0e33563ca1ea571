/* The arithmetic on scalars of BiCGStab, GCR and flexible CG, for each member of a batch. */
#ifndef LT_CODELETS_KRYLOV_RESTARTED_SCALARS_H
#define LT_CODELETS_KRYLOV_RESTARTED_SCALARS_H

#include "codelets/krylov/member_state.h"
#include <lattask/kernel.h>

/* A member has three values, as a pass leaves them: a dot product and a norm. */
enum { LT_DOT_AND_NORM_VALUES = 3, LT_NORM_PLACE = 2 };

enum lt_quotient_kind { LT_DOT_OVER_DOT, LT_DOT_OVER_NORM, LT_CONJUGATE_OVER_DOT, LT_CONJUGATE_OVER_NORM };

/* `out` gets it in the dot product's place, or zero where it is not finite. */
struct lt_quotient {
    struct lattask_scalars out, above, below;
    enum lt_quotient_kind kind;
    int batch;
};

/* Counts an iteration, after which `residual` has |r|^2. It stops a member that is done, that has broken
 * down, which a `coefficient` of zero tells, or that gets nowhere. `running`, per member, and `any_running`
 * become 1 or 0. */
struct lt_count_iteration {
    struct lattask_scalars state, residual, coefficient, running, any_running;
    int batch;
    int patience; /* a member gets nowhere when so many iterations in a row have not halved its residual */
};

extern const struct lattask_codelet lt_quotient_codelet, lt_count_iteration_codelet;

#endif
