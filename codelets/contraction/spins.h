/* Densities of hadrons from Wilson propagators, whose member 3 spin + colour has that source.
 * docs/conventions.md defines them. A part is a channel, and sets that member of `out`. */
#ifndef LT_CODELETS_CONTRACTION_SPINS_H
#define LT_CODELETS_CONTRACTION_SPINS_H

#include <lattask/kernel.h>

enum { LT_MESONS = 16, LT_NUCLEONS = 2 };

struct lt_mesons {
    struct lattask_local out, first, second;
    unsigned char sources[LATTASK_MAX_BATCH], sinks[LATTASK_MAX_BATCH]; /* numbers of gamma matrices */
    bool is_one_propagator;
};

/* These follow the sixteen mesons. */
struct lt_nucleons {
    struct lattask_local out, propagator;
};

extern const struct lattask_codelet lt_mesons_codelet, lt_nucleons_codelet;

#endif
