#include "codelets/contraction/waves.h"

#include "codelets/site/plane_wave.h"
#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void modulate_site(const struct lt_modulate *op, const struct site *site)
{
    const integer odd = ((site->x ^ op->origin[LT_X]) & (op->signs >> LT_X)) ^
                        ((site->y ^ op->origin[LT_Y]) & (op->signs >> LT_Y)) ^
                        ((global_z(site) ^ op->origin[LT_Z]) & (op->signs >> LT_Z)) ^
                        ((global_t(site) ^ op->origin[LT_T]) & (op->signs >> LT_T));
    const bool at_rest = (op->momentum[LT_X] | op->momentum[LT_Y] | op->momentum[LT_Z]) == 0;
    const cplx factor = scaled(choose((odd & 1) == 1, splat(-op->factor), splat(op->factor)),
                               at_rest ? cplx_of(1) : plane_wave_from(site, op->origin, op->momentum));
    colour_vector psi = own_vector(site, &op->field, site->part);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        psi.c[k] = times(factor, psi.c[k]);
    store_vector(psi, site, &op->field, site->part);
}

FIXED_COST(modulate, 70, 4 * COLOURS)
SITE_CODELET(modulate, lt_modulate, OPERANDS(field), SUMS(0), MAXIMA(0))

SITE_FUNCTION void fourier_site(const struct lt_fourier *op, const struct site *site)
{
    const cplx value =
        conjugate_times(plane_wave_from(site, op->origin, op->momenta[site->part / op->members]),
                        own_complex(site, &op->in, site->part % op->members));
    contribute(site, 0, value.re);
    contribute(site, 1, value.im);
}

FIXED_COST(fourier, 60, 2)
SITE_CODELET(fourier, lt_fourier, OPERANDS(in), SUMS(2), MAXIMA(0))
