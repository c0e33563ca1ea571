/* Landau and Coulomb gauge. docs/conventions.md defines the functional and theta. The links must be in SU(3):
 * the search does not read their third rows. */
#ifndef LATTASK_GAUGE_FIXING_H
#define LATTASK_GAUGE_FIXING_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

typedef enum lattask_gauge_condition { LATTASK_LANDAU, LATTASK_COULOMB } lattask_gauge_condition;

/* Three values: the functional; theta, which is zero in that gauge; and the largest theta of any time slice.
 */
lattask_status lattask_gauge_theta(lattask_field *gauge, lattask_gauge_condition condition,
                                   lattask_result *result);

typedef struct lattask_fix_options {
    size_t size;
    double tolerance; /* on the theta of every time slice */
    double omega;     /* of the over-relaxation, from 1 to below 2; 0 lets it rise as the sweeps go on */
    lattask_gauge_condition condition;
    int max_iterations; /* sweeps over both parities */
    /* Called now and then from the calling thread, with the worst slice's theta. */
    void (*progress)(void *context, int iterations, double theta);
    void *progress_context;
} lattask_fix_options;

#define LATTASK_FIX_OPTIONS                                                                                  \
    {                                                                                                        \
        sizeof(lattask_fix_options), 1e-12, 0, LATTASK_LANDAU, 100000, NULL, NULL                            \
    }

typedef struct lattask_fix_report {
    int iterations;
    bool converged; /* falling short of the tolerance is told here, not by the status */
    double functional, theta, worst_slice_theta;
    double theta_start;
    double reserved[4]; /* zeros, where later releases may tell more */
} lattask_fix_report;

/* Waits while it transforms a gauge field in double precision to a maximum of the functional. Unless NULL,
 * `g` is one site matrix like its links, and gets the transformation for lattask_gauge_transform(). */
lattask_status lattask_gauge_fix(lattask_field *gauge, const lattask_fix_options *options, lattask_field *g,
                                 lattask_fix_report *report);

LATTASK_END_DECLARATIONS

#endif
