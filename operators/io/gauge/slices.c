#include "operators/io/gauge/slices.h"

#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"
#include "runtime/ranks/ranks.h"
#include <lattask/site/sizes.h>

#include <errno.h>
#include <stdlib.h>

enum { LINK_SIZE = LT_MATRIX_REALS * sizeof(double) };

struct slice {
    unsigned char *bytes;   /* NULL before its first plane and after its last */
    atomic_int planes_done; /* of its own time and of the one before */
    atomic_int next_piece;  /* to read */
    pthread_rwlock_t reading;
};

struct lt_slices {
    const struct lt_gauge_header *header;
    const lattask_lattice *lattice;
    size_t size; /* of each */
    pthread_mutex_t allocating;
    struct slice at[];
};

struct lt_slices *lt_slices_new(const struct lt_gauge_header *header, const lattask_lattice *lattice)
{
    const int count = header->dims[LT_T];
    struct lt_slices *slices =
        lt_allocate(1, sizeof *slices + ((size_t)count * sizeof *slices->at), "a list of time slices");
    if (slices == NULL)
        return NULL;
    *slices = (struct lt_slices){header, lattice, (size_t)(lt_payload_size(header) / count),
                                 PTHREAD_MUTEX_INITIALIZER};
    for (int t = 0; t < count; t++)
        slices->at[t].reading = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    return slices;
}

void lt_slices_free(struct lt_slices *slices)
{
    for (int t = 0; slices != NULL && t < slices->header->dims[LT_T]; t++)
        free(slices->at[t].bytes);
    free(slices);
}

static bool allocate(struct lt_slices *slices, int t)
{
    pthread_mutex_lock(&slices->allocating);
    if (slices->at[t].bytes == NULL)
        slices->at[t].bytes = calloc(slices->size, 1);
    const bool found = slices->at[t].bytes != NULL;
    pthread_mutex_unlock(&slices->allocating);
    return found;
}

static void release(struct slice *slice)
{
    free(slice->bytes);
    slice->bytes = NULL;
}

static int64_t offset_of(const struct lt_slices *slices, int t)
{
    return slices->header->payload_offset + (t * (int64_t)slices->size);
}

static int rank_at(const struct lt_slices *slices, int z, int t)
{
    return lt_rank_of(slices->lattice, lt_tile_at(slices->lattice, z, t));
}

/* How many of a rank's planes have links in slice t. */
static int planes_of_rank(const struct lt_slices *slices, int t, int rank)
{
    const int *dims = slices->header->dims;
    const int before = (t + dims[LT_T] - 1) % dims[LT_T];
    int count = 0;
    for (int z = 0; z < dims[LT_Z]; z++)
        count += (rank_at(slices, z, t) == rank) + (rank_at(slices, z, before) == rank);
    return count;
}

struct plane {
    int z;
    int times[2]; /* its own, and the next */
};

static struct plane plane_numbered(const struct lt_slices *slices, int64_t number)
{
    const int *dims = slices->header->dims;
    const int t = (int)(number / dims[LT_Z]);
    return (struct plane){(int)(number % dims[LT_Z]), {t, (t + 1) % dims[LT_T]}};
}

static void move_links(const struct lt_slices *slices, struct plane plane, bool writing,
                       unsigned char *stored)
{
    const int *dims = slices->header->dims;
    for (int i = 0; i < dims[LT_X] * dims[LT_Y]; i++) {
        const int site[4] = {i % dims[LT_X], i / dims[LT_X], plane.z, plane.times[0]};
        for (int mu = 0; mu < LT_DIRECTIONS; mu++, stored += LINK_SIZE) {
            const size_t at = (size_t)lt_link_position(slices->header, site, mu) * LINK_SIZE;
            unsigned char *link = slices->at[at / slices->size].bytes + (at % slices->size);
            memcpy(writing ? link : stored, writing ? stored : link, LINK_SIZE);
        }
    }
}

/* The workers that need a slice read its pieces between them. Each shares the lock meanwhile, so whoever gets
 * it alone knows that all pieces are in. */
