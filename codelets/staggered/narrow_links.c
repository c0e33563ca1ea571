#include "codelets/staggered/narrow_links.h"

#define WITH_HALF_PRECISION
#include "codelets/site/define.h"
#include "codelets/site/slices.h"
#include "codelets/staggered/link_form.h"

/* A site has one such slice for each real of a link. */
enum { SLICE = LT_SITE_LINKS / 2 };

SITE_FUNCTION void largest_in_links_site(const struct lt_largest_in_links *op, const struct site *site)
{
    const struct slices links = slices_to_read(site, &op->links);
    real largest = splat(0);
    for (int k = 0; k < op->reals * SLICE; k++) {
        cplx value;
        load_slice(&value, links, k, 1);
        largest =
            choose(modulus2(value) >= 0, larger(largest, larger(magnitude(value.re), magnitude(value.im))),
                   splat((double)INFINITY));
    }
    contribute(site, 0, largest);
}

COST_FUNCTION largest_in_links_cost(const struct lt_largest_in_links *op)
{
    return cost(0, site_bytes(&op->links));
}

SITE_CODELET(largest_in_links, lt_largest_in_links, OPERANDS(1), SUMS(0), MAXIMA(1))

SITE_FUNCTION void narrow_links_site(const struct lt_narrow_links *op, const struct site *site)
{
    const struct slices out = slices_to_write(site, &op->out, PACKED ? *scalars_of(&op->largest) : 0);
    for (int slice = 0; slice < op->reals; slice++) {
        cplx values[SLICE];
        load_converted(values, one_member(SLICE, slice), site, &op->in);
        store_slice(values, out, slice * SLICE, SLICE);
    }
}

COST_FUNCTION narrow_links_cost(const struct lt_narrow_links *op)
{
    return cost(0, site_bytes(&op->out) + site_bytes(&op->in));
}

SITE_CODELET(narrow_links, lt_narrow_links, OPERANDS(3), SUMS(0), MAXIMA(0))
