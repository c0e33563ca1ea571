/* How a site function asks a CPU for memory before it needs it. On a GPU all this does nothing. */
#ifndef LATTASK_SITE_PREFETCH_H
#define LATTASK_SITE_PREFETCH_H

#include <lattask/site/complex.h>

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* Consecutive lines of the cache. `count` is a constant. */
struct lines {
    const char *first;
    int count;
};

/* As many numbers as one vector reads from so many rows, in the order of memory. */
SITE_FUNCTION struct lines lines_from(const number *first, int rows)
{
    const struct lines lines = {(const char *)first,
                                (rows * (int)sizeof(real) + CACHE_LINE - 1) / CACHE_LINE};
    return lines;
}

/* One of so many equal shares, for a loop that is not unrolled. */
SITE_FUNCTION struct lines share_of(struct lines lines, int share, int shares)
{
    lines.count = (lines.count + shares - 1) / shares;
    lines.first += (ptrdiff_t)share * lines.count * CACHE_LINE;
    return lines;
}

/* All at once, into the second cache. */
SITE_FUNCTION void prefetch(struct lines lines)
{
#ifdef __CUDA_ARCH__
    (void)lines;
#else
    UNROLL
    for (ptrdiff_t line = 0; line < lines.count; line++)
        __builtin_prefetch(lines.first + line * CACHE_LINE, 0, 2);
#endif
}

/* Those that fall to one of so many turns, into the first cache. Memory and arithmetic overlap only if the
 * requests come evenly among the multiply-adds, so `after` is finished first. */
SITE_FUNCTION void prefetch_in_turn(struct lines lines, int turn, int turns, cplx *after)
{
#ifdef LT_SIMD_BYTES
    __asm__ volatile("" : "+" VECTOR_REGISTER(after->re), "+" VECTOR_REGISTER(after->im));
    UNROLL
    for (ptrdiff_t line = turn * lines.count / turns; line < (turn + 1) * lines.count / turns; line++)
        __builtin_prefetch(lines.first + line * CACHE_LINE, 0, 3);
#else
    (void)lines, (void)turn, (void)turns, (void)after;
#endif
}

#endif
