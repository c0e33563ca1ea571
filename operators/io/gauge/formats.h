/* The formats of gauge files, and finding a file's from its content. */
#ifndef LT_OPERATORS_IO_GAUGE_FORMATS_H
#define LT_OPERATORS_IO_GAUGE_FORMATS_H

#include "operators/io/gauge/header.h"

extern const struct lt_gauge_format lt_milc_format;
extern const struct lt_gauge_format lt_nersc_format;
extern const struct lt_gauge_format lt_openqcd_format;
extern const struct lt_gauge_format lt_scidac_format;

/* NULL for a number that is no format's. */
const struct lt_gauge_format *lt_format_of(lattask_format format);

void lt_name_checksums(lattask_format format, const uint32_t values[2], lattask_checksum named[2]);

/* The format that recognizes the file's first bytes, or NULL. */
const struct lt_gauge_format *lt_format_starting(const struct lt_input *input);

/* As a format's read_header, in whichever the file has. */
void lt_read_header(const struct lt_input *input, struct lt_gauge_header *header);

#endif
