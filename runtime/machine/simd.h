/* Which of the kernels for CPUs a runtime takes. */
#ifndef LT_RUNTIME_MACHINE_SIMD_H
#define LT_RUNTIME_MACHINE_SIMD_H

#include <lattask/runtime.h>
#include <lattask/site/launch.h>

const char *lt_simd_name(enum lt_target simd);
bool lt_simd_is_built(enum lt_target simd);

/* Fails for one that the CPU or this build lacks. */
enum lt_target lt_choose_simd(lattask_simd wanted);

#endif
