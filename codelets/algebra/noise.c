#include "codelets/algebra/noise.h"

#include "codelets/algebra/reals.h"
#include "codelets/site/random.h"
#include <lattask/site/define.h>
#include <lattask/site/series.h>

enum { DRAWN = 4 };

/* From uniform numbers to numbers of variance 1. Normal ones come in pairs, by Box and Muller's method. */
SITE_FUNCTION void shape(real *values, lattask_distribution distribution)
{
    UNROLL
    for (int k = 0; k < DRAWN; k += 2) {
        const cplx signs = make_cplx(choose(values[k] < splat(0.5), splat(-1), splat(1)),
                                     choose(values[k + 1] < splat(0.5), splat(-1), splat(1)));
        const cplx pair = distribution == LATTASK_Z2 ? signs
                                                     : scaled(root(-2 * logarithm(values[k])),
                                                              unit_phase(values[k + 1] - splat(0.5)));
        values[k] = pair.re;
        values[k + 1] = pair.im;
    }
}

/* From the coefficients of Gell-Mann's diagonal matrices, the third and the eighth, to the diagonal. */
SITE_FUNCTION void to_diagonal(real *pair)
{
    const real third = pair[0], eighth = pair[1] * splat(0.57735026918962576);
    pair[0] = eighth + third;
    pair[1] = eighth - third;
}

SITE_FUNCTION void noise_site(const struct lt_noise *op, const struct site *site)
{
    const struct random_stream stream = {op->seed, op->first_hit + (uint32_t)site->part, NOISE_USE};
    const bool is_algebra = op->kind == LATTASK_ALGEBRA;
    const double size_of_others = op->kind == LATTASK_SCALAR ? 1 : 0.70710678118654752;
    const real size = splat(is_algebra ? 0.5 : size_of_others);
    const int reals = op->reals;
    for (int first = 0; first < reals; first += DRAWN) {
        real values[DRAWN];
        draw_uniform(values, site, stream, (uint32_t)(first / DRAWN));
        shape(values, op->distribution);
        if (is_algebra && first + DRAWN == reals)
            to_diagonal(&values[DRAWN - 2]);
        UNROLL
        for (int k = 0; k < DRAWN; k++)
            if (first + k < reals)
                store_real(own_real(site, &op->out, first + k), size * values[k]);
    }
}

COST_FUNCTION noise_cost(const struct lt_noise *op)
{
    return cost(60 * op->reals, op->reals * member_bytes(&op->out, 1) / 2);
}

SITE_CODELET(noise, lt_noise, OPERANDS(out), SUMS(0), MAXIMA(0))
