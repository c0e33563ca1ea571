/* Fields whose site is one large member, which a kernel takes a segment of complex components at a time.
 *
 * Only kernels look into such a field. A tile that is `by_vector` (site/layout.h) has each block in the order
 * [vector][row][lanes], so that a core reads it from end to end.
 *
 * In half precision the writer chooses one scale for all sites. It has only 15 significant bits, so that its
 * product with STEP_BIAS is exact and unpacking a number takes one multiply-add.
 *
 * A coarse segment holds three components in the room of two. Each of the first two is a pair of integers,
 * whose lowest bits spell one part of the third. They are the nearest integers that end so. In half precision
 * they have 16 bits and lend 5, and in single precision they have 32 and lend 11. */
#ifndef LT_CODELETS_SITE_SEGMENTS_H
#define LT_CODELETS_SITE_SEGMENTS_H

#include <lattask/site/access.h>

enum { SCALE_ROWS = PACKED ? 1 : 0, COMPONENT_ROWS = PACKED ? 1 : 2, LARGEST_COARSE_STEP = 511 * 64 };

struct segments {
    const struct site *site;
    const struct lattask_local *operand;
    bool by_vector;
    number *first_row;
    real scale;
    bool is_prefetched; /* by the kernel, which asks for the segment_ahead() in turns */
};

SITE_FUNCTION bool is_by_vector(const struct lattask_local *operand)
{
    return LANES > 1 && operand->view.by_vector;
}

SITE_FUNCTION struct segments unscaled_segments(const struct site *site, const struct lattask_local *operand,
                                                bool by_vector)
{
    number *first_row = own_numbers(one_member(0, 0), site, operand);
    if (by_vector)
        first_row += (ptrdiff_t)site->first_lane * (operand->view.rows - 1);
    const struct segments segments = {site, operand, by_vector, first_row, splat(1), false};
    return segments;
}

SITE_FUNCTION number *row_of(struct segments segments, int row)
{
    return segments.first_row + (ptrdiff_t)row * (segments.by_vector ? (int)LANES : (int)LT_BLOCK);
}

/* Such a field is read whole and just once. Marked for early eviction, it leaves a GPU's cache to what is
 * read again. */
SITE_FUNCTION void stream_rows(real *out, struct segments segments, int first, int rows)
{
#ifdef __CUDA_ARCH__
    UNROLL
    for (int k = 0; k < rows; k++)
        out[k] = __ldcs(row_of(segments, first + k));
#else
    if (!segments.by_vector && !segments.is_prefetched)
        read_rows_ahead(first, rows, segments.site, segments.operand);
    UNROLL
    for (int k = 0; k < rows; k++)
        out[k] = load_real(row_of(segments, first + k));
#endif
}

/* What lies a page past some components, or where a vector reads with gaps, their share of the next block. */
SITE_FUNCTION struct lines segment_ahead(struct segments segments, int first, int components)
{
    enum { PAGE = 4096 };
    if (!segments.by_vector)
        return rows_ahead(first * COMPONENT_ROWS, components * COMPONENT_ROWS, segments.site,
                          segments.operand);
    return lines_from(row_of(segments, first * COMPONENT_ROWS) + PAGE / sizeof(number),
                      components * COMPONENT_ROWS);
}

/* `by_vector` is is_by_vector(), which a hot loop wants as a constant. */
SITE_FUNCTION struct segments segments_to_read(const struct site *site, const struct lattask_local *operand,
                                               bool by_vector)
{
    struct segments segments = unscaled_segments(site, operand, by_vector);
    if (PACKED) /* the first site's copy stays in the cache */
        segments.scale = splat((double)*numbers_of(&operand->view.own));
    return segments;
}

/* One component of a field in double or single precision, whatever this kernel's. */
SITE_FUNCTION cplx converted_component(const struct site *site, const struct lattask_local *operand,
                                       int component)
{
    const struct lt_view *view = &operand->view;
    const int group = is_by_vector(operand) ? (int)sizeof(real) * 8 / view->bits : (int)LT_BLOCK;
    const ptrdiff_t row =
        block_offset(site, view, &view->own, site->block) + (ptrdiff_t)2 * component * group;
    const double *doubles = (const double *)view->own.base;
    const float *floats = (const float *)view->own.base;
    cplx value = cplx_of(0);
    EACH_LANE (lane) {
        const int own = site->first_lane + lane, within = own & (group - 1);
        const ptrdiff_t at = row + (ptrdiff_t)(own - within) * view->rows + within;
        LANE(value.re, lane) = view->bits == 64 ? (number)doubles[at] : (number)floats[at];
        LANE(value.im, lane) = view->bits == 64 ? (number)doubles[at + group] : (number)floats[at + group];
    }
    return value;
}

#if PACKED
SITE_FUNCTION cplx unpacked_row(struct segments segments, real row)
{
    const real offset = segments.scale * splat(-STEP_BIAS);
    return scaled_plus(segments.scale, biased_steps(row), make_cplx(offset, offset));
}
#endif

SITE_FUNCTION void load_segment(cplx *out, struct segments segments, int first, int components)
{
    real rows[MAX_ROWS];
    stream_rows(rows, segments, SCALE_ROWS + first * COMPONENT_ROWS, components * COMPONENT_ROWS);
    UNROLL
    for (ptrdiff_t k = 0; k < components; k++) {
#if PACKED
        out[k] = unpacked_row(segments, rows[k]);
#else
        out[k] = make_cplx(rows[2 * k], rows[2 * k + 1]);
#endif
    }
}

