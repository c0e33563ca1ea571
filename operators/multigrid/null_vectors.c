/* They are the errors that CG leaves: it solves N x = N v for noise v, and v - x is what it has not found. N
 * is S^dagger S, where S is M on the even sites. Between rounds of that the vectors are made orthonormal, or
 * the few lowest modes would take them all over. */
#include "operators/multigrid/null_vectors.h"

#include "operators/algebra/derived.h"
#include "operators/fields/source.h"
#include "operators/solvers/inverse.h"
#include "operators/subspaces/orthonormal.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

static void improve(const lattask_subspace *v, int first, lattask_operator *normal, lattask_operator *inverse)
{
    lattask_field *panel = v->panels[first / LATTASK_PANEL], *b = lt_field_like(panel),
                  *x = lt_field_like(panel);
    lt_apply(normal, (lattask_product){.out = b, .in = panel});
    lt_apply(inverse, (lattask_product){.out = x, .in = b});
    lt_combine((struct lt_pass){.out = panel, .terms = {lt_just(panel), lt_times(-1, x)}});
    lattask_field_free(b);
    lattask_field_free(x);
    if (!lt_is_dry(v->space.lattice))
        lt_orthonormalize(v, first, lt_panel_width(v->count, first), NULL);
}

static void iterate(const lattask_subspace *v, lattask_operator *s, int iterations,
                    struct lt_set_up_progress progress)
{
    enum { ROUNDS = 3 };
    const uint64_t seed = 0x6e756c6c;
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = LATTASK_CG;
    options.precision = LATTASK_HALF;
    options.steps = (iterations + ROUNDS - 1) / ROUNDS;
    lattask_operator *normal = lt_normal_of(s), *inverse = lt_inverse_of(normal, NULL, &options);
    for (int first = 0; first < v->count; first += LATTASK_PANEL)
        lt_noise(v->panels[first / LATTASK_PANEL], LATTASK_GAUSSIAN, seed, (uint32_t)first);
    for (int round = 1; round <= ROUNDS && lt_ok(); round++) {
        for (int first = 0; first < v->count; first += LATTASK_PANEL)
            improve(v, first, normal, inverse);
        if (progress.options->progress != NULL && lt_ok())
            progress.options->progress(progress.options->progress_context,
                                       progress.from + (progress.to - progress.from) * round / ROUNDS);
    }
    lattask_operator_free(inverse);
    lattask_operator_free(normal);
}

/* With J v on the odd sites, M v is S v on the even ones and zero on the odd. */
static lattask_field *on_all_sites(const lattask_subspace *v, const lattask_operator *m)
{
    const lattask_space space = m->definition.space;
    lattask_field *all = lt_field_of(space, lt_lowest_precision(space.kind), v->count),
                  *odd = lt_field_on(v->panels[0], v->precision, LATTASK_ODD);
    for (int first = 0; first < v->count && lt_ok(); first += LATTASK_PANEL) {
        lattask_field *even = v->panels[first / LATTASK_PANEL];
        const struct lt_members place = {all, first};
        m->even_odd.jump(m->definition.context, odd, 1, even, (struct lt_dividend){0});
        lt_copy_members(place, (struct lt_members){even, 0}, lt_panel_width(v->count, first));
        lt_copy_members(place, (struct lt_members){odd, 0}, lt_panel_width(v->count, first));
    }
    lattask_field_free(odd);
    return lt_field_if_ok(all);
}

lattask_field *lt_find_null_vectors(lattask_operator *m, const lattask_multigrid_level *level,
                                    struct lt_set_up_progress progress)
{
    lattask_subspace *v =
        lt_ok() ? lt_subspace_new(m->even_odd.reduced->definition.space, LATTASK_SINGLE, level->vectors)
                : NULL;
    if (v == NULL)
        return NULL;
    iterate(v, m->even_odd.reduced, level->setup_iterations, progress);
    lattask_field *vectors = on_all_sites(v, m);
    lattask_subspace_free(v);
    return vectors;
}
