/* Householder's reflections make a hermitian matrix tridiagonal, and QR steps with Wilkinson's shift make
 * that diagonal. */
#include "operators/subspaces/diagonalize.h"

#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void rotate_rows(double *upper, double *lower, int width, double c, double s)
{
    int i = 0;
    for (; i + 1 < width; i += 2) {
        lt_complex *a = (lt_complex *)&upper[i], *b = (lt_complex *)&lower[i]; /* any two reals will do */
        const lt_complex old = *a;
        *a = c * old + s * *b;
        *b = c * *b - s * old;
    }
    if (i < width) {
        const double old = upper[i];
        upper[i] = c * old + s * lower[i];
        lower[i] = c * lower[i] - s * old;
    }
}

/* Rotations chase the shift's bulge from row `first` down to `last`. */
static void qr_step(double *d, double *e, int first, int last, double *vectors, int width)
{
    const double half_gap = (d[last - 1] - d[last]) / 2, corner2 = e[last - 1] * e[last - 1],
                 shift =
                     d[last] - corner2 / (half_gap + copysign(sqrt(half_gap * half_gap + corner2), half_gap));
    double x = d[first] - shift, bulge = e[first];
    for (int k = first; k < last; k++) {
        const double length = sqrt(x * x + bulge * bulge), c = length > 0 ? x / length : 1,
                     s = length > 0 ? bulge / length : 0, gap = d[k + 1] - d[k],
                     moved = s * (s * gap + 2 * c * e[k]);
        if (k > first)
            e[k - 1] = length;
        d[k] += moved;
        d[k + 1] -= moved;
        x = e[k] = c * s * gap + (c - s) * (c + s) * e[k];
        if (k + 1 < last) {
            bulge = s * e[k + 1];
            e[k + 1] *= c;
        }
        rotate_rows(vectors + (ptrdiff_t)k * width, vectors + (ptrdiff_t)(k + 1) * width, width, c, s);
    }
}

static void sort_pairs(int size, double *values, double *vectors, int width)
{
    for (int i = 0; i < size; i++) {
        int least = i;
        for (int j = i + 1; j < size; j++)
            least = values[j] < values[least] ? j : least;
        if (least == i)
            continue;
        const double value = values[i];
        values[i] = values[least];
        values[least] = value;
        rotate_rows(vectors + (ptrdiff_t)i * width, vectors + (ptrdiff_t)least * width, width, 0, 1);
    }
}

void lt_diagonalize_tridiagonal(const lattask_lattice *lattice, int size, double *diagonal, double *beside,
                                double *vectors, int width)
{
    double largest = 0;
    beside[size - 1] = 0;
    for (int i = 0; i < size; i++) {
        const double row = fabs(diagonal[i]) + fabs(beside[i]);
        if (!(row < 1e150))
            lt_fail(LATTASK_ERROR_NUMERIC,
                    "the operator's numbers are not finite, or too large for the precision");
        largest = fmax(largest, row);
    }
    if (!lt_ok())
        return;
    for (int i = 0; i < width; i++)
        vectors[(ptrdiff_t)i * width + i] = 1;
    const double negligible = fmax(DBL_EPSILON / 2 * largest, 1e-150);
    for (int last = size - 1; last > 0 && lt_goes_on(lattice);) {
        int first = last;
        while (first > 0 && fabs(beside[first - 1]) > negligible)
            first--;
        if (first == last)
            last--;
        else
            qr_step(diagonal, beside, first, last, vectors, width);
    }
    sort_pairs(size, diagonal, vectors, width);
}

/* a = H a H for H = 1 - u u^dagger. `q` is scratch. */
static void reflect_both_sides(struct lt_matrix a, const lt_complex *u, lt_complex *q)
{
    const int size = a.rows;
    for (int j = 0; j < size; j++)
        q[j] = lt_inner_product(lt_element(a, j, 0), u, size);
    lt_add_multiple(q, (lt_complex){-lt_inner_product(u, q, size)[0] / 2, 0}, u, size);
    for (int j = 0; j < size; j++) {
        lt_complex *column = lt_element(a, j, 0);
        const lt_complex of_u = lt_conjugate(q[j]), of_q = lt_conjugate(u[j]);
        for (int i = 0; i < size; i++)
            column[i] -= lt_product(of_u, u[i]) + lt_product(of_q, q[i]);
    }
}

/* Row k of `a` is the matrix's column k, and is left with reflection k beyond the diagonal. What remains is
 * real once each basis vector has got its phase. */
static void tridiagonalize(const lattask_lattice *lattice, struct lt_matrix a, double *diagonal,
                           double *beside, lt_complex *phases)
{
    const int size = a.rows;
    phases[0] = (lt_complex){1, 0};
    for (int k = 0; k + 1 < size && lt_goes_on(lattice); k++) {
        const int rest = size - k - 1;
        lt_complex *u = lt_element(a, k, k + 1);
        const lt_complex below = lt_make_reflection(u, rest);
        reflect_both_sides(lt_submatrix(a, k + 1, k + 1, rest, rest), u, phases + k + 1);
        beside[k] = sqrt(lt_modulus2(below));
        lt_complex phase = phases[k];
        if (beside[k] > 1e-140)
            phase = lt_product(phase, below / beside[k]);
        phases[k + 1] = phase / sqrt(lt_modulus2(phase));
    }
    for (int k = 0; k < size; k++)
        diagonal[k] = (*lt_element(a, k, k))[0];
}

/* A few rows of `vectors` stay in the cache while the reflections pass by. */
static void reflect_back(const lattask_lattice *lattice, struct lt_matrix reflections,
                         struct lt_matrix vectors)
{
    const int size = vectors.columns, together = 8;
    for (int first = 0; first < vectors.rows && lt_goes_on(lattice); first += together)
        for (int k = size - 2; k >= 0; k--)
            for (int j = first; j < first + together && j < vectors.rows; j++)
                lt_reflect(lt_element(vectors, j, k + 1), lt_element(reflections, k, k + 1), size - k - 1);
}

struct lt_matrix lt_diagonalize(const lattask_lattice *lattice, struct lt_matrix upper, double *values,
                                int count)
{
    const int size = upper.rows;
    const struct lt_matrix a = lt_matrix_new(size + 1, size), vectors = lt_matrix_new(count, size);
    double *real = lt_allocate((size_t)size + 1, (size_t)size * sizeof *real, "a matrix");
    if (real != NULL) {
        lt_complex *phases = lt_element(a, size, 0);
        double *beside = real + (ptrdiff_t)size * size;
        for (int j = 0; j < size; j++) {
            for (int i = 0; i < j; i++)
                *lt_element(a, i, j) = lt_conjugate(*lt_element(a, j, i) = *lt_element(upper, i, j));
            (*lt_element(a, j, j))[0] = (*lt_element(upper, j, j))[0];
        }
        tridiagonalize(lattice, lt_submatrix(a, 0, 0, size, size), values, beside, phases);
        lt_diagonalize_tridiagonal(lattice, size, values, beside, real, size);
        for (int j = 0; j < count; j++)
            for (int i = 0; i < size; i++)
                *lt_element(vectors, j, i) = real[(ptrdiff_t)j * size + i] * phases[i];
        reflect_back(lattice, a, vectors);
    }
    free(real);
    free(a.first);
    return lt_transposed(vectors);
}
