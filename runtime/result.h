/* A result is sums over the lattice, and a function that turns them into the caller's values. */
#ifndef LT_RUNTIME_RESULT_H
#define LT_RUNTIME_RESULT_H

#include <lattask/field.h>

typedef void lt_interpreter(const lattask_lattice *lattice, const double *sums, double *values);

/* The scalars, `sums` of them, that a measurement on `field` is to fill; NULL on an error. Without an
 * interpreter the values are the first totals as they stand. */
struct lt_scalars *lt_result_expect(lattask_result *result, const lattask_field *field, int sums, int values,
                                    lt_interpreter *interpreter);

#endif
