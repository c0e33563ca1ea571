/* Staggered quarks: links, the operator M = 2m + D, and its inverse. */
#ifndef LATTASK_STAGGERED_H
#define LATTASK_STAGGERED_H

#include <lattask/solve.h>

LATTASK_BEGIN_DECLARATIONS

/* The operator on one gauge field, as that field was when it was made: its fat and long links. */
typedef struct lattask_staggered lattask_staggered;

typedef enum lattask_staggered_action {
    LATTASK_NAIVE,
    LATTASK_ASQTAD,
    LATTASK_HISQ
} lattask_staggered_action;

typedef struct lattask_staggered_options {
    size_t size;
    lattask_staggered_action action;
    lattask_boundary time_boundary;
    double u0;           /* asqtad's tadpole factor */
    double naik_epsilon; /* HISQ's correction to the Naik term */
    /* Stored per long link, or per link of the naive action: 18, 13 for U(3), or 12 for SU(3). A link that
     * does not fit is an error for whoever waits on anything computed from it. 0 is 13 where lattask builds
     * HISQ's links, and otherwise 18. */
    int link_reals;
    int reserved;
    /* Angles in units of pi, which make a quark's momenta along x, y and z (2 pi n + pi twist) / extent. They
     * are phases in the links, which then need 13 reals or 18. */
    double twist[3];
} lattask_staggered_options;

#define LATTASK_STAGGERED_OPTIONS                                                                            \
    {                                                                                                        \
        sizeof(lattask_staggered_options), LATTASK_HISQ, LATTASK_ANTIPERIODIC, 1.0, 0.0, 0, 0, {0, 0, 0},    \
    }

/* The links have the gauge field's precision. */
lattask_status lattask_staggered_create(lattask_field *gauge, const lattask_staggered_options *options,
                                        lattask_staggered **links);

/* Copies links that the application has built: two gauge fields, with phases, boundary sign, twist and
 * weights included. `naik` is NULL for the naive action. The other options matter only to compression. */
lattask_status lattask_staggered_adopt(lattask_field *fat, lattask_field *naik,
                                       const lattask_staggered_options *options, lattask_staggered **links);

void lattask_staggered_free(lattask_staggered *links);

/* Copies the forward links, phases, boundary sign and twist included, into two gauge fields of their
 * precision. Either may be NULL. The naive action's long links are zero. */
lattask_status lattask_staggered_extract(lattask_staggered *links, lattask_field *fat, lattask_field *naik);

/* out = scale D in + a x, on the sites of `out`; D^dagger is -D. `in` must have their neighbours and cannot
 * be `out`; `x` may be NULL. Links serve vectors of a lower precision too, through a copy that they keep. */
lattask_status lattask_staggered_apply(lattask_staggered *links, lattask_field *out, double scale,
                                       lattask_field *in, double a, lattask_field *x);

/* On both parities M = 2 mass + D. On one it is the positive M^dagger M = 4 mass^2 - D^2, and the mass may be
 * zero. The links are in double precision, and must outlive it. */
lattask_status lattask_staggered_operator(lattask_staggered *links, double mass, lattask_parity parity,
                                          lattask_operator **m);

/* Waits while it solves (2 mass + D) x = b by even-odd CG, with one report per member. Links and vectors are
 * in double precision, the vectors on both parities. A member's bits do not depend on the others. */
lattask_status lattask_staggered_solve(lattask_staggered *links, double mass, lattask_field *x,
                                       lattask_field *b, const lattask_solve_options *options,
                                       lattask_solve_report *reports);

enum { LATTASK_MAX_MASSES = LATTASK_MAX_SHIFTS };

/* The same for several masses in any order, with an x for each and the reports ordered [mass][member]. They
 * share a multi-shift CG where that pays, and each is then refined until its own true residual meets the
 * tolerance. With `use_guess` they are solved one by one. */
lattask_status lattask_staggered_solve_masses(lattask_staggered *links, int count, const double *masses,
                                              lattask_field *const *x, lattask_field *b,
                                              const lattask_solve_options *options,
                                              lattask_solve_report *reports);

/* Submits so many CG iterations for (4 mass^2 - D^2) y = b from y = 0, and does not wait. Both are in double
 * precision on one parity. It is for studies of scheduling, where the work must be known beforehand. */
lattask_status lattask_staggered_iterate(lattask_staggered *links, double mass, lattask_field *y,
                                         lattask_field *b, int iterations);

LATTASK_END_DECLARATIONS

#endif
