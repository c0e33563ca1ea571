/* How far an eigensolve has got. */
#ifndef LT_OPERATORS_EIGEN_PROGRESS_H
#define LT_OPERATORS_EIGEN_PROGRESS_H

#include "runtime/base/error.h"

#include <lattask/eigen.h>

struct lt_progress {
    const lattask_eigen_options *options;
    int64_t products;
    int converged;
};

/* Counts so many more products with a panel, and tells the caller. */
static inline void lt_advance(struct lt_progress *progress, int products)
{
    const lattask_eigen_options *options = progress->options;
    progress->products += (int64_t)products * LATTASK_PANEL;
    if (options->progress != NULL && lt_ok())
        options->progress(options->progress_context, progress->products, progress->converged);
}

#endif
