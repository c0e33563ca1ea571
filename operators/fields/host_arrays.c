/* Fields to and from an application's arrays. A codelet does all the converting, on the array itself where
 * every tile's worker can reach that. Otherwise the CPU workers copy each plane's share of it into or out of
 * a staging field unchanged. */
#include "operators/fields/conversion.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"
#include "runtime/lattice/planes.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/ranks/ranks.h"

#include <lattask/host_array.h>

#include <stdlib.h>
#include <string.h>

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
    return lt_plane_sites(exchange) * lt_section_bytes(exchange, which);
}

/* `offset` is where the run would start in an array without a stride. */
static void copy_run(const struct lt_exchange *exchange, char *array, size_t offset, char *staged,
                     size_t bytes)
{
    const size_t stride = exchange->layout.site_stride,
                 piece = stride != 0 ? lt_section_bytes(exchange, LT_NUMBERS) : bytes;
    char *host = array + (stride != 0 ? offset / piece * stride : offset);
    for (const char *end = staged + bytes; staged < end; staged += piece, host += stride)
        if (exchange->access == LATTASK_WRITE)
            memcpy(staged, host, piece);
        else
            memcpy(host, staged, piece);
}

/* A plane's share of a section is one run of bytes, or one for each parity, or each of those for each item
 * where sites run fastest. The staged plane is those runs end to end. */
static void copy_plane(void *context, int64_t plane, char *staged)
{
    const struct lt_exchange *exchange = context;
    const lattask_layout *layout = &exchange->layout;
    const size_t halves = layout->parity == LATTASK_BOTH && !lt_is_interleaved(layout) ? 2 : 1;
    for (int which = LT_NUMBERS; which < LT_SECTIONS && bytes_per_plane(exchange, which) > 0; which++) {
        const size_t runs =
            halves * (layout->indices == LATTASK_SITE_FASTEST ? exchange->sections[which].items : 1);
        const size_t bytes = bytes_per_plane(exchange, which) / runs;
        const size_t start =
            which == LT_SCALES ? lt_plane_count(exchange) * bytes_per_plane(exchange, LT_NUMBERS) : 0;
        for (int array = 0; array < exchange->array_count; array++)
            for (size_t run = 0; run < runs; run++, staged += bytes)
                copy_run(exchange, exchange->arrays[array],
                         start + (run * lt_plane_count(exchange) + (size_t)plane) * bytes, staged, bytes);
    }
}

static bool check_layout(const lattask_layout *layout, const lattask_field *field)
{
    return LT_REQUIRE(layout->precision <= LATTASK_HALF, "unknown precision %u", layout->precision) &&
           LT_REQUIRE(layout->precision != LATTASK_HALF || lt_has_indices(field->shape.kind),
                      "an array of scalars, or in the Lie algebra, is in double or single precision") &&
           LT_REQUIRE(layout->parity >= LATTASK_EVEN && layout->parity <= LATTASK_BOTH, "unknown parity %u",
                      layout->parity) &&
           LT_REQUIRE(layout->sites <= LATTASK_ODD_THEN_EVEN, "unknown order of sites %u", layout->sites) &&
           LT_REQUIRE(layout->indices <= LATTASK_SITE_FASTEST, "unknown order of indices %u",
                      layout->indices) &&
           LT_REQUIRE(layout->basis <= LATTASK_CHIRAL, "unknown gamma basis %u", layout->basis) &&
           lt_check_boundary(layout->time_boundary) &&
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
    return lt_ok() &&
           LT_REQUIRE(lt_volume_of(layout->extent) % 2 == 0, "one of the block's extents must be even");
}

static bool check_stride(const struct lt_exchange *exchange)
{
    const lattask_layout *layout = &exchange->layout;
    const size_t least = lt_section_bytes(exchange, LT_NUMBERS), most = 1 << 30;
    return layout->site_stride == 0 ||
           (LT_REQUIRE(layout->precision != LATTASK_HALF && layout->indices != LATTASK_SITE_FASTEST &&
                           exchange->gpu == LT_HOST,
                       "an array with a site_stride cannot be in half precision, have sites fastest, or be "
                       "on a GPU") &&
            LT_REQUIRE(layout->site_stride >= least && layout->site_stride <= most,
                       "site_stride is %zu, but must be from %zu to %zu", layout->site_stride, least, most));
}

static bool check_arrays(const struct lt_exchange *exchange, size_t bytes)
{
    for (int array = 0; array < exchange->array_count; array++)
        LT_REQUIRE(exchange->arrays[array] != NULL, "array %d is NULL", array);
    const size_t sites =
        (size_t)lt_volume_of(exchange->layout.extent) / 2 * (size_t)lt_parity_count(exchange->layout.parity);
    const size_t stride = exchange->layout.site_stride,
                 needed = sites * (stride != 0 ? stride
                                               : lt_section_bytes(exchange, LT_NUMBERS) +
                                                     lt_section_bytes(exchange, LT_SCALES));
    return lt_ok() && check_stride(exchange) &&
           LT_REQUIRE(bytes == needed, "an array has %zu bytes, but the field takes %zu in its layout", bytes,
                      needed);
}

