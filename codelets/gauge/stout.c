#include "codelets/gauge/stout.h"

#include "codelets/gauge/rectangles.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include "codelets/site/define.h"
#include "codelets/site/exponential.h"
#include "codelets/site/paths.h"

SITE_FUNCTION generator staple_force(const struct lt_stout *op, const struct site *site, int mu)
{
    const struct links u = su3_links(&op->gauge);
    matrix staples = diagonal(0);
    NO_UNROLL
    for (int k = 0; k < op->dims - 1; k++)
        staples = add_staples(staples, site, plane_of(u, mu, transverse(mu, k)));
    return generator_multiple(splat(op->plaquette),
                              generator_of(product_with_adjoint(staples, link_at(site, u, mu, here()))));
}

/* With T_nu carrying a loop one step ahead along nu, the loops on this link add up to
 *
 *     sum_nu [S - T_nu (S + (1 - T_nu) H(nu, mu))]  +  T_mu sum_nu (1 - T_nu) H(mu, nu). */
SITE_FUNCTION generator loop_force(const struct lt_stout *op, const struct site *site, int mu)
{
    const struct links u = su3_links(&op->gauge);
    const struct lt_operand *loops = &op->loops;
    const struct shift behind = moved(here(), mu, -1);
    generator own = {{cplx_of(0)}}, from_behind = own;
    NO_UNROLL
    for (int k = 0; k < op->dims - 1; k++) {
        const int nu = transverse(mu, k), plane = mu < nu ? nu * (nu - 1) / 2 + mu : mu * (mu - 1) / 2 + nu;
        const int s = LT_LOOPS_PER_PLANE * plane, wide = s + (mu < nu ? LT_ALONG_MU : LT_ALONG_NU),
                  tall = s + (mu < nu ? LT_ALONG_NU : LT_ALONG_MU);
        const real sign = splat(mu < nu ? 1 : -1);
        const struct shift below = moved(here(), nu, -1), far_below = moved(here(), nu, -2),
                           behind_below = moved(behind, nu, -1);

        generator lower =
            carried(generator_at(site, loops, tall, far_below), link_at(site, u, nu, far_below));
        lower = generator_difference(generator_at(site, loops, tall, below), lower);
        lower = generator_multiple_plus(sign, generator_at(site, loops, s, below), lower);
        own = generator_difference(generator_multiple_plus(sign, generator_at(site, loops, s, here()), own),
                                   carried(lower, link_at(site, u, nu, below)));
        from_behind = generator_difference(
            generator_sum(from_behind, generator_at(site, loops, wide, behind)),
            carried(generator_at(site, loops, wide, behind_below), link_at(site, u, nu, behind_below)));
    }
    return generator_sum(own, carried(from_behind, link_at(site, u, mu, behind)));
}

SITE_FUNCTION generator own_generator(const struct site *site, const struct lt_operand *generators)
{
    return generator_at(site, generators, site->part, here());
}

/* Unpolished, rebuilt third rows would let rounding errors grow from step to step. */
SITE_FUNCTION matrix stepped_link(generator x, const struct site *site, const struct lt_operand *gauge)
{
    return polished(product(exponential(x), link_at(site, su3_links(gauge), site->part, here())));
}

SITE_FUNCTION void stout(const struct lt_stout *op, const struct site *site, bool improved)
{
    const int mu = site->part;
    if (mu >= op->dims) {
        store_link(own_link(site, &op->gauge, mu), site, &op->out, mu);
        return;
    }
    generator x = improved ? loop_force(op, site, mu) : staple_force(op, site, mu);
    if (is_present(&op->before))
        x = generator_multiple_plus(splat(op->memory), own_generator(site, &op->before), x);
    if (is_present(&op->after))
        store_generator(x, site, &op->after, mu);
    const matrix link = stepped_link(x, site, &op->gauge);
    if (is_present(&op->after))
        store_two_rows(link, site, &op->out, COLOURS * mu);
    else
        store_link(link, site, &op->out, mu);
}

COST_FUNCTION stout_cost(const struct lt_stout *op, bool improved)
{
    const int planes = op->dims - 1;
    const double force =
        improved ? (3 * planes + 1) * CARRY_FLOPS : 2 * planes * STAPLE_FLOPS + PRODUCT_FLOPS;
    return cost((force + EXPONENTIAL_FLOPS + PRODUCT_FLOPS) * op->dims / LT_DIRECTIONS,
                ((op->after.field != NULL ? 4 : 5) * site_bytes(&op->out) / COLOURS + site_bytes(&op->loops) +
                 site_bytes(&op->before) + site_bytes(&op->after)) /
                    LT_DIRECTIONS);
}

CODELET_VARIANT(stout_plain, stout, OPERANDS(5), SUMS(0), false)
CODELET_VARIANT(stout_improved, stout, OPERANDS(5), SUMS(0), true)

SITE_FUNCTION void flow_error_site(const struct lt_flow_error *op, const struct site *site)
{
    const generator x = generator_multiple_plus(
        splat(op->first_weight), own_generator(site, &op->first),
        generator_multiple(splat(op->second_weight), own_generator(site, &op->second)));
    const real distance2 =
        frobenius2(difference(stepped_link(x, site, &op->start), own_link(site, &op->end, site->part)));
    contribute(site, 0, choose(distance2 >= 0, distance2, splat((double)INFINITY)));
}

FIXED_COST(flow_error, EXPONENTIAL_FLOPS + PRODUCT_FLOPS + 5 * MATRIX_REALS,
           2 * (MATRIX_REALS + LT_GENERATOR_REALS))
SITE_CODELET(flow_error, lt_flow_error, OPERANDS(4), SUMS(0), MAXIMA(1))
