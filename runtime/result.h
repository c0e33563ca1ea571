/* A result is sums over the lattice, and a function that turns them into the caller's values. */
#ifndef LT_RUNTIME_RESULT_H
#define LT_RUNTIME_RESULT_H

#include <lattask/field.h>

typedef void lt_interpreter(const lattask_lattice *lattice, const double *sums, double *values);

/* The scalars, `sums` of them, that a measurement on `field` is to fill; NULL on an error. Without an
 * interpreter the values are the first totals as they stand. */
struct lt_scalars *lt_result_expect(lattask_result *result, const lattask_field *field, int sums, int values,
                                    lt_interpreter *interpreter);

/* The same for `each` sums per member of the field, which are the values too. */
struct lt_scalars *lt_result_expect_each(lattask_result *result, const lattask_field *field, int each);

/* The scalars of such a result, where it has them for each member of `field`; otherwise NULL, and an error.
 */
struct lt_scalars *lt_result_of_each(const lattask_result *result, const lattask_field *field);

#endif