static bool is_within_reach(const struct lt_exchange *exchange)
{
    const lattask_lattice *lattice = exchange->field->lattice;
    const lattask_runtime *runtime = lattice->runtime;
    const bool is_near = exchange->gpu == LT_HOST ? runtime->machine.gpus == 0 && runtime->info.ranks == 1
                                                  : exchange->gpu == lattask_lattice_gpu(lattice);
    return is_near && !LT_SIMULATED && !lt_is_dry(lattice) && exchange->array_count == 1 &&
           exchange->layout.site_stride == 0 &&
           memcmp(exchange->layout.extent, lattice->dims, sizeof lattice->dims) == 0 &&
           (uintptr_t)exchange->arrays[0] % (2 * exchange->sections[LT_NUMBERS].item_bytes) == 0;
}

static void stage_from_host(struct lt_exchange *exchange)
{
    lattask_field *staging =
        lt_field_on(exchange->field, exchange->layout.precision, exchange->layout.parity);
    if (exchange->access == LATTASK_READ)
        lt_convert(exchange, staging);
    if (!lt_exchange_blocks(exchange, staging))
        lt_planes_lend(staging, exchange->access, copy_plane, exchange);
    if (exchange->access == LATTASK_WRITE)
        lt_convert(exchange, staging);
    lattask_field_free(staging);
}

static void require_device(const char *failure)
{
    if (failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "cannot reach the array on the GPU: %s", failure);
}

static void stage_from_gpu(struct lt_exchange exchange, size_t bytes)
{
    void *on_gpu = exchange.arrays[0], *on_host = lt_allocate(bytes, 1, "a copy of an array");
    exchange.arrays = &on_host;
    if (lt_ok() && exchange.access == LATTASK_WRITE)
        require_device(lt_gpu_transfer(exchange.gpu, on_host, on_gpu, bytes));
    if (lt_agree(&exchange.field->lattice->runtime->ranks))
        stage_from_host(&exchange);
    if (lt_ok() && exchange.access == LATTASK_READ)
        require_device(lt_gpu_transfer(exchange.gpu, on_gpu, on_host, bytes));
    free(on_host);
}

/* `exchange` has the field, the access and the arrays. A count of 0 is one for each member. */
static lattask_status run_exchange(struct lt_exchange exchange, size_t bytes, const lattask_layout *layout)
{
    const lattask_field *field = exchange.field;
    if (!LT_REQUIRE(field != NULL, "the field is NULL") ||
        !LT_REQUIRE(exchange.arrays != NULL, "the list of arrays is NULL"))
        return lt_finish();
    exchange.layout = (lattask_layout)LATTASK_LAYOUT;
    exchange.array_count = exchange.array_count > 0 ? exchange.array_count : field->shape.batch;
    if (lt_take_options(&exchange.layout, layout) && check_layout(&exchange.layout, field) &&
        resolve_block(&exchange.layout, field->lattice->dims)) {
        for (int which = LT_NUMBERS; which < LT_SECTIONS; which++)
            exchange.sections[which] = section_of(&exchange, which);
        check_arrays(&exchange, bytes);
    }
    if (lt_ok() && exchange.gpu != LT_HOST)
        require_device(lt_gpu_wait(exchange.gpu, LT_DEFAULT_STREAM));
    if (!lt_agree(&field->lattice->runtime->ranks))
        return lt_finish();

    if (is_within_reach(&exchange))
        lt_convert(&exchange, NULL);
    else if (exchange.gpu == LT_HOST)
        stage_from_host(&exchange);
    else
        stage_from_gpu(exchange, bytes);
    return lt_finish();
}

static lattask_status exchange_one(lattask_field *field, enum lattask_access access, int gpu,
                                   const void *array, size_t bytes, const lattask_layout *layout)
{
    const union {
        const void *given;
        void *written_by_export_alone;
    } list = {array};
    return run_exchange((struct lt_exchange){field, .access = access, .arrays = &list.written_by_export_alone,
                                             .array_count = 1, .gpu = gpu},
                        bytes, layout);
}

lattask_status lattask_field_import(lattask_field *field, const void *array, size_t bytes,
                                    const lattask_layout *layout)
{
    return exchange_one(field, LATTASK_WRITE, LT_HOST, array, bytes, layout);
}

lattask_status lattask_field_export(lattask_field *field, void *array, size_t bytes,
                                    const lattask_layout *layout)
{
    return exchange_one(field, LATTASK_READ, LT_HOST, array, bytes, layout);
}

lattask_status lattask_field_import_device(lattask_field *field, int gpu, const void *array, size_t bytes,
                                           const lattask_layout *layout)
{
    (void)lt_require_gpu(gpu);
    return exchange_one(field, LATTASK_WRITE, gpu, array, bytes, layout);
}

lattask_status lattask_field_export_device(lattask_field *field, int gpu, void *array, size_t bytes,
                                           const lattask_layout *layout)
{
    (void)lt_require_gpu(gpu);
    return exchange_one(field, LATTASK_READ, gpu, array, bytes, layout);
}

lattask_status lattask_field_import_members(lattask_field *field, void *const *arrays, size_t bytes,
                                            const lattask_layout *layout)
{
    return run_exchange(
        (struct lt_exchange){field, .access = LATTASK_WRITE, .arrays = arrays, .gpu = LT_HOST}, bytes,
        layout);
}

lattask_status lattask_field_export_members(lattask_field *field, void *const *arrays, size_t bytes,
                                            const lattask_layout *layout)
{
    return run_exchange((struct lt_exchange){field, .access = LATTASK_READ, .arrays = arrays, .gpu = LT_HOST},
                        bytes, layout);
}
