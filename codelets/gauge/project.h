/* Links onto the group, and how far from it they are. A part is a direction. */
#ifndef LT_CODELETS_GAUGE_PROJECT_H
#define LT_CODELETS_GAUGE_PROJECT_H

#include <lattask/kernel.h>

struct lt_project {
    struct lattask_local out, in;
};

/* Gram-Schmidt by rows, to SU(3); unit links where `in` is absent. */
extern const struct lattask_codelet lt_reunitarize_codelet;

/* The closed form loses accuracy as the determinant falls, and these keep that loss below two digits. */
#define LT_SVD_BELOW_DOUBLE 1e-6
#define LT_SVD_BELOW_SINGLE 1e-3

/* out = V (V^dagger V)^(-1/2), as lattask_unitarize_options describes. */
struct lt_unitarize {
    struct lattask_local out, in;
    double svd_below, tolerance;
    bool special;
};

extern const struct lattask_codelet lt_unitarize_codelet;
enum { LT_SVD_LINKS, LT_FAILED_LINKS, LT_FIRST_FAILURE, LT_UNITARIZE_VALUES };

/* The larger of |U U^dagger - 1| in the Frobenius norm and |det U - 1|. */
struct lt_su3_distance {
    struct lattask_local gauge;
    double tolerance;
};

extern const struct lattask_codelet lt_su3_distance_codelet;
enum { LT_LARGEST_DISTANCE, LT_FIRST_TOO_FAR, LT_DISTANCE_VALUES };

#endif
