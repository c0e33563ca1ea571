/* The NERSC, MILC and SciDAC checksums. */
#include "operators/io/checksum.h"
#include "runtime/ranks/ranks.h"

#include <libdeflate.h>
#include <stdlib.h>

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
