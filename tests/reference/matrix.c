/* 3x3 complex matrices, by the textbook. */
#include "tests/reference/matrix.h"

#include <math.h>

static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

ref_matrix ref_diagonal(double complex a, double complex b, double complex c)
{
    return (ref_matrix){{{a, 0, 0}, {0, b, 0}, {0, 0, c}}};
}

ref_matrix ref_scaled(double complex factor, ref_matrix m)
{
    return ref_add(ref_diagonal(0, 0, 0), factor, m);
}

ref_matrix ref_add(ref_matrix a, double complex factor, ref_matrix b)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            a.at[i][j] += factor * b.at[i][j];
    return a;
}

ref_matrix ref_product(ref_matrix a, ref_matrix b)
{
    ref_matrix c;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            c.at[i][j] = a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j] + a.at[i][2] * b.at[2][j];
    return c;
}

ref_matrix ref_dagger(ref_matrix m)
{
    ref_matrix dagger;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            dagger.at[i][j] = conj(m.at[j][i]);
    return dagger;
}

double complex ref_trace(ref_matrix m)
{
    return m.at[0][0] + m.at[1][1] + m.at[2][2];
}

static double complex cofactor(const ref_matrix *m, int row, int column)
{
    const int i = (row + 1) % 3, j = (row + 2) % 3, k = (column + 1) % 3, l = (column + 2) % 3;
    return m->at[i][k] * m->at[j][l] - m->at[i][l] * m->at[j][k];
}

double complex ref_determinant(ref_matrix m)
{
    double complex sum = 0;
    for (int j = 0; j < 3; j++)
        sum += m.at[0][j] * cofactor(&m, 0, j);
    return sum;
}

double ref_distance(ref_matrix a, ref_matrix b)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum += squared(a.at[i][j] - b.at[i][j]);
    return sqrt(sum);
}

double ref_su3_distance(ref_matrix m)
{
    return fmax(ref_distance(ref_product(m, ref_dagger(m)), ref_diagonal(1, 1, 1)),
                cabs(ref_determinant(m) - 1));
}

ref_matrix ref_traceless_antihermitian(ref_matrix m)
{
    const ref_matrix antihermitian = ref_scaled(0.5, ref_add(m, -1, ref_dagger(m)));
    return ref_add(antihermitian, -ref_trace(antihermitian) / 3, ref_diagonal(1, 1, 1));
}

ref_matrix ref_exponential(ref_matrix m)
{
    const int last = 14 + (int)(8 * ref_distance(m, ref_diagonal(0, 0, 0)));
    ref_matrix result;
    for (int column = 0; column < 3; column++) {
        long double complex v[3] = {0};
        for (int n = last + 1; n >= 1; n--) {
            const long double complex before[3] = {v[0] / n, v[1] / n, v[2] / n};
            for (int i = 0; i < 3; i++)
                v[i] =
                    (i == column) + m.at[i][0] * before[0] + m.at[i][1] * before[1] + m.at[i][2] * before[2];
        }
        for (int i = 0; i < 3; i++)
            result.at[i][column] = (double complex)v[i];
    }
    return result;
}

static void normalize(double complex row[3])
{
    const double length = sqrt(squared(row[0]) + squared(row[1]) + squared(row[2]));
    for (int j = 0; j < 3; j++)
        row[j] /= length;
}

ref_matrix ref_reunitarized(ref_matrix m)
{
    normalize(m.at[0]);
    double complex overlap = 0;
    for (int j = 0; j < 3; j++)
        overlap += conj(m.at[0][j]) * m.at[1][j];
    for (int j = 0; j < 3; j++)
        m.at[1][j] -= overlap * m.at[0][j];
    normalize(m.at[1]);
    for (int j = 0; j < 3; j++)
        m.at[2][j] = conj(cofactor(&m, 2, j));
    return m;
}

/* Newton's iteration m <- (m + m^-dagger) / 2 takes each singular value to 1 and keeps the vectors. */
ref_matrix ref_unitarized(ref_matrix m)
{
    for (;;) {
        const double complex det = ref_determinant(m);
        ref_matrix next;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                next.at[i][j] = (m.at[i][j] + conj(cofactor(&m, i, j) / det)) / 2;
        /* The error of a step is the square of its size. */
        if (!(ref_distance(next, m) > 1e-9))
            return next;
        m = next;
    }
}
