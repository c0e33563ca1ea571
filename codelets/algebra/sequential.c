#include "codelets/algebra/sequential.h"

#include "codelets/site/plane_wave.h"
#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void sequential_vector_site(const struct lt_sequential *op, const struct site *site)
{
    colour_vector psi = zero_vector();
    if (global_t(site) == op->time) {
        const integer exponent = (site->x & op->gamma >> LT_X) + (site->y & op->gamma >> LT_Y) +
                                 ((global_z(site) & op->gamma >> LT_Z) + (op->time & op->gamma >> LT_T));
        const cplx phase =
            scaled(choose((exponent & 1) == 1, splat(-1), splat(1)), plane_wave(site, op->momentum));
        psi = own_vector(site, &op->in, site->part);
        UNROLL
        for (int k = 0; k < COLOURS; k++)
            psi.c[k] = times(phase, psi.c[k]);
    }
    store_vector(psi, site, &op->out, site->part);
}

FIXED_COST(sequential_vector, 0, LT_VECTOR_REALS)
SITE_CODELET(sequential_vector, lt_sequential, OPERANDS(out, in), SUMS(0), MAXIMA(0))

SITE_FUNCTION void sequential_spinor_site(const struct lt_sequential *op, const struct site *site)
{
    spinor psi = zero_spinor();
    if (global_t(site) == op->time) {
        const cplx phase = plane_wave(site, op->momentum);
        psi = gamma_times_spinor(gamma_number(op->gamma), own_spinor(site, &op->in, site->part));
        UNROLL
        for (int k = 0; k < SPIN_COLOURS; k++)
            psi.c[k] = times(phase, psi.c[k]);
    }
    store_spinor(psi, site, &op->out, site->part);
}

FIXED_COST(sequential_spinor, 0, LT_SPINOR_REALS)
SITE_CODELET(sequential_spinor, lt_sequential, OPERANDS(out, in), SUMS(0), MAXIMA(0))
