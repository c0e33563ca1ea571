/* Plane waves: to multiply a field by, and to project a density on. */
#ifndef LT_CODELETS_CONTRACTION_WAVES_H
#define LT_CODELETS_CONTRACTION_WAVES_H

#include <lattask/kernel.h>

enum { LT_MOMENTA_AT_ONCE = 16 };

/* In both, x counts from `origin`, and a momentum is from 0 to below the extents. */

/* Multiplies by factor exp(i p x), and by (-1)^x_mu for each bit mu of `signs`. A part is a colour vector. */
struct lt_modulate {
    struct lattask_local field;
    double factor;
    int origin[4], momentum[3], signs;
};

/* Sums a complex field times exp(-i p x). A part is a momentum and a member, with the member fastest. */
struct lt_fourier {
    struct lattask_local in;
    int members;
    int origin[3], momenta[LT_MOMENTA_AT_ONCE][3];
};

extern const struct lattask_codelet lt_modulate_codelet, lt_fourier_codelet;

#endif
