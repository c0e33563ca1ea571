/* From two propagators to a correlator: first a density, which is a complex field, and then its sums over
 * time slices.
 *
 * The fields of a call have one precision, double or single, and both parities. */
#ifndef LATTASK_CONTRACTION_H
#define LATTASK_CONTRACTION_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* density = first^dagger second, summed over their members, which are vectors or spinors. The density has one
 * member. */
lattask_status lattask_dot_density(lattask_field *density, lattask_field *first, lattask_field *second);

/* Each number stands for the product of gamma_x, _y, _z and _t for its bits 1, 2, 4 and 8. */
typedef struct lattask_gamma_pair {
    int source, sink;
} lattask_gamma_pair;

/* Member k becomes +- Tr(G_sink second G_source^dagger gamma_5 first^dagger gamma_5) for gammas[k], with +
 * where G_sink anticommutes with gamma_t. With NULL, it has the number k at both ends. The propagators are
 * twelve spinors, whose member 3 spin + colour has that source. */
lattask_status lattask_meson_densities(lattask_field *densities, lattask_field *first, lattask_field *second,
                                       const lattask_gamma_pair *gammas);

enum { LATTASK_MAX_MOMENTA = 1024 };

typedef struct lattask_slice_options {
    size_t size;
    int origin[4]; /* from which x and t count */
    int momentum_count;
    int reserved;
    /* x, y and z of each, in units of 2 pi over the extent; NULL, with a count of 1, is zero. */
    const int *momenta;
} lattask_slice_options;

#define LATTASK_SLICE_OPTIONS                                                                                \
    {                                                                                                        \
        sizeof(lattask_slice_options), {0, 0, 0, 0}, 1, 0, NULL                                              \
    }

/* Waits for the sums of exp(-i p x) times the density over each time slice, ordered
 * [momentum][member][t][real, imaginary]. */
lattask_status lattask_slice_sums(lattask_field *densities, const lattask_slice_options *projection,
                                  double *sums);

LATTASK_END_DECLARATIONS

#endif
