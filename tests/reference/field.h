/* Fields on the host, in the order of lattask_field_import, and seeded random ones.
 * Each lives until the test that made it ends. */
#ifndef LATTASK_TESTS_REFERENCE_FIELD_H
#define LATTASK_TESTS_REFERENCE_FIELD_H

#include "tests/reference/matrix.h"

#include <stddef.h>
#include <stdint.h>

typedef struct ref_field {
    int dims[4];
    size_t volume;
    int batch;    /* 0 for a gauge field */
    size_t count; /* of `values` */
    union {
        double *values;
        ref_matrix (*links)[4];
    };
} ref_field;

typedef struct ref_site {
    int x[4];
} ref_site;

/* All zero. A batch of 0 makes a gauge field. */
ref_field ref_zero(const int dims[4], int batch);
ref_field ref_copy(ref_field field);

ref_site ref_site_at(const int dims[4], size_t index);
size_t ref_index(const int dims[4], ref_site site);
ref_site ref_shifted(const int dims[4], ref_site site, int direction, int distance);

/* 0 for even, 1 for odd. */
int ref_parity(ref_site site);

/* The three colours of one member at one site. */
double complex *ref_colours(ref_field vector, size_t index, int member);
ref_field ref_member(ref_field vector, int member);

/* a x + b y */
ref_field ref_combine(double a, ref_field x, double b, ref_field y);

/* The field with its even and its odd sites multiplied by a factor each. */
ref_field ref_by_parity(ref_field field, double even, double odd);

/* The sum of conj(x) y over all sites and members. */
double complex ref_dot(ref_field x, ref_field y);
double ref_norm2(ref_field x);

/* Uniform in [-1, 1). Advances the state. */
double ref_random(uint64_t *state);

/* The SU(3) projection of 1 + roughness * noise. */
ref_matrix ref_random_su3(uint64_t *state, double roughness);

/* A roughness of 0 gives unit links, and 0.4 a plaquette like that of a coarse ensemble. */
ref_field ref_random_gauge(const int dims[4], uint64_t seed, double roughness);

/* Every number uniform in [-1, 1). */
ref_field ref_noise(const int dims[4], int batch, uint64_t seed);

/* The gauge transformation, of links or of vectors, by random matrices that depend on the seed alone. */
ref_field ref_transformed(ref_field field, uint64_t seed);

/* The field with `function` applied to each link. */
ref_field ref_map(ref_field gauge, ref_matrix (*function)(ref_matrix));

#endif
