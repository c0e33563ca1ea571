/* How a quark is named in files and datasets. */
#ifndef APP_STEPS_QUARKS_LABEL_H
#define APP_STEPS_QUARKS_LABEL_H

#include "cli/memory.h"

#include <stdbool.h>

/* For free(): as in "k0.13", "m0.01" or "m0.6.eps-0.208". */
static inline char *app_quark_label(bool is_wilson, double mass_or_kappa, double naik_epsilon)
{
    if (naik_epsilon != 0)
        return app_format("m%.15g.eps%.15g", mass_or_kappa, naik_epsilon);
    return app_format("%c%.15g", is_wilson ? 'k' : 'm', mass_or_kappa);
}

#endif
