/* Between complex numbers and the rows that store them (include/lattask/site/layout.h). */
#ifndef LATTASK_SITE_STORAGE_H
#define LATTASK_SITE_STORAGE_H

#include <lattask/site/complex.h>
#include <lattask/site/layout.h>

#include <string.h>

#define PACKED (LT_BITS == 16)

enum { MAX_ROWS = LT_SPINOR_REALS, LARGEST_STEP = 32767, STEP_OFFSET = 32768 };

/* Consecutive members of an operand, of so many complex components each. All but `first` are constants. */
struct span {
    int components;
    int members;
    int first;
    bool packed;
};

SITE_FUNCTION struct span one_member(int components, int member)
{
    const struct span span = {components, 1, member, PACKED};
    return span;
}

SITE_FUNCTION int member_rows(struct span span)
{
    return span.packed ? 1 + span.components : 2 * span.components;
}

SITE_FUNCTION int row_count(struct span span)
{
    return span.members * member_rows(span);
}

SITE_FUNCTION ptrdiff_t first_row_offset(struct span span)
{
    return (ptrdiff_t)span.first * member_rows(span) * LT_BLOCK;
}

struct fixed_point {
    real scale, steps_per_unit;
};

SITE_FUNCTION struct fixed_point fixed_point_for(const cplx *in, int components)
{
    real largest = splat(0), poison = splat(0); /* a NaN or an infinity must not pass for a number */
    UNROLL
    for (int k = 0; k < components; k++) {
        largest = larger_magnitude(larger_magnitude(largest, in[k].re), in[k].im);
        poison = multiply_add(in[k].re + in[k].im, splat(0), poison);
    }
    const struct fixed_point fixed = {multiply_add(largest, splat(1.0 / LARGEST_STEP), poison),
                                      choose(largest > splat(1e-33), LARGEST_STEP / largest, splat(0))};
    return fixed;
}

#if LT_BITS < 64

SITE_FUNCTION word word_of(real value)
{
    word bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SITE_FUNCTION real real_of(word bits)
{
    real value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif

#if PACKED

/* Floats from 2^23 up are whole numbers, which their low bits spell. So rounding to an integer and back are
 * additions, which a GPU does eight times as fast as conversions. */
#define STEP_BIAS (8388608.0 + STEP_OFFSET)
#define BIAS_BITS 0x4b000000U

/* The two integers of a row, each plus STEP_BIAS. */
SITE_FUNCTION cplx biased_steps(real row)
{
    const word both = word_of(row);
    return make_cplx(real_of((both & 0xffffU) | BIAS_BITS), real_of(both >> 16 | BIAS_BITS));
}

SITE_FUNCTION real packed_row(cplx value, real steps_per_unit)
{
    return real_of((word_of(multiply_add(value.re, steps_per_unit, splat(STEP_BIAS))) & 0xffffU) |
                   word_of(multiply_add(value.im, steps_per_unit, splat(STEP_BIAS))) << 16);
}

SITE_FUNCTION void unpack(cplx *out, int components, const real *rows)
{
    const cplx bias = make_cplx(splat(STEP_BIAS), splat(STEP_BIAS));
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = scaled(rows[0], minus(biased_steps(rows[1 + k]), bias));
}

SITE_FUNCTION void pack(real *rows, int components, const cplx *in)
{
    const struct fixed_point fixed = fixed_point_for(in, components);
    rows[0] = fixed.scale;
    UNROLL
    for (int k = 0; k < components; k++)
        rows[1 + k] = packed_row(in[k], fixed.steps_per_unit);
}

#endif

SITE_FUNCTION void decode(cplx *out, struct span span, const real *rows)
{
#if PACKED
    if (span.packed) {
        UNROLL
        for (ptrdiff_t m = 0; m < span.members; m++)
            unpack(out + m * span.components, span.components, rows + m * member_rows(span));
        return;
    }
#endif
    UNROLL
    for (ptrdiff_t k = 0; k < (ptrdiff_t)span.members * span.components; k++)
        out[k] = make_cplx(rows[2 * k], rows[2 * k + 1]);
}

SITE_FUNCTION void encode(real *rows, struct span span, const cplx *in)
{
#if PACKED
    if (span.packed) {
        UNROLL
        for (ptrdiff_t m = 0; m < span.members; m++)
            pack(rows + m * member_rows(span), span.components, in + m * span.components);
        return;
    }
#endif
    UNROLL
    for (ptrdiff_t k = 0; k < (ptrdiff_t)span.members * span.components; k++) {
        rows[2 * k] = in[k].re;
        rows[2 * k + 1] = in[k].im;
    }
}

/* One lane of one real, from a member in any precision whose first row for that lane is at `member`. */
SITE_FUNCTION number stored_number(const void *member, int bits, int real_index)
{
    const ptrdiff_t row = (ptrdiff_t)real_index * LT_BLOCK;
    if (bits == 64)
        return (number)((const double *)member)[row];
    if (bits == 32)
        return (number)((const float *)member)[row];
    uint32_t both;
    memcpy(&both, (const float *)member + (ptrdiff_t)(1 + real_index / 2) * LT_BLOCK, sizeof both);
    const int steps = (int)(both >> (real_index % 2 * 16) & 0xffffU) - STEP_OFFSET;
    return (number)(*(const float *)member * (float)steps);
}

#endif
