/* Monte Carlo updates of the links along mu for the Wilson action, by Cabibbo and Marinari's SU(2) subgroups.
 * Links of one direction and parity share no plaquette, so they are updated together. Their staples are
 * summed by a codelet of its own: tiles then never read a field that their neighbours are writing. */
#ifndef LT_CODELETS_GAUGE_MONTE_CARLO_H
#define LT_CODELETS_GAUGE_MONTE_CARLO_H

#include <lattask/kernel.h>

/* Reads the box one site around. */
struct lt_staple_sum {
    struct lattask_local staples;
    struct lattask_stencil gauge;
    int mu;
};

extern const struct lattask_codelet lt_staple_sum_codelet;

struct lt_link_update {
    struct lattask_local gauge, staples;
    int mu;
    double beta; /* these three are for the heat bath */
    uint64_t seed;
    uint32_t sweep;
};

extern const struct lattask_codelet lt_heat_bath_codelet, lt_overrelax_codelet;

#endif
