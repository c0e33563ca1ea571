#include "codelets/gauge/stout.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include "codelets/site/define.h"
#include "codelets/site/exponential.h"
#include "codelets/site/paths.h"

/* Adds the staple and the three rectangles on one side. Sharing their common links takes 11 products, not 14.
 */
LARGE_SITE_FUNCTION matrix add_improved_staple(matrix sum, const struct lt_stout *op, const struct site *site,
                                               int mu, int nu, int sign)
{
    const struct lt_operand *u = &op->gauge;
    const struct shift aside = moved(here(), nu, sign), ahead = moved(here(), mu, 1),
                       behind = moved(here(), mu, -1);
    const real rectangle = splat(op->rectangle);

    /* All that starts with a step aside: the rectangle that overshoots, the tall one, and the staple. */
    matrix rest =
        product(multiple(rectangle, link_at(site, u, mu, aside)), link_at(site, u, mu, moved(aside, mu, 1)));
    rest = product(product(rest, adjoint(hop(site, u, nu, sign, moved(ahead, mu, 1)))),
                   adjoint(link_at(site, u, mu, ahead)));
    const matrix middle = multiple_plus(rectangle, staple(site, u, mu, nu, sign, aside),
                                        multiple(splat(op->plaquette), link_at(site, u, mu, aside)));
    rest = product_plus(middle, adjoint(hop(site, u, nu, sign, ahead)), rest);
    sum = product_plus(hop(site, u, nu, sign, here()), rest, sum);

    /* The rectangle that starts with a step back. */
    matrix back =
        product(multiple(rectangle, adjoint(link_at(site, u, mu, behind))), hop(site, u, nu, sign, behind));
    back = product(product(back, link_at(site, u, mu, moved(aside, mu, -1))), link_at(site, u, mu, aside));
    return product_plus(back, adjoint(hop(site, u, nu, sign, ahead)), sum);
}

SITE_FUNCTION matrix weighted_staples(const struct lt_stout *op, const struct site *site, int mu,
                                      bool improved)
{
    matrix staples = diagonal(0);
    NO_UNROLL
    for (int k = 0; k < op->dims - 1; k++) {
        if (!improved) {
            staples = add_staples(staples, site, &op->gauge, mu, transverse(mu, k));
            continue;
        }
        UNROLL_ON_GPU
        for (int sign = 1; sign >= -1; sign -= 2)
            staples = add_improved_staple(staples, op, site, mu, transverse(mu, k), sign);
    }
    return improved ? staples : multiple(splat(op->plaquette), staples);
}

SITE_FUNCTION generator own_generator(const struct site *site, const struct lt_operand *generators)
{
    generator x;
    load(x.e, one_member(GENERATOR_COMPONENTS, site->part), site, generators);
    return x;
}

SITE_FUNCTION void stout(const struct lt_stout *op, const struct site *site, bool improved)
{
    const int mu = site->part;
    if (mu >= op->dims) {
        store_link(own_link(site, &op->gauge, mu), site, &op->out, mu);
        return;
    }
    const matrix staples = weighted_staples(op, site, mu, improved), link = own_link(site, &op->gauge, mu);
    generator x = generator_of(product(staples, adjoint(link)));
    if (is_present(&op->before))
        x = generator_multiple_plus(splat(op->memory), own_generator(site, &op->before), x);
    if (is_present(&op->after))
        store(x.e, one_member(GENERATOR_COMPONENTS, mu), site, &op->after);
    store_link(product(exponential(x), link), site, &op->out, mu);
}

COST_FUNCTION stout_cost(const struct lt_stout *op, bool improved)
{
    const int products = 2 * (op->dims - 1) * (improved ? 11 : 2) + 2;
    return cost((products * (PRODUCT_FLOPS + MATRIX_REALS / 2.0) + EXPONENTIAL_FLOPS) * op->dims /
                    LT_DIRECTIONS,
                2 * member_bytes(&op->out, ELEMENTS) + member_bytes(&op->before, GENERATOR_COMPONENTS) +
                    member_bytes(&op->after, GENERATOR_COMPONENTS));
}

CODELET_VARIANT(stout_plain, stout, OPERANDS(4), SUMS(0), false)
CODELET_VARIANT(stout_improved, stout, OPERANDS(4), SUMS(0), true)

SITE_FUNCTION void flow_error_site(const struct lt_flow_error *op, const struct site *site)
{
    const generator x = generator_multiple_plus(
        splat(op->first_weight), own_generator(site, &op->first),
        generator_multiple(splat(op->second_weight), own_generator(site, &op->second)));
    const real distance2 =
        frobenius2(difference(product(exponential(x), own_link(site, &op->start, site->part)),
                              own_link(site, &op->end, site->part)));
    contribute(site, 0, choose(distance2 >= 0, distance2, splat((double)INFINITY)));
}

FIXED_COST(flow_error, EXPONENTIAL_FLOPS + PRODUCT_FLOPS + 5 * MATRIX_REALS,
           2 * (MATRIX_REALS + LT_GENERATOR_REALS))
SITE_CODELET(flow_error, lt_flow_error, OPERANDS(4), SUMS(0), MAXIMA(1))
