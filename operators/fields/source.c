#include "operators/fields/source.h"

#include "codelets/algebra/noise.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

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

lattask_status lattask_point_source(lattask_field *vector, const int site[4])
{
    if (!lt_require_fermion(vector, "the source") || !LT_GIVEN(site))
        return lt_finish();
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        lt_require_source_coordinate(vector->lattice, mu, site[mu]);
    struct lt_point point = {.x = site[LT_X], .y = site[LT_Y], .z = site[LT_Z]};
    for (int k = 0; k < vector->shape.batch; k++)
        point.times[k] = site[LT_T];
    lt_point_source(vector, point);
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
