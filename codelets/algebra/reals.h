/* For kernels that take a field of any kind real by real, in double or single precision. A part is a member.
 */
#ifndef LT_CODELETS_ALGEBRA_REALS_H
#define LT_CODELETS_ALGEBRA_REALS_H

#include <lattask/site/access.h>

SITE_FUNCTION int reals_each(const struct site *site, const struct lattask_local *operand)
{
    return operand->view.rows / site->launch->parts;
}

SITE_FUNCTION number *own_row(const struct site *site, const struct lattask_local *operand, int row)
{
    return own_numbers(one_member(0, 0), site, operand) + (ptrdiff_t)row * LT_BLOCK;
}

/* Real number k of this part's member. */
SITE_FUNCTION number *own_real(const struct site *site, const struct lattask_local *operand, int k)
{
    return own_row(site, operand, site->part * reals_each(site, operand) + k);
}

/* A row's value, from a field in either precision. */
SITE_FUNCTION real converted_row(const struct site *site, const struct lattask_local *operand, int row)
{
    const ptrdiff_t size = operand->view.bits / 8;
    const char *first =
        (const char *)operand->view.own.base + size * own_offset(one_member(0, 0), site, &operand->view);
    real value = splat(0);
    EACH_LANE (lane)
        LANE(value, lane) = stored_number(first + size * lane, operand->view.bits, row);
    return value;
}

/* For kernels whose parts are pieces of so many reals, whichever members those belong to. */
SITE_FUNCTION number *own_piece(int reals, const struct site *site, const struct lattask_local *operand)
{
    return own_row(site, operand, site->part * reals);
}

SITE_FUNCTION void load_piece(real *out, int reals, const struct site *site,
                              const struct lattask_local *operand)
{
    read_rows_ahead(site->part * reals, reals, site, operand);
    UNROLL
    for (ptrdiff_t k = 0; k < reals; k++)
        out[k] = load_real(own_piece(reals, site, operand) + k * LT_BLOCK);
}

SITE_FUNCTION void store_piece(const real *in, int reals, const struct site *site,
                               const struct lattask_local *operand)
{
    UNROLL
    for (ptrdiff_t k = 0; k < reals; k++)
        store_real(own_piece(reals, site, operand) + k * LT_BLOCK, in[k]);
}

#endif
