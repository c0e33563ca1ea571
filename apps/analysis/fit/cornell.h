/* V(r) = V0 + sigma r - e / r, and Sommer's scale r0 from it. */
#ifndef APP_ANALYSIS_FIT_CORNELL_H
#define APP_ANALYSIS_FIT_CORNELL_H

#include "least_squares.h"
#include "options.h"

enum { CORNELL_V0, CORNELL_SIGMA, CORNELL_E, CORNELL_R0, CORNELL_VALUES };

struct cornell_fit {
    struct quality quality;
    struct resamples values; /* NULL where there is no fit; else for free() */
};

/* What stands for 1/r at a distance along an axis. */
double app_coulomb(int r, const struct fit_options *options);

/* Column r - 1 of the data is V(r), and the first `count` of them vary. */
struct cornell_fit app_fit_cornell(const struct fit_data *potential, int count,
                                   const struct fit_options *options);

#endif
