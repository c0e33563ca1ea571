/* Hadrons' correlators from a propagator, whose member 3 spin + colour has that source. docs/conventions.md
 * defines them. */
#ifndef LT_CODELETS_WILSON_CONTRACT_H
#define LT_CODELETS_WILSON_CONTRACT_H

#include <lattask/kernel.h>

enum { LT_MESONS = 16, LT_NUCLEONS = 2 };

/* A part is a channel, and sets that member of `out`, which is one complex number. The nucleons follow the
 * mesons. */
struct lt_contract {
    struct lattask_local out, propagator;
};

/* Sums each member of such a field, times exp(-i p x). */
struct lt_fourier {
    struct lattask_local in;
    int momentum[3]; /* from 0 to below the extents */
};

extern const struct lattask_codelet lt_mesons_codelet, lt_nucleons_codelet, lt_fourier_codelet;

#endif
