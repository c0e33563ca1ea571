#include "operators/fields/space.h"

#include "runtime/base/error.h"

static const struct kind {
    const char *name;
    int reals, spins, colours;
} kinds[LT_KINDS] = {
    [LATTASK_SCALAR] = {"a real scalar", 1, 1, 1},
    [LATTASK_COMPLEX] = {"a complex scalar", 2, 1, 1},
    [LATTASK_VECTOR] = {"a vector", LT_VECTOR_REALS, 1, LT_COLOURS},
    [LATTASK_SPINOR] = {"a spinor", LT_SPINOR_REALS, LT_SPINS, LT_COLOURS},
    [LATTASK_MATRIX] = {"a site matrix", LT_MATRIX_REALS, 1, LT_COLOURS},
    [LATTASK_LINKS] = {"a gauge field", LT_MATRIX_REALS, 1, LT_COLOURS},
    [LATTASK_ALGEBRA] = {"a Lie algebra field", LT_GENERATOR_REALS, 1, LT_COLOURS},
};

bool lt_check_space(lattask_space space, lattask_precision precision)
{
    return LT_REQUIRE(space.lattice != NULL, "the lattice is NULL") &&
           LT_REQUIRE(space.kind >= LATTASK_SCALAR && space.kind <= LATTASK_ALGEBRA,
                      "unknown kind of field %u", space.kind) &&
           LT_REQUIRE(space.parity >= LATTASK_EVEN && space.parity <= LATTASK_BOTH, "unknown parity %u",
                      space.parity) &&
           LT_REQUIRE(precision <= LATTASK_HALF, "unknown precision %u", precision) &&
           LT_REQUIRE(precision <= lt_lowest_precision(space.kind), "%s is in double or single precision",
                      kinds[space.kind].name);
}

bool lt_check_boundary(lattask_boundary time_boundary)
{
    return LT_REQUIRE(time_boundary <= LATTASK_PERIODIC, "unknown time boundary %u", time_boundary);
}

lattask_field *lt_field_of(lattask_space space, lattask_precision precision, int batch)
{
    if (!lt_check_space(space, precision))
        return NULL;
    const struct kind *kind = &kinds[space.kind];
    return lt_field_new(space.lattice, (lattask_field_info){precision, space.parity, batch, kind->reals,
                                                            space.kind, kind->spins, kind->colours});
}

lattask_field *lt_stored_field(lattask_lattice *lattice, lattask_precision precision, int batch, int reals)
{
    return lt_field_new(lattice, (lattask_field_info){precision, LATTASK_BOTH, batch, .member_reals = reals});
}

lattask_field *lt_field_like(const lattask_field *model)
{
    return lt_ok() ? lt_field_in(model, model->shape.precision) : NULL;
}

lattask_field *lt_field_in(const lattask_field *model, lattask_precision precision)
{
    return lt_ok() ? lt_field_on(model, precision, model->shape.parity) : NULL;
}

lattask_field *lt_field_on(const lattask_field *model, lattask_precision precision, lattask_parity parity)
{
    if (!lt_ok())
        return NULL;
    lattask_field_info shape = model->shape;
    shape.precision = precision;
    shape.parity = parity;
    return lt_field_new(model->lattice, shape);
}

lattask_field *lt_field_kept(lattask_field **kept, lattask_space space, lattask_precision precision,
                             int batch)
{
    if (!lt_ok())
        return NULL;
    const lattask_field *old = *kept;
    if (old == NULL || old->shape.precision != precision || old->shape.batch != batch ||
        !lt_same_space(lattask_field_space(old), space)) {
        lattask_field_free(*kept);
        *kept = lt_field_of(space, precision, batch);
    }
    return *kept;
}

lattask_field *lt_field_renew(lattask_field **kept, const lattask_field *model, lattask_precision precision,
                              lattask_parity parity)
{
    return lt_ok() ? lt_field_kept(kept, (lattask_space){model->lattice, model->shape.kind, parity},
                                   precision, model->shape.batch)
                   : NULL;
}

double lt_bytes_of(lattask_space space, lattask_precision precision, int batch)
{
    const int plane_sites = lt_parity_count(space.parity) * lt_tile_of(space.lattice, 0).blocks * LT_BLOCK;
    return (double)lt_local_planes(space.lattice) * plane_sites * batch * kinds[space.kind].reals *
           lt_bits(precision) / 8;
}

int64_t lt_dimension_of(lattask_space space)
{
    const int components = kinds[space.kind].reals / (lt_is_real(space.kind) ? 1 : 2);
    return lattask_lattice_volume(space.lattice) / 2 * lt_parity_count(space.parity) * components;
}

lattask_space lattask_field_space(const lattask_field *field)
{
    return (lattask_space){field->lattice, field->shape.kind, field->shape.parity};
}

bool lt_require_kind(const lattask_field *field, const char *name, lattask_kind kind)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.kind == kind, "%s is not %s, but %s", name, kinds[kind].name,
                      kinds[field->shape.kind].name);
}

bool lt_require_fermion(const lattask_field *field, const char *name)
{
    return (field != NULL && lt_is_fermion(field->shape.kind)) ||
           lt_require_kind(field, name, LATTASK_VECTOR);
}

bool lt_require_linear(const lattask_field *field, const char *name)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.kind != LATTASK_LINKS,
                      "%s is not a vector, but a gauge field: copy it into four site matrices", name);
}

bool lt_require_in_space_of(const lattask_field *field, const char *name, lattask_space space,
                            const char *owner)
{
    static const char *const sites[] = {
        [LATTASK_EVEN] = "the even sites", [LATTASK_ODD] = "the odd sites", [LATTASK_BOTH] = "all sites"};
    return lt_require_kind(field, name, space.kind) &&
           LT_REQUIRE(field->lattice == space.lattice, "%s and %s are on different lattices", name, owner) &&
           LT_REQUIRE(field->shape.parity == space.parity, "%s is on %s, but %s is on %s", name,
                      sites[field->shape.parity], owner, sites[space.parity]);
}

bool lt_require_in_space(const lattask_field *field, const char *name, lattask_space space)
{
    return lt_require_in_space_of(field, name, space, "the operator");
}

bool lt_require_same_members(const lattask_field *a, const char *a_name, const lattask_field *b,
                             const char *b_name)
{
    return LT_REQUIRE(a->lattice == b->lattice, "%s and %s are on different lattices", a_name, b_name) &&
           LT_REQUIRE(a->shape.member_reals == b->shape.member_reals,
                      "%s and %s are different kinds of field: %d and %d reals per member", a_name, b_name,
                      a->shape.member_reals, b->shape.member_reals) &&
           LT_REQUIRE(a->shape.batch == b->shape.batch, "%s and %s differ in batch size: %d and %d", a_name,
                      b_name, a->shape.batch, b->shape.batch);
}

bool lt_require_alike(const lattask_field *a, const char *a_name, const lattask_field *b, const char *b_name)
{
    return lt_require_same_members(a, a_name, b, b_name) &&
           LT_REQUIRE(a->shape.precision == b->shape.precision, "%s and %s differ in precision", a_name,
                      b_name);
}
