#include "codelets/staggered/narrow_links.h"

#define WITH_HALF_PRECISION
#include "codelets/site/segments.h"
#include "codelets/staggered/stored_link.h"
#include <lattask/site/define.h>

SITE_FUNCTION bool has_coarse_source(const struct lt_narrow_links *op)
{
    return LT_IS_COARSE(op->form, op->in.view.bits < 64);
}

/* Rows are numbered through both links of the direction that starts at component `first`. */
SITE_FUNCTION void load_source_row(cplx *out, const struct lt_narrow_links *op, const struct site *site,
                                   int first, int row)
{
#if PACKED
    if (has_coarse_source(op)) {
        const cplx stored[2] = {converted_component(site, &op->in, first + 2 * row),
                                converted_component(site, &op->in, first + 2 * row + 1)};
        unpack_coarse_steps(out, stored);
        UNROLL
        for (int k = 0; k < COLOURS; k++)
            out[k] = scaled(splat(COARSE_STEP), out[k]);
        return;
    }
#endif
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        out[k] = converted_component(site, &op->in, first + COLOURS * row + k);
}

SITE_FUNCTION void narrow_links_site(const struct lt_narrow_links *op, const struct site *site)
{
    const double largest = PACKED && !has_coarse_source(op) ? *scalars_of(&op->largest) : COARSE_LIMIT;
    const struct segments out = segments_to_write(site, &op->out, largest);
    const struct lt_link_form form = op->form;
    const int source_components = LT_DIRECTION_COMPONENTS(form, op->in.view.bits < 64);
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        for (int row = 0; row < form.reals / COLOURS; row++) {
            cplx elements[COLOURS];
            load_source_row(elements, op, site, mu * source_components, row);
            store_link_row(elements, out, form, first_component(form, mu, 0) + row * row_components(form));
        }
        if (form.reals == LT_U3_REALS) {
            const cplx arguments = converted_component(site, &op->in, (mu + 1) * source_components - 1);
            store_segment(&arguments, out, first_component(form, mu, 2), 1);
        }
    }
}

COST_FUNCTION narrow_links_cost(const struct lt_narrow_links *op)
{
    return cost(0, site_bytes(&op->out) + site_bytes(&op->in));
}

SITE_CODELET(narrow_links, lt_narrow_links, OPERANDS(out, in, largest), SUMS(0), MAXIMA(0))
