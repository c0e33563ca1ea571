#include "runtime/machine/simd.h"

#include "runtime/base/error.h"

const char *lt_simd_name(enum lt_target simd)
{
    static const char *const names[] = {
        [LT_PORTABLE] = "portable", [LT_AVX2] = "avx2", [LT_AVX512] = "avx512"};
    return names[simd];
}

static enum lt_target widest_of_cpu(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return LT_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return LT_AVX2;
#endif
    return LT_PORTABLE;
}

bool lt_simd_is_built(enum lt_target simd)
{
    static const bool built[] = {
        [LT_PORTABLE] = LT_BUILDS_PORTABLE, [LT_AVX2] = LT_BUILDS_AVX2, [LT_AVX512] = LT_BUILDS_AVX512};
    return built[simd];
}

enum lt_target lt_choose_simd(lattask_simd wanted)
{
    const enum lt_target widest = widest_of_cpu();
    enum lt_target simd =
        wanted == LATTASK_SIMD_BEST ? widest : (enum lt_target)(wanted - LATTASK_SIMD_PORTABLE);
    while (wanted == LATTASK_SIMD_BEST && simd > LT_PORTABLE && !lt_simd_is_built(simd))
        simd--;
    if (simd > widest)
        lt_fail(LATTASK_ERROR_DEVICE, "this CPU has no %s; its widest SIMD is %s", lt_simd_name(simd),
                lt_simd_name(widest));
    else if (!lt_simd_is_built(simd))
        lt_fail(LATTASK_ERROR_DEVICE,
                "this build of lattask has no %s kernels; `./bootstrap build`, or CMake's LATTASK_SIMD=all, "
                "makes those for every CPU",
                lt_simd_name(wanted == LATTASK_SIMD_BEST ? widest : simd));
    return simd;
}
