/* Batches of colour vectors, and the operations that solvers are made of. */
#ifndef LT_OPERATORS_VECTOR_H
#define LT_OPERATORS_VECTOR_H

#include "runtime/submit.h"

/* With no content yet. */
lattask_field *lt_vector_new(lattask_lattice *lattice, lattask_precision precision, lattask_parity parity,
                             int batch);
lattask_field *lt_field_like(const lattask_field *model);

/* These fail with a message that names the argument and the mismatch. */
bool lt_require_vector(const lattask_field *field, const char *name);
bool lt_require_alike(const lattask_field *a, const char *a_name, const lattask_field *b, const char *b_name);

/* These two take any field. Copying covers the sites that both have, and may change the precision. */
void lt_zero(lattask_field *field);
void lt_copy(lattask_field *out, lattask_field *in);

/* out = a a_each x + y, and norm2 = |out|^2, member by member. `a_each`, `y` and `norm2` may be NULL. */
void lt_axpy(lattask_field *out, double a, struct lt_scalars *a_each, lattask_field *x, lattask_field *y,
             struct lt_scalars *norm2);

/* On the sites of one parity, or of both. */
void lt_norm2(lattask_field *x, lattask_parity parity, struct lt_scalars *norm2);

#endif
