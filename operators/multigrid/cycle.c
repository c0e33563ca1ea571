/* A cycle corrects from the next level, and then smooths what is left. That level's system is solved by a few
 * steps of GCR, with its own cycle as the preconditioner. The last level's cycle only smooths.
 *
 * The inverse of S, which is M on the even sites, is the even part of M's inverse. So the correction comes
 * from P^dagger M P although the cycle never sees an odd site. */
#include "operators/multigrid/cycle.h"

#include "operators/solvers/inverse.h"
#include "operators/solvers/workspace.h"
#include "runtime/base/error.h"

#include <stdlib.h>

/* The next level's system, with the vectors of one solve. */
struct correction {
    const struct lt_transfer *transfer; /* NULL on the last level */
    const struct lt_coarse_fields *fields;
    lattask_operator *m, *solver;
    lattask_field *b, *divided, *source, *even, *odd;
};

struct cycle {
    lattask_operator *m;
    struct lt_polynomial polynomial;
    struct lt_smoother_fields smoother_fields;
    struct correction next;
    lattask_field *r, *z, *rest, *out;

    /* In the finest level's cycle that is freed last */
    lattask_multigrid *multigrid;
    struct lt_levels adapted; /* for another kappa than the set-up's */
};

/* z = P (P^dagger M P)^-1 P^dagger r. With b for P^dagger r, the even sites' source is A (1 + J) A^-1 b, and
 * the odd sites then have A^-1 b + J x. */
static void correct(struct correction *next, lattask_field *z, lattask_field *r)
{
    const struct lt_even_odd *even_odd = &next->m->even_odd;
    const void *context = next->m->definition.context;
    lattask_field *b = lt_field_kept(&next->b, next->m->definition.space, LATTASK_SINGLE, r->shape.batch);
    const struct lt_dividend both = {b, lt_field_renew(&next->divided, b, LATTASK_SINGLE, LATTASK_BOTH)};
    lattask_field *source = lt_field_renew(&next->source, b, LATTASK_SINGLE, LATTASK_EVEN),
                  *even = lt_field_renew(&next->even, b, LATTASK_SINGLE, LATTASK_EVEN),
                  *odd = lt_field_renew(&next->odd, b, LATTASK_SINGLE, LATTASK_ODD);
    lt_restrict(next->transfer, b, r);
    even_odd->divide(context, both.divided, b);
    even_odd->jump(context, even, 1, both.divided, both);
    lt_coarse_product(&next->fields->grid, next->fields->diagonal,
                      (lattask_product){.out = source, .in = even}, 1, NULL);
    lt_apply(next->solver, (lattask_product){.out = even, .in = source});
    even_odd->jump(context, odd, 1, even, both);
    lt_prolong(next->transfer, z, even, odd);
}

static lattask_status apply(void *context, const lattask_product *product)
{
    struct cycle *cycle = context;
    lattask_field *r = product->in, *z = NULL;
    const lattask_precision given = r->shape.precision, own = lt_lowest_precision(r->shape.kind);
    if (given != own) {
        r = lt_field_renew(&cycle->r, product->in, own, LATTASK_EVEN);
        lt_copy(r, product->in);
    }
    if (cycle->next.transfer != NULL && lt_ok()) {
        z = lt_field_renew(&cycle->z, r, own, LATTASK_EVEN);
        lattask_field *rest = lt_field_renew(&cycle->rest, r, own, LATTASK_EVEN);
        correct(&cycle->next, z, r);
        lt_apply(cycle->m->even_odd.reduced, (lattask_product){.out = rest, .in = z});
        lt_combine((struct lt_pass){.out = rest, .terms = {lt_just(r), lt_times(-1, rest)}});
        r = rest;
    }
    const struct lt_term smoothed =
        lt_smooth_residual(cycle->m, &cycle->polynomial, r, &cycle->smoother_fields);
    lattask_field *out =
        given == LATTASK_DOUBLE ? lt_field_renew(&cycle->out, r, LATTASK_SINGLE, LATTASK_EVEN) : product->out;
    lt_combine((struct lt_pass){.out = out, .terms = {smoothed, lt_just(z)}});
    if (out != product->out)
        lt_copy(product->out, out);
    return lt_finish();
}

