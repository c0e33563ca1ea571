#include "operators/multigrid/matrices.h"

#include "codelets/coarse/matrices.h"
#include "codelets/coarse/product.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

lattask_lattice *lt_lattice_for(const struct lt_grid *grid, const lattask_lattice *parent, int most_tiles)
{
    const int *extents = grid->extents;
    const int dims[] = {extents[LT_X] * grid->components, extents[LT_Y], extents[LT_Z], extents[LT_T]};
    return lt_derived_lattice(parent, dims, most_tiles);
}

static void submit_unit(lattask_field *out, struct lt_unit_columns op)
{
    if (!lt_ok())
        return;
    op.out = lattask_write(out);
    lt_submit((struct lt_call){&lt_unit_columns_codelet, .parts = out->shape.batch}, &op);
}

void lt_unit_columns(lattask_field *out, const struct lt_grid *grid, int first, struct lt_selection selection)
{
    submit_unit(out, (struct lt_unit_columns){.grid = *grid, .selection = selection, .first = first});
}

/* A pivot is a pass of its own, since its row lies in other lanes. */
static lattask_field *eliminate(const struct lt_grid *grid, lattask_field *matrix, bool is_cholesky)
{
    lattask_field *rest[] = {lt_field_like(matrix), lt_field_like(matrix)},
                  *factor[] = {lt_field_like(matrix), lt_field_like(matrix)};
    submit_unit(factor[0], (struct lt_unit_columns){.grid = *grid, .chiral = is_cholesky});
    for (int pivot = 0; lt_ok() && pivot < matrix->shape.batch; pivot++) {
        const int now = pivot % 2, next = 1 - now;
        lt_submit((struct lt_call){is_cholesky ? &lt_cholesky_codelet : &lt_eliminate_codelet, .packed = true,
                                   .parts = matrix->shape.batch},
                  &(struct lt_eliminate){lattask_write(rest[next]), lattask_write(factor[next]),
                                         lattask_read(pivot > 0 ? rest[now] : matrix),
                                         lattask_read(factor[now]), lattask_read(is_cholesky ? matrix : NULL),
                                         *grid, pivot});
    }
    lattask_field_free(rest[0]);
    lattask_field_free(rest[1]);
    lattask_field_free(factor[1]);
    return lt_field_if_ok(factor[0]); /* the number of columns is even */
}

lattask_field *lt_inverse_matrix(const struct lt_grid *grid, lattask_field *matrix)
{
    return eliminate(grid, matrix, false);
}

lattask_field *lt_inverse_cholesky(const struct lt_grid *grid, lattask_field *gram)
{
    return eliminate(grid, gram, true);
}

lattask_field *lt_packed_matrices(lattask_lattice *lattice, const struct lt_grid *grid, int count)
{
    return lt_stored_field(lattice, LATTASK_HALF, count, 2 * grid->components);
}

void lt_pack_matrix(lattask_field *packed, int member, lattask_field *columns)
{
    if (lt_ok())
        lt_submit((struct lt_call){.codelet = &lt_pack_matrix_codelet},
                  &(struct lt_pack_matrix){lattask_update(packed), lattask_read(columns),
                                           columns->shape.batch, member});
}

void lt_coarse_product(const struct lt_grid *grid, lattask_field *packed, lattask_product product,
                       double scale, lattask_field *x)
{
    static const struct lattask_codelet *const codelets[2][LT_GROUP_SIZES] = {
        {&lt_coarse_diagonal_x12_codelet, &lt_coarse_diagonal_x4_codelet, &lt_coarse_diagonal_x1_codelet},
        {&lt_coarse_hop_x12_codelet, &lt_coarse_hop_x4_codelet, &lt_coarse_hop_x1_codelet}};
    if (!lt_ok())
        return;
    const int batch = product.out->shape.batch, group = lt_group_for(batch), reach = packed->shape.batch > 1;
    lt_submit((struct lt_call){codelets[reach][group], .packed = true, .parts = batch / lt_group_size(group)},
              &(struct lt_coarse_product){lattask_write(product.out), lattask_read(packed),
                                          lattask_read_axes(product.in, reach), lattask_read(x), *grid, scale,
                                          product.dagger});
}
