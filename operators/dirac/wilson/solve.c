/* The even sites solve (A - kappa^2 D A^-1 D) d_e = r_e + kappa D A^-1 r_o, and then d_o = A^-1 (r_o + kappa
 * D d_e). */
#include "operators/dirac/wilson/hop.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

struct system {
    lattask_wilson *wilson;
    const lattask_solve_options *options;
    lattask_field *odd[LT_PRECISIONS];
};

static void apply(const void *context, lattask_field *out, lattask_field *in)
{
    lt_wilson_apply(((const struct system *)context)->wilson, (struct lt_product){.out = out, .in = in});
}

static void reduce(const void *context, lattask_field *source, lattask_field *r)
{
    lattask_wilson *wilson = ((const struct system *)context)->wilson;
    lattask_field *odd = lt_field_on(r, LATTASK_DOUBLE, LATTASK_ODD);
    lt_wilson_hop(wilson, (struct lt_product){.out = odd}, 0, r, LT_INVERSE_ON_ALL);
    lt_wilson_hop(wilson, (struct lt_product){.out = source, .in = odd}, wilson->options.kappa, r,
                  LT_NO_CLOVER);
    lattask_field_free(odd);
}

static void apply_reduced(const void *context, struct lt_product product)
{
    const struct system *system = context;
    lt_wilson_apply_reduced(system->wilson, product, system->odd[product.in->shape.precision]);
}

/* Only CG goes back to double precision on its way. */
static void solve_even(const void *context, struct lt_method method, lattask_field *even,
                       lattask_field *source, struct lt_goal *goals)
{
    struct system system = *(const struct system *)context;
    system.odd[method.precision] = lt_field_on(even, method.precision, LATTASK_ODD);
    if (method.solver == LATTASK_CG && method.precision != LATTASK_DOUBLE)
        system.odd[LATTASK_DOUBLE] = lt_field_on(even, LATTASK_DOUBLE, LATTASK_ODD);
    lt_wilson_in(system.wilson, method.precision);
    lt_solve_linear((struct lt_linear_operator){apply_reduced, &system}, method, system.options, even, source,
                    goals);
    for (int precision = 0; precision < LT_PRECISIONS; precision++)
        lattask_field_free(system.odd[precision]);
}

static void complete(const void *context, lattask_field *odd, lattask_field *even, lattask_field *r)
{
    lattask_wilson *wilson = ((const struct system *)context)->wilson;
    lt_wilson_hop(wilson, (struct lt_product){.out = odd, .in = even}, wilson->options.kappa, r,
                  LT_INVERSE_ON_ALL);
}

lattask_status lattask_wilson_solve(lattask_wilson *wilson, lattask_field *x, lattask_field *b,
                                    const lattask_solve_options *options, lattask_solve_report *reports)
{
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(wilson) || !LT_GIVEN(reports) || !lt_take_options(&chosen, options) ||
        !lt_check_solve_options(&chosen) || !lt_require_kind(x, "x", LATTASK_SPINOR) ||
        !lt_require_kind(b, "b", LATTASK_SPINOR) || !lt_check_solve_fields(wilson->lattice, x, b))
        return lt_finish();
    struct lt_problem problem = {.options = &chosen, .b = b};
    const struct lt_even_odd system = {
        .context = &(struct system){.wilson = wilson, .options = &chosen},
        .solver = chosen.solver,
        .residual_factor = 1,
        .apply = apply,
        .reduce = reduce,
        .solve = solve_even,
        .complete = complete,
    };
    lt_measure_source(&problem);
    lt_start_solution(&problem, x, reports);
    lt_solve_in_rounds(&system, &problem, x, !chosen.use_guess, reports);
    return lt_finish();
}
