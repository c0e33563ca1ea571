/* For a codelet on buffers (runtime/lattice/buffer.h), whose lanes are no sites but an array's elements.
 *
 *     ELEMENT_CODELET(name, type, OPERANDS(...))
 *
 * calls `name_elements(arguments, part, first)` for each part and each LANES of the arguments' `elements`.
 * `name_cost` is that of a whole part. */
#ifndef LT_CODELETS_SITE_BY_ELEMENTS_H
#define LT_CODELETS_SITE_BY_ELEMENTS_H

#include <lattask/site/define.h>

#ifdef __CUDACC__

enum { ELEMENT_THREADS = 3 * LT_BLOCK };

#define ELEMENT_KERNEL(codelet, kernel, function, type, sums, maxima)                                        \
    static __global__ void function##_kernel(const __grid_constant__ struct type arguments)                  \
    {                                                                                                        \
        const int element = (int)(blockIdx.y * ELEMENT_THREADS + threadIdx.x);                               \
        lt_await_earlier_kernels();                                                                          \
        if (element < arguments.elements)                                                                    \
            function(&arguments, (int)blockIdx.x, element);                                                  \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        const int elements = ((const struct type *)arguments)->elements;                                     \
        const dim3 grid((unsigned)launch->parts,                                                             \
                        (unsigned)(elements + ELEMENT_THREADS - 1) / ELEMENT_THREADS);                       \
        lt_gpu_launch((const void *)function##_kernel, grid, ELEMENT_THREADS, &arguments, launch->stream);   \
    }

#else

#define ELEMENT_KERNEL(codelet, kernel, function, type, sums, maxima)                                        \
    void kernel(const struct lt_launch *launch, const void *arguments)                                       \
    {                                                                                                        \
        const struct type *op = arguments;                                                                   \
        for (int part = 0; part < launch->parts; part++)                                                     \
            for (int first = 0; first < op->elements; first += LANES)                                        \
                function(op, part, first);                                                                   \
    }

#endif

#define ELEMENT_CODELET(name, type, operand_list)                                                            \
    LT_LAUNCHED_BY(ELEMENT_KERNEL, name##_elements, name, type, operand_list, SUMS(0), MAXIMA(0))

#endif
