#include "codelets/staggered/narrow_links.h"

#define WITH_HALF_PRECISION
#include "codelets/site/segments.h"
#include "codelets/staggered/stored_link.h"
#include <lattask/site/define.h>

SITE_FUNCTION void narrow_row(struct segments out, int first, const struct lt_narrow_links *op,
                              int first_wide)
{
    cplx row[COLOURS];
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        row[k] = converted_component(out.site, &op->in, first_wide + k);
#if PACKED
    if (LT_COARSE_IN_HALF(op->form)) {
        store_coarse_segment(row, out, first);
        return;
    }
#endif
    store_segment(row, out, first, COLOURS);
}

SITE_FUNCTION void narrow_links_site(const struct lt_narrow_links *op, const struct site *site)
{
    const struct segments out = segments_to_write(site, &op->out, PACKED ? *scalars_of(&op->largest) : 0);
    const struct lt_link_form form = op->form;
    const int rows = form.reals / COLOURS, row_components = LT_DIRECTION_COMPONENTS(form, PACKED) / rows;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        for (int row = 0; row < rows; row++)
            narrow_row(out, first_component(form, mu, 0) + row * row_components, op,
                       mu * form.reals + row * COLOURS);
        if (form.reals == LT_U3_REALS) {
            const cplx arguments = converted_component(site, &op->in, (mu + 1) * form.reals - 1);
            store_segment(&arguments, out, first_component(form, mu, 2), 1);
        }
    }
}

COST_FUNCTION narrow_links_cost(const struct lt_narrow_links *op)
{
    return cost(0, site_bytes(&op->out) + site_bytes(&op->in));
}

SITE_CODELET(narrow_links, lt_narrow_links, OPERANDS(out, in, largest), SUMS(0), MAXIMA(0))
