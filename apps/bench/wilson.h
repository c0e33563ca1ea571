/* What the cases on Wilson quarks submit. */
#ifndef LT_APPS_BENCH_WILSON_H
#define LT_APPS_BENCH_WILSON_H

#include "workbench.h"

bool lt_prepare_hopping(struct workbench *bench);
int lt_run_hopping(struct workbench *bench, int count);

bool lt_prepare_clover_solve(struct workbench *bench);
int lt_run_clover_solve(struct workbench *bench, int count);

#endif
