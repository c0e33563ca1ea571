#include "codelets/gauge/fixing.h"

#define GPU_RESIDENT_BLOCKS 3
#include "codelets/site/su2.h"
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

/* The sum S of g(x + mu) U_mu(x)^dagger and g(x - mu) U_mu(x - mu), so that the site's links add up to g(x)
 * S^dagger. */
SITE_FUNCTION matrix surroundings(const struct site *site, const struct lattask_stencil *gauge,
                                  const struct lattask_stencil *g, int dims, bool has_g)
{
    matrix total = diagonal(0);
    UNROLL_ON_GPU
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        if (mu == dims)
            break;
        const struct shift ahead = moved(here(), mu, 1), behind = moved(here(), mu, -1);
        const matrix forward = link_at(site, su3_links(gauge), mu, here());
        total = sum(total, has_g ? su3_product_with_adjoint(link_at(site, su3_links(g), 0, ahead), forward)
                                 : adjoint(forward));
        const matrix backward = link_at(site, su3_links(gauge), mu, behind);
        total = sum(total, has_g ? su3_product(link_at(site, su3_links(g), 0, behind), backward) : backward);
    }
    return total;
}

/* About r to the power omega for a small rotation r, and less for a large one, so that it never loses. */
SITE_FUNCTION su2 overshot(su2 r, real omega)
{
    const real along = r.a.re * r.a.re, across = multiply_add(r.a.im, r.a.im, modulus2(r.b)),
               stretch = multiply_add(omega, along, across);
    return su2_normalized(
        make_su2(make_cplx((along + across) * r.a.re, stretch * r.a.im), scaled(stretch, r.b)));
}

/* By diag(z, z, 1 / z^2), of which the third row is left to follow. The curvature is a bound, so it never
 * loses. */
SITE_FUNCTION matrix with_best_phase(matrix g, matrix around, real omega)
{
    const cplx upper = plus(dot(ROW(around, 0), ROW(g, 0)), dot(ROW(around, 1), ROW(g, 1))),
               lower = dot(ROW(around, 2), ROW(g, 2));
    const real curvature =
        multiply_add(splat(4), root(modulus2(lower)), root(modulus2(upper))) + splat(EPSILON);
    const cplx z = make_cplx(curvature, omega * multiply_add(splat(2), lower.im, -upper.im));
    return complex_multiple(scaled(1 / root(modulus2(z)), z), g);
}

/* The three SU(2) subgroups have nine generators, of which the diagonal ones are not independent. Three
 * reflections in their plane would leave one direction as it is, and it would then hardly converge for an
 * omega near 2. So only the first subgroup turns along its diagonal, and a phase does the rest. */
SITE_FUNCTION void relax_gauge_site(const struct lt_relax_gauge *op, const struct site *site)
{
    if (scalars_of(&op->running)[global_t(site)] == 0)
        return;
    const matrix around = surroundings(site, &op->gauge, &op->others, op->dims, true);
    matrix g = own_su3_link(site, &op->g, 0);
    UNROLL
    for (int pair = 0; pair < ROW_PAIRS; pair++) {
        su2 best = subgroup_force(g, around, pair);
        best.a.im = pair == 0 ? best.a.im : splat(0);
        g = rotated(overshot(best, splat(op->omega)), g, pair);
    }
    store_matrix(polished(with_best_phase(g, around, splat(op->omega))), site, &op->g, 0);
}

COST_FUNCTION relax_gauge_cost(const struct lt_relax_gauge *op)
{
    return cost(2 * op->dims * (PRODUCT_FLOPS + MATRIX_REALS) + 700,
                (2 * op->dims + 2) * member_bytes(&op->g, 2 * COLOURS) + site_bytes(&op->g));
}

SITE_CODELET(relax_gauge, lt_relax_gauge, OPERANDS(g, others, gauge, running), SUMS(0), MAXIMA(0))

SITE_FUNCTION void gauge_theta_site(const struct lt_gauge_theta *op, const struct site *site)
{
    const bool has_g = is_present(&op->g.local);
    const matrix around = surroundings(site, &op->gauge, &op->g, op->dims, has_g),
                 links = has_g ? product_with_adjoint(link_at(site, su3_links(&op->g), 0, here()), around)
                               : adjoint(around);
    contribute(site, 0, trace(links).re);
    contribute(site, 1, 4 * frobenius2(traceless_antihermitian(links)));
}

COST_FUNCTION gauge_theta_cost(const struct lt_gauge_theta *op)
{
    return cost((2 * op->dims + 1) * (PRODUCT_FLOPS + MATRIX_REALS),
                (op->dims + 1) * member_bytes(&op->gauge.local, 2 * COLOURS));
}

SITE_CODELET(gauge_theta, lt_gauge_theta, OPERANDS(gauge, g), SUMS(2), MAXIMA(0))
