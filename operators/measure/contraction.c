#include "operators/measure/contraction.h"

#include "codelets/contraction/colours.h"
#include "codelets/contraction/spins.h"
#include "codelets/contraction/waves.h"
#include "operators/fields/source.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

lattask_field *lt_densities_new(const lattask_field *model, int count)
{
    return lt_ok() ? lt_field_of((lattask_space){model->lattice, LATTASK_COMPLEX, LATTASK_BOTH},
                                 model->shape.precision, count)
                   : NULL;
}

static bool check_densities(const lattask_field *densities)
{
    return lt_require_kind(densities, "the density", LATTASK_COMPLEX) &&
           LT_REQUIRE(densities->shape.parity == LATTASK_BOTH, "a density needs both parities");
}

static bool check_fields(const lattask_field *densities, const lattask_field *first,
                         const lattask_field *second)
{
    return check_densities(densities) && lt_require_fermion(first, "first") &&
           lt_require_in_space_of(first, "first",
                                  (lattask_space){densities->lattice, first->shape.kind, LATTASK_BOTH},
                                  "the density") &&
           lt_require_in_space_of(second, "second", lattask_field_space(first), "first") &&
           lt_require_alike(first, "first", second, "second") &&
           LT_REQUIRE(first->shape.precision == densities->shape.precision,
                      "the density and the propagators differ in precision");
}

lattask_status lattask_dot_density(lattask_field *density, lattask_field *first, lattask_field *second)
{
    if (check_fields(density, first, second) &&
        LT_REQUIRE(density->shape.batch == 1, "the density has %d members, not 1", density->shape.batch))
        lt_submit((struct lt_call){&lt_dot_density_codelet, .parts = 1},
                  &(struct lt_dot_density){lattask_write(density), lattask_read(first), lattask_read(second),
                                           lt_site_reals(first) / LT_VECTOR_REALS});
    return lt_finish();
}

void lt_submit_mesons(lattask_field *densities, int count, lattask_field *first, lattask_field *second,
                      const lattask_gamma_pair *gammas)
{
    struct lt_mesons op = {lattask_update(densities), lattask_read(first), lattask_read(second),
                           .is_one_propagator = first == second};
    for (int k = 0; k < count; k++) {
        const lattask_gamma_pair pair = gammas != NULL ? gammas[k] : (lattask_gamma_pair){k, k};
        lt_require_range("a source's gamma matrix", pair.source, 0, LT_MESONS - 1);
        lt_require_range("a sink's gamma matrix", pair.sink, 0, LT_MESONS - 1);
        op.sources[k] = (unsigned char)pair.source;
        op.sinks[k] = (unsigned char)pair.sink;
    }
    lt_submit((struct lt_call){&lt_mesons_codelet, .parts = count}, &op);
}

lattask_status lattask_meson_densities(lattask_field *densities, lattask_field *first, lattask_field *second,
                                       const lattask_gamma_pair *gammas)
{
    if (check_fields(densities, first, second) &&
        LT_REQUIRE(first->shape.kind == LATTASK_SPINOR && first->shape.batch == LT_SPINS * LT_COLOURS,
                   "a propagator is 12 spinors"))
        lt_submit_mesons(densities, densities->shape.batch, first, second, gammas);
    return lt_finish();
}

bool lt_check_slice_options(const lattask_lattice *lattice, const lattask_slice_options *projection)
{
    return lt_require_source_site(lattice, projection->origin) &&
           lt_require_range("momentum_count", projection->momentum_count, 1, LATTASK_MAX_MOMENTA) &&
           LT_REQUIRE(projection->momenta != NULL || projection->momentum_count == 1,
                      "the list of momenta is NULL");
}

/* One pass, and one wait, for so many momenta from `first` on. */
static void sum_slices(lattask_field *densities, const lattask_slice_options *projection, ptrdiff_t first,
                       int count, double *sums)
{
    const int extent = densities->lattice->dims[LT_T], members = densities->shape.batch;
    const int *origin = projection->origin;
    struct lt_fourier op = {lattask_read(densities), members,
                            .origin = {origin[LT_X], origin[LT_Y], origin[LT_Z]}};
    for (int i = 0; projection->momenta != NULL && i < count; i++)
        lt_reduce_momentum(densities->lattice, projection->momenta + 3 * (first + i), op.momenta[i]);
    const ptrdiff_t values = (ptrdiff_t)2 * count * members;
    lattask_result *result = lt_result_new(densities->lattice, (int)values);
    lt_submit((struct lt_call){&lt_fourier_codelet, .parts = count * members, .sums = result}, &op);
    const double *found = lt_result_wait(result);
    for (ptrdiff_t k = 0; found != NULL && k < values; k++)
        for (int t = 0; t < extent; t++)
            sums[2 * ((first * members + k / 2) * extent + t) + k % 2] =
                found[values * (1 + (origin[LT_T] + t) % extent) + k];
    lattask_result_free(result);
}

lattask_status lattask_slice_sums(lattask_field *densities, const lattask_slice_options *projection,
                                  double *sums)
{
    lattask_slice_options chosen = LATTASK_SLICE_OPTIONS;
    if (!check_densities(densities) || !LT_GIVEN(sums) || !lt_take_options(&chosen, projection) ||
        !lt_check_slice_options(densities->lattice, &chosen))
        return lt_finish();
    const int fitting =
        LATTASK_MAX_BATCH / densities->shape.batch; /* which bounds the partial sums' memory */
    const int most = fitting < LT_MOMENTA_AT_ONCE ? fitting : LT_MOMENTA_AT_ONCE;
    for (int first = 0, left = chosen.momentum_count; left > 0 && lt_ok(); first += most, left -= most)
        sum_slices(densities, &chosen, first, left < most ? left : most, sums);
    return lt_finish();
}

void lt_sign_baryon(double *correlator, int extent, int time, lattask_boundary time_boundary)
{
    for (int k = 2 * (extent - time); time_boundary == LATTASK_ANTIPERIODIC && k < 2 * extent; k++)
        correlator[k] = -correlator[k];
}
