/* How a quark is named in files and datasets. */
#ifndef APP_STEPS_QUARKS_LABEL_H
#define APP_STEPS_QUARKS_LABEL_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

/* For free(): as in "k0.13", "m0.01", "m0.6.eps-0.208" or "k0.13.tw0.5_0_0". */
static inline char *app_quark_label(bool is_wilson, double mass_or_kappa, double naik_epsilon,
                                    const double twist[3])
{
    char *const plain = naik_epsilon != 0 ? app_format("m%.15g.eps%.15g", mass_or_kappa, naik_epsilon)
                                          : app_format("%c%.15g", is_wilson ? 'k' : 'm', mass_or_kappa);
    if (twist[0] == 0 && twist[1] == 0 && twist[2] == 0)
        return plain;
    char *const twisted = app_format("%s.tw%.15g_%.15g_%.15g", plain, twist[0], twist[1], twist[2]);
    free(plain);
    return twisted;
}

#endif
