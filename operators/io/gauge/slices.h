/* Planes of links to and from an openQCD file. That has z fastest, and keeps an even site's links at its
 * neighbours, so a plane is strewn over two time slices. Those pass through memory whole, each for as long as
 * planes need it. */
#ifndef LT_OPERATORS_IO_GAUGE_SLICES_H
#define LT_OPERATORS_IO_GAUGE_SLICES_H

#include "operators/io/gauge/header.h"

struct lt_slices;

struct lt_slices *lt_slices_new(const struct lt_gauge_header *header, const lattask_lattice *lattice);
void lt_slices_free(struct lt_slices *slices);

/* For workers, once for each of this rank's planes. `stored` has the plane's sites with x fastest, and their
 * directions x, y, z, t. Both give a cause as lt_read_at() does. */
int lt_slices_read(struct lt_slices *slices, int descriptor, int64_t plane, unsigned char *stored);
int lt_slices_write(struct lt_slices *slices, struct lt_sink *sink, int64_t plane, unsigned char *stored);

/* On all ranks, after their planes: writes the slices in which several have a share. */
void lt_slices_write_shared(struct lt_slices *slices, struct lt_ranks *ranks, struct lt_sink *sink);

#endif
