/* Adds up the sums that tiles have left for their planes, in the order of <lattask/site/fold.h>. */
#ifndef LT_RUNTIME_OPERATIONS_SUMS_H
#define LT_RUNTIME_OPERATIONS_SUMS_H

#include "runtime/lattice/result.h"
#include <lattask/site/fold.h>

/* Where a tile leaves its planes' sums, for a task whose home is that worker. */
struct lt_data *lt_plane_sums(lattask_result *sums, int tile, struct lt_fold_shape shape, int home);

/* Every rank gets the totals and those of each time slice. Of N ranks, each sends log2 N messages, rounded
 * up. */
void lt_submit_folds(lattask_result *sums, struct lt_fold_shape shape);

#endif
