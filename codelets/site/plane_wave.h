/* The phase of a momentum at a site. */
#ifndef LT_CODELETS_SITE_PLANE_WAVE_H
#define LT_CODELETS_SITE_PLANE_WAVE_H

#include <lattask/site/series.h>
#include <lattask/site/site.h>

/* exp(i p x), for whole numbers of waves along x, y and z, from 0 to below the extents. x counts from
 * `origin`. */
SITE_FUNCTION cplx plane_wave_from(const struct site *site, const int *origin, const int *momentum)
{
    const int *dims = site->launch->tile.dims;
    real turns = splat(0);
    EACH_LANE (lane) {
        const int at[] = {(int)LANE(site->x, lane), (int)LANE(site->y, lane), global_z(site)};
        for (int mu = LT_X; mu < LT_T; mu++)
            LANE(turns, lane) +=
                (number)((at[mu] + dims[mu] - origin[mu]) * momentum[mu] % dims[mu]) / (number)dims[mu];
    }
    for (int mu = LT_X; mu < LT_T; mu++)
        turns = choose(turns > splat(0.5), turns - 1, turns);
    return unit_phase(turns);
}

SITE_FUNCTION cplx plane_wave(const struct site *site, const int *momentum)
{
    const int origin[] = {0, 0, 0};
    return plane_wave_from(site, origin, momentum);
}

#endif
