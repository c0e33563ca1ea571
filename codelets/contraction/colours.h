/* Densities in which only colours are contracted. Each `out` is one complex number. */
#ifndef LT_CODELETS_CONTRACTION_COLOURS_H
#define LT_CODELETS_CONTRACTION_COLOURS_H

#include <lattask/kernel.h>

/* first^dagger second, summed over so many colour vectors. */
struct lt_dot_density {
    struct lattask_local out, first, second;
    int vectors;
};

/* The determinant of three vectors where x, y and z differ from `corner` by even numbers, and 0 elsewhere. */
struct lt_corner_determinant {
    struct lattask_local out, in;
    int corner[3];
};

extern const struct lattask_codelet lt_dot_density_codelet, lt_corner_determinant_codelet;

#endif
