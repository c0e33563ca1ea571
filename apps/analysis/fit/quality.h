/* How well a fit describes its data, and why it may not be trusted. */
#ifndef APP_ANALYSIS_FIT_QUALITY_H
#define APP_ANALYSIS_FIT_QUALITY_H

#include <jansson.h>
#include <stdbool.h>

/* A range is taken from the first p-value on, and a fit below the second is called poor. */
#define ACCEPTABLE_P 0.05
#define POOR_P 0.01

/* The bits of a mask. */
enum flaw {
    FLAW_NO_ERRORS = 1 << 0,
    FLAW_NO_SIGNAL = 1 << 1,
    FLAW_FEW_POINTS = 1 << 2,
    FLAW_FEW_BINS = 1 << 3,
    FLAW_SINGULAR = 1 << 4,
    FLAW_NOT_CONVERGED = 1 << 5,
    FLAW_POOR = 1 << 6,
    FLAW_NO_PLATEAU = 1 << 7,
    FLAW_ILL_DETERMINED = 1 << 8,
    FLAW_OUT_OF_RANGE = 1 << 9
};

struct quality {
    int first, last; /* the columns that were fitted */
    bool correlated;
    int dof;
    double chi2;
    double p_value;     /* NaN unless it is correlated, and has degrees of freedom */
    double error_scale; /* by which the noise of the covariance has widened the jackknife's errors */
    unsigned flaws;
};

/* The chance of a larger chi^2, where the covariance comes from so many bins: Hotelling's T^2 distribution.
 */
double app_p_value(double chi2, int dof, size_t bins);

/* Sets `range`, `correlated`, `chi2`, `dof`, `p_value` and `error_scale`. `origin` is column 0's t or r. */
void app_describe_quality(json_t *object, const struct quality *quality, int origin);

/* Sets `good`, and `problems` in words. */
void app_describe_flaws(json_t *object, unsigned flaws);

#endif
