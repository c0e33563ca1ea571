/* How a field lies in memory, the same on host and device.
 *
 * A tile is a rectangle of whole x-y planes, and its memory is [t][z][parity][block][row][32]. The sites of
 * one parity in a plane are numbered y X/2 + x/2 and padded to whole blocks of 32. Padding may hold anything:
 * it never reaches a real site or a sum.
 *
 * In double and single precision each real is a row of 32 numbers. In half precision a row holds 32-bit
 * words: a member has one row of float scales, and then one for each complex number, whose real and imaginary
 * part are the low and the high 16 bits, as multiples of the scale plus 2^15. */
#ifndef LATTASK_SITE_LAYOUT_H
#define LATTASK_SITE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LT_BLOCK = 32 };
enum { LT_X, LT_Y, LT_Z, LT_T, LT_DIRECTIONS };

struct lt_tile {
    int dims[LT_DIRECTIONS]; /* of the whole lattice */
    int z_origin, t_origin;
    int z_extent, t_extent;
    int plane_sites; /* of one parity, without padding */
    int blocks;      /* that hold them */
};

/* A buffer of planes. The plane at z and t, counted from the tile's origin, is number z + t row + shift. */
struct lt_region {
    void *base;
    int row;
    int shift;
};

/* A kernel's view of a field on its own tile. */
struct lt_view {
    struct lt_region own;
    int rows;       /* of a block, over all members */
    int parities;   /* 1 or 2 */
    int bits;       /* of a real: 64, 32 or 16 */
    bool is_odd;    /* where it has one parity */
    bool by_vector; /* a field that is taken in segments has a block in the order [SIMD vector][row][lane] */
};

/* regions[1][1] is the tile itself, and the others, by z and then t, are what lies behind and ahead: the same
 * tile wrapped around, a neighbour in the same memory, or a halo. */
struct lt_surroundings {
    struct lt_region regions[3][3];
    int halved; /* a bit for each region, numbered 3 z + t, that has only half of each member's rows */
};

#endif
