#include "codelets/vector/cg_scalars.h"

#include "codelets/site/define.h"

SITE_FUNCTION void cg_alpha(const struct lt_cg_alpha *op)
{
    struct lt_cg_member *members = (struct lt_cg_member *)scalars_of(&op->state);
    double any_running = 0;
    for (int k = 0; k < op->batch; k++) {
        const double p_ap = scalars_of(&op->p_ap)[k];
        const bool running = members[k].running != 0 && p_ap > 0; /* rounding or a NaN can break CG down */
        scalars_of(&op->alpha)[k] = running ? members[k].rr / p_ap : 0;
        members[k].running = running ? 1 : 0;
        any_running = running ? 1 : any_running;
    }
    *scalars_of(&op->any_running) = any_running;
}

SCALAR_CODELET(cg_alpha, lt_cg_alpha, OPERANDS(4))

SITE_FUNCTION void cg_beta(const struct lt_cg_beta *op)
{
    struct lt_cg_member *members = (struct lt_cg_member *)scalars_of(&op->state);
    for (int k = 0; k < op->batch; k++) {
        struct lt_cg_member member = members[k];
        double beta = 0;
        if (member.running != 0) {
            const double new_rr = scalars_of(&op->new_rr)[k];
            beta = new_rr / member.rr;
            member.rr = new_rr;
            member.iterations++;
            member.running = new_rr > member.target && member.iterations < member.max_iterations ? 1 : 0;
        }
        members[k] = member;
        scalars_of(&op->beta)[k] = beta;
    }
}

SCALAR_CODELET(cg_beta, lt_cg_beta, OPERANDS(3))
