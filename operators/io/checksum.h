/* The checksums of files of fields, over sites that may come in any order and from several
 * threads. */
#ifndef LT_OPERATORS_IO_CHECKSUM_H
#define LT_OPERATORS_IO_CHECKSUM_H

#include "runtime/ranks/ranks.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* A "word" is the bits of a 32-bit number, or the sum of the two halves of a 64-bit one. */
enum lt_checksum_kind {
    LT_NO_CHECKSUM,
    LT_SUM_OF_WORDS,  /* NERSC: one sum modulo 2^32 */
    LT_ROTATED_WORDS, /* MILC: two XORs, word i rotated left by i mod 29 and by i mod 31 */
    LT_ROTATED_CRCS,  /* SciDAC: the same of each site's CRC-32 */
};

enum { LT_SITE_REALS = 4 * 18, LT_ROTATION_PERIOD = 29 * 31 };

/* One thread's share; starts as zero but for `kind`. Terms that will be rotated alike share a bin, so the
 * loop over the data does no rotation and vectorizes. */
struct lt_partial_checksum {
    enum lt_checksum_kind kind;
    uint32_t sum;
    uint32_t bins[LT_ROTATION_PERIOD + LT_SITE_REALS];
};

/* Adds the site at `position` in the file, given both as `size` stored bytes and as `count` words. */
void lt_checksum_add(struct lt_partial_checksum *restrict partial, int64_t position,
                     const unsigned char *stored, size_t size, const uint32_t *restrict words, size_t count);

/* The totals start as zero, and do not depend on the order of merging. */
void lt_checksum_merge(const struct lt_partial_checksum *partial, _Atomic uint32_t totals[2]);

/* Adds `count` consecutive sites of `size` bytes each, from `position` on, to totals of LT_ROTATED_CRCS. */
void lt_checksum_add_run(_Atomic uint32_t totals[2], int64_t position, const unsigned char *stored,
                         size_t size, size_t count);

/* Each rank's totals become those of all. A failure that any has pending becomes each one's. */
void lt_checksum_merge_ranks(struct lt_ranks *ranks, enum lt_checksum_kind kind, _Atomic uint32_t totals[2]);

#endif
