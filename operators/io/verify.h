/* Holding a gauge field against SU(3), and against what its file says of it. All of these wait. */
#ifndef LT_OPERATORS_IO_VERIFY_H
#define LT_OPERATORS_IO_VERIFY_H

#include "operators/io/header.h"

/* Fails with the site and direction of a link that is not finite or is far from SU(3). */
void lt_verify_links(lattask_field *gauge);

/* The means that a NERSC header states; the plaquette is over all six planes. */
double lt_mean_plaquette(lattask_field *gauge);
double lt_mean_link_trace(lattask_field *gauge);

/* Checks, in this order: the checksums computed from the data, the links, the header's means. With
 * `ignore_checksum`, only bad links are an error, and the rest goes to `warnings`. */
void lt_verify_field(lattask_field *gauge, const struct lt_gauge_header *header,
                     const lattask_gauge_file_info *info, bool ignore_checksum, struct lt_warnings *warnings);

#endif
