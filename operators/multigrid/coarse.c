#include "operators/multigrid/coarse.h"

#include "runtime/base/error.h"

#include <stdlib.h>

struct lt_coarse_fields lt_coarse_fields_for(const struct lt_galerkin *galerkin, const struct lt_grid *grid,
                                             double scale)
{
    struct lt_coarse_fields fields = {.grid = *grid};
    if (!lt_ok())
        return fields;
    lattask_field *columns = lt_field_like(galerkin->diagonal);
    lt_unit_columns(columns, grid, 0, (struct lt_selection){0});
    lt_combine((struct lt_pass){
        .out = columns, .terms = {lt_times(1 - scale, columns), lt_times(scale, galerkin->diagonal)}});
    lattask_field *inverse = lt_inverse_matrix(grid, columns);
    lattask_lattice *lattice = galerkin->diagonal->lattice;
    fields.diagonal = lt_packed_matrices(lattice, grid, 1);
    fields.inverse = lt_packed_matrices(lattice, grid, 1);
    fields.jumps = lt_packed_matrices(lattice, grid, LT_COARSE_LINKS);
    lt_pack_matrix(fields.diagonal, 0, columns);
    lt_pack_matrix(fields.inverse, 0, inverse);
    for (int link = 0; link < LT_COARSE_LINKS; link++) {
        lt_coarse_product(grid, fields.inverse,
                          (lattask_product){.out = columns, .in = galerkin->links[link]}, -scale, NULL);
        lt_pack_matrix(fields.jumps, link, columns);
    }
    lattask_field_free(inverse);
    lattask_field_free(columns);
    return fields;
}

void lt_coarse_fields_free(struct lt_coarse_fields *fields)
{
    lattask_field_free(fields->diagonal);
    lattask_field_free(fields->inverse);
    lattask_field_free(fields->jumps);
}

struct coarse {
    const struct lt_coarse_fields *fields;
    struct lt_scratch other_parity, undivided;
};

/* On one parity it is A (1 - J^2). Either is gamma_5-hermitian, which gives the dagger. */
static lattask_status apply(void *context, const lattask_product *product)
{
    struct coarse *m = context;
    const struct lt_grid *grid = &m->fields->grid;
    const bool dagger = product->dagger;
    lattask_field *in = product->in, *near = in, *rest = lt_scratch_for(&m->undivided, in, in->shape.parity);
    if (in->shape.parity != LATTASK_BOTH) {
        near = lt_scratch_for(&m->other_parity, in, lt_other_parity(in->shape.parity));
        lt_coarse_product(grid, m->fields->jumps, (lattask_product){near, in, .dagger = dagger}, 1, NULL);
    }
    lt_coarse_product(grid, m->fields->jumps, (lattask_product){rest, near, .dagger = dagger}, -1, in);
    lt_coarse_product(grid, m->fields->diagonal, (lattask_product){product->out, rest, .dagger = dagger}, 1,
                      NULL);
    return lt_finish();
}

static void divide(const void *context, lattask_field *out, lattask_field *r)
{
    const struct lt_coarse_fields *fields = ((const struct coarse *)context)->fields;
    lt_coarse_product(&fields->grid, fields->inverse, (lattask_product){.out = out, .in = r}, 1, NULL);
}

static void jump(const void *context, lattask_field *out, double scale, lattask_field *in,
                 struct lt_dividend source)
{
    const struct lt_coarse_fields *fields = ((const struct coarse *)context)->fields;
    lt_coarse_product(&fields->grid, fields->jumps, (lattask_product){.out = out, .in = in}, scale,
                      source.divided);
}

static void release(void *context)
{
    struct coarse *m = context;
    lt_scratch_free(&m->other_parity);
    lt_scratch_free(&m->undivided);
    free(m);
}

static lattask_operator *on_sites(const struct lt_coarse_fields *fields, lattask_parity parity)
{
    struct coarse *m = lt_allocate(1, sizeof *m, "an operator");
    if (m == NULL)
        return NULL;
    m->fields = fields;
    return lt_operator_new((lattask_operator_definition){
        .space = lt_coarse_space(fields->jumps->lattice, parity),
        .flags = LATTASK_HAS_DAGGER,
        .precision = LATTASK_SINGLE,
        .apply = apply,
        .release = release,
        .context = m,
    });
}

lattask_operator *lt_coarse_operator(const struct lt_coarse_fields *fields)
{
    lattask_operator *m = on_sites(fields, LATTASK_BOTH);
    if (m != NULL)
        m->even_odd = (struct lt_even_odd){on_sites(fields, LATTASK_EVEN), .divide = divide, .jump = jump};
    return m;
}
