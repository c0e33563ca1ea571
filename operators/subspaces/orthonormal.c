/* Loewdin's W (W^dagger W)^(-1/2), by turns with Gram and Schmidt's projection until that takes little away.
 * Two passes are usual. Each magnifies what rounding has left of a missing direction, until it is one. */
#include "operators/subspaces/orthonormal.h"

#include "operators/algebra/combine.h"
#include "operators/fields/source.h"
#include "operators/subspaces/diagonalize.h"
#include "runtime/base/error.h"
#include "runtime/base/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void lt_project_out(const lattask_subspace *v, int first, struct lt_matrix overlaps)
{
    if (!lt_ok())
        return;
    const lattask_subspace before = lt_part_of(v, 0, first);
    lt_subspace_dots(&before, v->panels[first / LATTASK_PANEL], overlaps);
    if (first > 0)
        lt_subspace_add(&before, -1, overlaps, v->panels[first / LATTASK_PANEL]);
}

/* Replaces the matrix by its inverse root, as far as `epsilon` resolves it. Returns its least eigenvalue. */
static double invert_root(const lattask_subspace *v, struct lt_matrix gram)
{
    const double epsilon = lt_epsilon_of(v->precision);
    const int size = gram.rows;
    double values[LATTASK_PANEL] = {0};
    const struct lt_matrix vectors = lt_diagonalize(v->space.lattice, gram, values, size);
    const double least = fmax(16 * epsilon * values[size - 1], DBL_MIN / DBL_EPSILON);
    for (int i = 0; i < size && lt_ok(); i++) {
        for (int j = 0; j < size; j++) {
            lt_complex sum = {0};
            for (int k = 0; k < size && values[size - 1] > least; k++)
                sum += lt_product(*lt_element(vectors, i, k), lt_conjugate(*lt_element(vectors, j, k))) /
                       sqrt(fmax(values[k], least));
            *lt_element(gram, i, j) = sum;
        }
    }
    free(vectors.first);
    return values[0];
}

static void add_noise(lattask_field *panel, lattask_field *scratch, double length, uint32_t hit)
{
    const uint64_t seed = 0x6f7274686f;
    if (!lt_ok())
        return;
    const double each = length / sqrt((double)lt_dimension_of(lattask_field_space(panel)));
    lt_noise(scratch, LATTASK_GAUSSIAN, seed, hit);
    lt_combine((struct lt_pass){.out = panel, .terms = {lt_just(panel), lt_times(each, scratch)}});
}

void lt_orthonormalize(const lattask_subspace *v, int first, int width, lt_complex (*gram)[LATTASK_PANEL])
{
    enum { MOST_PASSES = 12 };
    if (!lt_ok())
        return;
    const lattask_subspace own = lt_part_of(v, first, first + LATTASK_PANEL),
                           kept = lt_part_of(v, first, first + width);
    lattask_field *panel = own.panels[0], *scratch = lt_field_like(panel);
    const struct lt_matrix overlaps = lt_matrix_new(first, width);
    const double epsilon = lt_epsilon_of(v->precision);
    lt_complex elements[LATTASK_PANEL][LATTASK_PANEL] = {{{0}}};
    const struct lt_matrix all = lt_matrix_at(elements[0], LATTASK_PANEL, LATTASK_PANEL),
                           mixing = lt_submatrix(all, 0, 0, width, width);
    for (int pass = 0; lt_ok(); pass++) {
        lt_subspace_dots(&own, panel, all);
        if (pass == 0 && gram != NULL)
            memcpy(gram, elements, sizeof elements);
        const double least = invert_root(v, mixing);
        lt_subspace_expand(&kept, mixing, scratch);
        lt_field_swap(panel, scratch);
        if (pass > 0 && (least > 0.25 || LT_SIMULATED)) /* where every sum is zero */
            break;
        if (pass == MOST_PASSES)
            lt_fail(LATTASK_ERROR_NUMERIC, "vectors %d to %d cannot be made orthonormal", first,
                    first + width - 1);
        if (pass > 0 && least < 64 * epsilon)
            add_noise(panel, scratch, epsilon, (uint32_t)(first + pass * LATTASK_PANEL));
        lt_project_out(v, first, overlaps);
    }
    free(overlaps.first);
    lattask_field_free(scratch);
}
