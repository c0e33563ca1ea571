/* A result is a few doubles in a data handle: sums over the lattice, coefficients, or a solver's state. Sums
 * come as `count` totals, followed by the same for each time slice. */
#ifndef LT_RUNTIME_LATTICE_RESULT_H
#define LT_RUNTIME_LATTICE_RESULT_H

#include "runtime/lattice/checks.h"
#include "runtime/lattice/lattice.h"

#include <lattask/field.h>

/* Turns sums into the values that lattask_result_wait() gives. */
typedef void lt_interpreter(const lattask_lattice *lattice, const double *sums, double *values);

struct lattask_result {
    lattask_lattice *lattice;
    int count; /* 0 until something is expected of it */
    struct lt_data data;
    struct lt_checks checks;
    double *host_copy;
    struct lt_tile_sums {
        struct lt_data planes, blocks;
    } * tiles;

    size_t value_count;
    int members; /* 0 unless the values are per member of a batch */
    lt_interpreter *interpreter;
};

lattask_result *lt_result_new(lattask_lattice *lattice, int count);

/* A new one with a copy of these bytes, a multiple of 8, for kernels to read. It cannot take sums. */
lattask_result *lt_result_holding(lattask_lattice *lattice, const void *bytes, size_t size);

/* Readies the result for `sums` sums of a measurement on `field`, and returns it; NULL on an error. Without
 * an interpreter the values are the first sums as they stand. */
lattask_result *lt_result_expect(lattask_result *result, const lattask_field *field, int sums, int values,
                                 lt_interpreter *interpreter);
/* The same for `each` sums per member of the field, which are the values too. */
lattask_result *lt_result_expect_each(lattask_result *result, const lattask_field *field, int each);
/* The same for values that come from no field. */
lattask_result *lt_result_expect_members(lattask_result *result, int members, int each);
/* The result, where it has values for each member of `field`; otherwise NULL, and an error. */
lattask_result *lt_result_of_each(lattask_result *result, const lattask_field *field);

/* Waits for earlier users, and sets the `count` numbers. */
void lt_result_set(lattask_result *result, const double *values);
void lt_result_copy(lattask_result *to, lattask_result *from);

/* The numbers as they stand, valid until the next wait; NULL on an error. */
const double *lt_result_wait(lattask_result *result);

#endif
