#include "operators/fields/source.h"

#include "operators/fields/vector.h"
#include "runtime/base/error.h"

void lt_point_source(lattask_field *vector, struct lt_point point)
{
    point.out = lattask_write(vector);
    if (lt_ok())
        lt_submit((struct lt_call){lt_member_kind(vector) == LT_SPINOR ? &lt_point_spinor_codelet
                                                                       : &lt_point_vector_codelet,
                                   .parts = vector->shape.batch},
                  &point);
}

void lt_wall_source(lattask_field *vector, struct lt_wall wall)
{
    wall.out = lattask_write(vector);
    if (lt_ok())
        lt_submit((struct lt_call){lt_member_kind(vector) == LT_SPINOR ? &lt_wall_spinor_codelet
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
