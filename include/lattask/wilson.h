/* Wilson and clover quarks: the operator M = A - kappa D, and its inverse. docs/conventions.md defines them.
 *
 * All fields are spinors, and may have any precision unless a call says otherwise. */
#ifndef LATTASK_WILSON_H
#define LATTASK_WILSON_H

#include <lattask/solve.h>

LATTASK_BEGIN_DECLARATIONS

/* The operator on one gauge field, as that field was when it was made. */
typedef struct lattask_wilson lattask_wilson;

typedef struct lattask_wilson_options {
    size_t size;
    double kappa; /* above 0, and at most 1/4 */
    double csw;   /* 0 is Wilson's action, for which A is 1 */
    lattask_boundary time_boundary;
    /* Stored per link in double precision: 12 or 0 for links within 1e-10 of SU(3), or 18 for those within
     * 1e-4. A link that is not is an error for whoever waits on anything computed from it, as is a singular
     * A. */
    int link_reals;
    /* Angles in units of pi, which make a quark's momenta along x, y and z (2 pi n + pi twist) / extent. They
     * are phases on the hops, so fields stay periodic. */
    double twist[3];
} lattask_wilson_options;

#define LATTASK_WILSON_OPTIONS                                                                               \
    {                                                                                                        \
        sizeof(lattask_wilson_options), 0.125, 0, LATTASK_ANTIPERIODIC, 12, {0, 0, 0},                       \
    }

/* The gauge field is in double precision. */
lattask_status lattask_wilson_create(lattask_field *gauge, const lattask_wilson_options *options,
                                     lattask_wilson **wilson);
void lattask_wilson_free(lattask_wilson *wilson);

/* out = scale D in, or D^dagger, on the sites of `out`. `in` must have their neighbours, and cannot be `out`.
 */
lattask_status lattask_wilson_hop(lattask_wilson *wilson, lattask_field *out, double scale, lattask_field *in,
                                  bool dagger);

/* out = A in, or its inverse, on the sites of `out`. */
lattask_status lattask_wilson_clover(lattask_wilson *wilson, lattask_field *out, lattask_field *in,
                                     bool inverse);

/* out = M in, or M^dagger. Where both have just one parity, M is the even-odd operator A - kappa^2 D A^-1 D.
 */
lattask_status lattask_wilson_apply(lattask_wilson *wilson, lattask_field *out, lattask_field *in,
                                    bool dagger);

/* That M as an operator, on one parity or both. `wilson` must outlive it. */
lattask_status lattask_wilson_operator(lattask_wilson *wilson, lattask_parity parity, lattask_operator **m);

/* lattask_solve() for M on both parities. Only LATTASK_MULTIGRID has a preconditioner. */
lattask_status lattask_wilson_solve(lattask_wilson *wilson, lattask_field *x, lattask_field *b,
                                    const lattask_solve_options *options, lattask_solve_report *reports);

LATTASK_END_DECLARATIONS

#endif
