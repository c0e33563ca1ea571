/* The signs that staggered links carry. */
#ifndef LT_CODELETS_STAGGERED_SIGNS_H
#define LT_CODELETS_STAGGERED_SIGNS_H

#include <lattask/site/site.h>

/* For a hop from this site along mu: the boundary's sign, times MILC's phase. That is eta_t = 1,
 * eta_x = (-1)^t, eta_y = (-1)^(t + x), eta_z = (-1)^(t + x + y). */
SITE_FUNCTION real hop_sign(const struct site *site, int mu, int distance, bool antiperiodic)
{
    const int t = global_t(site);
    const bool flipped = antiperiodic && (t + distance < 0 || t + distance >= site->launch->tile.dims[LT_T]);
    const integer exponent =
        (site->x & (mu == LT_Y || mu == LT_Z)) + (site->y & (mu == LT_Z)) + (mu == LT_T ? flipped : t);
    return choose((exponent & 1) == 1, splat(-1), splat(1));
}

#endif
