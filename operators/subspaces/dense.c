#include "operators/subspaces/dense.h"

#include "runtime/base/error.h"

#include <math.h>

struct lt_matrix lt_matrix_new(int rows, int columns)
{
    return lt_matrix_at(lt_allocate((size_t)rows * (size_t)columns, sizeof(lt_complex), "a matrix"), rows,
                        columns);
}

lt_complex lt_inner_product(const lt_complex *a, const lt_complex *b, int count)
{
    lt_complex straight[2] = {{0}}, crossed[2] = {{0}}; /* two chains of additions each, which overlap */
    int i = 0;
    for (; i + 1 < count; i += 2) {
        straight[0] += a[i] * b[i];
        crossed[0] += a[i] * (lt_complex){b[i][1], b[i][0]};
        straight[1] += a[i + 1] * b[i + 1];
        crossed[1] += a[i + 1] * (lt_complex){b[i + 1][1], b[i + 1][0]};
    }
    const lt_complex re = straight[0] + straight[1], im = crossed[0] + crossed[1],
                     sum = {re[0] + re[1], im[0] - im[1]};
    if (i < count)
        return sum + lt_product(lt_conjugate(a[i]), b[i]);
    return sum;
}

void lt_add_multiple(lt_complex *y, lt_complex a, const lt_complex *x, int count)
{
    for (int i = 0; i < count; i++)
        y[i] += lt_product(a, x[i]);
}

lt_complex lt_make_reflection(lt_complex *x, int count)
{
    const double negligible = 1e-140; /* below it, squares lose digits */
    const double length = sqrt(lt_inner_product(x, x, count)[0]), first = sqrt(lt_modulus2(x[0]));
    lt_complex phase = {1, 0};
    if (first > negligible)
        phase = x[0] / first;
    const double scale = length < negligible ? 0 : 1 / sqrt(length * (length + first));
    x[0] += length * phase;
    for (int i = 0; i < count; i++)
        x[i] *= scale;
    return -length * phase;
}

void lt_reflect(lt_complex *x, const lt_complex *u, int count)
{
    lt_add_multiple(x, -lt_inner_product(u, x, count), u, count);
}
