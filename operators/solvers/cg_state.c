#include "operators/solvers/cg_state.h"

#include "codelets/krylov/cg_scalars.h"
#include "operators/fields/assign.h"
#include "operators/solvers/reliable.h"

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
        .rr = lt_result_new(lattice, attempt->batch),
        .p_ap = lt_result_new(lattice, attempt->batch),
        .alpha = lt_result_new(lattice, attempt->batch),
        .beta = lt_result_new(lattice, attempt->batch),
        .shifts = {.each = system.shifts, .count = system.shift_count},
        .wide = mixed ? lt_field_like(b) : NULL,
        .any_unfinished = lt_result_new(lattice, 1),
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
    lt_result_set(cg->any_unfinished, &(double){1});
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
    lattask_result_free(cg->rr);
    lattask_result_free(cg->p_ap);
    lattask_result_free(cg->alpha);
    lattask_result_free(cg->beta);
    lattask_result_free(cg->any_unfinished);
    lt_runs_end(&cg->runs);
}

void lt_cg_find_alpha(const struct lt_cg_state *cg)
{
    const struct lt_cg_alpha op = {
        .state = lattask_scalars(cg->runs.state, LATTASK_UPDATE),
        .p_ap = lattask_scalars(cg->p_ap, LATTASK_READ),
        .alpha = lattask_scalars(cg->alpha, LATTASK_WRITE),
        .running = lattask_scalars(cg->runs.running, LATTASK_WRITE),
        .any_running = lattask_scalars(cg->runs.any_running, LATTASK_WRITE),
        .batch = cg->runs.attempt->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_alpha_codelet}, &op);
}

void lt_cg_find_beta(const struct lt_cg_state *cg)
{
    const struct lt_cg_beta op = {
        .state = lattask_scalars(cg->runs.state, LATTASK_UPDATE),
        .new_rr = lattask_scalars(cg->rr, LATTASK_READ),
        .beta = lattask_scalars(cg->beta, LATTASK_WRITE),
        .batch = cg->runs.attempt->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_beta_codelet}, &op);
}

void lt_cg_resume(const struct lt_cg_state *cg)
{
    const struct lt_cg_resume op = {
        .state = lattask_scalars(cg->runs.state, LATTASK_UPDATE),
        .exact_rr = lattask_scalars(cg->rr, LATTASK_READ),
        .any_running = lattask_scalars(cg->runs.any_running, LATTASK_WRITE),
        .any_unfinished = lattask_scalars(cg->any_unfinished, LATTASK_WRITE),
        .batch = cg->runs.attempt->batch,
        .patience = lt_patience(cg->system.precision),
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_resume_codelet}, &op);
}
