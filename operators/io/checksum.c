/* The NERSC, MILC and SciDAC checksums. */
#include "operators/io/checksum.h"
#include "runtime/ranks/ranks.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PERIOD = 31, LARGEST_FOLDED_SITE = 256 };

void lt_checksum_add(struct lt_partial_checksum *restrict partial, int64_t position,
                     const unsigned char *stored, size_t size, const uint32_t *restrict words, size_t count)
{
    switch (partial->kind) {
    case LT_NO_CHECKSUM:
        break;
    case LT_SUM_OF_WORDS:
        for (size_t i = 0; i < count; i++)
            partial->sum += words[i];
        break;
    case LT_ROTATED_WORDS: {
        uint32_t *bins = partial->bins + (position * (int64_t)count % LT_ROTATION_PERIOD);
        for (size_t i = 0; i < count; i++)
            bins[i] ^= words[i];
        break;
    }
    case LT_ROTATED_CRCS:
        partial->bins[position % LT_ROTATION_PERIOD] ^= libdeflate_crc32(0, stored, size);
        break;
    }
}

static uint32_t rotated_xor(const struct lt_partial_checksum *partial, size_t period)
{
    uint64_t wide = 0;
    for (size_t i = 0; i < sizeof partial->bins / sizeof *partial->bins; i++)
        wide ^= (uint64_t)partial->bins[i] << (i % period);
    return (uint32_t)(wide ^ (wide >> 32));
}

void lt_checksum_merge(const struct lt_partial_checksum *partial, _Atomic uint32_t totals[2])
{
    if (partial->kind == LT_SUM_OF_WORDS) {
        totals[0] += partial->sum;
    } else {
        totals[0] ^= rotated_xor(partial, 29);
        totals[1] ^= rotated_xor(partial, 31);
    }
}

static uint32_t rotated(uint32_t word, size_t by)
{
    const uint64_t wide = (uint64_t)word << by;
    return (uint32_t)(wide ^ (wide >> 32));
}

static uint32_t sum_of_crcs(size_t period, size_t position, const unsigned char *stored, size_t size,
                            size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum ^= rotated(libdeflate_crc32(0, stored + i * size, size), (position + i) % period);
    return sum;
}

/* A CRC of a few bytes is slow, but it is affine: crc(a) ^ crc(b) = crc(a ^ b) ^ crc(0). So the sites that
 * are rotated alike are folded into one first. */
static uint32_t folded_sum_of_crcs(size_t period, size_t position, const unsigned char *stored, size_t size,
                                   size_t count)
{
    if (size > LARGEST_FOLDED_SITE || count <= period)
        return sum_of_crcs(period, position, stored, size, count);
    unsigned char folded[LONGEST_PERIOD * LARGEST_FOLDED_SITE];
    memset(folded, 0, period * size);
    const uint32_t crc_of_zeros = libdeflate_crc32(0, folded, size);
    for (size_t done = 0; done < count; done += period) {
        const size_t bytes = (count - done < period ? count - done : period) * size;
        for (size_t i = 0; i < bytes; i++)
            folded[i] ^= stored[done * size + i];
    }
    uint32_t sum = sum_of_crcs(period, position, folded, size, period);
    for (size_t i = 0; i < period; i++) {
        const size_t sites = count / period + (i < count % period);
        sum ^= sites % 2 == 0 ? rotated(crc_of_zeros, (position + i) % period) : 0;
    }
    return sum;
}

void lt_checksum_add_run(_Atomic uint32_t totals[2], int64_t position, const unsigned char *stored,
                         size_t size, size_t count)
{
    totals[0] ^= folded_sum_of_crcs(29, (size_t)position, stored, size, count);
    totals[1] ^= folded_sum_of_crcs(31, (size_t)position, stored, size, count);
}

void lt_checksum_merge_ranks(struct lt_ranks *ranks, enum lt_checksum_kind kind, _Atomic uint32_t totals[2])
{
    const uint32_t own[] = {totals[0], totals[1]};
    uint32_t *all = lt_gather(ranks, own, sizeof own);
    for (int i = 0; all != NULL && i < 2 * ranks->count; i++) {
        const uint32_t so_far = i < 2 ? 0 : totals[i % 2];
        totals[i % 2] = kind == LT_SUM_OF_WORDS ? so_far + all[i] : so_far ^ all[i];
    }
    free(all);
}
