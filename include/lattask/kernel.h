/* What a codelet is to the runtime: kernels for one tile, their cost, and the operands that they take. */
#ifndef LATTASK_KERNEL_H
#define LATTASK_KERNEL_H

#include <lattask/site/layout.h>

struct lattask_field;
struct lattask_result;

enum lattask_access { LATTASK_READ = 1, LATTASK_WRITE = 2, LATTASK_UPDATE = LATTASK_READ | LATTASK_WRITE };

/* A codelet's arguments are a struct that begins with its operands. The builder names the data, and the
 * runtime fills in the view. An operand that names nothing is absent. */
struct lattask_operand {
    struct lattask_field *field;
    struct lattask_result *scalars;
    enum lattask_access access;
    int reach;       /* how many sites away the kernel reads */
    int corners;     /* whether it steps along z and t at once; a bool would leave stray bytes */
    unsigned traits; /* the field's, which the runtime fills in too */
    struct lt_view view;
};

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
    bool cpus_only;   /* no GPU will ever see the data */
    void *gate;       /* a double: where it is there and zero, the kernel does nothing */
    void *plane_sums; /* doubles [plane][part][sum], or NULL where no one wants them */
    void *block_sums; /* doubles [part][sum][block][parity][plane]: a GPU's scratch */
    void *totals; /* doubles, the totals and then [t][part][sum], where this launch is to add its planes to
                     them */
    void *stream;
};

typedef void lt_kernel(const struct lt_launch *launch, const void *arguments);

enum lt_target { LT_PORTABLE, LT_AVX2, LT_AVX512, LT_CUDA, LT_TARGETS };
enum { LT_PRECISIONS = 3 };

/* Per site and part, with each number that moves counted once. */
struct lt_cost {
    double flops;
    double bytes;
};

struct lattask_codelet {
    const char *name;
    size_t argument_bytes;
    int operands;
    int sums;   /* numbers that each site and part adds to the lattice's totals */
    int maxima; /* further numbers, none negative, of which the largest is kept */
    struct lt_cost (*cost)(const void *arguments); /* their views are filled in */
    lt_kernel *kernels[LT_TARGETS][LT_PRECISIONS];
};

/* For an operation that needs only half of each member from the tiles around, which is then all that a halo
 * holds. The codelet has a part for each member, and a `struct lt_halve` for its arguments. */
struct lt_halving {
    const struct lattask_codelet *codelet;
    int variant;
};

struct lt_halve {
    struct lattask_operand halo, field;
    int mu, step; /* from the reader's sites to these */
    int variant;
};

#endif
