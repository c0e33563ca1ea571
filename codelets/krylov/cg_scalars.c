#include "codelets/krylov/cg_scalars.h"

#include <lattask/site/define.h>

SITE_FUNCTION double flag(bool value)
{
    return value ? 1 : 0;
}

/* Only a singular operator drives the residual that far up. */
SITE_FUNCTION bool has_work(struct lt_member_state member)
{
    const double diverged = 1e20;
    return member.rr > member.target && member.rr < diverged * member.first_rr &&
           member.iterations < member.max_iterations;
}

SITE_FUNCTION void cg_alpha(const struct lt_cg_alpha *op)
{
    struct lt_member_state *members = (struct lt_member_state *)scalars_of(&op->state);
    bool any_running = false;
    for (int k = 0; k < op->batch; k++) {
        const double p_ap = scalars_of(&op->p_ap)[k];
        if (members[k].running != 0 && !(p_ap > 0)) { /* rounding or a NaN has broken CG down */
            members[k].running = 0;
            members[k].max_iterations = members[k].iterations;
            members[k].finished = flag(members[k].trusted == 0);
        }
        const bool running = members[k].running != 0;
        scalars_of(&op->alpha)[k] = running ? members[k].rr / p_ap : 0;
        scalars_of(&op->running)[k] = flag(running);
        any_running = any_running || running;
    }
    *scalars_of(&op->any_running) = flag(any_running);
}

SCALAR_CODELET(cg_alpha, lt_cg_alpha, OPERANDS(state, p_ap, alpha, running, any_running))

SITE_FUNCTION void cg_beta(const struct lt_cg_beta *op)
{
    struct lt_member_state *members = (struct lt_member_state *)scalars_of(&op->state);
    for (int k = 0; k < op->batch; k++) {
        struct lt_member_state member = members[k];
        if (member.running == 0)
            continue;
        const double new_rr = scalars_of(&op->new_rr)[k];
        scalars_of(&op->beta)[k] = new_rr / member.rr;
        member.rr = new_rr;
        member.iterations++;
        member.since_best++;
        member.running = flag(has_work(member) && member.rr > member.trusted * member.exact_rr);
        member.finished = flag(member.running == 0 && member.trusted == 0);
        members[k] = member;
    }
}

SCALAR_CODELET(cg_beta, lt_cg_beta, OPERANDS(state, new_rr, beta))

/* A true residual that lags far behind the iterated one, or twice running, is down to its rounding errors. */
SITE_FUNCTION void cg_resume(const struct lt_cg_resume *op)
{
    const double widest_gap = 16, telling_gap = 2;
    struct lt_member_state *members = (struct lt_member_state *)scalars_of(&op->state);
    bool any_running = false;
    for (int k = 0; k < op->batch; k++) {
        struct lt_member_state member = members[k];
        if (member.finished != 0)
            continue;
        const double expected_rr = fmax(member.rr, member.trusted * member.exact_rr);
        member.rr = member.exact_rr = scalars_of(&op->exact_rr)[k];
        const bool lags = expected_rr <= member.target || member.rr > telling_gap * expected_rr;
        member.misses = lags ? member.misses + 1 : 0;
        member.since_best = member.rr < member.best_rr ? 0 : member.since_best;
        member.best_rr = fmin(member.best_rr, member.rr);
        member.running = flag(has_work(member) && member.rr <= widest_gap * expected_rr &&
                              member.misses < 2 && member.since_best < op->patience);
        member.finished = 1 - member.running;
        any_running = any_running || member.running != 0;
        members[k] = member;
    }
    *scalars_of(&op->any_running) = *scalars_of(&op->any_unfinished) = flag(any_running);
}

SCALAR_CODELET(cg_resume, lt_cg_resume, OPERANDS(state, exact_rr, any_running, any_unfinished))
