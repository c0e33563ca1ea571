/* Vector algebra as solvers use it: lattask_combine() without its checks, and with scalars for results.
 *
 * A pass covers the parities that all its fields have, and may mix half with single precision. */
#ifndef LT_OPERATORS_ALGEBRA_COMBINE_H
#define LT_OPERATORS_ALGEBRA_COMBINE_H

#include "codelets/algebra/combine.h"
#include "operators/fields/assign.h"

/* `each` has one real per member, or starts each member's values with a complex number. */
struct lt_term {
    lattask_field *x;
    double re, im;
    lattask_result *each;
};

/* The first two share a kernel, and differ in having `dot_with`. */
enum lt_pass_sums { LT_NORM, LT_REAL_DOT = LT_NORM, LT_DOT, LT_DOT_AND_NORM, LT_DOT_AND_OTHER_NORM };

/* The sums are of the last linear combination, which needs no output. A member whose `running` is zero is
 * left as it is. */
struct lt_pass {
    lattask_field *out;
    struct lt_term terms[LT_FIRST_TERMS];
    lattask_field *then_out;
    struct lt_term then_terms[LT_SECOND_TERMS];
    lattask_field *dot_with;
    enum lt_pass_sums kind;
    lattask_result *sums;
    lattask_result *running;
};

void lt_combine(struct lt_pass pass);

/* Multiplies each member by its own factor. `norms` is NULL, or gets each new |x|^2. */
void lt_scale_each(const double *factors, lattask_field *x, lattask_result *norms);

/* Sets the members whose entry is not 0 to zero, whatever they held. */
void lt_zero_members(const double *chosen, lattask_field *x);

/* Waits for |factor x|^2 of each member; zeros after an error, and where the scope's gate skips the
 * pass. So a solve within a skipped iteration finds nothing to do. */
void lt_wait_for_norms(double factor, lattask_field *x, double norms[LATTASK_MAX_BATCH]);

static inline struct lt_term lt_just(lattask_field *x)
{
    return (struct lt_term){.x = x, .re = 1};
}

static inline struct lt_term lt_times(double a, lattask_field *x)
{
    return (struct lt_term){.x = x, .re = a};
}

/* + a x and - a x, where each member has its own a. */
static inline struct lt_term lt_plus(lattask_result *a, lattask_field *x)
{
    return (struct lt_term){.x = x, .re = 1, .each = a};
}

static inline struct lt_term lt_minus(lattask_result *a, lattask_field *x)
{
    return (struct lt_term){.x = x, .re = -1, .each = a};
}

#endif
