#include "codelets/gauge/topology.h"

#include "codelets/site/define.h"
#include "codelets/site/paths.h"

SITE_FUNCTION matrix lower_less_upper(const struct site *site, const struct lt_operand *gauge, int mu, int nu,
                                      struct shift at)
{
    return difference(staple(site, gauge, gauge, mu, mu, nu, -1, at),
                      staple(site, gauge, gauge, mu, mu, nu, 1, at));
}

/* Only the antihermitian part counts, so a leaf may be reversed and negated. The two leaves on a link along
 * mu then share their product with it. */
LARGE_SITE_FUNCTION matrix field_strength(const struct site *site, const struct lt_operand *gauge, int mu,
                                          int nu)
{
    const struct shift back = moved(here(), mu, -1);
    const matrix ahead = traceless_antihermitian(
        product(lower_less_upper(site, gauge, mu, nu, here()), adjoint(own_link(site, gauge, mu))));
    const matrix behind = traceless_antihermitian(
        product(adjoint(link_at(site, gauge, mu, back)), lower_less_upper(site, gauge, mu, nu, back)));
    return multiple(splat(0.25), sum(ahead, behind));
}

SITE_FUNCTION void topology_site(const struct lt_topology *op, const struct site *site)
{
    const int k = site->part;
    const matrix electric = field_strength(site, &op->gauge, k, LT_T);
    const matrix magnetic = field_strength(site, &op->gauge, (k + 1) % 3, (k + 2) % 3);
    contribute(site, 0, frobenius2(electric) + frobenius2(magnetic));
    contribute(site, 1, overlap(electric, magnetic));
}

FIXED_COST(topology, 2 * (10 * PRODUCT_FLOPS + 8 * MATRIX_REALS), 4.0 / LT_DUAL_PAIRS * MATRIX_REALS)
SITE_CODELET(topology, lt_topology, OPERANDS(1), SUMS(2), MAXIMA(0))
