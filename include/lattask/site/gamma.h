/* Products of gamma matrices in the DeGrand-Rossi basis. Each has one power of i in every row. */
#ifndef LATTASK_SITE_GAMMA_H
#define LATTASK_SITE_GAMMA_H

#include <lattask/site/site.h>

enum { HALF_SPINOR = SPIN_COLOURS / 2, GAMMA_5 = 15 };

struct gamma {
    int flip;   /* row r has its element in column r ^ flip */
    int powers; /* two bits for each row, the first row's lowest */
};

SITE_FUNCTION struct gamma make_gamma(int flip, int first, int second, int third, int fourth)
{
    const struct gamma made = {flip, (first & 3) | (second & 3) << 2 | (third & 3) << 4 | (fourth & 3) << 6};
    return made;
}

SITE_FUNCTION int power_in(struct gamma g, int row)
{
    return g.powers >> 2 * row & 3;
}

SITE_FUNCTION struct gamma gamma_along(int mu)
{
    switch (mu) {
    case LT_X:
        return make_gamma(3, 1, 1, 3, 3);
    case LT_Y:
        return make_gamma(3, 2, 0, 0, 2);
    case LT_Z:
        return make_gamma(2, 1, 3, 3, 1);
    default:
        return make_gamma(2, 0, 0, 0, 0);
    }
}

SITE_FUNCTION struct gamma gamma_product(struct gamma a, struct gamma b)
{
    struct gamma product = {a.flip ^ b.flip, 0};
    UNROLL
    for (int row = 0; row < SPINS; row++)
        product.powers |= ((power_in(a, row) + power_in(b, row ^ a.flip)) & 3) << 2 * row;
    return product;
}

/* The product, in the order x, y, z, t, of those whose bit the number has. */
SITE_FUNCTION struct gamma gamma_number(int bits)
{
    struct gamma product = {0, 0};
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        product = bits >> mu & 1 ? gamma_product(product, gamma_along(mu)) : product;
    return product;
}

/* sum + factor i^power z */
SITE_FUNCTION cplx turned_plus(real factor, int power, cplx z, cplx sum)
{
    switch (power & 3) {
    case 0:
        return scaled_plus(factor, z, sum);
    case 1:
        return make_cplx(multiply_subtract(factor, z.im, sum.re), multiply_add(factor, z.re, sum.im));
    case 2:
        return make_cplx(multiply_subtract(factor, z.re, sum.re), multiply_subtract(factor, z.im, sum.im));
    default:
        return make_cplx(multiply_add(factor, z.im, sum.re), multiply_subtract(factor, z.re, sum.im));
    }
}

#endif
