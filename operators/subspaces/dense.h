/* Small complex matrices on the host. No LAPACK would give the same bits on every CPU. */
#ifndef LT_OPERATORS_SUBSPACES_DENSE_H
#define LT_OPERATORS_SUBSPACES_DENSE_H

#include <stdbool.h>
#include <stddef.h>

/* The real and the imaginary part, which + and - and a real factor take at once. It may lie in any doubles.
 */
typedef double lt_complex __attribute__((vector_size(16), aligned(8), may_alias));

static inline lt_complex lt_conjugate(lt_complex a)
{
    return a * (lt_complex){1, -1};
}

/* Fastest where a loop keeps `a`. */
static inline lt_complex lt_product(lt_complex a, lt_complex b)
{
    return a[0] * b + (lt_complex){-a[1], a[1]} * (lt_complex){b[1], b[0]};
}

static inline double lt_modulus2(lt_complex a)
{
    return a[0] * a[0] + a[1] * a[1];
}

/* A view of elements that lie `down` and `across` apart. */
struct lt_matrix {
    lt_complex *first;
    int rows, columns;
    ptrdiff_t down, across;
};

static inline struct lt_matrix lt_matrix_at(lt_complex *first, int rows, int columns)
{
    return (struct lt_matrix){first, rows, columns, columns, 1};
}

static inline lt_complex *lt_element(struct lt_matrix m, int row, int column)
{
    return m.first + row * m.down + column * m.across;
}

static inline struct lt_matrix lt_submatrix(struct lt_matrix m, int row, int column, int rows, int columns)
{
    return (struct lt_matrix){lt_element(m, row, column), rows, columns, m.down, m.across};
}

static inline struct lt_matrix lt_transposed(struct lt_matrix m)
{
    return (struct lt_matrix){m.first, m.columns, m.rows, m.across, m.down};
}

/* Zeros by rows. free() takes `first`, which is NULL after an error. */
struct lt_matrix lt_matrix_new(int rows, int columns);

/* (a, b), which conjugates a; and y += a x. */
lt_complex lt_inner_product(const lt_complex *a, const lt_complex *b, int count);
void lt_add_multiple(lt_complex *y, lt_complex a, const lt_complex *x, int count);

/* Replaces x by the u for which Householder's 1 - u u^dagger takes x to the first axis, and returns where. */
lt_complex lt_make_reflection(lt_complex *x, int count);
void lt_reflect(lt_complex *x, const lt_complex *u, int count);

#endif
