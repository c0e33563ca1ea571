#include "tests/reference/wilson.h"

#include "tests/reference/gauge.h"

static const ref_spin gammas[4] = {
    {{{0, 0, 0, I}, {0, 0, I, 0}, {0, -I, 0, 0}, {-I, 0, 0, 0}}},
    {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
    {{{0, 0, I, 0}, {0, 0, 0, -I}, {-I, 0, 0, 0}, {0, I, 0, 0}}},
    {{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}},
};

static ref_spin product(ref_spin a, ref_spin b)
{
    ref_spin c = {0};
    for (int k = 0; k < 64; k++)
        c.at[k / 16][k / 4 % 4] += a.at[k / 16][k % 4] * b.at[k % 4][k / 4 % 4];
    return c;
}

static ref_spin one_plus(double factor, ref_spin g)
{
    for (int k = 0; k < 16; k++)
        g.at[k / 4][k % 4] = (k / 4 == k % 4) + factor * g.at[k / 4][k % 4];
    return g;
}

ref_spin ref_gamma(int number)
{
    ref_spin g = one_plus(0, gammas[0]);
    for (int mu = 0; mu < 4; mu++)
        g = number >> mu & 1 ? product(g, gammas[mu]) : g;
    return g;
}

/* out(to) += g u in(from) */
static void add_term(ref_field out, size_t to, ref_spin g, ref_matrix u, ref_field in, size_t from)
{
    for (int member = 0; member < in.batch; member++)
        for (int spin = 0; spin < 4; spin++)
            for (int k = 0; k < 9 && g.at[member % 4][spin] != 0; k++)
                ref_colours(out, to, member)[k / 3] += g.at[member % 4][spin] * u.at[k / 3][k % 3] *
                                                       ref_colours(in, from, member / 4 * 4 + spin)[k % 3];
}

ref_field ref_spin_times(ref_spin g, ref_field in)
{
    const ref_field out = ref_zero(in.dims, in.batch);
    for (size_t i = 0; i < in.volume; i++)
        add_term(out, i, g, ref_diagonal(1, 1, 1), in, i);
    return out;
}

static size_t neighbour(ref_field field, size_t index, int mu, int step)
{
    return ref_index(field.dims, ref_shifted(field.dims, ref_site_at(field.dims, index), mu, step));
}

ref_field ref_hop(ref_field gauge, lattask_boundary time_boundary, ref_field in)
{
    const ref_field out = ref_zero(in.dims, in.batch);
    for (size_t i = 0; i < in.volume; i++) {
        for (int k = 0; k < 8; k++) {
            const int mu = k / 2, step = k % 2 ? -1 : 1, t = ref_site_at(in.dims, i).x[3] + step;
            const bool flips = mu == 3 && time_boundary == LATTASK_ANTIPERIODIC && (t < 0 || t == in.dims[3]);
            add_term(out, i, one_plus(-step, gammas[mu]),
                     ref_scaled(flips ? -1 : 1, REF_PATH(gauge, i, step * (mu + 1))), in,
                     neighbour(in, i, mu, step));
        }
    }
    return out;
}

ref_field ref_clover(ref_field gauge, double kappa_csw, ref_field in)
{
    const ref_field out = ref_copy(in);
    for (size_t i = 0; i < in.volume; i++) {
        for (int m = 1; m <= 4; m++) {
            for (int n = m + 1; n <= 4; n++) {
                const ref_matrix leaves =
                    ref_add(ref_add(REF_PATH(gauge, i, m, n, -m, -n), 1, REF_PATH(gauge, i, n, -m, -n, m)), 1,
                            ref_add(REF_PATH(gauge, i, -m, -n, m, n), 1, REF_PATH(gauge, i, -n, m, n, -m)));
                add_term(out, i, product(gammas[m - 1], gammas[n - 1]),
                         ref_scaled(-kappa_csw / 8, ref_add(leaves, -1, ref_dagger(leaves))), in, i);
            }
        }
    }
    return out;
}

ref_field ref_wilson(ref_field gauge, lattask_wilson_options options, ref_field in)
{
    return ref_combine(1, ref_clover(gauge, options.kappa * options.csw, in), -options.kappa,
                       ref_hop(gauge, options.time_boundary, in));
}

ref_field ref_gaussian(ref_field gauge, double width, int steps, ref_field in)
{
    const double weight = width * width / (4 * steps);
    for (int step = 0; step < steps; step++) {
        const ref_field sum = ref_zero(in.dims, in.batch);
        for (size_t i = 0; i < in.volume; i++)
            for (int k = 0; k < 6; k++)
                add_term(sum, i, ref_gamma(0), REF_PATH(gauge, i, (k % 2 ? -1 : 1) * (k / 2 + 1)), in,
                         neighbour(in, i, k / 2, k % 2 ? -1 : 1));
        in = ref_combine(1 - 6 * weight, in, weight, sum);
    }
    return in;
}

typedef struct site_propagator {
    ref_field field;
    size_t site;
} site_propagator;

static double complex element(site_propagator s, int sink_spin, int sink_colour, int source_spin,
                              int source_colour)
{
    return ref_colours(s.field, s.site, 4 * (3 * source_spin + source_colour) + sink_spin)[sink_colour];
}

/* Tr(G S G^dagger gamma_5 S^dagger gamma_5), where gamma_5 is diagonal. */
static double complex meson(site_propagator s, int channel)
{
    const ref_spin g = ref_gamma(channel), g5 = ref_gamma(15), gt = gammas[3];
    double complex sum = 0, commutes = 0;
    for (int k = 0; k < 256; k++) {
        const int i = k % 4, j = k / 4 % 4, l = k / 16 % 4, m = k / 64;
        const double complex factor = g.at[i][j] * conj(g.at[m][l]);
        commutes += factor * gt.at[j][l] * gt.at[m][i] / 4;
        for (int c = 0; c < 9 && factor != 0; c++)
            sum += factor * element(s, j, c / 3, l, c % 3) * g5.at[m][m] *
                   conj(element(s, i, c / 3, m, c % 3)) * g5.at[i][i];
    }
    return -commutes * sum;
}

static int epsilon(int a, int b, int c)
{
    return (a - b) * (b - c) * (c - a) / 2;
}

/* Wick's two terms for epsilon_abc (u_a^T C gamma_5 d_b) u_c. */
static double complex nucleon(site_propagator s, double parity)
{
    const ref_spin diquark = product(product(gammas[1], gammas[3]), ref_gamma(15)),
                   projector = one_plus(parity, gammas[3]);
    double complex sum = 0;
    for (int k = 0; k < 4096; k++) {
        const int i = k % 4, j = k / 4 % 4, l = k / 16 % 4, i0 = k / 64 % 4, j0 = k / 256 % 4, l0 = k / 1024;
        const double complex factor = diquark.at[i][j] * conj(diquark.at[i0][j0]) * projector.at[l0][l] / 2;
        for (int n = 0; n < 729 && factor != 0; n++) {
            const int a = n % 3, b = n / 3 % 3, c = n / 9 % 3, a0 = n / 27 % 3, b0 = n / 81 % 3, c0 = n / 243;
            const int sign = epsilon(a, b, c) * epsilon(a0, b0, c0);
            if (sign != 0)
                sum += sign * factor * element(s, j, b, j0, b0) *
                       (element(s, i, a, i0, a0) * element(s, l, c, l0, c0) -
                        element(s, i, a, l0, c0) * element(s, l, c, i0, a0));
        }
    }
    return sum;
}

double complex ref_hadron(ref_field propagator, size_t site, int channel)
{
    const site_propagator s = {propagator, site};
    return channel < LATTASK_NUCLEON ? meson(s, channel) : nucleon(s, channel == LATTASK_NUCLEON ? 1 : -1);
}
