/* The chiral condensate of staggered quarks, Tr M^-1 / V. docs/conventions.md gives the estimator. */
#ifndef LATTASK_CONDENSATE_H
#define LATTASK_CONDENSATE_H

#include <lattask/pion.h>

LATTASK_BEGIN_DECLARATIONS

/* Hit k is that of lattask_noise() with LATTASK_Z2, on all sites. */
typedef struct lattask_condensate_options {
    size_t size;
    uint64_t seed;
    int hits;      /* up to LATTASK_MAX_HITS */
    int batch;     /* the most hits in one solve, which changes no bit */
    int first_hit; /* the number of the first */
    int reserved;
    lattask_solve_report *reports; /* unless NULL, gets each solve's, ordered [mass][hit] */
} lattask_condensate_options;

#define LATTASK_CONDENSATE_OPTIONS                                                                           \
    {                                                                                                        \
        sizeof(lattask_condensate_options), 1, 12, 12, 0, 0, NULL                                            \
    }

typedef struct lattask_condensate {
    double value;               /* the mean over the hits */
    double error;               /* its standard error; NaN for one hit */
    lattask_solve_report worst; /* over the hits */
} lattask_condensate;

/* Waits for a condensate for each mass. `by_hit`, which may be NULL, gets the estimates, ordered [mass][hit].
 *
 * The modes of the solver's `deflation` are summed exactly, which leaves less to the noise. Modes that are
 * inexact raise the error, but bring no bias. The solver's `use_guess` does not apply.
 *
 * It costs as much as lattask_staggered_pion() does for so many hits of a random wall. */
lattask_status lattask_staggered_condensate(lattask_staggered *links, int count, const double *masses,
                                            const lattask_condensate_options *options,
                                            const lattask_solve_options *solver,
                                            lattask_condensate *condensates, double *by_hit);

LATTASK_END_DECLARATIONS

#endif
