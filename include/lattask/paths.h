/* Paths on the lattice: covariant shifts along them, the traces of loops, and gauge transformations. */
#ifndef LATTASK_PATHS_H
#define LATTASK_PATHS_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* A path is a list of these steps, and their negatives go backwards: {LATTASK_X, LATTASK_T, -LATTASK_X,
 * -LATTASK_T} is a plaquette. */
enum { LATTASK_X = 1, LATTASK_Y, LATTASK_Z, LATTASK_T, LATTASK_MAX_PATH = 4 * LATTASK_MAX_EXTENT };

/* out(x) = U(x, y) in(y), where the path leads from x to y, and U is the product of its links. One step is a
 * covariant shift. A step across the time boundary takes its sign.
 *
 * The fields are vectors, spinors or site matrices on both parities, in the gauge field's precision, and
 * differ. Without `in`, matrices get U itself. Without `gauge`, it is a plain shift. */
lattask_status lattask_transport(lattask_field *out, lattask_field *gauge, lattask_field *in, int length,
                                 const int *path, lattask_boundary time_boundary);

/* Two values: the real and the imaginary part of Tr U / 3, as the mean over all starting sites. The path must
 * end where it starts, which it may do by winding round the lattice. */
lattask_status lattask_loop_trace(lattask_field *gauge, int length, const int *path, lattask_result *result);

/* Waits for the planar loops of r spatial by t temporal steps, ordered [r - 1][t - 1]: Re Tr / 3, as the mean
 * over all sites and over x, y and z. No loop may be longer than the lattice. */
lattask_status lattask_wilson_loops(lattask_field *gauge, int r_max, int t_max, double *loops);

/* Waits for the means of Re Tr / 3 over the loops of improved gauge actions: the plaquette, the 2 x 1
 * rectangle, and the parallelogram, which goes once along each of three axes and back in the same order. */
lattask_status lattask_action_loops(lattask_field *gauge, double loops[3]);

/* In place, with one site matrix g in SU(3) that has the field's precision and both parities. Links become
 * g(x) U_mu(x) g(x + mu)^dagger, site matrices g M g^dagger, and vectors and spinors g psi. */
lattask_status lattask_gauge_transform(lattask_field *field, lattask_field *g);

LATTASK_END_DECLARATIONS

#endif
