#include "codelets/subspace/bundles.h"

#include "codelets/site/by_elements.h"
#include "codelets/site/plane_wave.h"
#include <lattask/site/fields.h>

/* One colour at one site. Its alignment lets a GPU's thread store 16 bytes at a time. */
struct __attribute__((aligned(16))) bundled_colour {
    number re[LATTASK_PANEL], im[LATTASK_PANEL];
};

/* Counted through the whole bundle. */
SITE_FUNCTION ptrdiff_t bundled_site(const struct site *site, int panel, int x, int y)
{
    const struct lt_tile *tile = &site->launch->tile;
    const struct lt_planes *planes = &site->launch->planes;
    const ptrdiff_t slice = panel * (planes->t_end - planes->t_begin) + site->block.t - planes->t_begin,
                    corner = (slice * tile->z_extent + site->block.z) * LT_CORNERS +
                             (2 * site->block.parity + (y & 1));
    return corner * (tile->plane_sites / 2) + ((y >> 1) * (tile->dims[LT_X] / 2) + (x >> 1));
}

SITE_FUNCTION void bundle_panel_site(const struct lt_bundle_panel *op, const struct site *site)
{
    cplx values[LATTASK_PANEL];
    UNROLL
    for (int i = 0; i < LATTASK_PANEL; i++)
        values[i] = own_complex(site, &op->in, i * COLOURS + site->part);
    if ((op->momentum[LT_X] | op->momentum[LT_Y] | op->momentum[LT_Z]) != 0) {
        const cplx wave = plane_wave(site, op->momentum);
        UNROLL
        for (int i = 0; i < LATTASK_PANEL; i++)
            values[i] = times(wave, values[i]);
    }
    EACH_LANE (lane) {
        struct bundled_colour colour;
        UNROLL
        for (int i = 0; i < LATTASK_PANEL; i++) {
            colour.re[i] = LANE(values[i].re, lane);
            colour.im[i] = LANE(values[i].im, lane);
        }
        const ptrdiff_t at =
            bundled_site(site, op->panel, (int)LANE(site->x, lane), (int)LANE(site->y, lane));
        if (LANE(site->is_real, lane))
            ((struct bundled_colour *)op->bundle.values)[at * COLOURS + site->part] = colour;
    }
}

FIXED_COST(bundle_panel, 0, 4 * LATTASK_PANEL)
SITE_CODELET(bundle_panel, lt_bundle_panel, OPERANDS(in, bundle), SUMS(0), MAXIMA(0))

SITE_FUNCTION void add_corners_elements(const struct lt_add_corners *op, int part, int first)
{
    const ptrdiff_t block = op->elements, parity = part % 2, slice = part / 2 / op->pattern_count;
    const int pattern = op->patterns[part / 2 % op->pattern_count];
    number *to = (number *)op->slices.values + part * block + first;
    const number *from =
        (const number *)op->corners.values + (slice * op->z_extent * LT_CORNERS + 2 * parity) * block + first;
    real sum = op->z_origin > 0 ? load_real(to) : splat(0);
    for (int z = op->z_origin; z < op->z_origin + op->z_extent; z++, from += LT_CORNERS * block) {
        const int sign = pattern >> 1 & z & 1 ? -1 : 1;
        sum = multiply_add(splat(sign), load_real(from), sum);
        sum = multiply_add(splat(pattern & 1 ? -sign : sign), load_real(from + block), sum);
    }
    store_real(to, sum);
}

COST_FUNCTION add_corners_cost(const struct lt_add_corners *op)
{
    const double terms = 2.0 * op->z_extent * op->elements;
    return cost(terms, terms * op->number_bytes);
}

ELEMENT_CODELET(add_corners, lt_add_corners, OPERANDS(slices, corners))
