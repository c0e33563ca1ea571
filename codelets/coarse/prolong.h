/* Prolongation, P: at each fine site, the sum of the null vectors times their coarse site's components, for
 * each chirality. Spinors are in half precision. */
#ifndef LT_CODELETS_COARSE_PROLONG_H
#define LT_CODELETS_COARSE_PROLONG_H

#include "codelets/coarse/blocking.h"

/* `in` is by the coarse sites' parity, and may be one field twice. A part is a group of members. */
struct lt_prolong {
    struct lattask_local out, vectors, in[2];
    struct lt_blocking blocking;
};

extern const struct lattask_codelet lt_prolong_spinors_x4_codelet, lt_prolong_spinors_x1_codelet,
    lt_prolong_coarse_x4_codelet, lt_prolong_coarse_x1_codelet;

#endif
