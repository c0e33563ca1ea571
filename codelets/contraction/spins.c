#include "codelets/contraction/spins.h"

#include <lattask/site/define.h>
#include <lattask/site/gamma.h>

/* The propagator's elements for one colour at the sink and one at the source: a matrix in spin. */
struct spin_matrix {
    const number *first;
};

SITE_FUNCTION struct spin_matrix in_colours(const struct lattask_local *propagator, const struct site *site,
                                            int sink, int source)
{
    const struct spin_matrix s = {own_numbers(one_member(1, source * SPIN_COLOURS + sink), site, propagator)};
    return s;
}

SITE_FUNCTION cplx element(struct spin_matrix s, int sink, int source)
{
    cplx value;
    load_rows(&value, one_member(1, 0),
              s.first + first_row_offset(one_member(1, COLOURS * (source * SPIN_COLOURS + sink))));
    return value;
}

/* Of G S G^dagger. Two rows of G differ only by a sign. */
SITE_FUNCTION cplx turned_element(struct gamma g, struct spin_matrix s, int i, int j)
{
    return scaled(splat(power_in(g, i) == power_in(g, j) ? 1 : -1), element(s, i ^ g.flip, j ^ g.flip));
}

/* Tr(G A G^dagger B^T) */
SITE_FUNCTION cplx diquark_trace(struct gamma g, struct spin_matrix a, struct spin_matrix b)
{
    cplx sum = cplx_of(0);
    NO_UNROLL
    for (int k = 0; k < SPINS * SPINS; k++)
        sum = times_plus(element(b, k / SPINS, k % SPINS), turned_element(g, a, k / SPINS, k % SPINS), sum);
    return sum;
}

/* sum + Tr(G A H^dagger B^dagger) */
SITE_FUNCTION cplx add_meson_trace(cplx sum, struct gamma g, struct spin_matrix a, struct gamma h,
                                   struct spin_matrix b)
{
    NO_UNROLL
    for (int k = 0; k < SPINS * SPINS; k++) {
        const int i = k / SPINS, j = k % SPINS, power = (power_in(g, i) - power_in(h, j)) & 3;
        const cplx z = scaled(splat(power < 2 ? 1 : -1), element(a, i ^ g.flip, j ^ h.flip));
        sum = conjugate_times_plus(element(b, i, j), power % 2 ? make_cplx(-z.im, z.re) : z, sum);
    }
    return sum;
}

/* The sign makes each positive at large times: it is + where the gamma matrix anticommutes with gamma_t. With
 * the same propagator and gamma matrix twice, the imaginary part is only rounding. */
SITE_FUNCTION void mesons_site(const struct lt_mesons *op, const struct site *site)
{
    const int source = op->sources[site->part], sink = op->sinks[site->part];
    const struct gamma g = gamma_product(gamma_number(GAMMA_5), gamma_number(sink)),
                       h = gamma_product(gamma_number(GAMMA_5), gamma_number(source));
    cplx sum = cplx_of(0);
    NO_UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        sum = add_meson_trace(sum, g, in_colours(&op->second, site, k / COLOURS, k % COLOURS), h,
                              in_colours(&op->first, site, k / COLOURS, k % COLOURS));
    const int spatial_factors = (sink & 1) + (sink >> 1 & 1) + (sink >> 2 & 1);
    sum = spatial_factors % 2 ? sum : negative(sum);
    sum.im = op->is_one_propagator && source == sink ? splat(0) : sum.im;
    store(&sum, one_member(1, site->part), site, &op->out);
}

FIXED_COST(mesons, 10 * SPIN_COLOURS * SPIN_COLOURS, 2 + 2 * SPIN_COLOURS * SPIN_COLOURS / (double)LT_MESONS)
SITE_CODELET(mesons, lt_mesons, OPERANDS(out, first, second), SUMS(0), MAXIMA(0))

/* Element i, j of A (1 + parity gamma_t) B. */
SITE_FUNCTION cplx projected_product(struct spin_matrix a, real parity, struct spin_matrix b, int i, int j)
{
    cplx sum = cplx_of(0);
    for (int k = 0; k < 2; k++)
        sum = times_plus(scaled_plus(parity, element(a, i, k + 2), element(a, i, k)),
                         scaled_plus(parity, element(b, k + 2, j), element(b, k, j)), sum);
    return sum;
}

/* The permutation's colour number k. The first three are even. */
SITE_FUNCTION int colour_in(int permutation, int k)
{
    return (permutation + (permutation < COLOURS ? k : 2 * k)) % COLOURS;
}

/* Twice the term of one permutation of colours at the sink and one at the source. The second quark is the d.
 */
SITE_FUNCTION cplx nucleon_term(const struct lattask_local *s, const struct site *site, int sink, int source,
                                real parity)
{
    const struct gamma diquark =
        gamma_product(gamma_product(gamma_along(LT_Y), gamma_along(LT_T)), gamma_number(GAMMA_5));
    const int a = colour_in(sink, 0), b = colour_in(sink, 1), c = colour_in(sink, 2);
    const int a0 = colour_in(source, 0), b0 = colour_in(source, 1), c0 = colour_in(source, 2);
    const struct spin_matrix d = in_colours(s, site, b, b0), spectator = in_colours(s, site, c, c0);

    cplx trace = cplx_of(0);
    for (int k = 0; k < SPINS; k++)
        trace = plus(trace, scaled_plus(parity, element(spectator, k ^ 2, k), element(spectator, k, k)));
    cplx sum = times(trace, diquark_trace(diquark, d, in_colours(s, site, a, a0)));
    NO_UNROLL
    for (int k = 0; k < SPINS * SPINS; k++) {
        const int i = k / SPINS, j = k % SPINS;
        const cplx exchanged =
            projected_product(in_colours(s, site, a, c0), parity, in_colours(s, site, c, a0), i, j);
        sum = times_minus(turned_element(diquark, d, i, j), exchanged, sum);
    }
    return sum;
}

SITE_FUNCTION void nucleons_site(const struct lt_nucleons *op, const struct site *site)
{
    enum { PERMUTATIONS = 6 };
    cplx sum = cplx_of(0);
    NO_UNROLL
    for (int k = 0; k < PERMUTATIONS * PERMUTATIONS; k++) {
        const int sink = k / PERMUTATIONS, source = k % PERMUTATIONS;
        const real weight = splat((sink < COLOURS) == (source < COLOURS) ? 0.5 : -0.5);
        sum = scaled_plus(
            weight, nucleon_term(&op->propagator, site, sink, source, splat(site->part == 0 ? 1 : -1)), sum);
    }
    store(&sum, one_member(1, LT_MESONS + site->part), site, &op->out);
}

FIXED_COST(nucleons, 30000, 2 + SPIN_COLOURS * SPIN_COLOURS)
SITE_CODELET(nucleons, lt_nucleons, OPERANDS(out, propagator), SUMS(0), MAXIMA(0))
