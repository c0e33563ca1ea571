/* Results folders of made-up numbers, for the report to find again what went into them. */
#ifndef LATTASK_TESTS_APPS_SYNTHETIC_H
#define LATTASK_TESTS_APPS_SYNTHETIC_H

#include "tests/apps/command.h"

enum { SYNTHETIC_EXTENT = 32 };

/* Makes out/, with one step and so many configurations of 20x20x20x32. `parameters` is JSON. `make` returns a
 * new object with a configuration's results. */
void write_results(const char *parameters, int count, json_t *(*make)(int configuration));

/* The report's only entry of `lattices`. The page must show no number that is none. */
json_t *analyse(const char *options);

/* The next normal numbers of a sequence that each write_results() starts anew. Neighbours have this
 * correlation. */
void draw_noise(double *values, int count, double correlation);

/* A new array. */
json_t *reals(const double *values, int count);

#endif
