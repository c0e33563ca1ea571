#include "codelets/algebra/narrow.h"

#define WITH_HALF_PRECISION
#include "codelets/site/segments.h"
#include <lattask/site/define.h>

SITE_FUNCTION void largest_in_segments_site(const struct lt_largest_in_segments *op, const struct site *site)
{
    const struct segments in = segments_to_read(site, &op->in, is_by_vector(&op->in));
    real largest = splat(0);
    for (int k = 0; k < op->in.view.rows / 2; k++) {
        cplx value;
        load_segment(&value, in, k, 1);
        largest =
            choose(modulus2(value) >= 0, larger_magnitude(larger_magnitude(largest, value.re), value.im),
                   splat((double)INFINITY));
    }
    contribute(site, 0, largest);
}

COST_FUNCTION largest_in_segments_cost(const struct lt_largest_in_segments *op)
{
    return cost(0, site_bytes(&op->in));
}

SITE_CODELET(largest_in_segments, lt_largest_in_segments, OPERANDS(in), SUMS(0), MAXIMA(1))

SITE_FUNCTION void narrow_segments_site(const struct lt_narrow_segments *op, const struct site *site)
{
    const struct segments out = segments_to_write(site, &op->out, PACKED ? *scalars_of(&op->largest) : 0);
    for (int k = 0; k < op->in.view.rows / 2; k++) {
        const cplx value = converted_component(site, &op->in, k);
        store_segment(&value, out, k, 1);
    }
}

COST_FUNCTION narrow_segments_cost(const struct lt_narrow_segments *op)
{
    return cost(0, site_bytes(&op->out) + site_bytes(&op->in));
}

SITE_CODELET(narrow_segments, lt_narrow_segments, OPERANDS(out, in, largest), SUMS(0), MAXIMA(0))
