/* Reading and writing the links that links.h describes, for site functions. They are numbered 2 mu +
 * backward. */
#ifndef LT_CODELETS_WILSON_STORED_LINK_H
#define LT_CODELETS_WILSON_STORED_LINK_H

#include "codelets/site/segments.h"
#include "codelets/wilson/links.h"
#include <lattask/site/matrix.h>

/* No real of a link reaches this, and three times as much is exact. */
#define LINK_RANGE (1 + 1.0 / 1024)

#if LT_BITS == 32

enum { LINK_ROWS = LT_SINGLE_LINK_WORDS };

/* A real over the range, plus 3, is a float from 2 to 4, of which only the fraction is stored. */
#define FRACTION_BITS 0x007fffffU
#define BITS_OF_TWO 0x40000000U

SITE_FUNCTION word fraction_of(real value)
{
    return word_of(multiply_add(value, splat(1 / LINK_RANGE), splat(3))) & FRACTION_BITS;
}

SITE_FUNCTION real value_of(word bits)
{
    return multiply_add(real_of((bits & FRACTION_BITS) | BITS_OF_TWO), splat(LINK_RANGE),
                        splat(-3 * LINK_RANGE));
}

/* Each word has one fraction, and above that a byte of the fourth. */
SITE_FUNCTION void store_link_rows(const cplx *in, struct segments links, int link)
{
    for (int row = link * LINK_ROWS; row < (link + 1) * LINK_ROWS; row += 3, in += 2) {
        const word fourth = fraction_of(in[1].im);
        store_real(row_of(links, row), real_of(fraction_of(in[0].re) | fourth << 24));
        store_real(row_of(links, row + 1), real_of(fraction_of(in[0].im) | fourth >> 8 << 24));
        store_real(row_of(links, row + 2), real_of(fraction_of(in[1].re) | fourth >> 16 << 24));
    }
}

SITE_FUNCTION word top_bytes(word low, word middle, word high)
{
#ifdef __CUDA_ARCH__
    return __byte_perm(__byte_perm(low, middle, 0x73), high, 0x710);
#else
    return low >> 24 | (middle >> 16 & 0xff00U) | (high >> 8 & 0xff0000U);
#endif
}

SITE_FUNCTION void load_link_rows(cplx *out, struct segments links, int link)
{
    real rows[LINK_ROWS];
    stream_rows(rows, links, link * LINK_ROWS, LINK_ROWS);
    UNROLL
    for (int row = 0; row < LINK_ROWS; row += 3, out += 2) {
        const word a = word_of(rows[row]), b = word_of(rows[row + 1]), c = word_of(rows[row + 2]);
        out[0] = make_cplx(value_of(a), value_of(b));
        out[1] = make_cplx(value_of(c), value_of(top_bytes(a, b, c)));
    }
}

#else

enum { LINK_ROWS = 2 * COLOURS * COMPONENT_ROWS };

SITE_FUNCTION void store_link_rows(const cplx *in, struct segments links, int link)
{
    store_segment(in, links, link * 2 * COLOURS, 2 * COLOURS);
}

SITE_FUNCTION void load_link_rows(cplx *out, struct segments links, int link)
{
    load_segment(out, links, link * 2 * COLOURS, 2 * COLOURS);
}

#endif

/* AVX2 has too few registers for a link, and with eight copies of this the hop overflows the cache of
 * instructions. */
#if defined(LT_SIMD_BYTES) && LT_SIMD_BYTES == 32
LARGE_SITE_FUNCTION
#else
SITE_FUNCTION
#endif
void load_link(matrix *m, struct segments links, const struct lattask_local *third_rows, int link)
{
    matrix rows = diagonal(0);
    load_link_rows(rows.e, links, link);
    *m = with_third_row(rows);
    if (LT_BITS == 64 && third_rows != NULL)
        load(ROW(*m, 2), one_member(COLOURS, link), links.site, third_rows);
}

SITE_FUNCTION struct lines links_ahead(struct segments links)
{
    return segment_ahead(links, 0, LT_WILSON_LINKS * LINK_ROWS / COMPONENT_ROWS);
}

#endif
