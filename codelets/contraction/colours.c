#include "codelets/contraction/colours.h"

#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void dot_density_site(const struct lt_dot_density *op, const struct site *site)
{
    cplx total = cplx_of(0);
    for (int k = 0; k < op->vectors; k++)
        total = plus(total, vector_dot(own_vector(site, &op->first, k), own_vector(site, &op->second, k)));
    store_complex(total, site, &op->out, 0);
}

COST_FUNCTION dot_density_cost(const struct lt_dot_density *op)
{
    return cost(8.0 * COLOURS * op->vectors, site_bytes(&op->out) + 2 * site_bytes(&op->first));
}

SITE_CODELET(dot_density, lt_dot_density, OPERANDS(out, first, second), SUMS(0), MAXIMA(0))

/* Three vectors lie in memory as the rows of a matrix do. */
SITE_FUNCTION void corner_determinant_site(const struct lt_corner_determinant *op, const struct site *site)
{
    const integer apart =
        (site->x ^ op->corner[LT_X]) | (site->y ^ op->corner[LT_Y]) | (global_z(site) ^ op->corner[LT_Z]);
    store_complex(choose_cplx((apart & 1) == 0, determinant(own_matrix(site, &op->in, 0)), cplx_of(0)), site,
                  &op->out, 0);
}

FIXED_COST(corner_determinant, 64, 2 + 2 * ELEMENTS)
SITE_CODELET(corner_determinant, lt_corner_determinant, OPERANDS(out, in), SUMS(0), MAXIMA(0))
