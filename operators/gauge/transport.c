#include "operators/gauge/transport.h"

#include "codelets/gauge/transport.h"
#include "operators/fields/assign.h"
#include "operators/fields/gauge_field.h"
#include "runtime/base/error.h"

#include <stdlib.h>

/* From the far end on, and by turns into a spare field, so that the last step lands in `out`. */
void lt_transport(lattask_field *out, lattask_field *gauge, lattask_field *in, int length, const int *path,
                  lattask_boundary time_boundary)
{
    lattask_field *spare = length > 1 ? lt_field_like(out) : NULL;
    for (int place = length - 1; place >= 0 && lt_ok(); place--) {
        lattask_field *next = place % 2 == 0 ? out : spare;
        const int step = path[place] > 0 ? 1 : -1;
        lt_submit((struct lt_call){&lt_transport_codelet, .parts = out->shape.batch},
                  &(struct lt_transport){lattask_write(next), lattask_read_axes(gauge, step < 0),
                                         lattask_read_axes(in, 1), abs(path[place]) - 1, step,
                                         out->shape.kind, time_boundary == LATTASK_ANTIPERIODIC});
        in = next;
    }
    lattask_field_free(spare);
}

bool lt_check_path(int length, const int *path)
{
    if (!lt_require_range("the length of the path", length, 1, LATTASK_MAX_PATH) ||
        !LT_REQUIRE(path != NULL, "the path is NULL"))
        return false;
    for (int place = 0; place < length; place++)
        LT_REQUIRE(path[place] != 0 && path[place] >= -LATTASK_T && path[place] <= LATTASK_T,
                   "step %d of the path is %d, but must be from 1 to 4 for x to t, or the negative of that",
                   place, path[place]);
    return lt_ok();
}

static bool require_coloured(const lattask_field *field, const char *name)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.colours == LT_COLOURS && field->shape.kind != LATTASK_ALGEBRA,
                      "%s holds neither vectors, spinors nor matrices", name) &&
           LT_REQUIRE(field->shape.precision != LATTASK_HALF,
                      "%s is in half precision, but must be in double or single", name);
}

static bool require_matching(const lattask_field *field, const lattask_field *other, const char *name)
{
    return LT_REQUIRE(other->lattice == field->lattice, "the field and %s are on different lattices", name) &&
           LT_REQUIRE(other->shape.precision == field->shape.precision,
                      "the field and %s differ in precision", name);
}

lattask_status lattask_transport(lattask_field *out, lattask_field *gauge, lattask_field *in, int length,
                                 const int *path, lattask_boundary time_boundary)
{
    if (!require_coloured(out, "out") || !lt_require_linear(out, "out") || !lt_check_path(length, path))
        return lt_finish();
    const lattask_space space = {out->lattice, out->shape.kind, LATTASK_BOTH};
    LT_REQUIRE(out->shape.parity == LATTASK_BOTH, "out must be on both parities");
    lt_check_boundary(time_boundary);
    LT_REQUIRE(in != out, "in and out are the same field");
    if ((in != NULL || space.kind != LATTASK_MATRIX) && lt_require_in_space_of(in, "in", space, "out"))
        lt_require_alike(out, "out", in, "in");
    if (gauge != NULL && lt_require_gauge(gauge, "gauge"))
        require_matching(out, gauge, "gauge");
    lt_transport(out, gauge, in, length, path, time_boundary);
    return lt_finish();
}

void lt_transform(lattask_field *field, lattask_field *g)
{
    if (lt_ok())
        lt_submit((struct lt_call){&lt_transform_codelet, .parts = field->shape.batch},
                  &(struct lt_transform){lattask_update(field),
                                         lattask_read_axes(g, field->shape.kind == LATTASK_LINKS),
                                         field->shape.kind});
}

bool lt_require_transformation(const lattask_field *g, const lattask_field *field)
{
    return lt_require_kind(g, "g", LATTASK_MATRIX) && require_matching(field, g, "g") &&
           LT_REQUIRE(g->shape.batch == 1 && g->shape.parity == LATTASK_BOTH,
                      "g must be one matrix, on both parities") &&
           LT_REQUIRE(g != field, "g and the field are the same");
}

lattask_status lattask_gauge_transform(lattask_field *field, lattask_field *g)
{
    if (require_coloured(field, "the field") && lt_require_transformation(g, field))
        lt_transform(field, g);
    return lt_finish();
}
