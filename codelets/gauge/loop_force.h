/* The improved action's force on a link, from the loops that rectangles.h describes, for site functions. */
#ifndef LT_CODELETS_GAUGE_LOOP_FORCE_H
#define LT_CODELETS_GAUGE_LOOP_FORCE_H

#include "codelets/gauge/rectangles.h"
#include <lattask/site/paths.h>

/* With T_nu carrying a loop one step ahead along nu, the loops on this link add up to
 *
 *     sum_nu [S - T_nu (S + (1 - T_nu) H(nu, mu))]  +  T_mu sum_nu (1 - T_nu) H(mu, nu). */
SITE_FUNCTION generator loop_force(const struct site *site, struct links u,
                                   const struct lattask_stencil *loops, int mu, int dims)
{
    const struct shift behind = moved(here(), mu, -1);
    generator own = {{cplx_of(0)}}, from_behind = own;
    NO_UNROLL
    for (int k = 0; k < dims - 1; k++) {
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

#endif
