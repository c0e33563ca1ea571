#include "operators/solvers/linear.h"

#include "operators/algebra.h"
#include "operators/solvers/cg.h"
#include "operators/solvers/krylov.h"
#include "operators/vector.h"
#include "runtime/error.h"

/* A A^dagger z = b, with y = A^dagger z. Of the two normal equations, this one has the residual of A y = b.
 */
struct normal {
    const struct lt_linear_operator *a;
    const struct lt_attempt *attempt;
    lattask_field *between[LT_PRECISIONS];
};

static void apply_normal(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot)
{
    const struct normal *normal = context;
    lattask_field *between = normal->between[in->shape.precision];
    normal->a->apply(normal->a->context, (struct lt_product){between, in, .dagger = true});
    if (dot != NULL)
        lt_combine((struct lt_pass){.terms = {lt_times(1, between)}, .sums = dot});
    normal->a->apply(normal->a->context, (struct lt_product){out, .in = between});
}

static void observe(void *context, const struct lt_member_state *members)
{
    lt_attempt_observe(((const struct normal *)context)->attempt, members);
}

static void solve_by_cg(const struct lt_linear_operator *a, struct lt_attempt *attempt,
                        lattask_precision precision, lattask_field *y, lattask_field *b)
{
    struct normal normal = {a, attempt, {[LATTASK_DOUBLE] = y}};
    lattask_field *z = lt_field_like(y),
                  *narrow = precision != LATTASK_DOUBLE ? lt_field_in(y, precision) : NULL;
    normal.between[precision] = narrow != NULL ? narrow : y;
    lt_cg(&(struct lt_operator){apply_normal, observe, &normal}, z, b, precision, attempt->members, NULL, 0);
    if (lt_ok())
        a->apply(a->context, (struct lt_product){y, z, .dagger = true});
    lattask_field_free(narrow);
    lattask_field_free(z);
}

void lt_solve_linear(const struct lt_linear_operator *a, struct lt_method method,
                     const lattask_solve_options *options, lattask_field *y, lattask_field *b,
                     struct lt_goal *goals)
{
    if (!lt_ok())
        return;
    struct lt_attempt attempt;
    lt_attempt_begin(&attempt, options, goals, b);
    if (method.solver == LATTASK_CG) {
        solve_by_cg(a, &attempt, method.precision, y, b);
    } else {
        struct lt_krylov krylov;
        lt_krylov_begin(&krylov, a, &attempt, method.precision, y, b);
        (method.solver == LATTASK_GCR ? lt_gcr : lt_bicgstab)(&krylov);
        lt_krylov_end(&krylov);
    }
    for (int k = 0; k < attempt.batch; k++)
        goals[k].is_void = !(attempt.members[k].rr <= 1);
    lt_attempt_end(&attempt, y);
}
