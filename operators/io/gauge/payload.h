/* The links of a gauge file. Most formats order them t, z, y, x, direction, row, column, real/imaginary. */
#ifndef LT_OPERATORS_IO_GAUGE_PAYLOAD_H
#define LT_OPERATORS_IO_GAUGE_PAYLOAD_H

#include "operators/io/gauge/boundary.h"

/* Both wait while the CPU workers move the planes, and give the checksums of the stored data. Reading
 * rebuilds a missing third row in double precision and mends the boundary; writing is of three rows. */
void lt_payload_read(const struct lt_input *input, const struct lt_gauge_header *header, lattask_field *gauge,
                     uint32_t checksums[2], struct lt_boundary *boundary);
void lt_payload_write(struct lt_sink *sink, const struct lt_gauge_header *header, lattask_field *gauge,
                      uint32_t checksums[2]);

/* One stored link as a whole matrix. */
void lt_decode_link(const struct lt_gauge_header *header, const unsigned char *stored, double *link);

#endif
