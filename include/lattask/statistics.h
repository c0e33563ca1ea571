/* Means over configurations and functions of those, with their errors. All of it runs on the host. */
#ifndef LATTASK_STATISTICS_H
#define LATTASK_STATISTICS_H

#include <lattask/status.h>

#include <stddef.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_jackknife_options {
    size_t size;
    size_t bin; /* consecutive rows that are left out together; the last bin takes those that remain */
    size_t value_count; /* that the function gives; 0 is one for each column */
    /* Gives the values from the columns' means, with NaN for one that it cannot find. NULL is the means
     * themselves. Any other status than LATTASK_OK ends the call. It gets the means of all rows first, and
     * then those without each bin in turn. */
    lattask_status (*function)(void *context, const double *means, size_t columns, double *values);
    void *context;
} lattask_jackknife_options;

#define LATTASK_JACKKNIFE_OPTIONS                                                                            \
    {                                                                                                        \
        sizeof(lattask_jackknife_options), 1, 0, NULL, NULL                                                  \
    }

/* `samples` has a row of `columns` numbers for each configuration. The values are those of the means over all
 * rows, with no correction for bias. An error is NaN where there are fewer than two bins, or some resample
 * has no value; without rows the means are NaN too, and `samples` may be NULL. */
lattask_status lattask_jackknife(const double *samples, size_t rows, size_t columns,
                                 const lattask_jackknife_options *options, double *values, double *errors);

LATTASK_END_DECLARATIONS

#endif
