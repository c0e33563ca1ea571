#include "codelets/gauge/topology.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

LARGE_SITE_FUNCTION matrix clover_strength(const struct site *site, const struct lattask_stencil *gauge,
                                           int mu, int nu)
{
    const matrix ahead = traceless_antihermitian(leaves_ahead(site, su3_links(gauge), mu, nu));
    const matrix behind = traceless_antihermitian(leaves_behind(site, su3_links(gauge), mu, nu));
    return multiple(splat(0.25), sum(ahead, behind));
}

LARGE_SITE_FUNCTION matrix walked(matrix path, const struct site *site, const struct lattask_stencil *gauge,
                                  struct shift from, int mu, int steps)
{
    NO_UNROLL
    for (int step = 0; step < steps; step++)
        path = su3_product(path, link_at(site, su3_links(gauge), mu, moved(from, mu, step)));
    NO_UNROLL
    for (int step = 0; step > steps; step--)
        path = su3_product_with_adjoint(path, link_at(site, su3_links(gauge), mu, moved(from, mu, step - 1)));
    return path;
}

/* The loop of m steps along mu, n along nu, and back. */
SITE_FUNCTION matrix leaf(const struct site *site, const struct lattask_stencil *gauge, int mu, int m, int nu,
                          int n)
{
    matrix path = diagonal(1);
    struct shift at = here();
    NO_UNROLL
    for (int side = 0; side < 4; side++) {
        const int along = side % 2 ? nu : mu, steps = (side % 2 ? n : m) * (side < 2 ? 1 : -1);
        path = walked(path, site, gauge, at, along, steps);
        at = moved(at, along, steps);
    }
    return path;
}

/* Of the m x n clover, for k5 = 1/180. An oblong one shares its weight with the n x m. */
SITE_FUNCTION double five_loop_weight(int m, int n)
{
    const double k5 = 1.0 / 180;
    switch (m * n) {
    case 1:
        return 19.0 / 9 - 55 * k5;
    case 2:
        return (64 * k5 - 32.0 / 45) / 2;
    case 3:
        return (1.0 / 15 - 6 * k5) / 2;
    case 4:
        return 1.0 / 36 - 16 * k5;
    default:
        return m == n ? k5 : 0;
    }
}

LARGE_SITE_FUNCTION matrix five_loop_strength(const struct site *site, const struct lattask_stencil *gauge,
                                              int mu, int nu)
{
    matrix loops = diagonal(0);
    NO_UNROLL
    for (int shape = 0; shape < 9; shape++) {
        const int m = 1 + shape / 3, n = 1 + shape % 3;
        const double weight = five_loop_weight(m, n) / 4;
        if (weight == 0)
            continue;
        NO_UNROLL
        for (int quadrant = 0; quadrant < 4; quadrant++) {
            const int mu_sign = quadrant % 2 ? -1 : 1, nu_sign = quadrant / 2 ? -1 : 1;
            loops = multiple_plus(splat(mu_sign * nu_sign * weight),
                                  leaf(site, gauge, mu, mu_sign * m, nu, nu_sign * n), loops);
        }
    }
    return traceless_antihermitian(loops);
}

SITE_FUNCTION void topology(const struct lt_topology *op, const struct site *site, bool five_loop)
{
    const int k = site->part, i = (k + 1) % 3, j = (k + 2) % 3;
    const matrix electric = five_loop ? five_loop_strength(site, &op->gauge, k, LT_T)
                                      : clover_strength(site, &op->gauge, k, LT_T);
    const matrix magnetic =
        five_loop ? five_loop_strength(site, &op->gauge, i, j) : clover_strength(site, &op->gauge, i, j);
    contribute(site, 0, frobenius2(electric) + frobenius2(magnetic));
    contribute(site, 1, overlap(electric, magnetic));
}

COST_FUNCTION topology_cost(const struct lt_topology *op, bool five_loop)
{
    return cost(2 * ((five_loop ? 208 : 10) * PRODUCT_FLOPS + (five_loop ? 58 : 8) * MATRIX_REALS),
                2 * site_bytes(&op->gauge.local) / COLOURS / LT_DUAL_PAIRS);
}

CODELET_VARIANT(clover_topology, topology, OPERANDS(gauge), SUMS(2), false)
CODELET_VARIANT(five_loop_topology, topology, OPERANDS(gauge), SUMS(2), true)
