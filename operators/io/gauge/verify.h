/* Holding a gauge field against SU(3), and against what its file says of it. All of these wait. */
#ifndef LT_OPERATORS_IO_GAUGE_VERIFY_H
#define LT_OPERATORS_IO_GAUGE_VERIFY_H

#include "operators/io/gauge/boundary.h"

/* Fails with the site and direction of a link that is not finite or is far from SU(3). */
void lt_verify_links(lattask_field *gauge);

/* What reading has found, beside the links. */
struct lt_findings {
    uint32_t checksums[2];
    struct lt_boundary boundary;
    double plaquette, link_trace; /* where the header states them */
};

/* Adds those means, and tells whether they are the header's. */
bool lt_measure_stated_means(lattask_field *gauge, const struct lt_gauge_header *header,
                             struct lt_findings *found);

/* Checks, in this order: the checksums, the links, the header's means. With `ignore_checksum`, only bad links
 * are an error, and the rest goes to `warnings`. */
void lt_verify_field(lattask_field *gauge, const struct lt_gauge_header *header,
                     const struct lt_findings *found, bool ignore_checksum, struct lt_warnings *warnings);

#endif
