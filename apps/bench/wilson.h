/* What the cases on Wilson quarks submit. */
#ifndef APP_BENCH_WILSON_H
#define APP_BENCH_WILSON_H

#include "workbench.h"

bool app_prepare_hopping(struct workbench *bench);
int app_run_hopping(struct workbench *bench, int count);

/* The operator alone, on the thermal field. */
bool app_prepare_clover(struct workbench *bench);
int app_run_multigrid_setup(struct workbench *bench, int count);

/* BiCGStab on a point, and multigrid on noise. */
bool app_prepare_clover_solve(struct workbench *bench);
bool app_prepare_multigrid_solve(struct workbench *bench);
int app_run_clover_solve(struct workbench *bench, int count);

#endif
