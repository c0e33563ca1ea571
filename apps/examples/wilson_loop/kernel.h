#include <lattask/kernel.h>

struct wilson_loop {
    struct lattask_stencil gauge; /* read in a box, as far as the longer side */
    int r, t;
};

extern const struct lattask_codelet wilson_loop_codelet;
