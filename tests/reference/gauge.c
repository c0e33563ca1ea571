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

/* From the four loops of m steps along mu and n along nu. */
static ref_matrix clover(ref_field gauge, size_t i, int mu, int m, int nu, int n)
{
    const int directions[4] = {mu, nu, -mu, -nu};
    ref_matrix sum = ref_diagonal(0, 0, 0);
    for (int first = 0; first < 4; first++) {
        int steps[13] = {0}, count = 0;
        for (int side = first; side < first + 4; side++)
            for (int step = 0; step < (side % 2 ? n : m); step++)
                steps[count++] = directions[side % 4];
        sum = ref_add(sum, 0.25, ref_path(gauge, i, steps));
    }
    return ref_traceless_antihermitian(sum);
}

static ref_matrix five_loop_strength(ref_field gauge, size_t i, int mu, int nu)
{
    const double k5 = 1.0 / 180;
    const struct {
        int m, n;
        double k;
    } loops[] = {{1, 1, 19.0 / 9 - 55 * k5},
                 {2, 2, 1.0 / 36 - 16 * k5},
                 {1, 2, 64 * k5 - 32.0 / 45},
                 {1, 3, 1.0 / 15 - 6 * k5},
                 {3, 3, k5}};
    ref_matrix f = ref_diagonal(0, 0, 0);
    for (int l = 0; l < 5; l++) {
        f = ref_add(f, loops[l].k / 2, clover(gauge, i, mu, loops[l].m, nu, loops[l].n));
        f = ref_add(f, loops[l].k / 2, clover(gauge, i, mu, loops[l].n, nu, loops[l].m));
    }
    return f;
}

static double trace_of_product(ref_matrix a, ref_matrix b)
{
    return creal(ref_trace(ref_product(a, b)));
}

/* The mean E and the sum of Q over the sites from `begin` to before `end`. */
static void topology_within(ref_field gauge, bool five_loop, size_t begin, size_t end, double *values)
{
    long double energy = 0, charge = 0;
    for (size_t i = begin; i < end; i++) {
        ref_matrix f[T + 1][T + 1];
        for (int mu = X; mu <= T; mu++)
            for (int nu = mu + 1; nu <= T; nu++) {
                f[mu][nu] = five_loop ? five_loop_strength(gauge, i, mu, nu) : clover(gauge, i, mu, 1, nu, 1);
                energy -= trace_of_product(f[mu][nu], f[mu][nu]);
            }
        charge -= trace_of_product(f[X][Y], f[Z][T]) - trace_of_product(f[X][Z], f[Y][T]) +
                  trace_of_product(f[Y][Z], f[X][T]);
    }
    values[0] = (double)energy / (double)(end - begin);
    values[1] = (double)charge / (4 * M_PI * M_PI);
}

void ref_topology(ref_field gauge, double *values)
{
    topology_within(gauge, false, 0, gauge.volume, values);
}

void ref_topology_by_slice(ref_field gauge, bool five_loop, double *values)
{
    const size_t slices = (size_t)gauge.dims[3], sites = gauge.volume / slices;
    values[0] = values[1] = 0;
    for (size_t t = 0; t < slices; t++) {
        double *own = values + 2 + 2 * t;
        topology_within(gauge, five_loop, t * sites, (t + 1) * sites, own);
        values[0] += own[0] / (double)slices;
        values[1] += own[1];
    }
}
