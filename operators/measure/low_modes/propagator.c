#include "operators/measure/low_modes/propagator.h"

#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/eigen/pairs.h"
#include "operators/subspaces/products.h"
#include "runtime/base/error.h"

#include <lattask/all_to_all.h>

#include <math.h>
#include <stdlib.h>

double lt_shift_of_modes(lattask_staggered *links, const lattask_eigenpairs *pairs)
{
    lattask_operator *squared = lt_staggered_operator(links, 0, LATTASK_EVEN);
    const double shift = lt_shift_from_pairs(pairs, squared);
    lattask_operator_free(squared);
    return shift;
}

struct lt_overlaps lt_overlaps_with_modes(lattask_staggered *links, const lattask_eigenpairs *pairs,
                                          lattask_field *b)
{
    const struct lt_overlaps overlaps = {lt_matrix_new(pairs->info.count, b->shape.batch),
                                         lt_matrix_new(pairs->info.count, b->shape.batch)};
    lattask_field *narrow = lt_field_on(b, pairs->info.precision, LATTASK_EVEN),
                  *even = lt_field_on(b, LATTASK_DOUBLE, LATTASK_EVEN);
    lt_copy(narrow, b);
    lt_shared_dots(pairs->vectors, narrow, overlaps.own);
    lt_staggered_hop(links, (struct lt_hopping){.out = even, .in = b, .scale = 1});
    lt_copy(narrow, even);
    lt_shared_dots(pairs->vectors, narrow, overlaps.hopped);
    lattask_field_free(even);
    lattask_field_free(narrow);
    return overlaps;
}

void lt_overlaps_free(struct lt_overlaps overlaps)
{
    free(overlaps.own.first);
    free(overlaps.hopped.first);
}

/* Of the modes on the even sites, or of their partners on the odd ones. */
static void find_coefficients(const struct lt_low_propagator *low, struct lt_overlaps overlaps, double mass,
                              lattask_parity parity, struct lt_matrix c)
{
    for (int i = 0; i < c.rows && lt_ok(); i++) {
        const double lambda = fmax(0, low->pairs->values[i] + low->shift),
                     between_partners = lambda > LATTASK_ZERO_MODE ? 2 * mass / lambda : 0;
        for (int k = 0; k < c.columns; k++) {
            const lt_complex own = *lt_element(overlaps.own, i, k),
                             hopped = *lt_element(overlaps.hopped, i, k);
            *lt_element(c, i, k) =
                (parity == LATTASK_EVEN ? 2 * mass * own - hopped : -own - between_partners * hopped) /
                (4 * mass * mass + lambda);
        }
    }
}

static void expand(const struct lt_low_propagator *low, struct lt_overlaps overlaps, double mass,
                   lattask_field *x)
{
    const struct lt_matrix c = lt_matrix_new(overlaps.own.rows, overlaps.own.columns);
    lattask_field *narrow = lt_field_on(x, low->pairs->info.precision, LATTASK_EVEN),
                  *even = lt_field_on(x, LATTASK_DOUBLE, LATTASK_EVEN),
                  *odd = lt_field_on(x, LATTASK_DOUBLE, LATTASK_ODD);
    find_coefficients(low, overlaps, mass, LATTASK_EVEN, c);
    lt_shared_expand(low->pairs->vectors, c, narrow);
    lt_copy(x, narrow);
    find_coefficients(low, overlaps, mass, LATTASK_ODD, c);
    lt_shared_expand(low->pairs->vectors, c, narrow);
    lt_copy(even, narrow);
    lt_staggered_hop(low->links, (struct lt_hopping){.out = odd, .in = even, .scale = 1});
    lt_copy(x, odd);
    lattask_field_free(odd);
    lattask_field_free(even);
    lattask_field_free(narrow);
    free(c.first);
}

void lt_apply_low_propagator(const struct lt_low_propagator *low, const lattask_staggered *links, int count,
                             const double *masses, lattask_field *const *x, lattask_field *b)
{
    for (int i = 0; i < count; i++)
        lt_zero(x[i]);
    if (links != low->links || !lt_ok())
        return;
    const struct lt_overlaps overlaps = lt_overlaps_with_modes(low->links, low->pairs, b);
    for (int i = 0; i < count && lt_ok(); i++)
        expand(low, overlaps, masses[i], x[i]);
    lt_overlaps_free(overlaps);
}
