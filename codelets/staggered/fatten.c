#include "codelets/staggered/fatten.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

SITE_FUNCTION matrix weighted_link(const struct lt_fatten *op, const struct site *site, double weight)
{
    return multiple(splat(weight), own_matrix(site, &op->gauge.local, op->mu));
}

SITE_FUNCTION void fatten_inner_site(const struct lt_fatten *op, const struct site *site)
{
    const int mu = op->mu, sigma = transverse(mu, site->part);
    const matrix staples = add_staples(diagonal(0), site, plane_of(any_links(&op->gauge), mu, sigma));
    const matrix out =
        multiple_plus(splat(op->weights.seven), staples, weighted_link(op, site, op->weights.five));
    store_matrix(out, site, &op->out, site->part);
}

FIXED_COST(fatten_inner, 2 * STAPLE_FLOPS + 3 * MATRIX_REALS, (1 + 4.0 / 3) * MATRIX_REALS)
SITE_CODELET(fatten_inner, lt_fatten, OPERANDS(out, gauge, inner), SUMS(0), MAXIMA(0))

SITE_FUNCTION void fatten_middle_site(const struct lt_fatten *op, const struct site *site)
{
    matrix out = weighted_link(op, site, op->weights.three);
    NO_UNROLL
    for (int turn = 1; turn <= 2; turn++) {
        const int rho = (site->part + turn) % 3, sigma = 3 - site->part - rho;
        const int along = transverse(op->mu, rho);
        const struct staple_plane plane = {op->mu, along, any_links(&op->gauge), any_links(&op->inner),
                                           along,  sigma};
        out = add_staples(out, site, plane);
    }
    store_matrix(out, site, &op->out, site->part);
}

FIXED_COST(fatten_middle, 4 * STAPLE_FLOPS + MATRIX_REALS, (2 + 4.0 / 3) * MATRIX_REALS)
SITE_CODELET(fatten_middle, lt_fatten, OPERANDS(out, gauge, inner), SUMS(0), MAXIMA(0))

/* A Lepage path is a staple around the next staple on the same side. */
SITE_FUNCTION matrix outer_staple(const struct lt_fatten *op, const struct site *site, int k, int sign)
{
    const int mu = op->mu, nu = transverse(mu, k);
    const struct links gauge = any_links(&op->gauge);
    const struct shift aside = moved(here(), nu, sign), low = sign > 0 ? here() : aside;
    matrix middle = link_at(site, any_links(&op->inner), k, aside);
    if (op->weights.lepage != 0)
        middle = multiple_plus(splat(op->weights.lepage), staple(site, plane_of(gauge, mu, nu), sign, aside),
                               middle);
    return staple_product(link_at(site, gauge, nu, low), middle, link_at(site, gauge, nu, moved(low, mu, 1)),
                          sign);
}

SITE_FUNCTION void fatten_outer_site(const struct lt_fatten *op, const struct site *site)
{
    matrix out = weighted_link(op, site, op->weights.one);
    NO_UNROLL
    for (int k = 0; k < 3; k++) {
        out = sum(out, outer_staple(op, site, k, 1));
        out = sum(out, outer_staple(op, site, k, -1));
    }
    store_matrix(out, site, &op->out, op->out_member);
}

COST_FUNCTION fatten_outer_cost(const struct lt_fatten *op)
{
    return cost((op->weights.lepage != 0 ? 12 : 6) * STAPLE_FLOPS + MATRIX_REALS,
                8 * member_bytes(&op->out, ELEMENTS));
}

SITE_CODELET(fatten_outer, lt_fatten, OPERANDS(out, gauge, inner), SUMS(0), MAXIMA(0))
