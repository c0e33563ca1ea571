#include "codelets/coarse/matrices.h"

#define WITH_HALF_PRECISION
#include "codelets/coarse/sites.h"

SITE_FUNCTION void unit_columns_site(const struct lt_unit_columns *op, const struct site *site)
{
    const struct coarse_site own = coarse_site_of(site, &op->grid);
    const mask on_diagonal = (lane_numbers() + own.component) >> (int)op->chiral == op->first + site->part;
    const real one = choose(on_diagonal, splat(is_selected(op->selection, own.at)), splat(0));
    store_component(make_cplx(one, splat(0)), site, &op->out, site->part);
}

FIXED_COST(unit_columns, 0, 2)
SITE_CODELET(unit_columns, lt_unit_columns, OPERANDS(out), SUMS(0), MAXIMA(0))

SITE_FUNCTION cplx in_pivot_row(const struct lt_eliminate *op, const struct site *site,
                                const struct lattask_local *matrix, int column, bool chiral)
{
    const struct half_plane plane = half_plane_in(&matrix->view, &matrix->view.own, &op->grid, site->block);
    const int lane = coarse_site_of(site, &op->grid).index * op->grid.components + (op->pivot << chiral);
    return shared_component(site, site_in(plane, (unsigned)lane) + (ptrdiff_t)column * MEMBER_STRIDE, chiral);
}

/* A column gets that multiple of the pivot's column, or is that alone if it is the pivot's. */
SITE_FUNCTION cplx multiplier(const struct lt_eliminate *op, const struct site *site, bool is_cholesky)
{
    const cplx pivot = in_pivot_row(op, site, &op->matrix, op->pivot, is_cholesky),
               own = in_pivot_row(op, site, &op->matrix, site->part, is_cholesky);
    if (!is_cholesky) {
        const cplx inverse = scaled(1 / modulus2(pivot), conjugate(pivot));
        return site->part == op->pivot ? inverse : negative(times(own, inverse));
    }
    const real least =
        multiply_add(in_pivot_row(op, site, &op->gram, op->pivot, true).re, splat(1e-4), splat(1e-30));
    const real size = larger(pivot.re, least);
    if (site->part == op->pivot)
        return make_cplx(1 / root(size), splat(0));
    return site->part > op->pivot ? scaled(-1 / size, own) : cplx_of(0);
}

SITE_FUNCTION void add_pivot_column(cplx multiple, int pivot, const struct site *site,
                                    const struct lattask_local *out, const struct lattask_local *in)
{
    const cplx kept = site->part == pivot ? cplx_of(0) : own_component(site, in, site->part);
    store_component(times_plus(multiple, own_component(site, in, pivot), kept), site, out, site->part);
}

SITE_FUNCTION void clear_row(const struct lt_eliminate *op, const struct site *site, bool is_cholesky)
{
    const cplx multiple = multiplier(op, site, is_cholesky);
    add_pivot_column(multiple, op->pivot, site, &op->next_matrix, &op->matrix);
    add_pivot_column(multiple, op->pivot, site, &op->next_factor, &op->factor);
}

COST_FUNCTION clear_row_cost(const struct lt_eliminate *op, bool is_cholesky)
{
    return cost(is_cholesky ? 20 : 28, 4 * member_bytes(&op->matrix, 1));
}

#define ELIMINATE_OPERANDS OPERANDS(next_matrix, next_factor, matrix, factor, gram)
COARSE_CODELET(SITE_KERNEL, eliminate, clear_row, lt_eliminate, ELIMINATE_OPERANDS, false)
COARSE_CODELET(SITE_KERNEL, cholesky, clear_row, lt_eliminate, ELIMINATE_OPERANDS, true)

SITE_FUNCTION void pack_matrix_site(const struct lt_pack_matrix *op, const struct site *site)
{
    cplx row[LT_MOST_COMPONENTS];
    for (int column = 0; PACKED && column < op->components; column++)
        row[column] = own_component(site, &op->columns, column);
    store_packed(row, one_member(op->components, op->member), site, &op->out);
}

COST_FUNCTION pack_matrix_cost(const struct lt_pack_matrix *op)
{
    return cost(8 * op->components, site_bytes(&op->columns) + member_bytes(&op->out, op->components));
}

SITE_CODELET(pack_matrix, lt_pack_matrix, OPERANDS(out, columns), SUMS(0), MAXIMA(0))
