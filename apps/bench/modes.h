/* What the cases on subspaces and eigenvectors submit. */
#ifndef APP_BENCH_MODES_H
#define APP_BENCH_MODES_H

#include "workbench.h"

bool app_prepare_subspace(struct workbench *bench);
int app_run_gram(struct workbench *bench, int count);
int app_run_rotation(struct workbench *bench, int count);

/* On noise, since the work does not depend on what the vectors hold. */
bool app_prepare_all_to_all(struct workbench *bench);
int app_run_all_to_all(struct workbench *bench, int count);

/* Finds the thermal links' modes anew. */
int app_run_eigensolve(struct workbench *bench, int count);

#endif
