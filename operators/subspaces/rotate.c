/* V C in place, without room for the product beside V. Householder's reflections give C = H_0 H_1 ... R. A
 * group of reflections changes V by a product of low rank, and the triangle R takes a panel at a time. Both
 * are stable, and together cost 1.3 to 2 times the plain product. */
#include "operators/subspaces/products.h"

#include "codelets/subspace/panels.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int lt_panels_to_rotate(int columns)
{
    return lt_panels_for(columns) < LT_PANELS_AT_ONCE ? lt_panels_for(columns) : LT_PANELS_AT_ONCE;
}

/* Row j of `u` gets reflection j, which is zero before element j, and row j of `r` gets column j of R. */
static void factorize(struct lt_matrix c, bool is_real, struct lt_matrix u, struct lt_matrix r)
{
    for (int j = 0; j < c.columns; j++) {
        lt_complex *column = lt_element(u, j, 0);
        for (int i = 0; i < c.rows; i++)
            column[i] = is_real ? (lt_complex){(*lt_element(c, i, j))[0], 0} : *lt_element(c, i, j);
        for (int k = 0; k < j; k++) {
            lt_reflect(column + k, lt_element(u, k, k), c.rows - k);
            *lt_element(r, j, k) = column[k];
            column[k] = (lt_complex){0};
        }
        *lt_element(r, j, j) = lt_make_reflection(column + j, c.rows - j);
    }
}

/* The rows of `u` are reflections whose product is 1 - Y U^dagger. Only so many first vectors are needed. */
static void reflect_group(const lattask_subspace *v, struct lt_matrix u, lattask_subspace w, int needed)
{
    const struct lt_matrix y = lt_matrix_new(u.rows, u.columns);
    if (y.first == NULL)
        return;
    for (int j = 0; j < u.rows; j++) {
        memcpy(lt_element(y, j, 0), lt_element(u, j, 0), (size_t)u.columns * sizeof *y.first);
        for (int i = 0; i < j; i++)
            lt_add_multiple(lt_element(y, j, 0),
                            -lt_inner_product(lt_element(u, i, 0), lt_element(u, j, 0), u.columns),
                            lt_element(y, i, 0), u.columns);
    }
    w.count = u.rows;
    for (int first = 0; first < w.count; first += LATTASK_PANEL)
        lt_subspace_expand(v,
                           lt_transposed(lt_submatrix(y, first, 0, lt_panel_width(w.count, first), v->count)),
                           w.panels[first / LATTASK_PANEL]);

    for (int j = 0; j < u.rows; j++)
        for (int i = 0; i < u.columns; i++)
            *lt_element(y, j, i) = lt_conjugate(*lt_element(u, j, i));
    for (int first = 0; first < needed; first += LATTASK_PANEL)
        lt_subspace_add(&w, -1, lt_submatrix(y, 0, first, w.count, lt_panel_width(needed, first)),
                        v->panels[first / LATTASK_PANEL]);
    free(y.first);
}

/* Where C has orthogonal columns, R is diagonal but for rounding errors. */
static int first_row_that_matters(struct lt_matrix columns, int diagonal)
{
    const double rounding2 = 1e-29;
    for (int i = 0; i < diagonal; i++)
        for (int j = 0; j < columns.columns; j++)
            if (!(lt_modulus2(*lt_element(columns, i, j)) <=
                  rounding2 * lt_modulus2(*lt_element(columns, diagonal + j, j))))
                return i - i % LATTASK_PANEL;
    return diagonal;
}

static void multiply_by_triangle(const lattask_subspace *v, struct lt_matrix r, lattask_field *scratch)
{
    for (int panel = lt_panels_for(r.columns) - 1; panel >= 0; panel--) {
        const int first = panel * LATTASK_PANEL, width = lt_panel_width(r.columns, first),
                  begin = first_row_that_matters(lt_submatrix(r, 0, first, first + width, width), first);
        const lattask_subspace terms = lt_part_of(v, begin, first + width);
        lt_subspace_expand(&terms, lt_submatrix(r, begin, first, terms.count, width), scratch);
        lt_copy(v->panels[panel], scratch);
    }
}

void lt_subspace_rotate(const lattask_subspace *v, struct lt_matrix c)
{
    if (!lt_ok())
        return;
    const int group = lt_panels_to_rotate(c.columns) * LATTASK_PANEL;
    const struct lt_matrix u = lt_matrix_new(c.columns, c.rows), r = lt_matrix_new(c.columns, c.columns);
    lattask_subspace *scratch = lt_subspace_new(v->space, v->precision, group);
    if (scratch != NULL) {
        factorize(c, lt_is_real(v->space.kind), u, r);
        for (int first = 0; first < c.columns; first += group) {
            const bool is_last = first + group >= c.columns;
            const lattask_subspace rest = lt_part_of(v, first, v->count);
            reflect_group(&rest,
                          lt_submatrix(u, first, first, is_last ? c.columns - first : group, rest.count),
                          *scratch, is_last ? c.columns - first : rest.count);
        }
        multiply_by_triangle(v, lt_transposed(r), scratch->panels[0]);
    }
    lattask_subspace_free(scratch);
    free(u.first);
    free(r.first);
}

lattask_status lattask_subspace_rotate(lattask_subspace *v, const double *matrix, int columns)
{
    if (!LT_GIVEN(v) || !LT_GIVEN(matrix) || !lt_require_range("the number of columns", columns, 1, v->count))
        return lt_finish();
    for (ptrdiff_t k = 0; k < (ptrdiff_t)2 * v->count * columns && lt_ok(); k++)
        LT_REQUIRE(fabs(matrix[k]) < 1e100, "the matrix holds %g, but its numbers must be below 1e100",
                   matrix[k]);
    lt_subspace_rotate(v, lt_matrix_at((lt_complex *)matrix, v->count, columns));
    if (lt_ok())
        lt_subspace_shorten(v, columns);
    return lt_finish();
}
