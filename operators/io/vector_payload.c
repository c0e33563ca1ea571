#include "operators/io/vector_payload.h"

#include "operators/io/checksum.h"
#include "operators/vector.h"
#include "runtime/error.h"
#include "runtime/planes.h"

#include <errno.h>
#include <stdlib.h>

/* What the workers share. */
struct transfer {
    int descriptor;
    const lattask_field *vector;
    int first, count, stride;
    struct lt_vector_record *records;
    bool writing;
    _Atomic int cause; /* of a failure */
};

static int move_member(const struct transfer *job, struct lt_vector_record *record, int64_t plane,
                       double *values)
{
    const int *dims = job->vector->lattice->dims;
    const size_t sites = (size_t)dims[LT_X] * (size_t)dims[LT_Y],
                 reals = (size_t)job->vector->shape.member_reals, size = reals * (size_t)record->bits / 8;
    const int64_t first_site = plane * (int64_t)sites,
                  offset = record->data.offset + first_site * (int64_t)size;
    unsigned char *stored = calloc(sites, size);
    if (stored == NULL)
        return ENOMEM;
    int cause = job->writing ? 0 : lt_read_at(job->descriptor, offset, stored, sites * size);
    struct lt_partial_checksum partial = {.kind = LT_ROTATED_CRCS};
    uint32_t words[LT_SPINOR_REALS];
    for (size_t i = 0; i < sites; i++, values += lt_site_reals(job->vector)) {
        if (job->writing)
            lt_encode_reals(record->bits, values, reals, stored + i * size, words);
        else
            lt_decode_reals(record->bits, true, stored + i * size, reals, values, words);
        lt_checksum_add(&partial, first_site + (int64_t)i, stored + i * size, size, words, reals);
    }
    lt_checksum_merge(&partial, record->checksums);
    if (job->writing)
        cause = lt_write_at(job->descriptor, offset, stored, sites * size);
    free(stored);
    return cause;
}

static void move_plane(void *context, int64_t plane, double *values)
{
    struct transfer *job = context;
    for (ptrdiff_t k = 0; k < job->count && job->cause == 0; k++) {
        const int cause = move_member(job, &job->records[k * job->stride], plane,
                                      values + (job->first + k) * job->vector->shape.member_reals);
        if (cause != 0)
            job->cause = cause;
    }
}

static void merge_ranks(const struct transfer *job)
{
    for (ptrdiff_t k = 0; k < job->count; k++)
        lt_checksum_merge_ranks(job->vector->lattice->runtime, LT_ROTATED_CRCS,
                                job->records[k * job->stride].checksums);
}

void lt_vectors_write(int descriptor, lattask_field *vector, int first, int count,
                      struct lt_vector_record *records, int stride)
{
    struct transfer job = {descriptor, vector, first, count, stride, records, .writing = true};
    lt_planes_read(vector, move_plane, &job);
    lt_check_write(job.cause);
    merge_ranks(&job);
}

void lt_vectors_read(int descriptor, lattask_field *vector, struct lt_vector_record *records, int stride)
{
    if (!lt_ok())
        return;
    struct transfer job = {descriptor, vector, 0, vector->shape.batch, stride, records, .writing = false};
    lt_planes_write(vector, move_plane, &job);
    lt_check_read(job.cause);
    merge_ranks(&job);
}
