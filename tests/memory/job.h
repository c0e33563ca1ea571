/* Fails each of the library's allocations in turn. A job then ends with LATTASK_ERROR_MEMORY or gives its
 * usual bits, and does so again afterwards. The sanitizers' build finds what it leaks or uses after freeing.
 */
#ifndef LATTASK_TESTS_MEMORY_JOB_H
#define LATTASK_TESTS_MEMORY_JOB_H

#include "tests/support/fixtures.h"

enum { EXTENT = 4, VALUES = 2 * LATTASK_CHANNELS * EXTENT };
extern const int DIMS[4];

/* A job makes no allocation but the library's, so it cannot use the fixtures. */
typedef struct job {
    lattask_runtime *runtime;
    lattask_lattice *lattice;
    lattask_field *gauge; /* which it leaves alone */
    lattask_result *result;
    const char *path;
    int variant;
    const lattask_eigenpairs *modes;
    lattask_field *fields[4]; /* which are freed after it */
    int field_count;
    lattask_status status;
    char message[256];
    double values[VALUES];
} job;

/* Keeps the first failure, and tells whether there has been none. */
bool did(job *own, lattask_status status);

/* The plaquettes become its first values. */
bool measured(job *own, lattask_field *gauge);

/* In double precision, and NULL after a failure. */
lattask_field *new_field(job *own, lattask_kind kind, lattask_parity parity, int batch);
lattask_field *new_noise(job *own, lattask_kind kind, lattask_parity parity, int batch);

/* Further iterations would only repeat the allocations. */
lattask_solve_options short_solve(void);

/* On so many tiles. A solve has many allocations for each, and other jobs see to the halos. */
void fail_each(void (*run)(job *), int tiles, int variant);

/* For long jobs, only those of next_to_fail(), with two repeats. The second gives them one mode of naive
 * quarks. */
void fail_some(void (*run)(job *), int tiles, int variant);
void fail_some_with_modes(void (*run)(job *), int variant);

#endif
