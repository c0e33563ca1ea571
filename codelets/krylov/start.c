#include "codelets/krylov/start.h"

#include "codelets/krylov/member_state.h"
#include <lattask/site/define.h>

SITE_FUNCTION void start_members(const struct lt_start_members *op)
{
    struct lt_member_state *members = (struct lt_member_state *)scalars_of(&op->state);
    const bool is_open = scalars_of(&op->gate) == NULL || *scalars_of(&op->gate) != 0;
    double any_running = 0;
    for (int k = 0; k < op->batch; k++) {
        const double rr = is_open ? scalars_of(&op->rr)[k] : 0;
        struct lt_member_state member = {0};
        member.rr = member.first_rr = member.best_rr = rr;
        member.target = op->fall * rr;
        member.max_iterations = op->steps;
        member.running = rr != 0 ? 1 : 0;
        members[k] = member;
        scalars_of(&op->running)[k] = member.running;
        any_running = fmax(any_running, member.running);
    }
    *scalars_of(&op->any_running) = any_running;
}

SCALAR_CODELET(start_members, lt_start_members, OPERANDS(state, rr, gate, running, any_running))
