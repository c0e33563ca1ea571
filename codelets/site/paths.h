/* Links and staples around a site. A gauge field's member mu is U_mu. */
#ifndef LT_CODELETS_SITE_PATHS_H
#define LT_CODELETS_SITE_PATHS_H

#include "codelets/site/access.h"
#include "codelets/site/generator.h"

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

/* Reads two rows of a link in SU(3), which is worth the third's arithmetic where the caches are the bound. */
SITE_FUNCTION matrix su3_link_at(const struct site *site, const struct lt_operand *links, int member,
                                 struct shift at)
{
    const struct span two_rows = {COLOURS, 2, COLOURS * member, false};
    matrix m;
    load_at(m.e, two_rows, site, links, at);
    return with_third_row(m);
}

SITE_FUNCTION generator generator_at(const struct site *site, const struct lt_operand *generators, int member,
                                     struct shift at)
{
    generator x;
    load_at(x.e, one_member(GENERATOR_COMPONENTS, member), site, generators, at);
    return x;
}

SITE_FUNCTION void store_generator(generator x, const struct site *site, const struct lt_operand *generators,
                                   int member)
{
    store(x.e, one_member(GENERATOR_COMPONENTS, member), site, generators);
}

/* One member of a field of matrices. */
struct link_source {
    const struct lt_operand *field;
    int member;
};

SITE_FUNCTION struct link_source links_along(const struct lt_operand *gauge, int mu)
{
    const struct link_source source = {gauge, mu};
    return source;
}

/* The transporter for one step along nu, forwards for a sign of 1 and backwards for -1. */
SITE_FUNCTION matrix hop_on(const struct site *site, struct link_source links, int nu, int sign,
                            struct shift from)
{
    const matrix link = link_at(site, links.field, links.member, moved(from, nu, sign > 0 ? 0 : -1));
    return sign > 0 ? link : adjoint(link);
}

SITE_FUNCTION matrix hop(const struct site *site, const struct lt_operand *gauge, int nu, int sign,
                         struct shift from)
{
    return hop_on(site, links_along(gauge, nu), nu, sign, from);
}

/* From `at` to `at` + mu: a step aside along nu, `middle`, and a step back. */
SITE_FUNCTION matrix staple_around(matrix middle, const struct site *site, struct link_source sides, int mu,
                                   int nu, int sign, struct shift at)
{
    return product(product(hop_on(site, sides, nu, sign, at), middle),
                   adjoint(hop_on(site, sides, nu, sign, moved(at, mu, 1))));
}

LARGE_SITE_FUNCTION matrix staple_of(const struct site *site, struct link_source sides,
                                     struct link_source middles, int mu, int nu, int sign, struct shift at)
{
    return staple_around(link_at(site, middles.field, middles.member, moved(at, nu, sign)), site, sides, mu,
                         nu, sign, at);
}

SITE_FUNCTION matrix staple(const struct site *site, const struct lt_operand *gauge, int mu, int nu, int sign,
                            struct shift at)
{
    return staple_of(site, links_along(gauge, nu), links_along(gauge, mu), mu, nu, sign, at);
}

/* As staple(), from this site, for links in SU(3). */
LARGE_SITE_FUNCTION matrix su3_staple(const struct site *site, const struct lt_operand *gauge, int mu, int nu,
                                      int sign)
{
    const struct shift low = moved(here(), nu, sign > 0 ? 0 : -1);
    const matrix near = su3_link_at(site, gauge, nu, low),
                 far = su3_link_at(site, gauge, nu, moved(low, mu, 1));
    const matrix middle = su3_link_at(site, gauge, mu, moved(here(), nu, sign));
    return su3_product(su3_product(sign > 0 ? near : adjoint(near), middle), sign > 0 ? adjoint(far) : far);
}

/* `start` plus the staples on both sides. */
SITE_FUNCTION matrix add_staples_of(matrix start, const struct site *site, struct link_source sides,
                                    struct link_source middles, int mu, int nu)
{
    start = sum(start, staple_of(site, sides, middles, mu, nu, 1, here()));
    return sum(start, staple_of(site, sides, middles, mu, nu, -1, here()));
}

SITE_FUNCTION matrix add_staples(matrix start, const struct site *site, const struct lt_operand *gauge,
                                 int mu, int nu)
{
    return add_staples_of(start, site, links_along(gauge, nu), links_along(gauge, mu), mu, nu);
}

/* The three directions other than mu, for k = 0, 1, 2. */
SITE_FUNCTION int transverse(int mu, int k)
{
    return k < mu ? k : k + 1;
}

#endif
