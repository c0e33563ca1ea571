#include "operators/solvers/cg_state.h"

#include "codelets/vector/cg_scalars.h"
#include "operators/solvers/reliable.h"
#include "operators/vector.h"

void lt_cg_begin(struct lt_cg_state *cg, struct lt_cg_system system, struct lt_attempt *attempt)
{
    lattask_field *b = system.b;
    lattask_lattice *lattice = b->lattice;
    const bool mixed = system.precision != LATTASK_DOUBLE;
    *cg = (struct lt_cg_state){
        .system = system,
        .x = mixed ? lt_field_in(b, LATTASK_SINGLE) : system.x,
        .r = mixed ? lt_field_in(b, LATTASK_SINGLE) : b,
        .p = lt_field_in(b, system.precision),
        .ap = lt_field_in(b, system.precision),
        .rr = lt_scalars_new(lattice, attempt->batch),
        .p_ap = lt_scalars_new(lattice, attempt->batch),
        .alpha = lt_scalars_new(lattice, attempt->batch),
        .beta = lt_scalars_new(lattice, attempt->batch),
        .shifts = {.each = system.shifts, .count = system.shift_count},
        .wide = mixed ? lt_field_like(b) : NULL,
        .any_unfinished = lt_scalars_new(lattice, 1),
    };
    for (int k = 0; k < attempt->batch; k++) {
        struct lt_member_state *member = &attempt->members[k];
        member->trusted = lt_trusted_fall(system.precision);
        member->exact_rr = mixed ? member->rr : 0;
        member->finished = 1 - member->running;
    }
    lt_zero(system.x);
    lt_copy(cg->p, b);
    if (mixed) {
        lt_zero(cg->x);
        lt_copy(cg->r, b);
    }
    lt_shifts_begin(&cg->shifts, cg->r, system.precision, attempt->members);
    lt_runs_begin(&cg->runs, lattice, attempt);
    lt_scalars_set(cg->any_unfinished, &(double){1});
}

void lt_cg_end(struct lt_cg_state *cg)
{
    lt_shifts_end(&cg->shifts, cg->runs.attempt->batch);
    if (cg->system.precision != LATTASK_DOUBLE) {
        lattask_field_free(cg->x);
        lattask_field_free(cg->r);
    }
    lattask_field_free(cg->wide);
    lattask_field_free(cg->p);
    lattask_field_free(cg->ap);
    lt_scalars_free(cg->rr);
    lt_scalars_free(cg->p_ap);
    lt_scalars_free(cg->alpha);
    lt_scalars_free(cg->beta);
    lt_scalars_free(cg->any_unfinished);
    lt_runs_end(&cg->runs);
}

void lt_cg_find_alpha(const struct lt_cg_state *cg)
{
    const struct lt_cg_alpha op = {
        .state = lt_scalars(cg->runs.state, LT_UPDATE),
        .p_ap = lt_scalars(cg->p_ap, LT_READ),
        .alpha = lt_scalars(cg->alpha, LT_WRITE),
        .running = lt_scalars(cg->runs.running, LT_WRITE),
        .any_running = lt_scalars(cg->runs.any_running, LT_WRITE),
        .batch = cg->runs.attempt->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_alpha_codelet}, &op);
}

void lt_cg_find_beta(const struct lt_cg_state *cg)
{
    const struct lt_cg_beta op = {
        .state = lt_scalars(cg->runs.state, LT_UPDATE),
        .new_rr = lt_scalars(cg->rr, LT_READ),
        .beta = lt_scalars(cg->beta, LT_WRITE),
        .batch = cg->runs.attempt->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_beta_codelet}, &op);
}

void lt_cg_resume(const struct lt_cg_state *cg)
{
    const struct lt_cg_resume op = {
        .state = lt_scalars(cg->runs.state, LT_UPDATE),
        .exact_rr = lt_scalars(cg->rr, LT_READ),
        .any_running = lt_scalars(cg->runs.any_running, LT_WRITE),
        .any_unfinished = lt_scalars(cg->any_unfinished, LT_WRITE),
        .batch = cg->runs.attempt->batch,
        .patience = lt_patience(cg->system.precision),
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_resume_codelet}, &op);
}
