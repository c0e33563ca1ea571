/* CG's arithmetic on scalars, for each member of a batch. It runs where the vectors are, so the host need not
 * wait for it. A member that has stopped gets alpha = beta = 0, which leaves its x and r as they are. */
#ifndef LT_CODELETS_VECTOR_CG_SCALARS_H
#define LT_CODELETS_VECTOR_CG_SCALARS_H

#include "runtime/codelet.h"

/* One member's state. It is all doubles, to live in scalars. */
struct lt_cg_member {
    double rr;     /* |r|^2 */
    double target; /* for rr */
    double iterations, max_iterations;
    double running;
};

enum { LT_CG_MEMBER_VALUES = sizeof(struct lt_cg_member) / sizeof(double) };

/* alpha = rr / (p, A p). `any_running` becomes 1 or 0. */
struct lt_cg_alpha {
    struct lt_operand state, p_ap, alpha, any_running;
    int batch;
};

/* beta = new rr / rr; counts the iteration, and stops the members that are done. */
struct lt_cg_beta {
    struct lt_operand state, new_rr, beta;
    int batch;
};

extern const struct lt_codelet lt_cg_alpha_codelet, lt_cg_beta_codelet;

#endif
