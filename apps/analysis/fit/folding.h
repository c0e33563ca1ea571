/* Uses a correlator's symmetry in time to join its two halves. */
#ifndef APP_ANALYSIS_FIT_FOLDING_H
#define APP_ANALYSIS_FIT_FOLDING_H

#include "analysis/table.h"
#include "exponentials.h"

struct folded {
    struct shape shape;
    bool is_backward;     /* the state comes from the far end alone */
    const char *model;    /* its name in the report */
    struct fit_data data; /* from t = 0 to the last time that tells of the state */
};

/* app_fit_data_free() follows. */
struct folded app_fold(const struct table *table, const struct series *correlator, size_t bin);

/* Of one configuration's correlator. */
double app_folded_at(const struct folded *folded, const double *values, int t);

#endif
