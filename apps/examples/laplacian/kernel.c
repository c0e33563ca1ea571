/* out = (mass^2 - Laplacian) in, where the covariant Laplacian is the sum over mu of
 * U_mu(x) in(x + mu) + U_mu(x - mu)^dagger in(x - mu) - 2 in(x). It sums Re (in, out) too, which CG needs. */
#include "kernel.h"

#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void laplacian_site(const struct laplacian *op, const struct site *site)
{
    const colour_vector in = own_vector(site, &op->in.local, site->part);
    colour_vector out = vector_multiple_plus(splat(8 + op->mass * op->mass), in, zero_vector());
    for (int mu = LT_X; mu <= LT_T; mu++) {
        for (int step = -1; step <= 1; step += 2) {
            const matrix link = link_towards(site, &op->gauge, here(), mu, step);
            const colour_vector neighbour = vector_at(site, &op->in, site->part, moved(here(), mu, step));
            out = vector_multiple_plus(splat(-1), matrix_times_vector(link, neighbour), out);
        }
    }
    store_vector(out, site, &op->out, site->part);
    contribute(site, 0, vector_dot(in, out).re);
}

/* Each link is read twice, but the cache serves the second time. */
FIXED_COST(laplacian, 8 * 78 + 24, 4 * 18 + 2 * 6)

SITE_CODELET(laplacian, laplacian, OPERANDS(VECTOR(out), VECTOR(in), LINKS(gauge)), SUMS(1), MAXIMA(0))
