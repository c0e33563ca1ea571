#include "operators/io/vectors/payload.h"

#include "operators/fields/space.h"
#include "operators/io/bytes.h"
#include "operators/io/checksum.h"
#include "runtime/base/error.h"
#include "runtime/lattice/planes.h"

#include <errno.h>
#include <stdlib.h>

/* What the workers share. */
struct transfer {
    int descriptor;       /* to read from */
    struct lt_sink *sink; /* to write to */
    const lattask_field *vector;
    struct lt_vector_record *records;
    int count;
    bool writing;
    _Atomic int cause; /* of a failure */
};

struct lt_site_box lt_all_sites(const int dims[4])
{
    return (struct lt_site_box){.extents = {dims[LT_X], dims[LT_Y], dims[LT_Z], dims[LT_T]}};
}

struct lt_site_box lt_sites_of_parity(const int dims[4], lattask_parity parity)
{
    struct lt_site_box box = lt_all_sites(dims);
    box.extents[LT_X] = dims[LT_X] / 2 * lt_parity_count(parity);
    return box;
}

static size_t site_size(const struct lt_vector_record *record)
{
    return (size_t)record->items * (size_t)record->reals * (size_t)record->bits / 8;
}

static size_t plane_size(const struct lt_vector_record *record)
{
    return (size_t)record->box.extents[LT_X] * (size_t)record->box.extents[LT_Y] * site_size(record);
}

int64_t lt_vector_record_size(const struct lt_vector_record *record)
{
    return (int64_t)plane_size(record) * record->box.extents[LT_Z] * record->box.extents[LT_T];
}

static size_t largest_plane_size(const struct transfer *job)
{
    size_t largest = 1;
    for (int i = 0; i < job->count; i++)
        if (plane_size(&job->records[i]) > largest)
            largest = plane_size(&job->records[i]);
    return largest;
}

/* Between a site's stored numbers and the rows of a tile's block. */
static void move_floats(bool writing, unsigned char *stored, char *rows, size_t count)
{
    for (size_t k = 0; k < count; k++, stored += sizeof(float), rows += LT_BLOCK * sizeof(float)) {
        uint32_t word;
        memcpy(&word, writing ? (const void *)rows : stored, sizeof word);
        word = be32toh(word);
        memcpy(writing ? (void *)stored : rows, &word, sizeof word);
    }
}

static void move_doubles(bool writing, int bits, unsigned char *stored, double *rows, size_t count)
{
    for (size_t k = 0; k < count; k++, stored += bits / 8, rows += LT_BLOCK) {
        if (writing)
            lt_store_real(stored, bits, *rows);
        else
            *rows = lt_load_real(stored, bits);
    }
}

static void convert_plane(const struct transfer *job, const struct lt_vector_record *record, int z_plus_t,
                          unsigned char *stored, char *plane)
{
    const lattask_field_info shape = job->vector->shape;
    const struct lt_tile tile = lt_tile_of(job->vector->lattice, 0);
    const struct lt_site_box box = record->box;
    const bool writing = job->writing, has_both = shape.parity == LATTASK_BOTH;
    const int bits = record->bits;
    const size_t rows = (size_t)lt_site_reals(job->vector), size = site_size(record),
                 count = (size_t)record->items * (size_t)record->reals,
                 first_row = (size_t)record->member * (size_t)shape.member_reals +
                             (size_t)record->component * LT_SCALAR_REALS;
    for (int y = box.origin[LT_Y]; y < box.origin[LT_Y] + box.extents[LT_Y]; y++) {
        for (int x = box.origin[LT_X]; x < box.origin[LT_X] + box.extents[LT_X]; x++, stored += size) {
            const size_t site = (size_t)y * (size_t)(tile.dims[LT_X] / 2) + (size_t)(has_both ? x / 2 : x),
                         block =
                             site / LT_BLOCK + (size_t)(has_both ? (x + y + z_plus_t) % 2 * tile.blocks : 0),
                         at = (block * rows + first_row) * LT_BLOCK + site % LT_BLOCK;
            if (shape.precision == LATTASK_SINGLE)
                move_floats(writing, stored, plane + at * sizeof(float), count);
            else
                move_doubles(writing, bits, stored, (double *)plane + at, count);
        }
    }
}

/* The checksums number a site by its place in the file's lattice, not in the box. */
static void sum_plane(const struct transfer *job, struct lt_vector_record *record, int64_t plane,
                      const unsigned char *stored)
{
    const struct lt_site_box whole =
        lt_sites_of_parity(job->vector->lattice->dims, job->vector->shape.parity);
    const int *origin = record->box.origin, *extents = record->box.extents;
    const int lines = extents[LT_X] == whole.extents[LT_X] ? extents[LT_Y] : 1;
    const size_t run = (size_t)lines * (size_t)extents[LT_X];
    for (int y = origin[LT_Y]; y < origin[LT_Y] + extents[LT_Y];
         y += lines, stored += run * site_size(record))
        lt_checksum_add_run(record->checksums,
                            (plane * whole.extents[LT_Y] + y) * whole.extents[LT_X] + origin[LT_X], stored,
                            site_size(record), run);
}

static int move_record(const struct transfer *job, struct lt_vector_record *record, int64_t plane,
                       unsigned char *stored, char *bytes)
{
    const struct lt_site_box *box = &record->box;
    const int depth = job->vector->lattice->dims[LT_Z];
    const int64_t z = plane % depth - box->origin[LT_Z], t = plane / depth - box->origin[LT_T];
    if (z < 0 || z >= box->extents[LT_Z] || t < 0 || t >= box->extents[LT_T])
        return 0;
    const size_t size = plane_size(record);
    const int64_t offset = record->offset + (t * box->extents[LT_Z] + z) * (int64_t)size;
    const int cause = job->writing ? 0 : lt_read_at(job->descriptor, offset, stored, size);
    if (cause != 0)
        return cause;
    convert_plane(job, record, (int)(plane % depth + plane / depth), stored, bytes);
    sum_plane(job, record, plane, stored);
    return job->writing ? lt_sink_write(job->sink, offset, stored, size) : 0;
}

static void move_plane(void *context, int64_t plane, char *bytes)
{
    struct transfer *job = context;
    if (!job->writing)
        memset(bytes, 0, lt_plane_bytes(job->vector));
    unsigned char *stored = malloc(largest_plane_size(job));
    int cause = stored != NULL ? job->cause : ENOMEM;
    for (int i = 0; i < job->count && cause == 0; i++)
        cause = move_record(job, &job->records[i], plane, stored, bytes);
    if (cause != 0)
        job->cause = cause;
    free(stored);
}

static void finish(const struct transfer *job)
{
    lt_check_buffer(job->cause, largest_plane_size(job));
    (job->writing ? lt_check_write : lt_check_read)(job->cause);
    for (int i = 0; i < job->count; i++)
        lt_checksum_merge_ranks(&job->vector->lattice->runtime->ranks, LT_ROTATED_CRCS,
                                job->records[i].checksums);
}

void lt_vectors_write(struct lt_sink *sink, lattask_field *vector, struct lt_vector_record *records,
                      int count)
{
    struct transfer job = {.sink = sink, vector, records, count, .writing = true};
    lt_planes_lend(vector, LATTASK_READ, move_plane, &job);
    finish(&job);
    lt_sink_deliver(sink);
}

void lt_vectors_read(int descriptor, lattask_field *vector, struct lt_vector_record *records, int count)
{
    struct transfer job = {descriptor, .vector = vector, records, count, .writing = false};
    lt_planes_lend(vector, LATTASK_WRITE, move_plane, &job);
    finish(&job);
}
