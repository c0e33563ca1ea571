#include "operators/eigen/pairs.h"

#include "operators/fields/source.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <math.h>
#include <stdlib.h>

lattask_eigenpairs *lt_eigenpairs_new(lattask_subspace *vectors)
{
    lattask_eigenpairs *pairs = lt_allocate(1, sizeof *pairs, "eigenpairs");
    double *values =
        pairs != NULL ? lt_allocate(2 * (size_t)vectors->count, sizeof *values, "eigenvalues") : NULL;
    if (values == NULL) {
        free(pairs);
        lattask_subspace_free(vectors);
        return NULL;
    }
    double *residuals = values + vectors->count;
    *pairs = (lattask_eigenpairs){
        .info = {vectors->count, .values = values, .residuals = residuals, .precision = vectors->precision},
        .vectors = vectors,
        .values = values,
        .residuals = residuals,
    };
    return pairs;
}

void lattask_eigenpairs_free(lattask_eigenpairs *pairs)
{
    if (pairs == NULL)
        return;
    lattask_subspace_free(pairs->vectors);
    free(pairs->values);
    free(pairs);
}

const lattask_eigen_info *lattask_eigenpairs_describe(const lattask_eigenpairs *pairs)
{
    return &pairs->info;
}

const lattask_subspace *lattask_eigenpairs_vectors(const lattask_eigenpairs *pairs)
{
    return pairs->vectors;
}

/* Iterations go as the inverse root of the least eigenvalue, and each projection costs a few. */
bool lt_deflation_pays(const lattask_eigenpairs *pairs, double shift)
{
    return pairs->values[pairs->info.count - 1] + shift > 1.2 * (pairs->values[0] + shift);
}

static void draw(lattask_field *field, uint32_t hit)
{
    const uint64_t seed = 0x6569676e;
    lt_noise(field, LATTASK_Z2, seed, hit);
}

struct lt_signature lt_signature_of(lattask_operator *a)
{
    struct lt_signature signature = {0};
    lattask_field *noise = lt_field_of(a->definition.space, LATTASK_DOUBLE, 1), *image = lt_field_like(noise);
    lattask_result *sums = lt_result_new(a->definition.space.lattice, 3);
    const struct lt_scope outer = lt_enter_scope(a->definition.space.lattice, NULL);
    draw(noise, 0);
    lt_apply(a, (lattask_product){.out = image, .in = noise});
    lt_combine((struct lt_pass){
        .terms = {lt_just(image)}, .dot_with = noise, .kind = LT_DOT_AND_OTHER_NORM, .sums = sums});
    const double *first = lt_result_wait(sums), length2 = first != NULL ? first[2] : 1;
    signature.mean = first != NULL ? first[0] / length2 : 0;

    lt_combine((struct lt_pass){.out = image, .terms = {lt_just(image), lt_times(-signature.mean, noise)}});
    draw(noise, 1);
    lt_combine((struct lt_pass){
        .terms = {lt_just(image)}, .dot_with = noise, .kind = LT_DOT_AND_NORM, .sums = sums});
    const double *second = lt_result_wait(sums);
    if (second != NULL)
        signature = (struct lt_signature){
            signature.mean, sqrt(second[2] / length2), {second[0] / length2, second[1] / length2}};
    lt_leave_scope(a->definition.space.lattice, outer);
    lattask_result_free(sums);
    lattask_field_free(image);
    lattask_field_free(noise);
    return signature;
}

/* Links that were rounded to 32 bits still pass, and their operator's vectors are as good. A single other
 * link does not. The cross term of unrelated fields is about the spread over the root of the dimension. */
double lt_shift_from(struct lt_signature signature, lattask_operator *a)
{
    const lattask_space space = a->definition.space;
    const struct lt_signature own = lt_signature_of(a);
    const double allowed = 1e-6 * signature.spread + 1e-14 * (fabs(own.mean) + fabs(signature.mean)),
                 allowed_cross = allowed / sqrt((double)lt_dimension_of(space));
    LT_REQUIRE(lt_is_dry(space.lattice) || (fabs(own.spread - signature.spread) <= allowed &&
                                            fabs(own.cross[0] - signature.cross[0]) <= allowed_cross &&
                                            fabs(own.cross[1] - signature.cross[1]) <= allowed_cross),
               "the eigenvectors are of another gauge field or operator");
    return own.mean - signature.mean;
}

double lt_shift_from_pairs(const lattask_eigenpairs *pairs, lattask_operator *a)
{
    return lt_ok() &&
                   LT_REQUIRE(lt_same_space(pairs->vectors->space, a->definition.space),
                              "the eigenvectors and the operator differ in lattice, kind of field or parity")
               ? lt_shift_from(pairs->signature, a)
               : 0;
}

lattask_status lattask_eigenpairs_match(const lattask_eigenpairs *pairs, lattask_operator *a, double *shift)
{
    const double found = LT_GIVEN(pairs) && LT_GIVEN(a) ? lt_shift_from_pairs(pairs, a) : 0;
    if (lt_ok() && shift != NULL)
        *shift = found;
    return lt_finish();
}
