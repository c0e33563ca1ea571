/* Means over configurations and functions of those, with jackknife errors. */
#ifndef APP_ANALYSIS_STATISTICS_H
#define APP_ANALYSIS_STATISTICS_H

#include <stddef.h>

/* `rows` of `columns` values. Each `bin` consecutive rows are left out together, and the last bin takes the
 * rows that remain. */
struct sample {
    const double *values;
    size_t rows, columns, bin;
    const void *context; /* for a function of the means */
};

/* Gives as many values as it takes. */
typedef void of_means(const void *context, const double *means, size_t count, double *values);

/* `function` may be NULL, for the means themselves. An error is NaN where there is only one bin, or where
 * some resample has no value. */
void app_jackknife(struct sample sample, of_means *function, double *values, double *errors);

#endif