/* No real or imaginary part will exceed `largest`, which matters in half precision alone. */
SITE_FUNCTION struct segments segments_to_write(const struct site *site, const struct lattask_local *operand,
                                                double largest)
{
    struct segments segments = unscaled_segments(site, operand, is_by_vector(operand));
#if PACKED
    const uint32_t spare_bits = 0x1ff;
    segments.scale =
        real_of((word_of(splat(largest / LARGEST_COARSE_STEP + 1e-30)) + spare_bits) & ~spare_bits);
    store_real(segments.first_row, segments.scale);
#else
    (void)largest;
#endif
    return segments;
}

SITE_FUNCTION void store_segment(const cplx *in, struct segments segments, int first, int components)
{
    UNROLL
    for (int k = 0; k < components; k++) {
        const int row = SCALE_ROWS + (first + k) * COMPONENT_ROWS;
#if PACKED
        store_real(row_of(segments, row), packed_row(in[k], 1 / segments.scale));
#else
        store_real(row_of(segments, row), in[k].re);
        store_real(row_of(segments, row + 1), in[k].im);
#endif
    }
}

/* A coarse segment in single precision holds reals up to COARSE_LIMIT, as multiples of COARSE_STEP. The
 * second factor keeps them clear of overflow, and gives twice the step an exact root. */
#define COARSE_LIMIT (1 + 1.0 / 1024)
#define COARSE_STEP (COARSE_LIMIT * COARSE_LIMIT / 2147483648.0)

SITE_FUNCTION mask fits_coarse_segment(real value)
{
    return (mask)(value <= splat(COARSE_LIMIT)) & (mask)(value >= splat(-COARSE_LIMIT));
}

#if LT_BITS < 64

enum { SINGLE_LENT_BITS = 11, HIGH_SHIFT = 32 - SINGLE_LENT_BITS, LOW_SHIFT = HIGH_SHIFT - SINGLE_LENT_BITS };

SITE_FUNCTION real signed_value(word bits)
{
#ifdef LT_SIMD_BYTES
    return __builtin_convertvector((integer)bits, real);
#else
    return (real)(integer)bits;
#endif
}

/* A single-precision coarse segment, in steps, from the two components that store it. One conversion for each
 * real is cheaper than masking it, adding a bias and taking that off. */
SITE_FUNCTION void unpack_coarse_steps(cplx *out, const cplx *stored)
{
    real third[2];
    UNROLL
    for (int k = 0; k < 2; k++) {
        const word high = word_of(stored[k].re), low = word_of(stored[k].im);
        out[k] = make_cplx(signed_value(high), signed_value(low));
        third[k] = signed_value((high << HIGH_SHIFT) + (low << LOW_SHIFT));
    }
    out[2] = make_cplx(third[0], third[1]);
}

#endif

#if LT_BITS == 32

/* What does not fit becomes zero, since devices differ in how they convert it. */
SITE_FUNCTION word steps_of(real value)
{
    const real steps = choose(fits_coarse_segment(value), value, splat(0)) * splat(1 / COARSE_STEP);
#ifdef LT_SIMD_BYTES
    return (word) __builtin_convertvector(steps, integer);
#else
    return (word)(integer)steps;
#endif
}

SITE_FUNCTION word nearest_ending_in(word lent, word steps)
{
    const uint32_t period = 1U << SINGLE_LENT_BITS;
    const word highest = steps + period / 2;
    return highest - ((highest - lent) & (period - 1));
}

/* In steps: the caller has a factor somewhere that can take COARSE_STEP in for free. */
SITE_FUNCTION void load_coarse_segment(cplx *out, struct segments segments, int first)
{
    cplx stored[2];
    load_segment(stored, segments, first, 2);
    unpack_coarse_steps(out, stored);
}

SITE_FUNCTION void store_coarse_segment(const cplx *in, struct segments segments, int first)
{
    UNROLL
    for (int k = 0; k < 2; k++) {
        const word third = steps_of(k == 0 ? in[2].re : in[2].im) + (1U << (LOW_SHIFT - 1)); /* rounds it */
        const word low = nearest_ending_in(third >> LOW_SHIFT, steps_of(in[k].im));
        /* Unpacking does not mask `low`, so `high` makes up for its other bits. */
        const word high = nearest_ending_in((third - (low << LOW_SHIFT)) >> HIGH_SHIFT, steps_of(in[k].re));
        const cplx stored = make_cplx(real_of(high), real_of(low));
        store_segment(&stored, segments, first + k, 1);
    }
}

#elif PACKED

#define LENT_BITS 0x001f001fU

SITE_FUNCTION void load_coarse_segment(cplx *out, struct segments segments, int first)
{
    real rows[2], third[2];
    stream_rows(rows, segments, SCALE_ROWS + first, 2);
    UNROLL
    for (int k = 0; k < 2; k++) {
        out[k] = unpacked_row(segments, rows[k]);
        /* One product shifts both groups of bits to the top of the word. */
        third[k] = unpacked_row(segments, real_of((word_of(rows[k]) & LENT_BITS) * (1U << 11 | 1U << 22))).im;
    }
    out[2] = make_cplx(third[0], third[1]);
}

SITE_FUNCTION void store_coarse_segment(const cplx *in, struct segments segments, int first)
{
    const word third = word_of(packed_row(in[2], 1 / segments.scale)) + 0x00200020U; /* rounds to 10 bits */
    UNROLL
    for (int k = 0; k < 2; k++) {
        const word part = third >> (6 + 16 * k), lent = (part & 31U) | (part >> 5 & 31U) << 16;
        const word nearest = word_of(packed_row(in[k], 1 / segments.scale)) - lent + 0x00100010U;
        store_real(row_of(segments, SCALE_ROWS + first + k), real_of((nearest & ~LENT_BITS) | lent));
    }
}

#endif

#endif
