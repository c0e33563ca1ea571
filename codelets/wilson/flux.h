/* A spinor's density, and its flux along t. */
#ifndef LT_CODELETS_WILSON_FLUX_H
#define LT_CODELETS_WILSON_FLUX_H

#include "runtime/codelet.h"

/* Sums psi^dagger psi and psi^dagger gamma_t psi. A part is a member. */
struct lt_flux {
    struct lt_operand in;
};

extern const struct lt_codelet lt_flux_codelet;

#endif