static void release(void *context)
{
    struct cycle *cycle = context;
    const struct correction *next = &cycle->next;
    lattask_field *const fields[] = {cycle->r,      cycle->z,     cycle->rest, cycle->out, next->b,
                                     next->divided, next->source, next->even,  next->odd};
    for (size_t i = 0; i < sizeof fields / sizeof(lattask_field *); i++)
        lattask_field_free(fields[i]);
    lt_smoother_fields_free(&cycle->smoother_fields);
    lattask_operator_free(next->solver);
    lattask_operator_free(next->m);
    lattask_operator_free(cycle->m);
    lt_levels_free(&cycle->adapted);
    lattask_multigrid_free(cycle->multigrid);
    free(cycle);
}

static lattask_operator *as_operator(struct cycle *cycle)
{
    if (!lt_ok()) {
        release(cycle);
        return NULL;
    }
    return lt_operator_new((lattask_operator_definition){
        .space = cycle->m->even_odd.reduced->definition.space,
        .precision = LATTASK_SINGLE,
        .apply = apply,
        .release = release,
        .context = cycle,
    });
}

/* Makes the solver for a coarse level, with `effort` times the usual iterations, and takes over the
 * correction from the one below. */
static struct correction correction_from(const lattask_multigrid *multigrid, const struct lt_levels *levels,
                                         int level, int effort, struct correction below)
{
    struct correction made = {&multigrid->coarsenings[level - 1].transfer, &levels->fields[level],
                              .m = lt_coarse_operator(&levels->fields[level])};
    struct cycle *cycle = lt_allocate(1, sizeof *cycle, "a multigrid cycle");
    if (cycle == NULL) {
        lattask_operator_free(below.solver);
        lattask_operator_free(below.m);
        return made;
    }
    *cycle = (struct cycle){lt_operator_keep(made.m), levels->smoothers[level], .next = below};
    lattask_operator *preconditioner = as_operator(cycle);
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = LATTASK_GCR;
    options.steps = effort * multigrid->info.level[level].iterations;
    options.directions = LT_MOST_DIRECTIONS;
    options.tolerance = multigrid->info.level[level].tolerance;
    made.solver = lt_ok() ? lt_inverse_of(made.m->even_odd.reduced, preconditioner, &options) : NULL;
    lattask_operator_free(preconditioner);
    return made;
}

/* The finest level's, which takes `cycle` over. */
static lattask_operator *whole_cycle(struct cycle *cycle, const lattask_multigrid *multigrid,
                                     const struct lt_levels *levels, lattask_operator *m, int effort)
{
    if (cycle == NULL)
        return NULL;
    cycle->m = lt_operator_keep(m);
    cycle->polynomial = levels->smoothers[0];
    for (int level = multigrid->info.levels - 1; level > 0; level--)
        cycle->next = correction_from(multigrid, levels, level, effort, cycle->next);
    return as_operator(cycle);
}

/* Coarse iterations cost their launches even where they are skipped, so the usual cycle has few. Those do not
 * do for a field with eigenvalues about zero, which gets the stronger one. It makes its vectors on first use.
 */
lattask_operator *lt_cycle_of(const lattask_multigrid *multigrid, lattask_operator *m, double kappa)
{
    enum { STRONGER_EFFORT = 4 };
    static const struct lt_advice usual_advice = {.patience = 4},
                                  last_advice = {.patience = 64, .directions = 32};
    struct cycle *last = lt_allocate(1, sizeof *last, "a multigrid cycle");
    if (last == NULL)
        return NULL;
    last->multigrid = lt_multigrid_keep(multigrid);
    const struct lt_levels *levels = kappa == multigrid->quarks.kappa ? &multigrid->levels : &last->adapted;
    if (levels == &last->adapted)
        lt_adapt_levels(&last->adapted, multigrid, m, kappa);
    lattask_operator *stronger = whole_cycle(last, multigrid, levels, m, STRONGER_EFFORT);
    if (stronger != NULL)
        stronger->advice = last_advice;
    lattask_operator *usual =
        whole_cycle(lt_allocate(1, sizeof *last, "a multigrid cycle"), multigrid, levels, m, 1);
    if (usual == NULL) {
        lattask_operator_free(stronger);
        return NULL;
    }
    usual->advice = usual_advice;
    usual->advice.stronger = stronger;
    return usual;
}
