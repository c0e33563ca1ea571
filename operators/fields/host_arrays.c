/* Fields to and from an application's arrays. The CPU workers copy each plane's share of those into or out of
 * a staging field unchanged, and a codelet does all the converting. */
#include "codelets/algebra/host_order.h"
#include "operators/fields/assign.h"
#include "operators/fields/host_blocks.h"
#include "runtime/base/error.h"
#include "runtime/lattice/planes.h"
#include "runtime/ranks/ranks.h"

#include <lattask/host_array.h>

#include <math.h>
#include <string.h>

static bool is_interleaved(const lattask_layout *layout)
{
    return layout->parity == LATTASK_BOTH && layout->sites == LATTASK_LEXICOGRAPHIC;
}

static size_t plane_sites(const struct lt_exchange *exchange)
{
    return (size_t)lt_tile_of(exchange->field->lattice, 0).plane_sites *
           (size_t)lt_parity_count(exchange->layout.parity);
}

static size_t plane_count(const struct lt_exchange *exchange)
{
    const int *dims = exchange->field->lattice->dims;
    return (size_t)dims[LT_Z] * (size_t)dims[LT_T];
}

static struct lt_section section_of(const struct lt_exchange *exchange, int which)
{
    const lattask_field_info shape = exchange->field->shape;
    const size_t members = (size_t)(shape.batch / exchange->array_count);
    if (which == LT_SCALES)
        return (struct lt_section){exchange->layout.precision == LATTASK_HALF ? members : 0, sizeof(float)};
    return (struct lt_section){members * (size_t)shape.member_reals,
                               (size_t)lt_bits(exchange->layout.precision) / 8};
}

/* Of one array. */
static size_t bytes_per_plane(const struct lt_exchange *exchange, int which)
{
    const struct lt_section section = exchange->sections[which];
    return plane_sites(exchange) * section.items * section.item_bytes;
}

/* A plane's share of a section is one run of bytes, or one for each parity, or each of those for each item
 * where sites run fastest. The staged plane is those runs end to end. */
static void copy_plane(void *context, int64_t plane, char *staged)
{
    const struct lt_exchange *exchange = context;
    const lattask_layout *layout = &exchange->layout;
    const size_t halves = layout->parity == LATTASK_BOTH && !is_interleaved(layout) ? 2 : 1;
    for (int which = LT_NUMBERS; which < LT_SECTIONS && bytes_per_plane(exchange, which) > 0; which++) {
        const size_t runs =
            halves * (layout->indices == LATTASK_SITE_FASTEST ? exchange->sections[which].items : 1);
        const size_t bytes = bytes_per_plane(exchange, which) / runs;
        const size_t start =
            which == LT_SCALES ? plane_count(exchange) * bytes_per_plane(exchange, LT_NUMBERS) : 0;
        for (int array = 0; array < exchange->array_count; array++) {
            for (size_t run = 0; run < runs; run++, staged += bytes) {
                char *host = (char *)exchange->arrays[array] + start +
                             (run * plane_count(exchange) + (size_t)plane) * bytes;
                if (exchange->access == LATTASK_WRITE)
                    memcpy(staged, host, bytes);
                else
                    memcpy(host, staged, bytes);
            }
        }
    }
}

static struct lt_site_strides site_strides(const struct lt_exchange *exchange, ptrdiff_t member_items)
{
    const ptrdiff_t whole_member = member_items * (ptrdiff_t)plane_sites(exchange);
    if (exchange->layout.indices == LATTASK_SITE_FASTEST)
        return (struct lt_site_strides){1, whole_member};
    if (exchange->array_count > 1)
        return (struct lt_site_strides){member_items, whole_member};
    return (struct lt_site_strides){member_items * exchange->field->shape.batch, member_items};
}

/* The other kinds are just so many reals. */
static bool has_indices(lattask_kind kind)
{
    return lt_is_fermion(kind) || kind == LATTASK_MATRIX || kind == LATTASK_LINKS;
}

