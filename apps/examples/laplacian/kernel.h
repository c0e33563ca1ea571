#include <lattask/kernel.h>

struct laplacian {
    struct lattask_local out;
    struct lattask_stencil in, gauge; /* both read one site away */
    double mass;
};

extern const struct lattask_codelet laplacian_codelet;
