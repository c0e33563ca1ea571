/* How the HISQ operator changes with the gauge field: what any action of HISQ quarks needs for its force. */
#ifndef LATTASK_HISQ_FORCE_H
#define LATTASK_HISQ_FORCE_H

#include <lattask/momenta.h>
#include <lattask/staggered.h>

LATTASK_BEGIN_DECLARATIONS

/* The levels of HISQ's smearing on one gauge field, as that field was when this was made. The links of all
 * Naik epsilons and the force share them. */
typedef struct lattask_hisq lattask_hisq;

typedef struct lattask_hisq_options {
    size_t size;
    lattask_boundary time_boundary;
    int reserved;
    /* Where the lowest eigenvalue of Q = V^dagger V is below this, the force takes the derivative of
     * V (Q + filter)^(-1/2) for that of the unitarized link. */
    double filter;
} lattask_hisq_options;

#define LATTASK_HISQ_OPTIONS                                                                                 \
    {                                                                                                        \
        sizeof(lattask_hisq_options), LATTASK_ANTIPERIODIC, 0, 5e-5                                          \
    }

/* The gauge field is in SU(3), and in double precision. */
lattask_status lattask_hisq_create(lattask_field *gauge, const lattask_hisq_options *options,
                                   lattask_hisq **hisq);
void lattask_hisq_free(lattask_hisq *hisq);

/* The links for one epsilon. They have the bits of lattask_staggered_create() if that is zero, and otherwise
 * differ by rounding. They are made on first use, from any thread, and are freed with `hisq`. */
lattask_status lattask_hisq_links(lattask_hisq *hisq, double naik_epsilon, lattask_staggered **links);

/* weight |D x|^2, summed over the members of x: colour vectors on the even sites, in double precision. */
typedef struct lattask_hisq_term {
    lattask_field *x;
    double weight, naik_epsilon;
    lattask_field *dx; /* NULL, or D x on the odd sites if you have it already */
} lattask_hisq_term;

/* Adds to the momenta `step` times the force of the terms' sum, with each x held fixed. All terms share one
 * pass back through the smearing. For phi^dagger a / (b - D^2) phi, x is the solution, and the weight -a. */
lattask_status lattask_hisq_force(lattask_hisq *hisq, int count, const lattask_hisq_term *terms, double step,
                                  lattask_field *momenta);

LATTASK_END_DECLARATIONS

#endif
