/* The gauge observables as sums over explicit paths. Long double keeps the sums' own rounding out of view. */
#include "tests/reference/gauge.h"

#include <math.h>
#include <stdlib.h>

enum { X = 1, Y, Z, T };

ref_matrix ref_path(ref_field gauge, size_t start, const int *steps)
{
    ref_matrix product = ref_diagonal(1, 1, 1);
    ref_site site = ref_site_at(gauge.dims, start);
    for (; *steps; steps++) {
        const int mu = abs(*steps) - 1;
        if (*steps > 0) {
            product = ref_product(product, gauge.links[ref_index(gauge.dims, site)][mu]);
            site = ref_shifted(gauge.dims, site, mu, 1);
        } else {
            site = ref_shifted(gauge.dims, site, mu, -1);
            product = ref_product(product, ref_dagger(gauge.links[ref_index(gauge.dims, site)][mu]));
        }
    }
    return product;
}

void ref_plaquette(ref_field gauge, double *values)
{
    long double sums[2] = {0, 0};
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = X; mu <= T; mu++)
            for (int nu = mu + 1; nu <= T; nu++)
                sums[nu == T] += creal(ref_trace(REF_PATH(gauge, i, mu, nu, -mu, -nu)));
    for (int k = 0; k < 2; k++)
        values[k] = (double)sums[k] / (9 * (double)gauge.volume);
}

void ref_link_trace(ref_field gauge, double *values)
{
    long double sum = 0;
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < 4; mu++)
            sum += creal(ref_trace(gauge.links[i][mu]));
    values[0] = (double)sum / (12 * (double)gauge.volume);
}

void ref_polyakov_loop(ref_field gauge, double *values)
{
    const size_t slice = gauge.volume / (size_t)gauge.dims[3];
    double complex sum = 0;
    for (size_t start = 0; start < slice; start++) {
        ref_matrix line = ref_diagonal(1, 1, 1);
        for (size_t i = start; i < gauge.volume; i += slice)
            line = ref_product(line, gauge.links[i][3]);
        sum += ref_trace(line);
    }
    values[0] = creal(sum) / (3 * (double)slice);
    values[1] = cimag(sum) / (3 * (double)slice);
}

static ref_matrix field_strength(ref_field gauge, size_t i, int mu, int nu)
{
    ref_matrix clover = REF_PATH(gauge, i, mu, nu, -mu, -nu);
    clover = ref_add(clover, 1, REF_PATH(gauge, i, nu, -mu, -nu, mu));
    clover = ref_add(clover, 1, REF_PATH(gauge, i, -mu, -nu, mu, nu));
    clover = ref_add(clover, 1, REF_PATH(gauge, i, -nu, mu, nu, -mu));
    return ref_scaled(0.25, ref_traceless_antihermitian(clover));
}

static double trace_of_product(ref_matrix a, ref_matrix b)
{
    return creal(ref_trace(ref_product(a, b)));
}

void ref_topology(ref_field gauge, double *values)
{
    long double energy = 0, charge = 0;
    for (size_t i = 0; i < gauge.volume; i++) {
        ref_matrix f[T + 1][T + 1];
        for (int mu = X; mu <= T; mu++)
            for (int nu = mu + 1; nu <= T; nu++) {
                f[mu][nu] = field_strength(gauge, i, mu, nu);
                energy -= trace_of_product(f[mu][nu], f[mu][nu]);
            }
        charge -= trace_of_product(f[X][Y], f[Z][T]) - trace_of_product(f[X][Z], f[Y][T]) +
                  trace_of_product(f[Y][Z], f[X][T]);
    }
    values[0] = (double)energy / (double)gauge.volume;
    values[1] = (double)charge / (4 * M_PI * M_PI);
}
