#include "operators/io/vector_payload.h"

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

static size_t item_size(const struct lt_vector_record *record)
{
    return (size_t)record->reals * (size_t)record->bits / 8;
}

static size_t site_size(const struct lt_vector_record *record)
{
    return (size_t)record->items * item_size(record);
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

static void convert_site(const struct lt_vector_record *record, bool writing, unsigned char *stored,
                         double *values)
{
    uint32_t unused[LT_SPINOR_REALS];
    for (int item = 0; item < record->items; item++, stored += item_size(record), values += record->reals) {
        if (writing)
            lt_encode_reals(record->bits, true, values, (size_t)record->reals, stored, unused);
        else
            lt_decode_reals(record->bits, true, stored, (size_t)record->reals, values, unused);
    }
}

/* The checksums number a site by its place in the lattice, not in the box. */
static void convert_plane(const struct transfer *job, struct lt_vector_record *record, int64_t plane,
                          unsigned char *stored, double *values)
{
    const int *dims = job->vector->lattice->dims, *origin = record->box.origin,
              *extents = record->box.extents;
    const int first_real =
        record->member * job->vector->shape.member_reals + record->component * LT_SCALAR_REALS;
    struct lt_partial_checksum partial = {.kind = LT_ROTATED_CRCS};
    for (int y = origin[LT_Y]; y < origin[LT_Y] + extents[LT_Y]; y++) {
        for (int x = origin[LT_X]; x < origin[LT_X] + extents[LT_X]; x++, stored += site_size(record)) {
            const int64_t site = (int64_t)y * dims[LT_X] + x;
            convert_site(record, job->writing, stored,
                         values + site * lt_site_reals(job->vector) + first_real);
            lt_checksum_add(&partial, plane * dims[LT_X] * dims[LT_Y] + site, stored, site_size(record), NULL,
                            0);
        }
    }
    lt_checksum_merge(&partial, record->checksums);
}

static int move_record(const struct transfer *job, struct lt_vector_record *record, int64_t plane,
                       unsigned char *stored, double *values)
{
    const struct lt_site_box *box = &record->box;
    const int depth = job->vector->lattice->dims[LT_Z];
    const int64_t z = plane % depth - box->origin[LT_Z], t = plane / depth - box->origin[LT_T];
    if (z < 0 || z >= box->extents[LT_Z] || t < 0 || t >= box->extents[LT_T])
        return 0;
    const size_t size = plane_size(record);
    const int64_t offset = record->offset + (t * box->extents[LT_Z] + z) * (int64_t)size;
    const int cause = job->writing ? 0 : lt_read_at(job->descriptor, offset, stored, size);
    if (cause == 0)
        convert_plane(job, record, plane, stored, values);
    return job->writing ? lt_sink_write(job->sink, offset, stored, size) : cause;
}

static void move_plane(void *context, int64_t plane, double *values)
{
    struct transfer *job = context;
    const int *dims = job->vector->lattice->dims;
    if (!job->writing)
        memset(values, 0,
               (size_t)dims[LT_X] * (size_t)dims[LT_Y] * (size_t)lt_site_reals(job->vector) * sizeof *values);
    unsigned char *stored = malloc(largest_plane_size(job));
    int cause = stored != NULL ? job->cause : ENOMEM;
    for (int i = 0; i < job->count && cause == 0; i++)
        cause = move_record(job, &job->records[i], plane, stored, values);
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
    lt_planes_read(vector, move_plane, &job);
    finish(&job);
}

void lt_vectors_read(int descriptor, lattask_field *vector, struct lt_vector_record *records, int count)
{
    struct transfer job = {descriptor, .vector = vector, records, count, .writing = false};
    lt_planes_write(vector, move_plane, &job);
    finish(&job);
}
