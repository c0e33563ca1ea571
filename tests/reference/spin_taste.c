#include "tests/reference/spin_taste.h"

#include "tests/support/harness.h"

#include <math.h>

static double sign_of(int exponent)
{
    return exponent % 2 ? -1 : 1;
}

/* zeta_mu (U_mu(x) in(x + mu) + U_mu(x - mu)^dagger in(x - mu)) / 2 */
static ref_field xi(ref_field gauge, int mu, ref_field in)
{
    const ref_field out = ref_zero(in.dims, in.batch);
    for (size_t i = 0; i < in.volume; i++) {
        const ref_site at = ref_site_at(in.dims, i);
        const int zetas[] = {at.x[1] + at.x[2], at.x[2], 0, at.x[0] + at.x[1] + at.x[2]};
        for (int step = -1; step <= 1; step += 2) {
            const size_t next = ref_index(in.dims, ref_shifted(in.dims, at, mu, step));
            const ref_matrix u = step > 0 ? gauge.links[i][mu] : ref_dagger(gauge.links[next][mu]);
            const bool crosses = mu == 3 && (at.x[3] + step < 0 || at.x[3] + step == in.dims[3]);
            for (int member = 0; member < in.batch; member++) {
                double complex *to = ref_colours(out, i, member), *from = ref_colours(in, next, member);
                for (int k = 0; k < 9; k++)
                    to[k / 3] += sign_of(zetas[mu] + crosses) / 2 * u.at[k / 3][k % 3] * from[k % 3];
            }
        }
    }
    return out;
}

/* The sum over all orders with their signs, expanded by its leftmost factor. */
// NOLINTNEXTLINE(misc-no-recursion)
static ref_field antisymmetrized(ref_field gauge, int axes, ref_field in)
{
    ref_field sum = axes == 0 ? in : ref_zero(in.dims, in.batch);
    for (int mu = 0, passed = 0; mu < 4; mu++)
        if (axes >> mu & 1)
            sum = ref_combine(1, sum, sign_of(passed++),
                              xi(gauge, mu, antisymmetrized(gauge, axes ^ 1 << mu, in)));
    return sum;
}

static ref_field times_spin_signs(int spin, ref_field in)
{
    const ref_field out = ref_copy(in);
    for (size_t i = 0; i < in.volume; i++) {
        const ref_site at = ref_site_at(in.dims, i);
        for (int mu = 0; mu < 4; mu++)
            for (int k = 0; spin >> mu & 1 && k < 3 * in.batch; k++)
                ref_colours(out, i, k / 3)[k % 3] *= sign_of(ref_parity(at) + at.x[mu]);
    }
    return out;
}

ref_field ref_spin_taste(ref_field gauge, lattask_spin_taste o, ref_field in)
{
    static const double factorials[] = {1, 1, 2, 6, 24};
    const int axes = o.spin ^ o.taste, n = __builtin_popcount((unsigned)axes);
    const double factor = o.sign * (n == 3 || axes == 5 ? -1 : 1) / factorials[n];
    return ref_by_parity(antisymmetrized(gauge, axes, times_spin_signs(o.spin, in)), factor, -factor);
}

static double complex wave(const int dims[4], ref_site at, const int momentum[3])
{
    double turns = 0;
    for (int mu = 0; mu < 3; mu++)
        turns += (double)momentum[mu] * at.x[mu] / dims[mu];
    return cexp(2 * M_PI * I * turns);
}

ref_field ref_plane_wave(ref_field in, const int momentum[3])
{
    const ref_field out = ref_copy(in);
    for (size_t i = 0; i < in.volume; i++)
        for (int k = 0; k < 3 * in.batch; k++)
            ref_colours(out, i, k / 3)[k % 3] *= wave(in.dims, ref_site_at(in.dims, i), momentum);
    return out;
}

double complex *ref_meson(ref_field first, ref_field second, const int momentum[3])
{
    double complex *sums = test_alloc((size_t)first.dims[3], sizeof *sums);
    const ref_field moving = ref_plane_wave(first, momentum);
    for (size_t i = 0; i < first.volume; i++)
        for (int k = 0; k < 3 * first.batch; k++)
            sums[ref_site_at(first.dims, i).x[3]] +=
                conj(ref_colours(moving, i, k / 3)[k % 3]) * ref_colours(second, i, k / 3)[k % 3];
    return sums;
}

double complex *ref_corner_nucleon(ref_field x, const int momentum[3])
{
    double complex *sums = test_alloc((size_t)x.dims[3], sizeof *sums);
    for (size_t i = 0; i < x.volume; i++) {
        const ref_site at = ref_site_at(x.dims, i);
        ref_matrix s;
        for (int k = 0; k < 9; k++)
            s.at[k % 3][k / 3] = ref_colours(x, i, k / 3)[k % 3];
        if (at.x[0] % 2 == 0 && at.x[1] % 2 == 0 && at.x[2] % 2 == 0)
            sums[at.x[3]] += conj(wave(x.dims, at, momentum)) * ref_determinant(s);
    }
    return sums;
}
