/* A spinor's density, and its flux along t. */
#ifndef LT_CODELETS_WILSON_FLUX_H
#define LT_CODELETS_WILSON_FLUX_H

#include <lattask/kernel.h>

/* Sums psi^dagger psi and psi^dagger gamma_t psi. A part is a member. */
struct lt_flux {
    struct lattask_local in;
};

extern const struct lattask_codelet lt_flux_codelet;

#endif
