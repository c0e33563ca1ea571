/* SU(2) matrices [[a, b], [-conj(b), conj(a)]], which act on two rows of a 3x3 matrix. */
#ifndef LT_CODELETS_SITE_SU2_H
#define LT_CODELETS_SITE_SU2_H

#include <lattask/site/matrix.h>

typedef struct {
    cplx a, b;
} su2;

enum { ROW_PAIRS = 3 };

SITE_FUNCTION su2 make_su2(cplx a, cplx b)
{
    const su2 r = {a, b};
    return r;
}

SITE_FUNCTION su2 choose_su2(mask m, su2 p, su2 q)
{
    return make_su2(choose_cplx(m, p.a, q.a), choose_cplx(m, p.b, q.b));
}

SITE_FUNCTION real su2_length(su2 r)
{
    return root(modulus2(r.a) + modulus2(r.b));
}

/* The identity where there is no direction to speak of. */
SITE_FUNCTION su2 su2_normalized(su2 r)
{
    const real length = su2_length(r), factor = 1 / length;
    return choose_su2(length > splat(EPSILON * EPSILON), make_su2(scaled(factor, r.a), scaled(factor, r.b)),
                      make_su2(cplx_of(1), cplx_of(0)));
}

SITE_FUNCTION su2 su2_product(su2 p, su2 q)
{
    return make_su2(times_plus(negative(p.b), conjugate(q.b), times(p.a, q.a)),
                    times_plus(p.b, conjugate(q.a), times(p.a, q.b)));
}

/* The pairs of rows are (0, 1), (0, 2) and (1, 2). */
SITE_FUNCTION int upper_row(int pair)
{
    return pair / 2;
}

SITE_FUNCTION int lower_row(int pair)
{
    return pair == 0 ? 1 : 2;
}

SITE_FUNCTION matrix rotated(su2 r, matrix m, int pair)
{
    cplx *upper = ROW(m, upper_row(pair)), *lower = ROW(m, lower_row(pair));
    UNROLL
    for (int k = 0; k < COLOURS; k++) {
        const cplx u = upper[k], l = lower[k];
        upper[k] = times_plus(r.b, l, times(r.a, u));
        lower[k] = times_plus(negative(conjugate(r.b)), u, times(conjugate(r.a), l));
    }
    return m;
}

/* k V^dagger, where a rotation R of this pair of the link's rows adds k Re Tr R V to its overlap with the
 * staples. */
SITE_FUNCTION su2 subgroup_force(matrix link, matrix staples, int pair)
{
    const int i = upper_row(pair), j = lower_row(pair);
    const cplx along = plus(dot(ROW(link, i), ROW(staples, i)), dot(ROW(staples, j), ROW(link, j)));
    const cplx across = minus(dot(ROW(link, j), ROW(staples, i)), dot(ROW(staples, j), ROW(link, i)));
    return make_su2(scaled(splat(0.5), along), scaled(splat(0.5), across));
}

#endif
