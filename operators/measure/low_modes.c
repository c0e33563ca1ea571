#include "operators/measure/low_modes.h"

#include "operators/algebra/combine.h"
#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/eigen/pairs.h"
#include "operators/subspaces/products.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>

/* Below this eigenvalue, rounding would swamp the overlap with a partner. The noise then estimates that. */
static const double least_with_partner = 1e-10;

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
    lattask_operator *squared = lt_staggered_operator(links, 0, LATTASK_EVEN);
    const double shift = lt_shift_from_pairs(pairs, squared);
    lattask_operator_free(squared);
    const struct lt_low_modes low = {links, pairs,
                                     shift + fmax(pairs->signature.mean, pairs->values[count - 1]),
                                     lt_allocate((size_t)count, sizeof *low.modes, "the modes' lengths")};
    for (int first = 0; first < count && lt_ok(); first += batch)
        measure_modes(&low, first, count - first < batch ? count - first : batch);
    return low;
}

/* (v, noise) and (v, D noise), which is minus the overlap with the partner. */
static void find_overlaps(const struct lt_low_modes *low, lattask_field *noise, struct lt_matrix own,
                          struct lt_matrix hopped)
{
    lattask_field *narrow = lt_field_on(noise, low->pairs->info.precision, LATTASK_EVEN),
                  *even = lt_field_on(noise, LATTASK_DOUBLE, LATTASK_EVEN);
    lt_copy(narrow, noise);
    lt_subspace_dots(low->pairs->vectors, narrow, own);
    lt_staggered_hop(low->links, (struct lt_hopping){.out = even, .in = noise, .scale = 1});
    lt_copy(narrow, even);
    lt_subspace_dots(low->pairs->vectors, narrow, hopped);
    lattask_field_free(even);
    lattask_field_free(narrow);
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
    const struct lt_matrix own = lt_matrix_new(low->pairs->info.count, noise->shape.batch),
                           hopped = lt_matrix_new(own.rows, own.columns);
    find_overlaps(low, noise, own, hopped);
    for (int i = 0; i < own.rows && lt_ok(); i++) {
        const struct lt_mode mode = low->modes[i];
        const double lambda = mode.length2 > 0 ? mode.partner_length2 / mode.length2 : low->typical;
        for (int k = 0; k < own.columns; k++) {
            double missed = mode.length2 - lt_modulus2(*lt_element(own, i, k)); /* of the trace of P */
            if (lambda > least_with_partner)
                missed += (mode.partner_length2 - lt_modulus2(*lt_element(hopped, i, k))) / lambda;
            for (int mass = 0; mass < count; mass++)
                traces[mass * stride + k] += missed * (eigenvalue_of_x(masses[mass], lambda) -
                                                       eigenvalue_of_x(masses[mass], low->typical));
        }
    }
    free(hopped.first);
    free(own.first);
}