static int read_slice(struct lt_slices *slices, int descriptor, int t)
{
    struct slice *slice = &slices->at[t];
    const int pieces = slices->header->dims[LT_X];
    const size_t size = slices->size / (size_t)pieces;
    int cause = allocate(slices, t) ? 0 : ENOMEM;
    pthread_rwlock_rdlock(&slice->reading);
    for (int piece = 0; cause == 0 && (piece = slice->next_piece++) < pieces;)
        cause = lt_read_at(descriptor, offset_of(slices, t) + (piece * (int64_t)size),
                           slice->bytes + ((size_t)piece * size), size);
    pthread_rwlock_unlock(&slice->reading);
    pthread_rwlock_wrlock(&slice->reading);
    pthread_rwlock_unlock(&slice->reading);
    return cause;
}

int lt_slices_read(struct lt_slices *slices, int descriptor, int64_t plane, unsigned char *stored)
{
    const struct plane at = plane_numbered(slices, plane);
    for (int i = 0; i < 2; i++) {
        const int cause = read_slice(slices, descriptor, at.times[i]);
        if (cause != 0)
            return cause;
    }
    move_links(slices, at, false, stored);
    for (int i = 0; i < 2; i++) {
        struct slice *slice = &slices->at[at.times[i]];
        if (++slice->planes_done == planes_of_rank(slices, at.times[i], slices->lattice->runtime->info.rank))
            release(slice);
    }
    return 0;
}

static int write_slice(struct lt_slices *slices, struct lt_sink *sink, int t)
{
    const int cause = lt_sink_write(sink, offset_of(slices, t), slices->at[t].bytes, slices->size);
    release(&slices->at[t]);
    return cause;
}

int lt_slices_write(struct lt_slices *slices, struct lt_sink *sink, int64_t plane, unsigned char *stored)
{
    const struct plane at = plane_numbered(slices, plane);
    if (!allocate(slices, at.times[0]) || !allocate(slices, at.times[1]))
        return ENOMEM;
    move_links(slices, at, true, stored);
    int cause = 0;
    for (int i = 0; i < 2 && cause == 0; i++)
        if (++slices->at[at.times[i]].planes_done == 2 * slices->header->dims[LT_Z])
            cause = write_slice(slices, sink, at.times[i]);
    return cause;
}

/* A rank that has a plane at that time takes the others' shares, each of which is zero but for its links. */
static void collect_shares(struct lt_slices *slices, struct lt_ranks *ranks, int t, uint64_t *share)
{
    uint64_t *words = (uint64_t *)slices->at[t].bytes;
    const size_t size = slices->size;
    const int owner = rank_at(slices, t % slices->header->dims[LT_Z], t);
    if (owner != ranks->own) {
        lt_send_bytes(ranks, words, size, owner);
        lt_finish_messages(ranks);
        release(&slices->at[t]);
        return;
    }
    for (int rank = 0; rank < ranks->count; rank++) {
        if (rank == owner || planes_of_rank(slices, t, rank) == 0)
            continue;
        lt_receive_bytes(ranks, share, size, rank);
        lt_finish_messages(ranks);
        for (size_t i = 0; i < size / sizeof *words; i++)
            words[i] |= share[i];
    }
}

void lt_slices_write_shared(struct lt_slices *slices, struct lt_ranks *ranks, struct lt_sink *sink)
{
    if (ranks->count == 1)
        return;
    uint64_t *share = slices != NULL ? lt_allocate(slices->size, 1, "a time slice of the file") : NULL;
    const int count = lt_agree(ranks) && share != NULL ? slices->header->dims[LT_T] : 0;
    for (int t = 0; t < count; t++)
        if (slices->at[t].bytes != NULL)
            collect_shares(slices, ranks, t, share);
    free(share);
    for (int t = 0; t < count && lt_ok(); t++)
        if (slices->at[t].bytes != NULL)
            lt_check_write(write_slice(slices, sink, t));
}
