/* A field: at each site of one or both parities, a batch of members of so many reals. Each tile, and each
 * halo, is a data handle of its own. */
#ifndef LT_RUNTIME_LATTICE_FIELD_H
#define LT_RUNTIME_LATTICE_FIELD_H

#include "runtime/lattice/checks.h"
#include "runtime/lattice/lattice.h"

#include <lattask/field.h>

struct lt_halo {
    struct lt_data data;
    const struct lt_halving *halving;
    int depth;
    uint64_t version; /* of the field, when it was filled */
    bool has_moved;   /* towards its tile's home, since then */
};

struct lattask_field {
    lattask_lattice *lattice;
    lattask_field_info shape;
    uint64_t version; /* names its content: it counts writes, from a start that no other field has */
    unsigned traits;  /* what operators have noted of its content since the last write, if no gate could skip
                         that */
    struct lt_checks checks;
    struct lt_field_tile {
        struct lt_data data;
        struct lt_halo halos[3][3];
        bool by_vector; /* its layout, where kernels take it in segments (codelets/site/segments.h) */
    } tiles[];
};

/* With no content yet. Its precision and parity are checked already. */
lattask_field *lt_field_new(lattask_lattice *lattice, lattask_field_info shape);

/* The field or, with an error pending, NULL once it is freed. */
lattask_field *lt_field_if_ok(lattask_field *field);

/* Exchanges the contents of two fields of one shape, and moves no data. */
void lt_field_swap(lattask_field *a, lattask_field *b);

static inline void lt_field_mark_written(lattask_field *field)
{
    field->version++;
    field->traits = 0;
}

static inline int lt_parity_count(lattask_parity parity)
{
    return parity == LATTASK_BOTH ? 2 : 1;
}

static inline int lt_bits(lattask_precision precision)
{
    return 64 >> precision;
}

static inline int lt_site_reals(const lattask_field *field)
{
    return field->shape.batch * field->shape.member_reals;
}

static inline int lt_site_rows(const lattask_field *field)
{
    const lattask_field_info shape = field->shape;
    return shape.batch * (shape.precision == LATTASK_HALF ? 1 + shape.member_reals / 2 : shape.member_reals);
}

static inline size_t lt_site_bytes(const lattask_field *field)
{
    return (size_t)lt_site_rows(field) * (field->shape.precision == LATTASK_DOUBLE ? 8 : 4);
}

/* Of one x-y plane, with all its parities. */
size_t lt_plane_bytes(const lattask_field *field);

/* Runs its checks, and waits for each tile as lt_data_wait() does. */
void lt_field_wait(lattask_field *field, enum lattask_access awaited);

#endif
