/* The low modes that LATTASK_MILC_MODES asks for. */
#ifndef LATTASK_MILC_DEFLATION_H
#define LATTASK_MILC_DEFLATION_H

#include <lattask/eigen.h>

void milc_read_mode_count(void);

/* For (4 mass^2 - D^2) x = b, where `a` is that operator, and `x` the guess or NULL. They are found if none
 * of this D are known, and the solve would gain by them. Otherwise the result may be NULL. */
const lattask_eigenpairs *milc_modes(lattask_operator *a, double mass, lattask_field *x, lattask_field *b);

void milc_forget_modes(void);

#endif
