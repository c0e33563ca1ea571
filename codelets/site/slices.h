/* Fields whose site is one large member, which a kernel takes a slice of complex components at a time.
 *
 * In half precision the writer chooses one scale for all sites. It has only 15 significant bits, so that its
 * product with STEP_BIAS is exact and unpacking a number takes one multiply-add.
 *
 * A coarse slice holds three components in the room of two. Each part of the third has 10 bits, which are the
 * lowest 5 of both halves of a word. The halves are the nearest numbers that end so, and good to 11 bits. */
#ifndef LT_CODELETS_SITE_SLICES_H
#define LT_CODELETS_SITE_SLICES_H

#include "codelets/site/access.h"

enum { SCALE_ROWS = PACKED ? 1 : 0, COMPONENT_ROWS = PACKED ? 1 : 2, LARGEST_COARSE_STEP = 511 * 64 };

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

#if PACKED
SITE_FUNCTION cplx unpacked_row(struct slices slices, real row)
{
    const real offset = slices.scale * splat(-STEP_BIAS);
    return scaled_plus(slices.scale, biased_steps(row), make_cplx(offset, offset));
}
#endif

SITE_FUNCTION void load_slice(cplx *out, struct slices slices, int first, int components)
{
    const int row = SCALE_ROWS + first * COMPONENT_ROWS;
    read_rows_ahead(row, components * COMPONENT_ROWS, slices.site, slices.operand);
    UNROLL
    for (int k = 0; k < components; k++) {
#if PACKED
        out[k] = unpacked_row(slices, stream_row(slices, row + k));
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
    slices.scale =
        real_of((word_of(splat(largest / LARGEST_COARSE_STEP + 1e-30)) + spare_bits) & ~spare_bits);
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

#if PACKED

#define LENT_BITS 0x001f001fU

SITE_FUNCTION void load_coarse_slice(cplx *out, struct slices slices, int first)
{
    read_rows_ahead(SCALE_ROWS + first, 2, slices.site, slices.operand);
    real third[2];
    UNROLL
    for (int k = 0; k < 2; k++) {
        const real row = stream_row(slices, SCALE_ROWS + first + k);
        out[k] = unpacked_row(slices, row);
        /* One product shifts both groups of bits to the top of the word. */
        third[k] = unpacked_row(slices, real_of((word_of(row) & LENT_BITS) * (1U << 11 | 1U << 22))).im;
    }
    out[2] = make_cplx(third[0], third[1]);
}

SITE_FUNCTION void store_coarse_slice(const cplx *in, struct slices slices, int first)
{
    const word third = word_of(packed_row(in[2], 1 / slices.scale)) + 0x00200020U; /* rounds to 10 bits */
    UNROLL
    for (ptrdiff_t k = 0; k < 2; k++) {
        const word part = third >> (6 + 16 * k), lent = (part & 31U) | (part >> 5 & 31U) << 16;
        const word nearest = word_of(packed_row(in[k], 1 / slices.scale)) - lent + 0x00100010U;
        store_real(slices.first_row + (SCALE_ROWS + first + k) * LT_BLOCK,
                   real_of((nearest & ~LENT_BITS) | lent));
    }
}

#endif

#endif
