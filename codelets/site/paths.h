/* Links and staples around a site. A gauge field's member mu is U_mu. */
#ifndef LT_CODELETS_SITE_PATHS_H
#define LT_CODELETS_SITE_PATHS_H

#include "codelets/site/access.h"
#include "codelets/site/matrix.h"

enum { STAPLE_FLOPS = 2 * PRODUCT_FLOPS + MATRIX_REALS };

SITE_FUNCTION matrix own_link(const struct site *site, const struct lt_operand *links, int member)
{
    matrix m;
    load(m.e, one_member(ELEMENTS, member), site, links);
    return m;
}

SITE_FUNCTION void store_link(matrix m, const struct site *site, const struct lt_operand *links, int member)
{
    store(m.e, one_member(ELEMENTS, member), site, links);
}

SITE_FUNCTION matrix link_at(const struct site *site, const struct lt_operand *links, int member,
                             struct shift at)
{
    matrix m;
    load_at(m.e, one_member(ELEMENTS, member), site, links, at);
    return m;
}

/* The transporter for one step along nu, forwards for a sign of 1 and backwards for -1. */
SITE_FUNCTION matrix hop(const struct site *site, const struct lt_operand *gauge, int nu, int sign,
                         struct shift from)
{
    return sign > 0 ? link_at(site, gauge, nu, from) : adjoint(link_at(site, gauge, nu, moved(from, nu, -1)));
}

/* From `at` to `at` + mu: a step aside along nu, `middle`, and a step back. */
SITE_FUNCTION matrix staple_around(matrix middle, const struct site *site, const struct lt_operand *gauge,
                                   int mu, int nu, int sign, struct shift at)
{
    return product(product(hop(site, gauge, nu, sign, at), middle),
                   adjoint(hop(site, gauge, nu, sign, moved(at, mu, 1))));
}

/* The staple whose middle is a member of the field `middles`. */
LARGE_SITE_FUNCTION matrix staple(const struct site *site, const struct lt_operand *gauge,
                                  const struct lt_operand *middles, int member, int mu, int nu, int sign,
                                  struct shift at)
{
    return staple_around(link_at(site, middles, member, moved(at, nu, sign)), site, gauge, mu, nu, sign, at);
}

/* `start` plus the staples on both sides. */
SITE_FUNCTION matrix add_staples(matrix start, const struct site *site, const struct lt_operand *gauge,
                                 const struct lt_operand *middles, int member, int mu, int nu)
{
    start = sum(start, staple(site, gauge, middles, member, mu, nu, 1, here()));
    return sum(start, staple(site, gauge, middles, member, mu, nu, -1, here()));
}

/* The three directions other than mu, for k = 0, 1, 2. */
SITE_FUNCTION int transverse(int mu, int k)
{
    return k < mu ? k : k + 1;
}

#endif
