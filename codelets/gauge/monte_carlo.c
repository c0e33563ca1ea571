#include "codelets/gauge/monte_carlo.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include "codelets/site/random.h"
#include "codelets/site/su2.h"
#include <lattask/site/define.h>
#include <lattask/site/paths.h>
#include <lattask/site/series.h>

SITE_FUNCTION void staple_sum_site(const struct lt_staple_sum *op, const struct site *site)
{
    store_matrix(staple_sum(site, su3_links(&op->gauge), op->mu, LT_DIRECTIONS), site, &op->staples, 0);
}

FIXED_COST(staple_sum, 6 * STAPLE_FLOPS, (1 + 7 * 2.0 / 3) * MATRIX_REALS)
SITE_CODELET(staple_sum, lt_staple_sum, OPERANDS(staples, gauge), SUMS(0), MAXIMA(0))

/* Draws x from sqrt(1 - x^2) exp(alpha x), by Kennedy and Pendleton's method or, where alpha is too small for
 * that, from flat proposals. Either accepts over a third, so no lane will ever run out of attempts. */
SITE_FUNCTION real draw_half_trace(const struct site *site, struct random_stream stream, real alpha)
{
    enum { MAX_ATTEMPTS = 200 };
    const mask flat = alpha < splat(0.75);
    mask waiting = site->is_real & (alpha >= 0);
    real x = splat(1);
    for (uint32_t attempt = 1; attempt <= MAX_ATTEMPTS && any_lane(waiting); attempt++) {
        real r[4];
        draw_uniform(r, site, stream, attempt);
        const real cosine = unit_phase(r[1] - splat(0.5)).re, log_r2 = logarithm(r[2]);
        const real lambda2 = multiply_add(cosine * cosine, log_r2, logarithm(r[0])) / (-2 * alpha);
        real proposal = 1 - 2 * lambda2;
        mask accepted = opposite(flat) & (r[3] * r[3] <= 1 - lambda2);
        if (any_lane(flat & waiting)) {
            proposal = choose(flat, 2 * r[0] - 1, proposal);
            accepted |= flat & (2 * log_r2 - logarithm(4 * r[0] * (1 - r[0])) <= 2 * alpha * (proposal - 1));
        }
        x = choose(accepted & waiting, proposal, x);
        waiting &= opposite(accepted);
    }
    return x;
}

/* An element of SU(2) with the weight exp(alpha Tr / 2). */
LARGE_SITE_FUNCTION su2 draw_su2(const struct site *site, struct random_stream stream, real alpha)
{
    const real x = draw_half_trace(site, stream, alpha);
    real r[4];
    draw_uniform(r, site, stream, 0);
    const real radius = root(larger(splat(0), (1 - x) * (1 + x))), height = 2 * r[0] - 1;
    const real girth = radius * root((1 - height) * (1 + height));
    return make_su2(make_cplx(x, radius * height), scaled(girth, unit_phase(r[1] - splat(0.5))));
}

SITE_FUNCTION void update_link(const struct lt_link_update *op, const struct site *site, bool heat)
{
    const matrix staples = own_matrix(site, &op->staples, 0);
    matrix link = own_su3_link(site, &op->gauge, op->mu);
    UNROLL
    for (int pair = 0; pair < ROW_PAIRS; pair++) {
        const su2 force = subgroup_force(link, staples, pair), to_minimum = su2_normalized(force);
        const struct random_stream stream = {op->seed, op->sweep, (uint32_t)(op->mu * ROW_PAIRS + pair)};
        const su2 beyond =
            heat ? draw_su2(site, stream, splat(op->beta * (2.0 / 3)) * su2_length(force)) : to_minimum;
        link = rotated(su2_product(beyond, to_minimum), link, pair);
    }
    store_matrix(reunitarized(link), site, &op->gauge, op->mu); /* or rounding would pile up along a chain */
}

SITE_FUNCTION void heat_bath_site(const struct lt_link_update *op, const struct site *site)
{
    update_link(op, site, true);
}

FIXED_COST(heat_bath, 1800, 3 * MATRIX_REALS)
SITE_CODELET(heat_bath, lt_link_update, OPERANDS(gauge, staples), SUMS(0), MAXIMA(0))

SITE_FUNCTION void overrelax_site(const struct lt_link_update *op, const struct site *site)
{
    update_link(op, site, false);
}

FIXED_COST(overrelax, 800, 3 * MATRIX_REALS)
SITE_CODELET(overrelax, lt_link_update, OPERANDS(gauge, staples), SUMS(0), MAXIMA(0))
