#include "runtime/fold.h"

void lt_fold_on_cpu(const struct lt_launch *launch, const void *arguments)
{
    const struct lt_fold *fold = arguments;
    if (launch->gate != NULL && *(const double *)launch->gate == 0)
        return;
    for (int k = 0; k < lt_fold_count(fold->shape); k++) {
        for (int t = 0; t < launch->tile.t_extent; t++)
            lt_fold_slice(launch, fold, t, k);
        if (fold->last)
            lt_fold_total(launch, fold, k);
    }
}
