/* CG's arithmetic on scalars, for each member of a batch. It runs where the vectors are, so the host need not
 * wait for it. */
#ifndef LT_CODELETS_KRYLOV_CG_SCALARS_H
#define LT_CODELETS_KRYLOV_CG_SCALARS_H

#include "codelets/krylov/member_state.h"
#include <lattask/kernel.h>

/* alpha = rr / (p, A p). `running`, per member, and `any_running` become 1 or 0. */
struct lt_cg_alpha {
    struct lattask_scalars state, p_ap, alpha, running, any_running;
    int batch;
};

/* beta = new rr / rr; counts the iteration, and stops the members that are done or due for an update. */
struct lt_cg_beta {
    struct lattask_scalars state, new_rr, beta;
    int batch;
};

/* Takes the rr that a reliable update found, and finishes or resumes each member. */
struct lt_cg_resume {
    struct lattask_scalars state, exact_rr, any_running, any_unfinished;
    int batch;
    int patience; /* the iterations after which one that has got no further is finished */
};

extern const struct lattask_codelet lt_cg_alpha_codelet, lt_cg_beta_codelet, lt_cg_resume_codelet;

#endif
