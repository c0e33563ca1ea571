/* Sources beyond the point, the random wall and the noise of field.h. */
#ifndef LATTASK_SOURCES_H
#define LATTASK_SOURCES_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* As lattask_point_source(), at every site of that time slice whose x, y and z differ from `site` by even
 * numbers: one corner of each cube. */
lattask_status lattask_corner_wall_source(lattask_field *vector, const int site[4]);

/* Multiplies vectors or spinors, in double or single precision, by exp(+i p x). The momentum is in units of
 * 2 pi over the extents. */
lattask_status lattask_plane_wave(lattask_field *vector, const int momentum[3]);

/* The bits of x, y, z and t, and of all four, whose product is gamma_5. */
enum {
    LATTASK_GAMMA_X = 1,
    LATTASK_GAMMA_Y = 2,
    LATTASK_GAMMA_Z = 4,
    LATTASK_GAMMA_T = 8,
    LATTASK_GAMMA_5 = 15
};

/* A sequential source: out = exp(+i p x) Gamma in on slice `t`, and 0 elsewhere. `momentum` is in units of 2
 * pi over the extents, and NULL is zero. For spinors, Gamma is the product of the gamma matrices whose bits
 * `gamma` has, in the order x, y, z, t. For staggered vectors it is -1 to the sum of those coordinates.
 *
 * The fields agree in kind, sites, batch size and precision, which is double or single. They may be one. */
lattask_status lattask_sequential_source(lattask_field *out, lattask_field *in, int t, int gamma,
                                         const int momentum[3]);

LATTASK_END_DECLARATIONS

#endif
