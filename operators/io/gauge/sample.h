/* What a header leaves open, found from some of the file's links. This needs no runtime. */
#ifndef LT_OPERATORS_IO_GAUGE_SAMPLE_H
#define LT_OPERATORS_IO_GAUGE_SAMPLE_H

#include "operators/io/gauge/header.h"

/* The share of the first links that are unitary, were they stored as the header says. Unlike a checksum, it
 * tells encodings apart in a damaged file too. The file must hold the smallest lattice. */
double lt_unitary_share(const struct lt_input *input, const struct lt_gauge_header *header);

/* Sets the bits, rows and byte order to those that make most links unitary. False where none makes half. */
bool lt_find_encoding(const struct lt_input *input, struct lt_gauge_header *header, int64_t payload_size);

/* The mean plaquette at a few sites of time slice t, and that of all sites. The second is slow. */
double lt_sampled_plaquette(const struct lt_input *input, const struct lt_gauge_header *header, int t);
double lt_whole_plaquette(const struct lt_input *input, const struct lt_gauge_header *header);

/* Whether the links at a few sites are exactly 1. */
bool lt_links_look_unit(const struct lt_input *input, const struct lt_gauge_header *header);

/* Whether, at a few sites of the last time slice, the time links are zero and others are not. */
bool lt_boundary_looks_open(const struct lt_input *input, const struct lt_gauge_header *header);

/* Two negated rows of an SU(3) matrix are those of another, so only their neighbours show a sign on them. */
bool lt_rows_look_signed(const struct lt_input *input, const struct lt_gauge_header *header);

#endif
