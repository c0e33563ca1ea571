#include "operators/solvers/linear.h"

#include "operators/algebra/combine.h"
#include "operators/fields/space.h"
#include "operators/solvers/cg.h"
#include "operators/solvers/nonhermitian.h"
#include "runtime/base/error.h"

/* A A^dagger z = b, with y = A^dagger z. Of the two normal equations, this one has the residual of A y = b.
 */
struct normal {
    struct lt_linear_operator a;
    lattask_field *between[LT_PRECISIONS];
};

static void apply_normal(const void *context, lattask_field *out, lattask_field *in, lattask_result *dot)
{
    const struct normal *normal = context;
    const struct lt_linear_operator a = normal->a;
    lattask_field *between = normal->between[in->shape.precision];
    a.apply(a.context, (struct lt_product){.out = between, .in = in, .dagger = true});
    if (dot != NULL)
        lt_combine((struct lt_pass){.terms = {lt_just(between)}, .sums = dot});
    a.apply(a.context, (struct lt_product){.out = out, .in = between});
}

static void solve_by_cg(struct lt_linear_operator a, struct lt_attempt *attempt, lattask_precision precision,
                        lattask_field *y, lattask_field *b)
{
    struct normal normal = {.a = a, .between[LATTASK_DOUBLE] = y};
    lattask_field *z = lt_field_like(y),
                  *narrow = precision != LATTASK_DOUBLE ? lt_field_in(y, precision) : NULL;
    normal.between[precision] = narrow != NULL ? narrow : y;
    lt_cg((struct lt_cg_system){.a = {apply_normal, &normal}, .x = z, .b = b, .precision = precision},
          attempt);
    if (lt_ok())
        a.apply(a.context, (struct lt_product){.out = y, .in = z, .dagger = true});
    lattask_field_free(narrow);
    lattask_field_free(z);
}

void lt_solve_linear(struct lt_linear_operator a, struct lt_method method,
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
        struct lt_nonhermitian solve;
        lt_nonhermitian_begin(&solve, a, &attempt, method.precision, y, b);
        (method.solver == LATTASK_GCR ? lt_gcr : lt_bicgstab)(&solve);
        lt_nonhermitian_end(&solve);
    }
    for (int k = 0; k < attempt.batch; k++)
        goals[k].is_void = !(attempt.members[k].rr <= 1);
    lt_attempt_end(&attempt, y);
}
