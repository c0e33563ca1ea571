/* Products of links along paths, and the gauge observables written as such. */
#ifndef LATTASK_TESTS_REFERENCE_GAUGE_H
#define LATTASK_TESTS_REFERENCE_GAUGE_H

#include "tests/reference/field.h"

#include <stdbool.h>

/* A step is 1 to 4 for +x to +t, and its negative for the way back. A path ends with 0. */
ref_matrix ref_path(ref_field gauge, size_t start, const int *steps);
#define REF_PATH(gauge, start, ...) ref_path((gauge), (start), (const int[]){__VA_ARGS__, 0})

/* Each gives the values of the library's measurement of that name. */
void ref_plaquette(ref_field gauge, double *values);
void ref_link_trace(ref_field gauge, double *values);
void ref_polyakov_loop(ref_field gauge, double *values);
void ref_topology(ref_field gauge, double *values);
void ref_topology_by_slice(ref_field gauge, bool five_loop, double *values);

#endif
