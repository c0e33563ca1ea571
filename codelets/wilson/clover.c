#include "codelets/wilson/clover.h"

#include "codelets/site/segments.h"
#include <lattask/site/define.h>
#include <lattask/site/gamma.h>
#include <lattask/site/paths.h>

typedef struct {
    cplx e[HALF_SPINOR][HALF_SPINOR];
} chiral_block;

/* With its trace. */
LARGE_SITE_FUNCTION matrix field_strength(const struct site *site, const struct lattask_stencil *gauge,
                                          int mu, int nu)
{
    const matrix leaves =
        sum(leaves_ahead(site, any_links(gauge), mu, nu), leaves_behind(site, any_links(gauge), mu, nu));
    return multiple(splat(0.125), difference(leaves, adjoint(leaves)));
}

SITE_FUNCTION void add_plane(chiral_block *a, const struct lt_clover *op, const struct site *site, int mu,
                             int nu)
{
    const struct gamma sigma = gamma_product(gamma_along(mu), gamma_along(nu));
    const matrix f = field_strength(site, &op->gauge, mu, nu);
    NO_UNROLL
    for (int spin = 0; spin < 2; spin++) {
        UNROLL_ON_GPU
        for (int k = 0; k < ELEMENTS; k++) {
            cplx *element = &a->e[COLOURS * spin + k / COLOURS][COLOURS * (spin ^ sigma.flip) + k % COLOURS];
            *element = turned_plus(splat(-op->coefficient), power_in(sigma, 2 * site->part + spin), f.e[k],
                                   *element);
        }
    }
}

/* Gauss-Jordan in place, whose pivots are real. It does not exchange rows, so its result is checked. */
SITE_FUNCTION void invert(chiral_block *a)
{
    NO_UNROLL
    for (int pivot = 0; pivot < HALF_SPINOR; pivot++) {
        cplx *row = a->e[pivot];
        const real inverse = 1 / row[pivot].re;
        row[pivot] = cplx_of(1);
        for (int j = 0; j < HALF_SPINOR; j++)
            row[j] = scaled(inverse, row[j]);
        NO_UNROLL
        for (int other = 1; other < HALF_SPINOR; other++) {
            cplx *to = a->e[(pivot + other) % HALF_SPINOR];
            const cplx factor = to[pivot];
            to[pivot] = cplx_of(0);
            for (int j = 0; j < HALF_SPINOR; j++)
                to[j] = times_minus(factor, row[j], to[j]);
        }
    }
}

SITE_FUNCTION mask is_sound_inverse(const chiral_block *a, const chiral_block *inverse)
{
    const double largest_error = 1e-6, largest_size = 1e8;
    real error2 = splat(0), size2 = splat(0);
    NO_UNROLL
    for (int k = 0; k < HALF_SPINOR * HALF_SPINOR; k++) {
        const int i = k / HALF_SPINOR, j = k % HALF_SPINOR;
        cplx rest = cplx_of(i == j);
        for (int l = 0; l < HALF_SPINOR; l++)
            rest = times_minus(a->e[i][l], inverse->e[l][j], rest);
        error2 += modulus2(rest);
        size2 += modulus2(inverse->e[i][j]);
    }
    return (mask)(error2 < splat(largest_error * largest_error)) &
           (mask)(size2 < splat(largest_size * largest_size));
}

SITE_FUNCTION void store_block(const chiral_block *a, const struct site *site,
                               const struct lattask_local *out)
{
    const struct segments segments = segments_to_write(site, out, 0);
    const int first = site->part * LT_BLOCK_COMPONENTS;
    NO_UNROLL
    for (int row = 0; row < HALF_SPINOR; row++) {
        const cplx pair = make_cplx(a->e[row & ~1][row & ~1].re, a->e[row | 1][row | 1].re);
        store_segment(&pair, segments, first + row / 2, 1);
        for (int column = 0; column < row; column++)
            store_segment(&a->e[row][column], segments, first + LT_BELOW_DIAGONAL(row, column), 1);
    }
}

SITE_FUNCTION void clover_site(const struct lt_clover *op, const struct site *site)
{
    chiral_block a;
    for (int k = 0; k < HALF_SPINOR * HALF_SPINOR; k++)
        a.e[k / HALF_SPINOR][k % HALF_SPINOR] = cplx_of(k % (HALF_SPINOR + 1) == 0);
    NO_UNROLL
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        NO_UNROLL
        for (int nu = mu + 1; nu < LT_DIRECTIONS; nu++)
            add_plane(&a, op, site, mu, nu);
    }
    chiral_block inverse = a;
    invert(&inverse);
    store_block(&a, site, &op->term);
    store_block(&inverse, site, &op->inverse);
    contribute_first(site, 0, opposite(is_sound_inverse(&a, &inverse)));
}

FIXED_COST(clover, 60 * PRODUCT_FLOPS + 4000, LT_CLOVER_REALS + 2 * MATRIX_REALS)
SITE_CODELET(clover, lt_clover, OPERANDS(term, inverse, gauge), SUMS(0), MAXIMA(1))
