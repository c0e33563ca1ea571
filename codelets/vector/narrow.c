#include "codelets/vector/narrow.h"

#define WITH_HALF_PRECISION
#include "codelets/site/define.h"
#include "codelets/site/slices.h"

SITE_FUNCTION void largest_in_slices_site(const struct lt_largest_in_slices *op, const struct site *site)
{
    const struct slices in = slices_to_read(site, &op->in, is_by_vector(site));
    real largest = splat(0);
    for (int k = 0; k < op->in.view.rows / 2; k++) {
        cplx value;
        load_slice(&value, in, k, 1);
        largest =
            choose(modulus2(value) >= 0, larger_magnitude(larger_magnitude(largest, value.re), value.im),
                   splat((double)INFINITY));
    }
    contribute(site, 0, largest);
}

COST_FUNCTION largest_in_slices_cost(const struct lt_largest_in_slices *op)
{
    return cost(0, site_bytes(&op->in));
}

SITE_CODELET(largest_in_slices, lt_largest_in_slices, OPERANDS(1), SUMS(0), MAXIMA(1))

SITE_FUNCTION void narrow_slices_site(const struct lt_narrow_slices *op, const struct site *site)
{
    const struct slices out = slices_to_write(site, &op->out, PACKED ? *scalars_of(&op->largest) : 0);
    for (int k = 0; k < op->in.view.rows / 2; k++) {
        const cplx value = converted_component(site, &op->in, k);
        store_slice(&value, out, k, 1);
    }
}

COST_FUNCTION narrow_slices_cost(const struct lt_narrow_slices *op)
{
    return cost(0, site_bytes(&op->out) + site_bytes(&op->in));
}

SITE_CODELET(narrow_slices, lt_narrow_slices, OPERANDS(3), SUMS(0), MAXIMA(0))
