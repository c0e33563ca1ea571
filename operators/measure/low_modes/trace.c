#include "operators/measure/low_modes/trace.h"

#include "operators/algebra/combine.h"
#include "operators/dirac/staggered/hop.h"
#include "operators/eigen/pairs.h"
#include "operators/measure/low_modes/propagator.h"
#include "runtime/base/error.h"

#include <lattask/all_to_all.h>

#include <math.h>
#include <stdlib.h>

static void measure_modes(const struct lt_low_modes *low, int first, int count)
{
    lattask_field *even = lt_field_of(low->pairs->vectors->space, LATTASK_DOUBLE, count),
                  *odd = lt_field_on(even, LATTASK_DOUBLE, LATTASK_ODD);
    double lengths2[LATTASK_MAX_BATCH], partner_lengths2[LATTASK_MAX_BATCH];
    if (lt_ok() && lt_try(lattask_subspace_get(low->pairs->vectors, first, even))) {
        lt_staggered_hop(low->links, (struct lt_hopping){.out = odd, .in = even, .scale = 1});
        lt_wait_for_norms(1, even, lengths2);
        lt_wait_for_norms(1, odd, partner_lengths2);
        for (int k = 0; k < count; k++)
            low->modes[first + k] = (struct lt_mode){lengths2[k], partner_lengths2[k]};
    }
    lattask_field_free(odd);
    lattask_field_free(even);
}

/* The mean eigenvalue is typical, unless the modes reach beyond it. */
struct lt_low_modes lt_low_modes_of(lattask_staggered *links, const lattask_eigenpairs *pairs, int batch)
{
    const int count = pairs->info.count;
    const double shift = lt_shift_of_modes(links, pairs);
    const struct lt_low_modes low = {links, pairs,
                                     shift + fmax(pairs->signature.mean, pairs->values[count - 1]),
                                     lt_allocate((size_t)count, sizeof *low.modes, "the modes' lengths")};
    for (int first = 0; first < count && lt_ok(); first += batch)
        measure_modes(&low, first, count - first < batch ? count - first : batch);
    return low;
}

static double eigenvalue_of_x(double mass, double lambda)
{
    return 2 * mass / (4 * mass * mass + lambda);
}

void lt_add_low_modes(const struct lt_low_modes *low, lattask_field *noise, int count, const double *masses,
                      double *traces, ptrdiff_t stride)
{
    if (!lt_ok())
        return;
    const struct lt_overlaps overlaps = lt_overlaps_with_modes(low->links, low->pairs, noise);
    const struct lt_matrix own = overlaps.own, hopped = overlaps.hopped;
    for (int i = 0; i < own.rows && lt_ok(); i++) {
        const struct lt_mode mode = low->modes[i];
        const double lambda = mode.length2 > 0 ? mode.partner_length2 / mode.length2 : low->typical;
        for (int k = 0; k < own.columns; k++) {
            double missed = mode.length2 - lt_modulus2(*lt_element(own, i, k)); /* of the trace of P */
            if (lambda > LATTASK_ZERO_MODE) /* or else the noise estimates the partner */
                missed += (mode.partner_length2 - lt_modulus2(*lt_element(hopped, i, k))) / lambda;
            for (int mass = 0; mass < count; mass++)
                traces[mass * stride + k] += missed * (eigenvalue_of_x(masses[mass], lambda) -
                                                       eigenvalue_of_x(masses[mass], low->typical));
        }
    }
    lt_overlaps_free(overlaps);
}
