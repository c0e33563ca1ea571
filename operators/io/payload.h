/* The links of a gauge file, ordered t, z, y, x, direction, row, column, real/imaginary in every format. */
#ifndef LT_OPERATORS_IO_PAYLOAD_H
#define LT_OPERATORS_IO_PAYLOAD_H

#include "operators/io/header.h"

/* Both wait while the CPU workers move the planes, and give the checksums of the stored data. Reading
 * rebuilds a missing third row in double precision; writing is of three rows, big-endian. */
void lt_payload_read(const struct lt_input *input, const struct lt_gauge_header *header,
                     enum lt_checksum_kind kind, lattask_field *gauge, uint32_t checksums[2]);
void lt_payload_write(int descriptor, const struct lt_gauge_header *header, enum lt_checksum_kind kind,
                      lattask_field *gauge, uint32_t checksums[2]);

/* For a header that leaves it open: the byte order in which more of the first links have rows of unit length.
 * Unlike trying the checksum both ways, this also serves a file whose checksum is absent or wrong. */
bool lt_payload_looks_big_endian(const struct lt_input *input, const struct lt_gauge_header *header);

#endif
