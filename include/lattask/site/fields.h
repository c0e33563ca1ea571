/* The values of each kind of field, as a site function sees them. For X among scalar, complex, vector,
 * spinor, matrix and generator:
 *
 *     own_X(site, &local, member)           at this site
 *     X_at(site, &stencil, member, shift)   at a site within the stencil's reach
 *     store_X(value, site, &local, member)  at this site
 *
 * A gauge field's member mu is the matrix U_mu. */
#ifndef LATTASK_SITE_FIELDS_H
#define LATTASK_SITE_FIELDS_H

#include <lattask/site/fermion.h>
#include <lattask/site/generator.h>
#include <lattask/site/neighbours.h>

/* Only vectors and spinors are ever packed. Beside them, the other kinds are in single precision. */
SITE_FUNCTION struct span plain_member(int components, int member)
{
    const struct span span = {components, 1, member, false};
    return span;
}

/* One row, which is what a packed member without components takes. */
SITE_FUNCTION struct span scalar_member(int member)
{
    const struct span span = {0, 1, member, true};
    return span;
}

SITE_FUNCTION real own_scalar(const struct site *site, const struct lattask_local *field, int member)
{
    return load_real(own_numbers(scalar_member(member), site, field));
}

SITE_FUNCTION real scalar_at(const struct site *site, const struct lattask_stencil *field, int member,
                             struct shift at)
{
    struct gathered spare;
    return load_real(rows_at(&spare, scalar_member(member), site, field, at));
}

SITE_FUNCTION void store_scalar(real value, const struct site *site, const struct lattask_local *field,
                                int member)
{
    store_real(numbers_to_write(scalar_member(member), site, field), value);
}

#define LT_ACCESSORS(name, type, components_of_value, span)                                                  \
    SITE_FUNCTION type own_##name(const struct site *site, const struct lattask_local *field, int member)    \
    {                                                                                                        \
        type value;                                                                                          \
        load(components_of_value, span, site, field);                                                        \
        return value;                                                                                        \
    }                                                                                                        \
    SITE_FUNCTION type name##_at(const struct site *site, const struct lattask_stencil *field, int member,   \
                                 struct shift at)                                                            \
    {                                                                                                        \
        type value;                                                                                          \
        load_at(components_of_value, span, site, field, at);                                                 \
        return value;                                                                                        \
    }                                                                                                        \
    SITE_FUNCTION void store_##name(type value, const struct site *site, const struct lattask_local *field,  \
                                    int member)                                                              \
    {                                                                                                        \
        store(components_of_value, span, site, field);                                                       \
    }

LT_ACCESSORS(complex, cplx, &value, plain_member(1, member))
LT_ACCESSORS(vector, colour_vector, value.c, one_member(COLOURS, member))
LT_ACCESSORS(spinor, spinor, value.c, one_member(SPIN_COLOURS, member))
LT_ACCESSORS(matrix, matrix, value.e, plain_member(ELEMENTS, member))
LT_ACCESSORS(generator, generator, value.e, plain_member(GENERATOR_COMPONENTS, member))

/* The link from a site x to its neighbour along mu: U_mu(x) for a step of 1, U_mu(x - mu)^dagger for -1. */
SITE_FUNCTION matrix link_towards(const struct site *site, const struct lattask_stencil *gauge,
                                  struct shift from, int mu, int step)
{
    return step > 0 ? matrix_at(site, gauge, mu, from)
                    : adjoint(matrix_at(site, gauge, mu, moved(from, mu, -1)));
}

/* The product of the links on a straight path of so many steps, which go backwards if negative. */
LARGE_SITE_FUNCTION matrix wilson_line(const struct site *site, const struct lattask_stencil *gauge,
                                       struct shift from, int mu, int steps)
{
    const int step = steps < 0 ? -1 : 1;
    matrix line = steps == 0 ? diagonal(1) : link_towards(site, gauge, from, mu, step);
    NO_UNROLL
    for (int done = 1; done < steps * step; done++)
        line = product(line, link_towards(site, gauge, moved(from, mu, done * step), mu, step));
    return line;
}

#endif
