#include "operators/fields/source.h"

#include "codelets/algebra/noise.h"
#include "codelets/algebra/sequential.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

#include <lattask/sources.h>

void lt_point_source(lattask_field *vector, struct lt_point point)
{
    point.out = lattask_write(vector);
    if (lt_ok())
        lt_submit((struct lt_call){vector->shape.kind == LATTASK_SPINOR ? &lt_point_spinor_codelet
                                                                        : &lt_point_vector_codelet,
                                   .parts = vector->shape.batch},
                  &point);
}

void lt_wall_source(lattask_field *vector, struct lt_wall wall)
{
    wall.out = lattask_write(vector);
    if (lt_ok())
        lt_submit((struct lt_call){vector->shape.kind == LATTASK_SPINOR ? &lt_wall_spinor_codelet
                                                                        : &lt_wall_vector_codelet,
                                   .parts = vector->shape.batch},
                  &wall);
}

bool lt_require_source_coordinate(const lattask_lattice *lattice, int mu, int coordinate)
{
    return LT_REQUIRE(coordinate >= 0 && coordinate < lattice->dims[mu],
                      "the source has %c = %d, outside 0 to %d", "xyzt"[mu], coordinate,
                      lattice -> dims[mu] - 1);
}

bool lt_require_source_site(const lattask_lattice *lattice, const int site[4])
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        lt_require_source_coordinate(lattice, mu, site[mu]);
    return lt_ok();
}

static void place_points(lattask_field *vector, const int site[4], bool is_corner_wall)
{
    struct lt_point point = {.x = site[LT_X], .y = site[LT_Y], .z = site[LT_Z], is_corner_wall};
    for (int k = 0; k < vector->shape.batch; k++)
        point.times[k] = site[LT_T];
    if (lt_require_source_site(vector->lattice, site))
        lt_point_source(vector, point);
}

lattask_status lattask_point_source(lattask_field *vector, const int site[4])
{
    if (lt_require_fermion(vector, "the source") && LT_GIVEN(site))
        place_points(vector, site, false);
    return lt_finish();
}

lattask_status lattask_corner_wall_source(lattask_field *vector, const int site[4])
{
    if (lt_require_fermion(vector, "the source") && LT_GIVEN(site))
        place_points(vector, site, true);
    return lt_finish();
}

void lt_modulate(lattask_field *vector, struct lt_modulate wave)
{
    wave.field = lattask_update(vector);
    if (lt_ok())
        lt_submit((struct lt_call){&lt_modulate_codelet, .parts = lt_site_reals(vector) / LT_VECTOR_REALS},
                  &wave);
}

void lt_reduce_momentum(const lattask_lattice *lattice, const int momentum[3], int reduced[3])
{
    for (int mu = LT_X; mu < LT_T; mu++)
        reduced[mu] = (momentum[mu] % lattice->dims[mu] + lattice->dims[mu]) % lattice->dims[mu];
}

lattask_status lattask_plane_wave(lattask_field *vector, const int momentum[3])
{
    if (!lt_require_fermion(vector, "the field") || !LT_GIVEN(momentum) ||
        !LT_REQUIRE(vector->shape.precision != LATTASK_HALF, "the field needs double or single precision"))
        return lt_finish();
    struct lt_modulate wave = {.factor = 1};
    lt_reduce_momentum(vector->lattice, momentum, wave.momentum);
    lt_modulate(vector, wave);
    return lt_finish();
}

lattask_status lattask_wall_source(lattask_field *vector, int t, uint64_t seed, uint32_t first_hit)
{
    if (!lt_require_fermion(vector, "the source") || !lt_require_source_coordinate(vector->lattice, LT_T, t))
        return lt_finish();
    struct lt_wall wall = {.seed = seed};
    for (int k = 0; k < vector->shape.batch; k++) {
        wall.times[k] = t;
        wall.hits[k] = first_hit + (uint32_t)k;
    }
    lt_wall_source(vector, wall);
    return lt_finish();
}

lattask_status lattask_sequential_source(lattask_field *out, lattask_field *in, int t, int gamma,
                                         const int momentum[3])
{
    if (!lt_require_fermion(out, "out") ||
        !lt_require_in_space_of(in, "in", lattask_field_space(out), "out") ||
        !lt_require_alike(out, "out", in, "in") ||
        !LT_REQUIRE(out->shape.precision != LATTASK_HALF,
                    "a sequential source has double or single precision") ||
        !lt_require_source_coordinate(out->lattice, LT_T, t) ||
        !lt_require_range("gamma", gamma, 0, LATTASK_GAMMA_5))
        return lt_finish();
    struct lt_sequential op = {lattask_write(out), lattask_read(in), t, .gamma = gamma};
    if (momentum != NULL)
        lt_reduce_momentum(out->lattice, momentum, op.momentum);
    lt_submit((struct lt_call){out->shape.kind == LATTASK_SPINOR ? &lt_sequential_spinor_codelet
                                                                 : &lt_sequential_vector_codelet,
                               .parts = out->shape.batch},
              &op);
    return lt_finish();
}

/* A member in half precision needs all its reals for its scale, so it is rounded from single precision. */
void lt_noise(lattask_field *field, lattask_distribution distribution, uint64_t seed, uint32_t first_hit)
{
    if (!lt_ok())
        return;
    const lattask_field_info shape = field->shape;
    lattask_field *wide = shape.precision == LATTASK_HALF ? lt_field_in(field, LATTASK_SINGLE) : NULL;
    lt_submit((struct lt_call){&lt_noise_codelet, .parts = shape.batch},
              &(struct lt_noise){lattask_write(wide != NULL ? wide : field), seed, first_hit, distribution,
                                 shape.kind, shape.member_reals});
    if (wide != NULL)
        lt_copy(field, wide);
    lattask_field_free(wide);
}

lattask_status lattask_noise(lattask_field *field, lattask_distribution distribution, uint64_t seed,
                             uint32_t first_hit)
{
    if (lt_require_linear(field, "the field") &&
        LT_REQUIRE(distribution <= LATTASK_Z2, "unknown distribution %u", distribution))
        lt_noise(field, distribution, seed, first_hit);
    return lt_finish();
}
