#include "codelets/wilson/links.h"

#define WITH_HALF_PRECISION
#include "codelets/wilson/stored_link.h"
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

SITE_FUNCTION void place_wilson_links_site(const struct lt_place_wilson_links *op, const struct site *site)
{
    mask strays = {0};
    NO_UNROLL
    for (int backward = 0; LT_BITS == 64 && backward < 2; backward++) {
        const int mu = site->part;
        const matrix link = link_at(site, any_links(&op->gauge), mu, moved(here(), mu, -backward));
        store_link_rows(link.e, segments_to_write(site, &op->links, 0), 2 * mu + backward);
        if (is_present(&op->third_rows))
            store(ROW(link, 2), one_member(COLOURS, 2 * mu + backward), site, &op->third_rows);
        if (!backward)
            strays = opposite(frobenius2(difference(reunitarized(link), link)) <
                              splat(op->tolerance * op->tolerance));
    }
    contribute_first(site, 0, strays);
}

FIXED_COST(place_wilson_links, 130, MATRIX_REALS + 2 * LT_TWO_ROW_REALS)
SITE_CODELET(place_wilson_links, lt_place_wilson_links, OPERANDS(links, third_rows, gauge), SUMS(0),
             MAXIMA(1))

SITE_FUNCTION void narrow_wilson_links_site(const struct lt_narrow_wilson_links *op, const struct site *site)
{
    const struct segments out = segments_to_write(site, &op->out, LINK_RANGE);
    NO_UNROLL
    for (int link = 0; link < LT_WILSON_LINKS; link++) {
        cplx rows[2 * COLOURS];
        UNROLL_ON_GPU
        for (int k = 0; k < 2 * COLOURS; k++)
            rows[k] = converted_component(site, &op->in, link * 2 * COLOURS + k);
        store_link_rows(rows, out, link);
    }
}

COST_FUNCTION narrow_wilson_links_cost(const struct lt_narrow_wilson_links *op)
{
    return cost(0, site_bytes(&op->out) + site_bytes(&op->in));
}

SITE_CODELET(narrow_wilson_links, lt_narrow_wilson_links, OPERANDS(out, in), SUMS(0), MAXIMA(0))
