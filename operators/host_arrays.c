/* Fields to and from the caller's arrays. */
#include "operators/vector.h"
#include "runtime/error.h"
#include "runtime/planes.h"

#include <string.h>

/* One of `from` and `to` is the caller's array. */
struct transfer {
    const double *from;
    double *to;
    size_t plane_values;
};

static void transfer_plane(void *context, int64_t plane, double *values)
{
    const struct transfer *transfer = context;
    const size_t first = (size_t)plane * transfer->plane_values;
    memcpy(transfer->to != NULL ? transfer->to + first : values,
           transfer->from != NULL ? transfer->from + first : values, transfer->plane_values * sizeof *values);
}

static bool check_count(const lattask_field *field, size_t count)
{
    const size_t needed = (size_t)lattask_lattice_volume(field->lattice) * (size_t)lt_site_reals(field);
    return LT_REQUIRE(count == needed, "count is %zu, but the field has %zu values", count, needed);
}

/* Only kernels pack and unpack, so a half-precision field passes through a single-precision one. */
static lattask_field *staging_for(const lattask_field *field)
{
    return field->shape.precision == LATTASK_HALF ? lt_field_in(field, LATTASK_SINGLE) : NULL;
}

lattask_status lattask_field_import(lattask_field *field, const double *values, size_t count)
{
    if (!LT_GIVEN(field) || !LT_GIVEN(values) || !check_count(field, count))
        return lt_finish();
    lattask_field *staging = staging_for(field);
    lt_planes_write(staging != NULL ? staging : field, transfer_plane,
                    &(struct transfer){.from = values, .plane_values = lt_plane_values(field)});
    if (staging != NULL)
        lt_copy(field, staging);
    lattask_field_free(staging);
    return lt_finish();
}

lattask_status lattask_field_export(lattask_field *field, double *values, size_t count)
{
    if (!LT_GIVEN(field) || !LT_GIVEN(values) || !check_count(field, count))
        return lt_finish();
    lattask_field *staging = staging_for(field);
    if (staging != NULL)
        lt_copy(staging, field);
    lt_planes_read(staging != NULL ? staging : field, transfer_plane,
                   &(struct transfer){.to = values, .plane_values = lt_plane_values(field)});
    lattask_field_free(staging);
    return lt_finish();
}
