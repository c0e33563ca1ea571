/* Sources that lie on one time slice. A part is a member. */
#ifndef LT_CODELETS_ALGEBRA_SOURCE_H
#define LT_CODELETS_ALGEBRA_SOURCE_H

#include <lattask/kernel.h>

#include <lattask/field.h>

/* Member k is 1 in component k, modulo their number, at one site of its slice, and 0 elsewhere. A corner
 * wall repeats that at every second x, y and z. */
struct lt_point {
    struct lattask_local out;
    int x, y, z;
    bool is_corner_wall;
    int times[LATTASK_MAX_BATCH];
};

/* A member has a random phase in each component at each site of its slice, from the seed and its hit. */
struct lt_wall {
    struct lattask_local out;
    uint64_t seed;
    int times[LATTASK_MAX_BATCH];
    uint32_t hits[LATTASK_MAX_BATCH];
};

extern const struct lattask_codelet lt_point_vector_codelet, lt_point_spinor_codelet, lt_wall_vector_codelet,
    lt_wall_spinor_codelet;

#endif
