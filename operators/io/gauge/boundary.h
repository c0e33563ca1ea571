/* The time links of the last time slice, into which some codes put their boundary conditions: a sign for
 * antiperiodic quarks, or zeros for an open boundary. */
#ifndef LT_OPERATORS_IO_GAUGE_BOUNDARY_H
#define LT_OPERATORS_IO_GAUGE_BOUNDARY_H

#include "operators/io/gauge/header.h"

/* What was found among those links. It starts as zero, and several threads may add to it. */
struct lt_boundary {
    _Atomic int64_t signs, zeros;
    _Atomic int64_t last_site; /* with either */
    _Atomic int64_t traces;    /* of those with a sign; in fixed point, so that the order does not matter */
};

/* Takes the signs off a plane's links, and makes zero ones 1, so that they hide no other damage. It does
 * nothing to a plane of another slice. */
void lt_boundary_mend(const struct lt_gauge_header *header, int64_t plane, double *values,
                      struct lt_boundary *found);

/* Each rank's findings become those of all. */
void lt_boundary_merge_ranks(struct lt_ranks *ranks, struct lt_boundary *found);

/* What the signs had added to the field's mean link trace. */
double lt_boundary_trace_shift(const struct lt_gauge_header *header, const struct lt_boundary *found);

/* Warns where all the links had a sign. Fails where only some did, or where any was zero. */
void lt_boundary_judge(const lattask_lattice *lattice, const struct lt_boundary *found,
                       struct lt_warnings *warnings);

void lt_refuse_open_boundary(void);

#endif
