#include "operators/solvers/krylov.h"

#include "operators/vector.h"
#include "runtime/error.h"

#include <string.h>

/* The iterations between two looks at the state. The host keeps one such run queued while it looks. */
enum { RUN = 8 };

/* The fall of |r|^2 that the true residual keeps up with. */
static const double deepest_fall[LT_PRECISIONS] = {[LATTASK_SINGLE] = 4e-12, [LATTASK_HALF] = 4e-6};

void lt_krylov_begin(struct lt_krylov *krylov, const struct lt_linear_operator *a, struct lt_attempt *attempt,
                     lattask_precision precision, lattask_field *solution, lattask_field *b)
{
    lattask_lattice *lattice = b->lattice;
    const bool mixed = precision != LATTASK_DOUBLE;
    const int values = attempt->batch * LT_MEMBER_STATE_VALUES;
    *krylov = (struct lt_krylov){
        a,
        attempt,
        solution,
        .x = mixed ? lt_field_in(b, LATTASK_SINGLE) : solution,
        .r = mixed ? lt_field_in(b, precision) : b,
        .state = lt_scalars_new(lattice, values),
        .running = lt_scalars_new(lattice, attempt->batch),
        .any_running = lt_scalars_new(lattice, 1),
        .snapshots = {lt_scalars_new(lattice, values), lt_scalars_new(lattice, values)},
    };
    double running[LATTASK_MAX_BATCH];
    for (int k = 0; k < attempt->batch; k++) {
        struct lt_member_state *member = &attempt->members[k];
        member->target = fmax(member->target, deepest_fall[precision]);
        member->exact_rr = member->rr;
        running[k] = member->running;
    }
    lt_scalars_set(krylov->state, &attempt->members->rr);
    lt_scalars_set(krylov->running, running);
    lt_scalars_set(krylov->any_running, &(double){1});
    lt_zero(krylov->x);
    if (mixed)
        lt_copy(krylov->r, b);
}

void lt_krylov_end(struct lt_krylov *krylov)
{
    for (int k = 0; k < krylov->attempt->batch; k++)
        krylov->attempt->goals[k].got_nowhere = krylov->attempt->members[k].misses >= LT_PATIENCE;
    if (krylov->x != krylov->solution) {
        lt_copy(krylov->solution, krylov->x);
        lattask_field_free(krylov->x);
        lattask_field_free(krylov->r);
    }
    lt_scalars_free(krylov->state);
    lt_scalars_free(krylov->running);
    lt_scalars_free(krylov->any_running);
    lt_scalars_free(krylov->snapshots[0]);
    lt_scalars_free(krylov->snapshots[1]);
}

static bool is_running(struct lt_attempt *attempt, struct lt_scalars *snapshot)
{
    const double *values = lt_scalars_wait(snapshot);
    if (values == NULL)
        return false;
    memcpy(attempt->members, values, (size_t)attempt->batch * sizeof *attempt->members);
    lt_attempt_observe(attempt, attempt->members);
    for (int k = 0; k < attempt->batch; k++)
        if (attempt->members[k].running != 0)
            return true;
    return false;
}

void lt_krylov_iterate(const struct lt_krylov *krylov,
                       void (*submit_iteration)(const void *method, int iteration), const void *method)
{
    lattask_lattice *lattice = krylov->solution->lattice;
    for (int run = 0; lt_ok() && (run < 2 || is_running(krylov->attempt, krylov->snapshots[run % 2]));
         run++) {
        lt_skip_unless(lattice, krylov->any_running);
        for (int iteration = run * RUN; iteration < (run + 1) * RUN; iteration++) {
            lt_mark_iteration(lattice, iteration);
            submit_iteration(method, iteration);
        }
        lt_skip_unless(lattice, NULL);
        lt_mark_iteration(lattice, LT_NO_ITERATION);
        lt_scalars_copy(krylov->snapshots[run % 2], krylov->state);
        lt_flush(lattice);
    }
}

struct lt_scalars *lt_krylov_scalars(const struct lt_krylov *krylov)
{
    return lt_scalars_new(krylov->solution->lattice, LT_DOT_AND_NORM_VALUES * krylov->attempt->batch);
}

void lt_krylov_apply(const struct lt_krylov *krylov, lattask_field *out, lattask_field *in,
                     lattask_field *with, struct lt_scalars *sums)
{
    krylov->a->apply(krylov->a->context, (struct lt_product){out, in, with, .sums = sums});
}

void lt_quotient(struct lt_scalars *out, struct lt_scalars *above, struct lt_scalars *below,
                 enum lt_quotient_kind kind)
{
    lt_submit((struct lt_call){.codelet = &lt_quotient_codelet},
              &(struct lt_quotient){lt_scalars(out, LT_WRITE), lt_scalars(above, LT_READ),
                                    lt_scalars(below, LT_READ), kind, out->count / LT_DOT_AND_NORM_VALUES});
}

void lt_krylov_count(const struct lt_krylov *krylov, struct lt_scalars *residual,
                     struct lt_scalars *coefficient)
{
    lt_submit(
        (struct lt_call){.codelet = &lt_count_iteration_codelet},
        &(struct lt_count_iteration){lt_scalars(krylov->state, LT_UPDATE), lt_scalars(residual, LT_READ),
                                     lt_scalars(coefficient, LT_READ), lt_scalars(krylov->running, LT_WRITE),
                                     lt_scalars(krylov->any_running, LT_WRITE), krylov->attempt->batch});
}
