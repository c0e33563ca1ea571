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

LATTASK_END_DECLARATIONS

#endif
