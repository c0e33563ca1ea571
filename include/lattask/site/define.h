/* Makes a codelet from a site function.
 *
 *     SITE_CODELET(name, type, OPERANDS(...), SUMS(n), MAXIMA(n))
 *
 * takes `name_site` and `name_cost`, whose arguments are a `struct type` that begins with those operands
 * (operands.h). Each compilation of the source gets its kernel, and one of them also `name_codelet`.
 * SCALAR_CODELET(name, type, OPERANDS(...)) does the same for a function `name` that runs once, on scalars.
 * A source that defines WITH_HALF_PRECISION first has kernels for packed fields too. */
#ifndef LATTASK_SITE_DEFINE_H
#define LATTASK_SITE_DEFINE_H

#include <lattask/site/operands.h>

#ifdef __CUDACC__
#include <lattask/site/launch_cuda.cuh>
#define DECLARE_KERNEL(name)
#else
#include <lattask/site/launch_cpu.h>
#define DECLARE_KERNEL(name)                                                                                 \
    extern const struct lattask_codelet CODELET_NAME(name); /* NOLINT(readability-redundant-declaration) */  \
    lt_kernel THIS_KERNEL(name);
#endif

#define SUMS(count) count
#define MAXIMA(count) count

#define COST_FUNCTION static inline __attribute__((unused)) struct lt_cost

COST_FUNCTION cost(double flops, double bytes)
{
    const struct lt_cost made = {flops, bytes};
    return made;
}

/* Of one member of so many complex components; 0 for an absent operand. */
static inline __attribute__((unused)) double member_bytes(const struct lattask_local *operand, int components)
{
    return operand->view.bits == 16 ? 4 * (1 + components) : operand->view.bits / 4.0 * components;
}

/* Of all its members. */
static inline __attribute__((unused)) double site_bytes(const struct lattask_local *operand)
{
    return operand->view.rows * (operand->view.bits == 64 ? 8.0 : 4.0);
}

/* A cost that does not depend on the arguments: flops, and reals in the first operand's precision. */
#define FIXED_COST(name, flops, reals)                                                                       \
    COST_FUNCTION name##_cost(const void *arguments)                                                         \
    {                                                                                                        \
        return cost(flops, (reals)*member_bytes((const struct lattask_local *)arguments, 1) / 2);            \
    }

#ifndef LT_CODELET_PREFIX
#define LT_CODELET_PREFIX
#endif

#define CODELET_NAME(name) LT_JOIN(LT_CODELET_PREFIX, name##_codelet)
#define KERNEL_NAME(name, target, bits) LT_JOIN(LT_CODELET_PREFIX, name##_##target##_##bits)
#define EXPANDED_KERNEL_NAME(name, target, bits) KERNEL_NAME(name, target, bits)
#define THIS_KERNEL(name) EXPANDED_KERNEL_NAME(name, LT_TARGET, LT_BITS)

#define IF_BUILT_0(...)
#define IF_BUILT_1(...) __VA_ARGS__
#define IF_BUILT_AS(built, ...) IF_BUILT_##built(__VA_ARGS__)
#define IF_BUILT(built, ...) IF_BUILT_AS(built, __VA_ARGS__)
#define EACH_TARGET(apply, name)                                                                             \
    IF_BUILT(LT_BUILDS_PORTABLE, apply(name, LT_PORTABLE, portable))                                         \
    IF_BUILT(LT_BUILDS_AVX2, apply(name, LT_AVX2, avx2))                                                     \
    IF_BUILT(LT_BUILDS_AVX512, apply(name, LT_AVX512, avx512))                                               \
    IF_BUILT(LT_BUILDS_NEON, apply(name, LT_NEON, neon))                                                     \
    IF_BUILT(LT_BUILDS_CUDA, apply(name, LT_CUDA, cuda))

#ifdef WITH_HALF_PRECISION
#define KERNELS(name, target)                                                                                \
    KERNEL_NAME(name, target, 64), KERNEL_NAME(name, target, 32), KERNEL_NAME(name, target, 16)
#else
#define KERNELS(name, target) KERNEL_NAME(name, target, 64), KERNEL_NAME(name, target, 32)
#endif
#define DECLARE_KERNELS(name, index, target) lt_kernel KERNELS(name, target);
#define LIST_KERNELS(name, index, target) [index] = {KERNELS(name, target)},

#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(pointer) __builtin_clear_padding(pointer)
#else
#define CLEAR_PADDING(pointer) (void)(pointer)
#endif

#ifdef LT_DESCRIBES_CODELETS
#define DESCRIBE_CODELET(codelet, type, operand_list, ...)                                                   \
    EACH_TARGET(DECLARE_KERNELS, codelet)                                                                    \
    static void codelet##_clear_padding(void *arguments)                                                     \
    {                                                                                                        \
        LT_ASSERT_OPERANDS(type, operand_list)                                                               \
        CLEAR_PADDING((struct type *)arguments);                                                             \
    }                                                                                                        \
    static const struct lt_declaration codelet##_operands[] = {                                              \
        LT_EACH_OPERAND(LT_DECLARATION, type, operand_list){0}};                                             \
    const struct lattask_codelet CODELET_NAME(codelet) = {.interface = LT_KERNEL_INTERFACE,                  \
                                                          .name = #codelet,                                  \
                                                          .argument_bytes = sizeof(struct type),             \
                                                          .operands = codelet##_operands,                    \
                                                          .clear_padding = codelet##_clear_padding,          \
                                                          .kernels = {EACH_TARGET(LIST_KERNELS, codelet)},   \
                                                          __VA_ARGS__};
#else
#define DESCRIBE_CODELET(codelet, type, ...) DECLARE_KERNEL(codelet)
#endif

#define LT_LAUNCHED_BY(launcher, function, name, type, operand_list, sum_count, maximum_count)               \
    COST_FUNCTION name##_cost_untyped(const void *arguments)                                                 \
    {                                                                                                        \
        return name##_cost((const struct type *)arguments);                                                  \
    }                                                                                                        \
    DESCRIBE_CODELET(name, type, operand_list, .sums = (sum_count), .maxima = (maximum_count),               \
                     .cost = name##_cost_untyped)                                                            \
    launcher(CODELET_NAME(name), THIS_KERNEL(name), function, type, sum_count, maximum_count)

#define SITE_CODELET(name, type, operand_list, sum_count, maximum_count)                                     \
    LT_LAUNCHED_BY(SITE_KERNEL, name##_site, name, type, operand_list, sum_count, maximum_count)

/* One of several codelets from `function` and `function_cost`, which take the last arguments as constants. */
#define CODELET_VARIANT(name, function, operand_list, sum_count, ...)                                        \
    SITE_FUNCTION void name##_site(const struct lt_##function *op, const struct site *site)                  \
    {                                                                                                        \
        function(op, site, __VA_ARGS__);                                                                     \
    }                                                                                                        \
    COST_FUNCTION name##_cost(const struct lt_##function *op)                                                \
    {                                                                                                        \
        return function##_cost(op, __VA_ARGS__);                                                             \
    }                                                                                                        \
    SITE_CODELET(name, lt_##function, operand_list, sum_count, MAXIMA(0))

#define SCALAR_CODELET(name, type, operand_list)                                                             \
    DESCRIBE_CODELET(name, type, operand_list, .cost = NULL)                                                 \
    SCALAR_KERNEL(THIS_KERNEL(name), name, type)

#endif
