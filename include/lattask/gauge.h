/* Measuring, projecting and generating gauge fields. docs/conventions.md defines the quantities. */
#ifndef LATTASK_GAUGE_H
#define LATTASK_GAUGE_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* Two values: the spatial and the temporal plaquette. */
lattask_status lattask_plaquette(lattask_field *gauge, lattask_result *result);

/* One value: the mean of Re Tr U / 3. */
lattask_status lattask_link_trace(lattask_field *gauge, lattask_result *result);

/* Two values: the real and the imaginary part. */
lattask_status lattask_polyakov_loop(lattask_field *gauge, lattask_result *result);

/* Two values: the clover energy density E and the topological charge Q. The links must be in SU(3): their
 * third rows are not read. */
lattask_status lattask_topology(lattask_field *gauge, lattask_result *result);

typedef enum lattask_field_strength { LATTASK_CLOVER_LEAF, LATTASK_FIVE_LOOP } lattask_field_strength;

/* 2 + 2 T values: E and Q, and then for each time slice the mean of E and its share of Q. */
lattask_status lattask_topology_by_slice(lattask_field *gauge, lattask_field_strength strength,
                                         lattask_result *result);

/* Two values: the largest distance of a link from SU(3), infinite for a NaN; and 4 * site + direction of the
 * first link that is further than `tolerance`, or -1. Sites count with x fastest. */
lattask_status lattask_su3_distance(lattask_field *gauge, double tolerance, lattask_result *result);

/* Makes each link SU(3): Gram-Schmidt on its first two rows, and the third from those. */
lattask_status lattask_reunitarize(lattask_field *gauge);

typedef struct lattask_unitarize_options {
    size_t size;
    bool special; /* go on to SU(3), dividing by the principal cube root of the determinant */
    /* A link takes the SVD path where det(V^dagger V) is below this, once the mean eigenvalue is scaled to 1.
     * 0 is 1e-6, or 1e-3 in single precision; 2 sends every link there. */
    double svd_below;
    double tolerance; /* on |W W^dagger - 1| for the result W. 0 is 1e-10, or 1e-4 in single precision. */
} lattask_unitarize_options;

#define LATTASK_UNITARIZE_OPTIONS                                                                            \
    {                                                                                                        \
        sizeof(lattask_unitarize_options), false, 0, 0                                                       \
    }

/* out = V (V^dagger V)^(-1/2) for each link V of `in`, which may be `out`. A link fails if it is not finite,
 * has rank below 2 or misses the tolerance. That is an error, with site and direction, for whoever waits on
 * anything computed from `out`, but not on `result`. That may be NULL, or gets three values: how many links
 * took the SVD path, how many failed, and 4 * site + direction of the first that did, or -1. */
lattask_status lattask_unitarize(lattask_field *out, lattask_field *in,
                                 const lattask_unitarize_options *options, lattask_result *result);

/* One heat-bath sweep for the Wilson action, on links in SU(3). Its random numbers depend on `seed`, `sweep`
 * and the link alone, so give each sweep of a chain its own number. */
lattask_status lattask_heat_bath(lattask_field *gauge, double beta, uint64_t seed, uint32_t sweep);

/* One over-relaxation sweep, which keeps the Wilson action. */
lattask_status lattask_overrelax(lattask_field *gauge);

LATTASK_END_DECLARATIONS

#endif
