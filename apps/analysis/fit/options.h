/* What a user may choose of the report's analysis. */
#ifndef APP_ANALYSIS_FIT_OPTIONS_H
#define APP_ANALYSIS_FIT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Both ends are included. */
struct span {
    int first, last;
};

/* A span whose `last` is 0 is left to the rules of docs/fits.md. */
struct fit_options {
    size_t bin;
    struct span times;                      /* of correlators */
    struct span loop_times, loop_distances; /* of the static potential */
    bool plain_coulomb;                     /* 1/r, not the lattice's own */
};

#endif
