/* A kernel that goes wherever it is told. */
#ifndef LATTASK_TESTS_KERNELS_STRAY_H
#define LATTASK_TESTS_KERNELS_STRAY_H

#include <lattask/kernel.h>

/* out(x) = in(x + by), of one member, which is also its term of sum number `sum`. */
struct stray {
    struct lattask_local out;
    struct lattask_stencil in;
    int by[4], member, sum;
    bool reads_out; /* in place of `in`, by a cast that gets past the compiler */
};

extern const struct lattask_codelet stray_codelet;

#endif
