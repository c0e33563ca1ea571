#include "tests/kernels/site/stray.h"

#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void stray_site(const struct stray *op, const struct site *site)
{
    const struct shift by = {op->by[LT_X], op->by[LT_Y], op->by[LT_Z], op->by[LT_T]};
    const struct lattask_stencil *in = op->reads_out ? (const struct lattask_stencil *)op : &op->in;
    const real value = scalar_at(site, in, op->member, by);
    store_scalar(value, site, &op->out, 0);
    contribute(site, op->sum, value);
}

FIXED_COST(stray, 0, 2)
SITE_CODELET(stray, stray, OPERANDS(SCALAR(out), in), SUMS(1), MAXIMA(0))
