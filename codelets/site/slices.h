/* Fields whose site is one large member, which a kernel takes a slice of complex components at a time.
 *
 * In half precision the writer chooses one scale for all sites. It has only 15 significant bits, so that its
 * product with STEP_BIAS is exact and unpacking a number takes one multiply-add. */
#ifndef LT_CODELETS_SITE_SLICES_H
#define LT_CODELETS_SITE_SLICES_H

#include "codelets/site/access.h"

enum { SCALE_ROWS = PACKED ? 1 : 0, COMPONENT_ROWS = PACKED ? 1 : 2 };

struct slices {
    const struct site *site;
    const struct lt_operand *operand;
    number *first_row;
    real scale;
};

SITE_FUNCTION struct slices unscaled_slices(const struct site *site, const struct lt_operand *operand)
{
    const struct slices slices = {site, operand, own_numbers(one_member(0, 0), site, operand), splat(1)};
    return slices;
}

/* Such a field is read whole and just once. Marked for early eviction, it leaves a GPU's cache to what is
 * read again. */
SITE_FUNCTION real stream_row(struct slices slices, int row)
{
#ifdef __CUDA_ARCH__
    return __ldcs(slices.first_row + row * LT_BLOCK);
#else
    return load_real(slices.first_row + (ptrdiff_t)row * LT_BLOCK);
#endif
}

SITE_FUNCTION struct slices slices_to_read(const struct site *site, const struct lt_operand *operand)
{
    struct slices slices = unscaled_slices(site, operand);
    if (PACKED) /* the first site's copy stays in the cache */
        slices.scale = splat((double)*numbers_of(&operand->view.regions[1][1]));
    return slices;
}

SITE_FUNCTION void load_slice(cplx *out, struct slices slices, int first, int components)
{
    const int row = SCALE_ROWS + first * COMPONENT_ROWS;
    read_rows_ahead(row, components * COMPONENT_ROWS, slices.site, slices.operand);
    UNROLL
    for (int k = 0; k < components; k++) {
#if PACKED
        const real offset = slices.scale * splat(-STEP_BIAS);
        out[k] =
            scaled_plus(slices.scale, biased_steps(stream_row(slices, row + k)), make_cplx(offset, offset));
#else
        out[k] = make_cplx(stream_row(slices, row + 2 * k), stream_row(slices, row + 2 * k + 1));
#endif
    }
}

/* No real or imaginary part will exceed `largest`, which matters in half precision alone. */
SITE_FUNCTION struct slices slices_to_write(const struct site *site, const struct lt_operand *operand,
                                            double largest)
{
    struct slices slices = unscaled_slices(site, operand);
#if PACKED
    const uint32_t spare_bits = 0x1ff;
    slices.scale = real_of((word_of(splat(largest / LARGEST_STEP + 1e-30)) + spare_bits) & ~spare_bits);
    store_real(slices.first_row, slices.scale);
#else
    (void)largest;
#endif
    return slices;
}

SITE_FUNCTION void store_slice(const cplx *in, struct slices slices, int first, int components)
{
    number *to = slices.first_row + (ptrdiff_t)(SCALE_ROWS + first * COMPONENT_ROWS) * LT_BLOCK;
    UNROLL
    for (ptrdiff_t k = 0; k < components; k++) {
#if PACKED
        store_real(to + k * LT_BLOCK, packed_row(in[k], 1 / slices.scale));
#else
        store_real(to + 2 * k * LT_BLOCK, in[k].re);
        store_real(to + (2 * k + 1) * LT_BLOCK, in[k].im);
#endif
    }
}

#endif
