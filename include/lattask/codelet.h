/* An application's own StarPU codelets on lattask's fields, in the same graph as lattask's tasks. */
#ifndef LATTASK_CODELET_H
#define LATTASK_CODELET_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

struct starpu_codelet;

enum { LATTASK_MAX_CODELET_FIELDS = 7, LATTASK_MAX_CODELET_SUMS = 1024 };

/* What the codelet's functions get as their argument. A tile is whole x-y planes. */
typedef struct lattask_tile {
    int origin[4], extent[4];
    const void *arguments; /* a copy of the call's, on the host */
} lattask_tile;

typedef struct lattask_codelet_call {
    size_t size;
    /* Has a buffer for each field, in double or single precision, and then, where there are sums, one in mode
     * STARPU_W for those. All are StarPU variables. It must last until its tasks have run. */
    struct starpu_codelet *codelet;
    lattask_field *fields[LATTASK_MAX_CODELET_FIELDS]; /* the first NULL ends them */
    const void *arguments;
    size_t argument_bytes;
    /* The codelet sets so many doubles for each plane of its tile, in the order [t][z][sum]. The result has
     * their totals, and then those of each time slice, whose bits do not depend on the tiling. */
    int sums;
    lattask_result *result;
} lattask_codelet_call;

#define LATTASK_CODELET_CALL                                                                                 \
    {                                                                                                        \
        sizeof(lattask_codelet_call), NULL, {NULL}, NULL, 0, 0, NULL                                         \
    }

/* Submits one task for each tile. */
lattask_status lattask_codelet_submit(const lattask_codelet_call *call);

/* A site's reals are this many apart: member by member, row by row, the real part first. */
enum { LATTASK_STRIDE = 32 };

/* Where the first lies in a tile's buffer, for a field of so many reals at each site of `parity`. `site`
 * counts from the tile's origin. */
#ifdef __CUDACC__
__host__ __device__
#endif
    static inline size_t
    lattask_site_offset(const lattask_tile *tile, const int site[4], int reals, lattask_parity parity)
{
    const int number = (site[1] * tile->extent[0] + site[0]) / 2, plane = site[3] * tile->extent[2] + site[2];
    const int blocks = (tile->extent[0] * tile->extent[1] / 2 + LATTASK_STRIDE - 1) / LATTASK_STRIDE;
    const int odd = (site[0] + site[1] + site[2] + site[3] + tile->origin[2] + tile->origin[3]) % 2;
    const int half_plane = parity == LATTASK_BOTH ? 2 * plane + odd : plane;
    const size_t block = (size_t)half_plane * (size_t)blocks + (size_t)(number / LATTASK_STRIDE);
    return block * (size_t)reals * LATTASK_STRIDE + (size_t)(number % LATTASK_STRIDE);
}

LATTASK_END_DECLARATIONS

#endif
