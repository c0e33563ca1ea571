#include "codelets/wilson/flux.h"

#include <lattask/site/define.h>
#include <lattask/site/gamma.h>

SITE_FUNCTION void flux_site(const struct lt_flux *op, const struct site *site)
{
    cplx psi[SPIN_COLOURS];
    load(psi, one_member(SPIN_COLOURS, site->part), site, &op->in);
    real norm = splat(0), flux = splat(0);
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k += COLOURS) {
        norm += length2(&psi[k]);
        flux += real_dot(&psi[k], &psi[(k + HALF_SPINOR) % SPIN_COLOURS]);
    }
    contribute(site, 0, norm);
    contribute(site, 1, flux);
}

FIXED_COST(flux, 8 * SPIN_COLOURS, 2 * SPIN_COLOURS)
SITE_CODELET(flux, lt_flux, OPERANDS(in), SUMS(2), MAXIMA(0))
