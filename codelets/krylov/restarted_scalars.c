#include "codelets/krylov/restarted_scalars.h"

#include <lattask/site/define.h>

SITE_FUNCTION double *values_of(const struct lattask_scalars *scalars, int member)
{
    return scalars_of(scalars) + (ptrdiff_t)member * LT_DOT_AND_NORM_VALUES;
}

/* The divisor is scaled first, since its square may underflow. */
SITE_FUNCTION void quotient(const struct lt_quotient *op)
{
    for (int k = 0; k < op->batch; k++) {
        const double *above = values_of(&op->above, k), *below = values_of(&op->below, k);
        const bool by_dot = op->kind == LT_DOT_OVER_DOT || op->kind == LT_CONJUGATE_OVER_DOT,
                   conjugate = op->kind == LT_CONJUGATE_OVER_DOT || op->kind == LT_CONJUGATE_OVER_NORM;
        const double a = above[0], b = conjugate ? -above[1] : above[1];
        const double size = by_dot ? fabs(below[0]) + fabs(below[1]) : below[LT_NORM_PLACE];
        const double c = by_dot ? below[0] / size : 1, d = by_dot ? below[1] / size : 0,
                     divisor = size * (c * c + d * d);
        const double re = (a * c + b * d) / divisor, im = (b * c - a * d) / divisor;
        const bool finite = fabs(re) + fabs(im) <= DBL_MAX;
        double *out = values_of(&op->out, k);
        out[0] = finite ? re : 0;
        out[1] = finite ? im : 0;
        out[LT_NORM_PLACE] = 0;
    }
}

SCALAR_CODELET(quotient, lt_quotient, OPERANDS(out, above, below))

SITE_FUNCTION struct lt_member_state counted(struct lt_member_state member, double rr, bool broke_down,
                                             int patience)
{
    const double headway = 0.25, divergence = 1e10;
    const bool gained = rr < headway * member.best_rr;
    member.rr = rr;
    member.iterations++;
    member.best_rr = gained ? rr : member.best_rr;
    member.since_best = gained ? 0 : member.since_best + 1;
    const bool hopeful = !broke_down && member.since_best < patience && rr < divergence * member.best_rr;
    member.running = hopeful && rr > member.target && member.iterations < member.max_iterations ? 1 : 0;
    return member;
}

SITE_FUNCTION void count_iteration(const struct lt_count_iteration *op)
{
    struct lt_member_state *members = (struct lt_member_state *)scalars_of(&op->state);
    double any_running = 0;
    for (int k = 0; k < op->batch; k++) {
        const double *coefficient = values_of(&op->coefficient, k);
        if (members[k].running != 0)
            members[k] = counted(members[k], values_of(&op->residual, k)[LT_NORM_PLACE],
                                 coefficient[0] == 0 && coefficient[1] == 0, op->patience);
        scalars_of(&op->running)[k] = members[k].running;
        any_running = fmax(any_running, members[k].running);
    }
    *scalars_of(&op->any_running) = any_running;
}

SCALAR_CODELET(count_iteration, lt_count_iteration,
               OPERANDS(state, residual, coefficient, running, any_running))
