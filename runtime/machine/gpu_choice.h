/* Which GPUs a start takes. It opens those, and touches no other. */
#ifndef LT_RUNTIME_MACHINE_GPU_CHOICE_H
#define LT_RUNTIME_MACHINE_GPU_CHOICE_H

#include "runtime/machine/share.h"

struct starpu_conf;

/* Leaves their number in `ncuda`, and CUDA's numbers for them in `workers_cuda_gpuid`. A GPU that is busy, or
 * that this build has no code for, is passed over unless the user has named it or there is no other. */
void lt_choose_gpus(struct starpu_conf *conf, const struct lt_share *share);

#endif
