/* Measuring, projecting and generating gauge fields. docs/conventions.md defines the quantities. */
#ifndef LATTASK_GAUGE_H
#define LATTASK_GAUGE_H

#include <lattask/field.h>

/* Two values: the spatial and the temporal plaquette. */
lattask_status lattask_plaquette(lattask_field *gauge, lattask_result *result);

/* One value: the mean of Re Tr U / 3. */
lattask_status lattask_link_trace(lattask_field *gauge, lattask_result *result);

/* Two values: the real and the imaginary part. */
lattask_status lattask_polyakov_loop(lattask_field *gauge, lattask_result *result);

/* Two values: the clover energy density E and the topological charge Q. */
lattask_status lattask_topology(lattask_field *gauge, lattask_result *result);

/* Two values: the largest distance of a link from SU(3), infinite for a NaN; and 4 * site + direction of the
 * first link that is further than `tolerance`, or -1. Sites count with x fastest. */
lattask_status lattask_su3_distance(lattask_field *gauge, double tolerance, lattask_result *result);

/* Makes each link SU(3): Gram-Schmidt on its first two rows, and the third from those. */
lattask_status lattask_reunitarize(lattask_field *gauge);

/* out = V (V^dagger V)^(-1/2) for each link V of `in`, which may be `out`. `result` may be NULL, or gets one
 * value: the number of ill-conditioned links, which took the SVD path. A link that is not finite or has rank
 * below 2 is an error, with its site and direction, for whoever waits on anything computed from `out`. */
lattask_status lattask_unitarize(lattask_field *out, lattask_field *in, lattask_result *result);

/* One heat-bath sweep for the Wilson action. Its random numbers depend on `seed`, `sweep` and the link alone,
 * so give each sweep of a chain its own number. */
lattask_status lattask_heat_bath(lattask_field *gauge, double beta, uint64_t seed, uint32_t sweep);

/* One over-relaxation sweep, which keeps the Wilson action. */
lattask_status lattask_overrelax(lattask_field *gauge);

#endif
