/* V C in place, with scratch for one group of vectors. Householder's reflections give C = H_0 H_1 ... R,
 * where R is triangular but for its last group of columns. A group of reflections changes V by a product of
 * low rank. R then takes its last group at once, and the rest a panel at a time, from the end. All of that is
 * stable, and costs about 1.5 times the plain product where C has orthogonal columns. */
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

/* Row j of `r` gets column j of R. Row j of `u` gets reflection j, which is zero before element j. */
static void factorize(lattask_space space, struct lt_matrix c, struct lt_matrix u, struct lt_matrix r)
{
    for (int j = 0; j < c.columns && lt_goes_on(space.lattice); j++) {
        lt_complex *column = lt_element(r, j, 0);
        for (int i = 0; i < c.rows; i++)
            column[i] = *lt_element(c, i, j) * (lt_complex){1, lt_is_real(space.kind) ? 0 : 1};
        for (int k = 0; k < j && k < u.rows; k++)
            lt_reflect(column + k, lt_element(u, k, k), c.rows - k);
        if (j < u.rows) {
            const size_t bytes = (size_t)(c.rows - j) * sizeof *column;
            memcpy(lt_element(u, j, j), column + j, bytes);
            memset(column + j, 0, bytes);
            column[j] = lt_make_reflection(lt_element(u, j, j), c.rows - j);
        }
    }
}

/* The rows of `u` are reflections whose product is 1 - Y U^dagger. `w` has as many vectors, and gets V Y. */
static void reflect_group(const lattask_subspace *v, struct lt_matrix u, const lattask_subspace *w)
{
    const struct lt_matrix y = lt_matrix_new(u.rows, u.columns);
    if (y.first == NULL)
        return;
    for (int j = 0; j < u.rows; j++) {
        const lt_complex *own = lt_element(u, j, 0);
        memcpy(lt_element(y, j, 0), own, (size_t)u.columns * sizeof *own);
        for (int i = 0; i < j; i++)
            lt_add_multiple(lt_element(y, j, 0), -lt_inner_product(lt_element(u, i, 0), own, u.columns),
                            lt_element(y, i, 0), u.columns);
    }
    for (int first = 0; first < w->count; first += LATTASK_PANEL)
        lt_subspace_expand(v, lt_transposed(lt_submatrix(y, first, 0, LATTASK_PANEL, v->count)),
                           w->panels[first / LATTASK_PANEL]);

    for (int j = 0; j < u.rows; j++)
        for (int i = 0; i < u.columns; i++)
            *lt_element(y, j, i) = lt_conjugate(*lt_element(u, j, i));
    for (int first = 0; first < v->count; first += LATTASK_PANEL)
        lt_subspace_add(w, -1, lt_submatrix(y, 0, first, w->count, lt_panel_width(v->count, first)),
                        v->panels[first / LATTASK_PANEL]);
    free(y.first);
}

/* Where C has orthogonal columns, R has only rounding errors above the diagonal. */
static int first_row_that_matters(struct lt_matrix columns, int diagonal, lattask_precision precision)
{
    const double rounding2 = precision == LATTASK_DOUBLE ? 1e-29 : 1e-20;
    int first = diagonal;
    for (int j = 0; j < columns.columns; j++) {
        const lt_complex *column = lt_element(columns, 0, j);
        const double negligible = rounding2 * lt_inner_product(column, column, columns.rows)[0];
        for (int i = 0; i < first; i++)
            first = lt_modulus2(column[i]) > negligible ? i : first;
    }
    return first - first % LATTASK_PANEL;
}

/* The vectors from `begin` to before `end` become those columns of V R. Only so many rows are not zero. */
static void replace(const lattask_subspace *v, struct lt_matrix r, int begin, int end, int rows,
                    const lattask_subspace *scratch)
{
    for (int first = begin; first < end; first += LATTASK_PANEL) {
        const int width = lt_panel_width(end, first),
                  top = first_row_that_matters(lt_submatrix(r, 0, first, rows, width), begin, v->precision);
        const lattask_subspace terms = lt_part_of(v, top, rows);
        lt_subspace_expand(&terms, lt_submatrix(r, top, first, terms.count, width),
                           scratch->panels[(first - begin) / LATTASK_PANEL]);
    }
    for (int first = begin; first < end; first += LATTASK_PANEL)
        lt_field_swap(v->panels[first / LATTASK_PANEL], scratch->panels[(first - begin) / LATTASK_PANEL]);
}

void lt_subspace_rotate(const lattask_subspace *v, struct lt_matrix c)
{
    if (!lt_ok())
        return;
    const int group = lt_panels_to_rotate(c.columns) * LATTASK_PANEL,
              reflections = lt_panels_for(c.columns) * LATTASK_PANEL - group;
    const struct lt_matrix u = lt_matrix_new(reflections, c.rows), r = lt_matrix_new(c.columns, c.rows);
    lattask_subspace *scratch = lt_subspace_new(v->space, v->precision, group);
    if (scratch != NULL) {
        factorize(v->space, c, u, r);
        for (int first = 0; first < reflections; first += group) {
            const lattask_subspace rest = lt_part_of(v, first, v->count),
                                   w = lt_part_of(scratch, 0,
                                                  reflections - first < group ? reflections - first : group);
            reflect_group(&rest, lt_submatrix(u, first, first, w.count, rest.count), &w);
        }
        replace(v, lt_transposed(r), reflections, c.columns, v->count, scratch);
        for (int end = reflections; end > 0; end -= LATTASK_PANEL)
            replace(v, lt_transposed(r), end - LATTASK_PANEL, end, end, scratch);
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
