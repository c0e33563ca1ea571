/* APE smearing, and each level of HYP smearing:
 *
 *     out = P[(1 - alpha) U_mu + alpha (the mean of the staples)],
 *
 * where the staples' links come from `inner`, which is read in the box one site around. All links are in
 * SU(3). A part is a member of `out`. Where P is not unique, because the rank is below 2, the link stays as
 * it is. */
#ifndef LT_CODELETS_GAUGE_APE_H
#define LT_CODELETS_GAUGE_APE_H

#include <lattask/kernel.h>

enum { LT_MAX_DECORATED = 12 };

/* The two staples along nu, and the members of `inner` that hold their sides and their middles. */
struct lt_staple_pair {
    int nu, sides, middle;
};

/* With no pairs it is a copy of U_mu. */
struct lt_decorated_link {
    int mu, pair_count;
    struct lt_staple_pair pairs[LT_DIRECTIONS - 1];
};

struct lt_ape {
    struct lattask_local out, gauge;
    struct lattask_stencil inner;
    double alpha;
    int out_rows, inner_rows; /* of a member: 3, or 2 in HYP's inner levels */
    struct lt_decorated_link links[LT_MAX_DECORATED];
};

extern const struct lattask_codelet lt_ape_polar_codelet, lt_ape_max_trace_codelet;

#endif
