#include "tests/kernels/site/samples.h"

#define WITH_HALF_PRECISION
#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void covariant_difference_site(const struct covariant_difference *op, const struct site *site)
{
    colour_vector out = is_present(&op->added) ? own_vector(site, &op->added, site->part) : zero_vector();
    for (int hop = 0; hop < 2 * LT_DIRECTIONS; hop++) {
        const int mu = hop / 2, step = hop % 2 ? -1 : 1;
        const colour_vector in = vector_at(site, &op->in, site->part, moved(here(), mu, step));
        out = vector_multiple_plus(
            splat(step), matrix_times_vector(link_towards(site, &op->gauge, here(), mu, step), in), out);
    }
    store_vector(out, site, &op->out, site->part);
    contribute(site, 0, vector_dot(out, out).re);
}

FIXED_COST(covariant_difference, 600, 160)
SITE_CODELET(covariant_difference, covariant_difference,
             OPERANDS(LINKS(gauge), VECTOR(in), VECTOR(out), OPTIONAL(VECTOR(added))), SUMS(1), MAXIMA(0))

SITE_FUNCTION void massive_laplacian_site(const struct massive_laplacian *op, const struct site *site)
{
    const colour_vector own = own_vector(site, &op->in.local, site->part);
    colour_vector out = vector_multiple_plus(splat(8 + op->mass2), own, zero_vector());
    for (int hop = 0; hop < 2 * LT_DIRECTIONS; hop++) {
        const int mu = hop / 2, step = hop % 2 ? -1 : 1;
        const colour_vector in = vector_at(site, &op->in, site->part, moved(here(), mu, step));
        out = vector_multiple_plus(
            splat(-1), matrix_times_vector(link_towards(site, &op->gauge, here(), mu, step), in), out);
    }
    store_vector(out, site, &op->out, site->part);
    contribute(site, 0, vector_dot(own, out).re);
}

FIXED_COST(massive_laplacian, 600, 160)
SITE_CODELET(massive_laplacian, massive_laplacian, OPERANDS(VECTOR(out), VECTOR(in), LINKS(gauge)), SUMS(1),
             MAXIMA(0))

SITE_FUNCTION void plain_wilson_hop_site(const struct plain_wilson_hop *op, const struct site *site)
{
    spinor out = zero_spinor();
    for (int hop = 0; hop < 2 * LT_DIRECTIONS; hop++) {
        const int mu = hop / 2, step = hop % 2 ? -1 : 1;
        const spinor carried =
            matrix_times_spinor(link_towards(site, &op->gauge, here(), mu, step),
                                spinor_at(site, &op->in, site->part, moved(here(), mu, step)));
        out = spinor_multiple_plus(splat(1), carried, out);
        out = spinor_multiple_plus(splat(-step), gamma_times_spinor(gamma_along(mu), carried), out);
    }
    store_spinor(out, site, &op->out, site->part);
    contribute(site, 0, spinor_dot(out, out).re);
}

FIXED_COST(plain_wilson_hop, 3000, 200)
SITE_CODELET(plain_wilson_hop, plain_wilson_hop, OPERANDS(SPINOR(out), SPINOR(in), LINKS(gauge)), SUMS(1),
             MAXIMA(0))
