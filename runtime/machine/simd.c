#include "runtime/machine/simd.h"

#include "runtime/base/error.h"

const char *lt_simd_name(enum lt_target simd)
{
    static const char *const names[] = {
        [LT_PORTABLE] = "portable", [LT_AVX2] = "avx2", [LT_AVX512] = "avx512", [LT_NEON] = "neon"};
    return names[simd];
}

static bool cpu_has(enum lt_target simd)
{
#if defined(__x86_64__)
    if (simd == LT_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (simd == LT_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#elif defined(__aarch64__)
    if (simd == LT_NEON)
        return true;
#endif
    return simd == LT_PORTABLE;
}

static enum lt_target widest_of_cpu(void)
{
    enum lt_target simd = LT_NEON;
    while (!cpu_has(simd))
        simd--;
    return simd;
}

bool lt_simd_is_built(enum lt_target simd)
{
    static const bool built[] = {[LT_PORTABLE] = LT_BUILDS_PORTABLE,
                                 [LT_AVX2] = LT_BUILDS_AVX2,
                                 [LT_AVX512] = LT_BUILDS_AVX512,
                                 [LT_NEON] = LT_BUILDS_NEON};
    return built[simd];
}

enum lt_target lt_choose_simd(lattask_simd wanted)
{
    const enum lt_target widest = widest_of_cpu();
    enum lt_target simd =
        wanted == LATTASK_SIMD_BEST ? widest : (enum lt_target)(wanted - LATTASK_SIMD_PORTABLE);
    while (wanted == LATTASK_SIMD_BEST && simd > LT_PORTABLE && !lt_simd_is_built(simd))
        simd--;
    if (!cpu_has(simd))
        lt_fail(LATTASK_ERROR_DEVICE, "this CPU has no %s; its widest SIMD is %s", lt_simd_name(simd),
                lt_simd_name(widest));
    else if (!lt_simd_is_built(simd))
        lt_fail(LATTASK_ERROR_DEVICE,
                "this build of lattask has no %s kernels; `./bootstrap build`, or CMake's LATTASK_SIMD=all, "
                "makes those for every CPU",
                lt_simd_name(wanted == LATTASK_SIMD_BEST ? widest : simd));
    return simd;
}
