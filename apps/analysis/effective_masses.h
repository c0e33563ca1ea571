/* The effective masses of a mean correlator, defined as its command defines them. */
#ifndef APP_ANALYSIS_EFFECTIVE_MASSES_H
#define APP_ANALYSIS_EFFECTIVE_MASSES_H

#include "table.h"

/* A new object with the arrays `mean` and `error`. */
json_t *app_effective_masses(const struct series *correlator, size_t rows, size_t bin);

#endif
