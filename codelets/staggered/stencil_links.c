#include "codelets/staggered/stencil_links.h"

#include "codelets/site/define.h"
#include "codelets/site/paths.h"
#include "codelets/staggered/stencil.h"

/* MILC's phases: eta_t = 1, eta_x = (-1)^t, eta_y = (-1)^(t + x), eta_z = (-1)^(t + x + y). */
SITE_FUNCTION real staggered_phase(const struct site *site, int mu)
{
    const integer exponent =
        (site->x & (mu == LT_Y || mu == LT_Z)) + (site->y & (mu == LT_Z)) + (mu == LT_T ? 0 : global_t(site));
    return choose((exponent & 1) == 1, splat(-1), splat(1));
}

SITE_FUNCTION matrix long_link(const struct lt_place_links *op, const struct site *site, struct shift from)
{
    matrix path = link_at(site, &op->gauge, op->mu, from);
    NO_UNROLL
    for (int step = 1; step < 3; step++)
        path = product(path, link_at(site, &op->gauge, op->mu, moved(from, op->mu, step)));
    return multiple(splat(op->naik), path);
}

SITE_FUNCTION void place_links_site(const struct lt_place_links *op, const struct site *site)
{
    const int mu = op->mu, length = site->part < LT_NAIVE_HOPS ? 1 : 3;
    const bool backward = site->part % 2 == 1;
    const struct shift from = moved(here(), mu, backward ? -length : 0);
    const matrix link =
        length == 1 ? link_at(site, &op->fat, op->fat_member, from) : long_link(op, site, from);

    const int t = global_t(site) + from.t;
    const bool crosses = mu == LT_T && (t < 0 || t + length >= site->launch->tile.dims[LT_T]);
    const real sign = staggered_phase(site, mu) * splat((op->antiperiodic && crosses) != backward ? -1 : 1);
    store_link(multiple(sign, backward ? adjoint(link) : link), site, &op->links,
               mu * site->launch->parts + site->part);
}

COST_FUNCTION place_links_cost(const struct lt_place_links *op)
{
    return cost(op->gauge.field != NULL ? PRODUCT_FLOPS : MATRIX_REALS,
                1.5 * member_bytes(&op->links, ELEMENTS));
}

SITE_CODELET(place_links, lt_place_links, OPERANDS(3), SUMS(0), MAXIMA(0))

SITE_FUNCTION void extract_links_site(const struct lt_extract_links *op, const struct site *site)
{
    store_link(own_link(site, &op->links, site->part * op->hops + op->hop), site, &op->out, site->part);
}

FIXED_COST(extract_links, 0, 2 * MATRIX_REALS)
SITE_CODELET(extract_links, lt_extract_links, OPERANDS(2), SUMS(0), MAXIMA(0))
