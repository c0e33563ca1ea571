/* A caller that keeps its fields as MILC does. Its arrays hold this rank's block, and last until the test
 * ends. */
#ifndef LATTASK_TESTS_MILC_CALLER_H
#define LATTASK_TESTS_MILC_CALLER_H

#include "tests/reference/staggered.h"
#include "tests/support/harness.h"

#include <quda_milc_interface.h>

extern const int CALLER_DIMS[4];

/* MILC's weights of the paths, for links with phases. */
extern const double FIRST_LEVEL[6], SECOND_LEVEL[6];

/* A test may change these before it starts the back end. */
extern struct caller {
    int precision;
    int grid[4], rank;
} caller;

/* Until the test ends. */
void start_back_end(const int dims[4]);

/* The caller's rounding error. */
double caller_epsilon(void);

/* Of vectors or links, and of momenta, which the reference holds as links. */
void *to_array(ref_field field);
void *to_momenta(ref_field momenta);

#define CHECK_ARRAY(array, expected, tolerance)                                                              \
    CHECK_CLOSE(array_distance((array), to_array(expected), (expected).count / (expected).volume), 0,        \
                (tolerance))
#define CHECK_MOMENTA(array, expected, tolerance)                                                            \
    CHECK_CLOSE(array_distance((array), to_momenta(expected), 40), 0, (tolerance))

/* The largest difference, between arrays of so many reals at a site. */
double array_distance(const void *a, const void *b, size_t reals);

/* Site structs, with other members around the links and the momenta, and copies of those two. */
QudaMILCSiteArg_t to_sites(ref_field links, ref_field momenta);
void set_site_links(QudaMILCSiteArg_t sites, ref_field links);
void *site_links(QudaMILCSiteArg_t sites);
void *site_momenta(QudaMILCSiteArg_t sites);
bool other_members_are_intact(QudaMILCSiteArg_t sites);

/* With the staggered phases and the antiperiodic boundary. */
ref_field phased(ref_field gauge);

ref_field some_momenta(const int dims[4], uint64_t seed);

/* Garbage, but for what MILC always sets. */
QudaInvertArgs_t solve_arguments(QudaParity parity, int mixed_precision);

#endif
