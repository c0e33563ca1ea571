/* What passes between the runtime and a compiled kernel: the codelet, and its launch on one tile. */
#ifndef LATTASK_SITE_LAUNCH_H
#define LATTASK_SITE_LAUNCH_H

#include <lattask/kernel.h>

#ifdef __CUDACC__
#define LT_SHARED_FUNCTION static __host__ __device__ __forceinline__
#else
#define LT_SHARED_FUNCTION static inline
#endif

/* Applications' kernels have this file, layout.h and the operands compiled into them, so it counts the
 * changes to those. */
enum { LT_KERNEL_INTERFACE = 2 };

/* A rectangle of planes, counted from a tile's origin. */
struct lt_planes {
    int z_begin, z_end, t_begin, t_end;
};

/* The order of the work, which changes no result. Planes go through all t in slabs along z, so that a
 * neighbour in t is still in the cache. */
struct lt_launch_shape {
    int slab_bits; /* a slab is 2 to this power thick */
    int warps;     /* in a GPU's thread block */
};

enum { LT_MAX_WARPS = 4 };

/* The share of one operation that falls to one tile, or to its interior or a side of its boundary. */
struct lt_launch {
    struct lt_tile tile;
    struct lt_planes planes;
    struct lt_launch_shape shape;
    int first_parity, parities;
    int parts;        /* independent pieces of work per site */
    void *gate;       /* a double: where it is there and zero, the kernel does nothing */
    void *plane_sums; /* doubles [plane][part][sum], or NULL where no one wants them */
    void *block_sums; /* doubles [part][sum][block][parity][plane]: a GPU's scratch */
    void *totals; /* doubles, the totals and then [t][part][sum], where this launch is to add its planes to
                     them */
    void *stream;
};

LT_SHARED_FUNCTION bool lt_is_gated_off(const struct lt_launch *launch)
{
    return launch->gate != NULL && *(const double *)launch->gate == 0;
}

typedef void lt_kernel(const struct lt_launch *launch, const void *arguments);

enum lt_target { LT_PORTABLE, LT_AVX2, LT_AVX512, LT_NEON, LT_CUDA, LT_TARGETS };
enum { LT_PRECISIONS = 3 };

/* CUDA passes at most 4096 bytes to a kernel. */
enum { LT_MAX_ARGUMENT_BYTES = 4096 - sizeof(struct lt_launch), LT_MAX_OPERANDS = 64 };

/* Per site and part, with each number that moves counted once. */
struct lt_cost {
    double flops;
    double bytes;
};

enum lt_operand_form { LT_LOCAL, LT_STENCIL, LT_SCALARS };

#define LT_OPERAND_BYTES(form)                                                                               \
    ((form) == LT_LOCAL     ? sizeof(struct lattask_local)                                                   \
     : (form) == LT_STENCIL ? sizeof(struct lattask_stencil)                                                 \
                            : sizeof(struct lattask_scalars))

/* A member of a codelet's arguments that is an operand, or an array of them. */
struct lt_declaration {
    const char *name; /* NULL ends a list */
    enum lt_operand_form form;
    size_t offset, bytes;
    int kind; /* a lattask_kind, or 0 for any */
    bool is_required;
};

struct lattask_codelet {
    int interface;
    const char *name;
    size_t argument_bytes;
    const struct lt_declaration *operands;
    void (*clear_padding)(void *arguments); /* stray bytes there would keep a step from being replayed */
    int sums;                               /* numbers that each site and part adds to the lattice's totals */
    int maxima;                             /* further numbers, none negative, of which the largest is kept */
    struct lt_cost (*cost)(const void *arguments); /* with their views filled in; NULL in a scalar codelet */
    lt_kernel *kernels[LT_TARGETS][LT_PRECISIONS];
};

/* For an operation that needs only half of each member from the tiles around, which is then all that a halo
 * holds. The codelet has a part for each member, and a `struct lt_halve` for its arguments. */
struct lt_halving {
    const struct lattask_codelet *codelet;
    int variant;
};

struct lt_halve {
    struct lattask_local halo, field;
    int mu, step; /* from the reader's sites to these */
    int variant;
};

#endif