static void set_component_strides(struct lt_host_order *op, const struct lt_exchange *exchange)
{
    const lattask_field_info shape = exchange->field->shape;
    const bool site_fastest = exchange->layout.indices == LATTASK_SITE_FASTEST,
               spin_inside = shape.spins > 1 && exchange->layout.indices != LATTASK_COLOUR_INSIDE_SPIN;
    const ptrdiff_t component = site_fastest ? (ptrdiff_t)plane_sites(exchange) : 2;
    op->spin_stride = component * (spin_inside ? 1 : LT_COLOURS);
    op->colour_stride = component * (spin_inside ? LT_SPINS : 1);
    op->imaginary_stride =
        site_fastest ? component * (has_indices(shape.kind) ? shape.member_reals / 2 : 1) : 1;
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

static void submit_conversion(const struct lt_exchange *exchange, lattask_field *field,
                              lattask_field *staging)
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
    const lattask_kind kind = field->shape.kind;
    const bool inwards = exchange->access == LATTASK_WRITE;
    struct lt_host_order op = {
        .field = inwards ? lattask_write(field) : lattask_read(field),
        .staging = inwards ? lattask_read(staging) : lattask_write(staging),
        .plane_bytes = lt_plane_bytes(staging),
        .scales_offset = (size_t)exchange->array_count * bytes_per_plane(exchange, LT_NUMBERS),
        .interleaved = is_interleaved(layout),
        .numbers = site_strides(exchange, field->shape.member_reals),
        .scales = site_strides(exchange, layout->precision == LATTASK_HALF),
        .reals = field->shape.member_reals,
        .has_signs = layout->staggered_phases && kind == LATTASK_LINKS,
        .antiperiodic = layout->time_boundary == LATTASK_ANTIPERIODIC,
    };
    if (layout->parity == LATTASK_BOTH)
        op.first_site[layout->sites == LATTASK_EVEN_THEN_ODD] = (ptrdiff_t)plane_sites(exchange) / 2;
    set_component_strides(&op, exchange);
    set_rotation(&op, exchange);
    lt_submit((struct lt_call){codelets[has_indices(kind) ? kind : LT_NO_KIND][inwards],
                               .parts = field->shape.batch},
              &op);
}

/* A copy of a field of one parity, with zeros on the other. */
static lattask_field *with_both_parities(lattask_field *field)
{
    lattask_field *both = lt_field_on(field, field->shape.precision, LATTASK_BOTH);
    lt_zero(both);
    lt_copy(both, field);
    return both;
}

static bool check_layout(const lattask_layout *layout, const lattask_field *field)
{
    return LT_REQUIRE(layout->precision <= LATTASK_HALF, "unknown precision %u", layout->precision) &&
           LT_REQUIRE(layout->precision != LATTASK_HALF || has_indices(field->shape.kind),
                      "an array of scalars, or in the Lie algebra, is in double or single precision") &&
           LT_REQUIRE(layout->parity >= LATTASK_EVEN && layout->parity <= LATTASK_BOTH, "unknown parity %u",
                      layout->parity) &&
           LT_REQUIRE(layout->sites <= LATTASK_ODD_THEN_EVEN, "unknown order of sites %u", layout->sites) &&
           LT_REQUIRE(layout->indices <= LATTASK_SITE_FASTEST, "unknown order of indices %u",
                      layout->indices) &&
           LT_REQUIRE(layout->basis <= LATTASK_CHIRAL, "unknown gamma basis %u", layout->basis) &&
           LT_REQUIRE(layout->time_boundary <= LATTASK_PERIODIC, "unknown time boundary %u",
                      layout->time_boundary) &&
           LT_REQUIRE(layout->parity & field->shape.parity,
                      "the field and the array have no parity in common");
}

