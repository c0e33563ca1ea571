#include "operators/fields/conversion.h"

#include "codelets/algebra/host_order.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

#include <math.h>

bool lt_is_interleaved(const lattask_layout *layout)
{
    return layout->parity == LATTASK_BOTH && layout->sites == LATTASK_LEXICOGRAPHIC;
}

size_t lt_plane_sites(const struct lt_exchange *exchange)
{
    return (size_t)lt_tile_of(exchange->field->lattice, 0).plane_sites *
           (size_t)lt_parity_count(exchange->layout.parity);
}

size_t lt_plane_count(const struct lt_exchange *exchange)
{
    const int *dims = exchange->field->lattice->dims;
    return (size_t)dims[LT_Z] * (size_t)dims[LT_T];
}

bool lt_has_indices(lattask_kind kind)
{
    return lt_is_fermion(kind) || kind == LATTASK_MATRIX || kind == LATTASK_LINKS;
}

/* `sites` are those of a staged plane, or of the whole array. */
static struct lt_site_strides site_strides(const struct lt_exchange *exchange, ptrdiff_t sites,
                                           ptrdiff_t member_items)
{
    if (exchange->layout.indices == LATTASK_SITE_FASTEST)
        return (struct lt_site_strides){1, member_items * sites};
    if (exchange->array_count > 1)
        return (struct lt_site_strides){member_items, member_items * sites};
    return (struct lt_site_strides){member_items * exchange->field->shape.batch, member_items};
}

static void set_strides(struct lt_host_order *op, const struct lt_exchange *exchange, ptrdiff_t sites)
{
    const lattask_layout *layout = &exchange->layout;
    const lattask_field_info shape = exchange->field->shape;
    const bool site_fastest = layout->indices == LATTASK_SITE_FASTEST,
               spin_inside = shape.spins > 1 && layout->indices != LATTASK_COLOUR_INSIDE_SPIN;
    const ptrdiff_t component = site_fastest ? sites : 2;
    op->spin_stride = component * (spin_inside ? 1 : LT_COLOURS);
    op->colour_stride = component * (spin_inside ? LT_SPINS : 1);
    op->imaginary_stride =
        site_fastest ? component * (lt_has_indices(shape.kind) ? shape.member_reals / 2 : 1) : 1;
    op->numbers = site_strides(exchange, sites, shape.member_reals);
    op->scales = site_strides(exchange, sites, layout->precision == LATTASK_HALF);
    op->scales_offset =
        (size_t)sites * (size_t)lt_site_reals(exchange->field) * exchange->sections[LT_NUMBERS].item_bytes;
    op->interleaved = lt_is_interleaved(layout);
    if (layout->parity == LATTASK_BOTH)
        op->first_site[layout->sites == LATTASK_EVEN_THEN_ODD] = sites / 2;
}

static void set_rotation(struct lt_host_order *op, const struct lt_exchange *exchange)
{
    static const double from_degrand_rossi[][LT_SPINS][LT_SPINS] = {
        [LATTASK_UKQCD] = {{0, M_SQRT1_2, 0, M_SQRT1_2},
                           {-M_SQRT1_2, 0, -M_SQRT1_2, 0},
                           {0, M_SQRT1_2, 0, -M_SQRT1_2},
                           {-M_SQRT1_2, 0, M_SQRT1_2, 0}},
        [LATTASK_CHIRAL] = {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    };
    const double(*matrix)[LT_SPINS] = from_degrand_rossi[exchange->layout.basis];
    op->rotates =
        exchange->layout.basis != LATTASK_DEGRAND_ROSSI && exchange->field->shape.kind == LATTASK_SPINOR;
    for (int i = 0; i < LT_SPINS; i++)
        for (int j = 0; j < LT_SPINS; j++)
            op->rotation[i][j] = exchange->access == LATTASK_WRITE ? matrix[j][i] : matrix[i][j];
}

/* A copy of a field of one parity, with zeros on the other. */
static lattask_field *with_both_parities(lattask_field *field)
{
    lattask_field *both = lt_field_on(field, field->shape.precision, LATTASK_BOTH);
    lt_zero(both);
    lt_copy(both, field);
    return both;
}

/* StarPU knows nothing of the array, which is free once the kernels are done with the field. */
static void wait_for_array(lattask_field *field, enum lattask_access access)
{
    if (lt_ok())
        lt_field_wait(field, access);
    if (!lt_ok())
        lt_tasks_wait(&field->lattice->runtime->tasks);
}

void lt_convert(const struct lt_exchange *exchange, lattask_field *staging)
{
    static const struct lattask_codelet *const codelets[LT_KINDS][2] = {
        [LT_NO_KIND] = {&lt_export_reals_codelet, &lt_import_reals_codelet},
        [LATTASK_VECTOR] = {&lt_export_vector_codelet, &lt_import_vector_codelet},
        [LATTASK_SPINOR] = {&lt_export_spinor_codelet, &lt_import_spinor_codelet},
        [LATTASK_MATRIX] = {&lt_export_matrix_codelet, &lt_import_matrix_codelet},
        [LATTASK_LINKS] = {&lt_export_matrix_codelet, &lt_import_matrix_codelet},
    };
    if (!lt_ok())
        return;
    const lattask_layout *layout = &exchange->layout;
    const lattask_field_info shape = exchange->field->shape;
    const bool inwards = exchange->access == LATTASK_WRITE;
    void *array = staging == NULL ? exchange->arrays[0] : NULL;
    lattask_field *padded =
                      !inwards && layout->parity & ~shape.parity ? with_both_parities(exchange->field) : NULL,
                  *field = padded != NULL ? padded : exchange->field;
    struct lt_host_order op = {
        .field = inwards ? lattask_write(field) : lattask_read(field),
        .staging = inwards ? lattask_read(staging) : lattask_write(staging),
        .array = array,
        .plane_bytes = staging != NULL ? lt_plane_bytes(staging) : 0,
        .bits = lt_bits(layout->precision),
        .reals = shape.member_reals,
        .has_signs = layout->staggered_phases && shape.kind == LATTASK_LINKS,
        .antiperiodic = layout->time_boundary == LATTASK_ANTIPERIODIC,
    };
    set_strides(&op, exchange,
                (ptrdiff_t)(lt_plane_sites(exchange) * (array != NULL ? lt_plane_count(exchange) : 1)));
    set_rotation(&op, exchange);
    lt_submit((struct lt_call){codelets[lt_has_indices(shape.kind) ? shape.kind : LT_NO_KIND][inwards],
                               .parity = layout->parity, .parts = shape.batch},
              &op);
    if (array != NULL)
        wait_for_array(field, exchange->access);
    lattask_field_free(padded);
}
