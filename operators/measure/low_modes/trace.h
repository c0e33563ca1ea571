/* The part of X = 2m (M^dagger M)^-1 that the low modes of staggered quarks make up.
 *
 * Each mode v on the even sites has a partner D v on the odd ones. With P the sum of the projectors on both,
 *
 *     B = the sum over the modes of (x(lambda) - x(typical)) P,      x(lambda) = 2m / (4m^2 + lambda).
 *
 * In X - B the low modes have the eigenvalue of a typical one, and a constant adds nothing to the variance of
 * Z2 noise. The trace of B is exact whatever the vectors are, so Tr B + (noise, (X - B) noise) has no bias.
 */
#ifndef LT_OPERATORS_MEASURE_LOW_MODES_TRACE_H
#define LT_OPERATORS_MEASURE_LOW_MODES_TRACE_H

#include <lattask/staggered.h>

struct lt_low_modes {
    lattask_staggered *links;
    const lattask_eigenpairs *pairs;
    double typical;
    struct lt_mode {
        double length2, partner_length2;
    } * modes; /* for free() */
};

/* Waits while it measures the vectors, up to `batch` at once. It fails unless they are of these links. */
struct lt_low_modes lt_low_modes_of(lattask_staggered *links, const lattask_eigenpairs *pairs, int batch);

/* Waits, and adds Tr B - (noise, B noise) for each mass and member to `traces[mass * stride + member]`. */
void lt_add_low_modes(const struct lt_low_modes *low, lattask_field *noise, int count, const double *masses,
                      double *traces, ptrdiff_t stride);

#endif
