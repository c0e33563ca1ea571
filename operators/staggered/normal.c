#include "operators/staggered/normal.h"

#include "operators/algebra.h"
#include "operators/solvers/cg.h"
#include "operators/staggered/links.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <math.h>

struct context {
    struct lt_normal_system system;
    const struct lt_goal *goals;
    int batch;
    lattask_field *other_parity[LT_PRECISIONS];
};

static void apply(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot)
{
    const struct context *c = context;
    lattask_field *between = c->other_parity[in->shape.precision];
    const double mass = c->system.mass;
    lt_hop(c->system.links, (struct lt_hopping){.out = between, .scale = 1, .in = in});
    lt_hop(c->system.links,
           (struct lt_hopping){
               .out = out, .scale = -1, .in = between, .a = 4 * mass * mass, .x = in, .dot = dot});
}

static void report_progress(void *context, const struct lt_cg_member *states)
{
    const struct context *c = context;
    double iterations = 0, residual = 0;
    for (int k = 0; k < c->batch; k++) {
        iterations = fmax(iterations, states[k].iterations);
        residual = fmax(residual, sqrt(states[k].rr) * c->goals[k].as_reported);
    }
    const lattask_solve_options *options = c->system.options;
    if (options->progress != NULL)
        options->progress(options->progress_context, (int)iterations, residual);
}

/* CG gets sources of unit length, which keeps the lower precisions clear of underflow. */
void lt_solve_normal(struct lt_normal_system system, lattask_field *y, lattask_field *source,
                     struct lt_goal *goals)
{
    if (!lt_ok())
        return;
    struct context context = {system, goals, .batch = y->shape.batch};
    struct lt_cg_member states[LATTASK_MAX_BATCH];
    double lengths[LATTASK_MAX_BATCH], inverse_lengths[LATTASK_MAX_BATCH];
    for (int k = 0; k < context.batch; k++) {
        const bool running = goals[k].reduction < 1 && goals[k].iterations < system.options->max_iterations;
        states[k] = (struct lt_cg_member){.rr = 1,
                                          .target = goals[k].reduction * goals[k].reduction,
                                          .iterations = goals[k].iterations,
                                          .max_iterations = system.options->max_iterations,
                                          .running = running};
        lengths[k] = running ? goals[k].length : 0;
        inverse_lengths[k] = running ? 1 / goals[k].length : 0;
    }
    const lattask_parity other = LATTASK_BOTH - y->shape.parity;
    context.other_parity[LATTASK_DOUBLE] = lt_vector_new(y->lattice, LATTASK_DOUBLE, other, context.batch);
    if (system.precision != LATTASK_DOUBLE)
        context.other_parity[system.precision] =
            lt_vector_new(y->lattice, system.precision, other, context.batch);
    lt_links_in(system.links, system.precision);

    lt_scale_each(inverse_lengths, source);
    lt_cg(&(struct lt_operator){apply, report_progress, &context}, y, source, system.precision, states,
          system.shifts, system.shift_count);
    lt_scale_each(lengths, y);
    for (int i = 0; i < system.shift_count; i++)
        lt_scale_each(lengths, system.shifts[i].x);

    for (int k = 0; k < context.batch; k++)
        goals[k].iterations = (int)states[k].iterations;
    for (int precision = 0; precision < LT_PRECISIONS; precision++)
        lattask_field_free(context.other_parity[precision]);
}

lattask_status lattask_staggered_iterate(lattask_links *links, double mass, lattask_field *y,
                                         lattask_field *b, int iterations)
{
    if (!LT_GIVEN(links) || !lt_require_vector(y, "y") || !lt_require_vector(b, "b") ||
        !lt_require_alike(y, "y", b, "b") ||
        !LT_REQUIRE(y->shape.parity == b->shape.parity && y->shape.parity != LATTASK_BOTH,
                    "y and b need one and the same parity") ||
        !LT_REQUIRE(y->lattice == links->lattice, "y and the links are on different lattices") ||
        !LT_REQUIRE(y->shape.precision == LATTASK_DOUBLE && links->precision == LATTASK_DOUBLE,
                    "CG needs its links and vectors in double precision") ||
        !lt_require_range("the mass", mass, 1e-12, 1e6) ||
        !lt_require_range("iterations", iterations, 0, INFINITY))
        return lt_finish();
    struct context context = {{links, .mass = mass}, .batch = y->shape.batch};
    lattask_field *source = lt_field_like(b);
    context.other_parity[LATTASK_DOUBLE] =
        lt_vector_new(y->lattice, LATTASK_DOUBLE, LATTASK_BOTH - y->shape.parity, context.batch);
    lt_copy(source, b);
    lt_cg_blindly(&(struct lt_operator){apply, NULL, &context}, y, source, iterations);
    lattask_field_free(context.other_parity[LATTASK_DOUBLE]);
    lattask_field_free(source);
    return lt_finish();
}