static bool resolve_block(lattask_layout *layout, const int *dims)
{
    if (memcmp(layout->extent, (const int[LT_DIRECTIONS]){0}, sizeof layout->extent) == 0)
        memcpy(layout->extent, dims, sizeof layout->extent);
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        LT_REQUIRE(layout->origin[mu] >= 0 && layout->extent[mu] > 0 &&
                       layout->extent[mu] <= dims[mu] - layout->origin[mu],
                   "along %c the block has %d sites from %d on, and the lattice has %d", "xyzt"[mu],
                   layout -> extent[mu], layout -> origin[mu], dims[mu]);
    return lt_ok() && LT_REQUIRE(layout->extent[LT_X] % 2 == 0,
                                 "the block's extent along x is %d, but must be even", layout->extent[LT_X]);
}

static bool check_arrays(const struct lt_exchange *exchange, size_t bytes)
{
    for (int array = 0; array < exchange->array_count; array++)
        LT_REQUIRE(exchange->arrays[array] != NULL, "array %d is NULL", array);
    const int *extent = exchange->layout.extent;
    const size_t sites = (size_t)extent[LT_X] / 2 * (size_t)extent[LT_Y] * (size_t)extent[LT_Z] *
                         (size_t)extent[LT_T] * (size_t)lt_parity_count(exchange->layout.parity);
    const size_t needed = (bytes_per_plane(exchange, LT_NUMBERS) + bytes_per_plane(exchange, LT_SCALES)) /
                          plane_sites(exchange) * sites;
    return lt_ok() &&
           LT_REQUIRE(bytes == needed, "an array has %zu bytes, but the field takes %zu in its layout", bytes,
                      needed);
}

static void move_sites(struct lt_exchange *exchange, lattask_field *staging)
{
    if (!lt_exchange_blocks(exchange, staging))
        lt_planes_lend(staging, exchange->access, copy_plane, exchange);
}

static lattask_status run_exchange(lattask_field *field, enum lattask_access access, void *const *arrays,
                                   bool per_member, size_t bytes, const lattask_layout *layout)
{
    if (!LT_REQUIRE(field != NULL, "the field is NULL") ||
        !LT_REQUIRE(arrays != NULL, "the list of arrays is NULL"))
        return lt_finish();
    struct lt_exchange exchange = {field, LATTASK_LAYOUT, access, arrays,
                                   .array_count = per_member ? field->shape.batch : 1};
    if (lt_take_options(&exchange.layout, layout) && check_layout(&exchange.layout, field) &&
        resolve_block(&exchange.layout, field->lattice->dims)) {
        for (int which = LT_NUMBERS; which < LT_SECTIONS; which++)
            exchange.sections[which] = section_of(&exchange, which);
        check_arrays(&exchange, bytes);
    }
    if (!lt_agree(&field->lattice->runtime->ranks))
        return lt_finish();

    lattask_field *staging = lt_field_on(field, exchange.layout.precision, exchange.layout.parity);
    if (access == LATTASK_WRITE) {
        move_sites(&exchange, staging);
        submit_conversion(&exchange, field, staging);
    } else {
        lattask_field *padded =
            exchange.layout.parity & ~field->shape.parity ? with_both_parities(field) : NULL;
        submit_conversion(&exchange, padded != NULL ? padded : field, staging);
        lattask_field_free(padded);
        move_sites(&exchange, staging);
    }
    lattask_field_free(staging);
    return lt_finish();
}

lattask_status lattask_field_import(lattask_field *field, const void *array, size_t bytes,
                                    const lattask_layout *layout)
{
    const union {
        const void *given;
        void *only_read;
    } list = {array};
    return run_exchange(field, LATTASK_WRITE, &list.only_read, false, bytes, layout);
}

lattask_status lattask_field_export(lattask_field *field, void *array, size_t bytes,
                                    const lattask_layout *layout)
{
    return run_exchange(field, LATTASK_READ, &array, false, bytes, layout);
}

lattask_status lattask_field_import_members(lattask_field *field, void *const *arrays, size_t bytes,
                                            const lattask_layout *layout)
{
    return run_exchange(field, LATTASK_WRITE, arrays, true, bytes, layout);
}

lattask_status lattask_field_export_members(lattask_field *field, void *const *arrays, size_t bytes,
                                            const lattask_layout *layout)
{
    return run_exchange(field, LATTASK_READ, arrays, true, bytes, layout);
}
