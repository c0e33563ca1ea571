/* The order of every sum over sites, which makes its bits independent of who computes it.
 *
 * In double precision: a halving tree over each block's 32 sites; then, one after another, a plane's blocks
 * (the two parities of each in turn), a time slice's planes, and the slices. */
#ifndef LATTASK_SITE_FOLD_H
#define LATTASK_SITE_FOLD_H

#include <lattask/site/launch.h>

#ifdef __CUDACC__
extern "C" {
#endif

/* Each part has `sums` sums and then `maxima` maxima. */
struct lt_fold_shape {
    int parts;
    int sums;
    int maxima;
};

LT_SHARED_FUNCTION double lt_accumulate(double a, double b, bool maximum)
{
    return maximum ? (b > a ? b : a) : a + b;
}

LT_SHARED_FUNCTION int lt_fold_count(struct lt_fold_shape shape)
{
    return shape.parts * (shape.sums + shape.maxima);
}

LT_SHARED_FUNCTION bool lt_is_maximum(struct lt_fold_shape shape, int k)
{
    return k % (shape.sums + shape.maxima) >= shape.sums;
}

LT_SHARED_FUNCTION bool lt_is_last_tile(const struct lt_tile *tile)
{
    return tile->z_origin + tile->z_extent == tile->dims[LT_Z] &&
           tile->t_origin + tile->t_extent == tile->dims[LT_T];
}

/* Their argument is a shape. They fold a tile's plane sums into the time slices of the launch's totals, and
 * after the last tile those into the totals proper. On a GPU, block sums are first folded into the planes. */
lt_kernel lt_fold_on_cpu, lt_fold_on_gpu;

#ifdef __CUDACC__
}
#endif

#endif
