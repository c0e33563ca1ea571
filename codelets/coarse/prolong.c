#include "codelets/coarse/prolong.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS 3
#include "codelets/coarse/sites.h"

enum { MOST_MEMBERS = 4, VECTORS_IN_CHUNK = LT_COMPONENT_CHUNK / 2, CHIRAL_SPINOR = SPIN_COLOURS / 2 };

/* The components from `first` on, at the coarse site above a fine one of this plane. */
SITE_FUNCTION const number *chunk_above(const struct lt_prolong *op, const struct site *site, int x, int y,
                                        int first, int members)
{
    const struct lt_blocking *blocking = &op->blocking;
    const int at[] = {block_at(blocking, LT_X, x), block_at(blocking, LT_Y, y),
                      block_at(blocking, LT_Z, global_z(site)), block_at(blocking, LT_T, global_t(site))};
    const int parity = (at[LT_X] + at[LT_Y] + at[LT_Z] + at[LT_T]) & 1;
    const struct half_plane plane =
        foreign_plane(&op->in[parity], &blocking->coarse, at[LT_Z], at[LT_T], parity);
    return site_in(plane, lane_at(&blocking->coarse, at[LT_X], at[LT_Y]) + (unsigned)first) +
           (ptrdiff_t)site->part * members * MEMBER_STRIDE;
}

/* Two numbers side by side, from each lane's own place. */
SITE_FUNCTION void gather_pair(real *pair, const number *const *chunks, ptrdiff_t offset)
{
#if defined(__CUDACC__) && PACKED
    const float2 both = *(const float2 *)(chunks[0] + offset);
    pair[0] = both.x, pair[1] = both.y;
#else
    real first = splat(0), second = first;
    UNROLL
    EACH_LANE (lane) {
        LANE(first, lane) = chunks[lane][offset];
        LANE(second, lane) = chunks[lane][offset + 1];
    }
    pair[0] = first, pair[1] = second;
#endif
}

SITE_FUNCTION void prolong_spinors(const struct lt_prolong *op, const struct site *site, int members)
{
    cplx sums[MOST_MEMBERS][SPIN_COLOURS];
    UNROLL
    for (int m = 0; m < members; m++) {
        UNROLL
        for (int i = 0; i < SPIN_COLOURS; i++)
            sums[m][i] = cplx_of(0);
    }
    NO_UNROLL
    for (int first = 0; first < op->blocking.coarse.components; first += LT_COMPONENT_CHUNK) {
        const number *chunks[LANES];
        EACH_LANE (lane)
            chunks[lane] =
                chunk_above(op, site, (int)LANE(site->x, lane), (int)LANE(site->y, lane), first, members);
        NO_UNROLL
        for (int k = 0; k < VECTORS_IN_CHUNK; k++) {
            cplx vector[SPIN_COLOURS];
            read_ahead(one_member(SPIN_COLOURS, first / 2 + k), site, &op->vectors);
            load(vector, one_member(SPIN_COLOURS, first / 2 + k), site, &op->vectors);
            UNROLL_ON_GPU
            for (int m = 0; m < members; m++) {
                real re[2], im[2];
                gather_pair(re, chunks, m * MEMBER_STRIDE + 2 * k);
                gather_pair(im, chunks, m * MEMBER_STRIDE + 2 * k + LT_BLOCK);
                UNROLL
                for (int i = 0; i < SPIN_COLOURS; i++)
                    sums[m][i] = times_plus(
                        vector[i], make_cplx(re[i / CHIRAL_SPINOR], im[i / CHIRAL_SPINOR]), sums[m][i]);
            }
        }
    }
    UNROLL_ON_GPU
    for (int m = 0; m < members; m++)
        store(sums[m], one_member(SPIN_COLOURS, site->part * members + m), site, &op->out);
}

SITE_FUNCTION void prolong_coarse(const struct lt_prolong *op, const struct site *site, int members)
{
    const struct coarse_site own = coarse_site_of(site, &op->blocking.fine);
    cplx sums[MOST_MEMBERS];
    UNROLL
    for (int m = 0; m < members; m++)
        sums[m] = cplx_of(0);
    NO_UNROLL
    for (int first = 0; first < op->blocking.coarse.components; first += LT_COMPONENT_CHUNK) {
        const number *chunk = chunk_above(op, site, own.at[LT_X], own.at[LT_Y], first, members);
        UNROLL_ON_GPU
        for (int k = 0; k < VECTORS_IN_CHUNK; k++) {
            const cplx vector = own_component(site, &op->vectors, first / 2 + k);
            UNROLL
            for (int m = 0; m < members; m++)
                sums[m] = times_plus(
                    vector, shared_component(site, chunk + (ptrdiff_t)(m * MEMBER_STRIDE + 2 * k), 1),
                    sums[m]);
        }
    }
    UNROLL
    for (int m = 0; m < members; m++)
        store_component(sums[m], site, &op->out, site->part * members + m);
}

COST_FUNCTION prolong_cost(const struct lt_prolong *op, int members, int components)
{
    const double own = members * member_bytes(&op->out, components);
    return cost(4.0 * op->blocking.coarse.components * components * members,
                own + own / site_bytes(&op->out) * site_bytes(&op->vectors));
}

COST_FUNCTION prolong_spinors_cost(const struct lt_prolong *op, int members)
{
    return prolong_cost(op, members, SPIN_COLOURS);
}

COST_FUNCTION prolong_coarse_cost(const struct lt_prolong *op, int members)
{
    return prolong_cost(op, members, 1);
}

#define PROLONG_CODELET(function, members)                                                                   \
    COARSE_CODELET(SITE_KERNEL, function##_x##members, function, lt_prolong, OPERANDS(out, vectors, in),     \
                   members)

PROLONG_CODELET(prolong_spinors, 4)
PROLONG_CODELET(prolong_spinors, 1)
PROLONG_CODELET(prolong_coarse, 4)
PROLONG_CODELET(prolong_coarse, 1)
