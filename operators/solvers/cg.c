#include "operators/solvers/cg.h"

#include "codelets/vector/algebra.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <string.h>

/* Iterations between two looks at the state. The host keeps one such run queued while it looks. */
enum { LOOK_EVERY = 8 };

struct cg {
    const struct lt_operator *a;
    int batch;
    lattask_field *x, *r, *p, *ap;
    struct lt_scalars *state, *p_ap, *new_rr, *alpha, *beta, *any_running;
    struct lt_scalars *snapshots[2];
};

static void submit_iteration(const struct cg *cg)
{
    const struct lt_operand state = lt_scalars(cg->state, LT_UPDATE);

    cg->a->apply(cg->a->context, cg->ap, cg->p, cg->p_ap);

    /* alpha = (r, r) / (p, A p) */
    lt_submit((struct lt_call){.codelet = &lt_cg_alpha_codelet},
              &(struct lt_cg_alpha){state, lt_scalars(cg->p_ap, LT_READ), lt_scalars(cg->alpha, LT_WRITE),
                                    lt_scalars(cg->any_running, LT_WRITE), cg->batch});

    /* r -= alpha A p */
    lt_axpy(cg->r, -1, cg->alpha, cg->ap, cg->r, cg->new_rr);

    /* beta = new (r, r) / old (r, r) */
    lt_submit((struct lt_call){.codelet = &lt_cg_beta_codelet},
              &(struct lt_cg_beta){state, lt_scalars(cg->new_rr, LT_READ), lt_scalars(cg->beta, LT_WRITE),
                                   cg->batch});

    /* x += alpha p, and p = r + beta p */
    lt_submit((struct lt_call){&lt_cg_update_codelet, .parts = cg->batch},
              &(struct lt_cg_update){lt_update(cg->x), lt_update(cg->p), lt_read(cg->r),
                                     lt_scalars(cg->alpha, LT_READ), lt_scalars(cg->beta, LT_READ)});
}

static void submit_run(const struct cg *cg, struct lt_scalars *snapshot)
{
    for (int iteration = 0; iteration < LOOK_EVERY; iteration++)
        submit_iteration(cg);
    lt_scalars_copy(snapshot, cg->state);
    lt_flush(cg->x->lattice); /* or the snapshot could share a task with the next run, and wait for it */
}

static bool still_running(const struct cg *cg, struct lt_scalars *snapshot, struct lt_cg_member *members)
{
    const double *values = lt_scalars_wait(snapshot);
    if (values == NULL)
        return false;
    memcpy(members, values, (size_t)cg->batch * sizeof *members);
    cg->a->observe(cg->a->context, members);
    for (int k = 0; k < cg->batch; k++)
        if (members[k].running != 0)
            return true;
    return false;
}

void lt_cg(const struct lt_operator *a, lattask_field *x, lattask_field *r, struct lt_cg_member *members)
{
    if (!lt_ok())
        return;
    lattask_lattice *lattice = x->lattice;
    const int batch = x->shape.batch, state_values = batch * LT_CG_MEMBER_VALUES;
    const struct cg cg = {
        .a = a,
        .batch = batch,
        .x = x,
        .r = r,
        .p = lt_field_like(x),
        .ap = lt_field_like(x),
        .state = lt_scalars_new(lattice, state_values),
        .p_ap = lt_scalars_new(lattice, batch),
        .new_rr = lt_scalars_new(lattice, batch),
        .alpha = lt_scalars_new(lattice, batch),
        .beta = lt_scalars_new(lattice, batch),
        .any_running = lt_scalars_new(lattice, 1),
        .snapshots = {lt_scalars_new(lattice, state_values), lt_scalars_new(lattice, state_values)},
    };
    lt_scalars_set(cg.state, &members->rr);
    lt_scalars_set(cg.any_running, &(double){1});
    lt_zero(x);
    lt_copy(cg.p, r);

    lt_skip_unless(lattice, cg.any_running);
    int run = 0;
    submit_run(&cg, cg.snapshots[0]);
    do {
        run = 1 - run;
        submit_run(&cg, cg.snapshots[run]);
    } while (still_running(&cg, cg.snapshots[1 - run], members));
    lt_skip_unless(lattice, NULL);

    lattask_field_free(cg.p);
    lattask_field_free(cg.ap);
    struct lt_scalars *const scalars[] = {cg.state, cg.p_ap,        cg.new_rr,       cg.alpha,
                                          cg.beta,  cg.any_running, cg.snapshots[0], cg.snapshots[1]};
    for (size_t i = 0; i < sizeof scalars / sizeof(struct lt_scalars *); i++)
        lt_scalars_free(scalars[i]);
}
