/* Integrated autocorrelation times, with Wolff's automatic window. */
#ifndef APP_ANALYSIS_FIT_AUTOCORRELATION_H
#define APP_ANALYSIS_FIT_AUTOCORRELATION_H

#include <jansson.h>

/* A new object with `mean`, `error`, `window` and `reliable`. Independent values have 1/2. NULL for a history
 * that is very short, constant, or not finite. */
json_t *app_autocorrelation(const double *history, size_t count);

#endif
