#include "codelets/gauge/project.h"

#include "codelets/site/define.h"
#include "codelets/site/paths.h"
#include "codelets/site/series.h"
#include "codelets/site/su2.h"

SITE_FUNCTION void reunitarize_site(const struct lt_project *op, const struct site *site)
{
    const matrix out = is_present(&op->in) ? reunitarized(own_link(site, &op->in, site->part)) : diagonal(1);
    store_link(out, site, &op->out, site->part);
}

FIXED_COST(reunitarize, 130, 2 * MATRIX_REALS)
SITE_CODELET(reunitarize, lt_project, OPERANDS(2), SUMS(0), MAXIMA(0))

SITE_FUNCTION matrix inverse_adjoint(matrix a)
{
    matrix m;
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        conjugate_cross(ROW(m, i), ROW(a, (i + 1) % COLOURS), ROW(a, (i + 2) % COLOURS));
    const cplx det = dot(ROW(m, 0), ROW(a, 0)), factor = scaled(1 / modulus2(det), det);
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        m.e[k] = times(factor, m.e[k]);
    return m;
}

/* Newton's iteration X <- (g X + X^-dagger / g) / 2, with g balancing the two norms. It converges
 * quadratically, so a step below sqrt(EPSILON) leaves an error below EPSILON. */
SITE_FUNCTION matrix polar_by_newton(matrix x, mask running)
{
    enum { MAX_STEPS = 16 };
    for (int step = 0; step < MAX_STEPS && any_lane(running); step++) {
        const matrix inverse = inverse_adjoint(x);
        const real g = root(root(frobenius2(inverse) / frobenius2(x)));
        const matrix next = multiple_plus(g * splat(0.5), x, multiple(splat(0.5) / g, inverse));
        const mask still_moving = frobenius2(difference(next, x)) > splat(EPSILON);
        x = choose_matrix(running, next, x);
        running &= still_moving;
    }
    return x;
}

/* Makes a pair of rows orthogonal, and the upper one the longer. */
SITE_FUNCTION su2 jacobi_rotation(matrix a, int pair)
{
    const cplx *upper = ROW(a, upper_row(pair)), *lower = ROW(a, lower_row(pair));
    const cplx mixing = dot(lower, upper);
    const real gap = (length2(upper) - length2(lower)) * splat(0.5);
    const real radius = root(multiply_add(gap, gap, modulus2(mixing)));
    return su2_normalized(choose_su2(gap >= 0, make_su2(make_cplx(radius + gap, splat(0)), mixing),
                                     make_su2(conjugate(mixing), make_cplx(radius - gap, splat(0)))));
}

/* One-sided Jacobi gives G V = Sigma B with unitary G and B, and the polar factor is G^dagger B. B's last row
 * is fixed by the others up to a phase, so a tiny third singular value costs no unitarity. */
LARGE_SITE_FUNCTION matrix polar_by_svd(matrix v, real *second_singular2)
{
    enum { SWEEPS = 8 };
    matrix g = diagonal(1);
    NO_UNROLL
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        UNROLL_ON_GPU
        for (int pair = 0; pair < ROW_PAIRS; pair++) {
            const su2 rotation = jacobi_rotation(v, pair);
            v = rotated(rotation, v, pair);
            g = rotated(rotation, g, pair);
        }
    }
    *second_singular2 = length2(ROW(v, 1));
    matrix b = reunitarized(v);
    const cplx phase = su2_normalized(make_su2(dot(ROW(b, 2), ROW(v, 2)), cplx_of(0))).a;
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        ROW(b, 2)[k] = times(phase, ROW(b, 2)[k]);
    return product(adjoint(g), b);
}

/* Divided by the principal cube root of its determinant. */
SITE_FUNCTION matrix with_unit_determinant(matrix w)
{
    const cplx factor = unit_phase(turns_of(determinant(w)) * splat(-1.0 / COLOURS));
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        w.e[k] = times(factor, w.e[k]);
    return w;
}

SITE_FUNCTION real unitarity_error2(matrix u)
{
    return frobenius2(difference(product(u, adjoint(u)), diagonal(1)));
}

SITE_FUNCTION void unitarize_site(const struct lt_unitarize *op, const struct site *site)
{
    const matrix link = own_link(site, &op->in, site->part);
    const real size2 = frobenius2(link);
    const matrix v = multiple(root(COLOURS / size2), link);
    const mask usable = (size2 > 0) & (frobenius2(v) > 1) & (frobenius2(v) < 9); /* false for a NaN */
    const mask ill = usable & (modulus2(determinant(v)) < splat(op->svd_below)) & site->is_real;
    mask failed = opposite(usable);

    matrix w = polar_by_newton(v, usable & opposite(ill) & site->is_real);
    if (any_lane(ill)) {
        real second_singular2;
        w = choose_matrix(ill, polar_by_svd(choose_matrix(ill, v, diagonal(1)), &second_singular2), w);
        failed |= ill & (second_singular2 < splat(256 * EPSILON * EPSILON));
    }
    if (op->special)
        w = with_unit_determinant(w);
    failed |= opposite(root(unitarity_error2(w)) <= splat(op->tolerance));
    store_link(w, site, &op->out, site->part);
    contribute(site, LT_SVD_LINKS, choose(ill, splat(1), splat(0)));
    contribute(site, LT_FAILED_LINKS, choose(failed, splat(1), splat(0)));
    contribute_first(site, LT_FIRST_FAILURE, failed);
}

FIXED_COST(unitarize, 5 * 390 /* Newton steps on a typical link */ + PRODUCT_FLOPS, 2 * MATRIX_REALS)
SITE_CODELET(unitarize, lt_unitarize, OPERANDS(2), SUMS(2), MAXIMA(1))

SITE_FUNCTION void su3_distance_site(const struct lt_su3_distance *op, const struct site *site)
{
    const matrix u = own_link(site, &op->gauge, site->part);
    const real worse = root(larger(unitarity_error2(u), modulus2(minus(determinant(u), cplx_of(1)))));
    const real distance = choose(worse >= 0, worse, splat((double)INFINITY));
    contribute(site, LT_LARGEST_DISTANCE, distance);
    contribute_first(site, LT_FIRST_TOO_FAR, distance > splat(op->tolerance));
}

FIXED_COST(su3_distance, PRODUCT_FLOPS + 110, MATRIX_REALS)
SITE_CODELET(su3_distance, lt_su3_distance, OPERANDS(1), SUMS(0), MAXIMA(2))
