/* Planes' sums on their way between ranks. A table has them for the whole lattice, as [t][z][value]. A parcel
 * has a run of them in the order [tile][t][z][value], in which each rank's are consecutive. */
#ifndef LT_RUNTIME_OPERATIONS_PARCEL_H
#define LT_RUNTIME_OPERATIONS_PARCEL_H

#include <lattask/site/cuts.h>

struct lt_parcel {
    void *packed, *table;
    int extents[2], grid[2]; /* planes and tiles, along z and t */
    int first, planes;       /* after the lattice's last plane comes its first */
    int values;              /* of a plane */
    int packs;               /* whether the sums move from the table, or to it */
};

/* Where the sums of one of its planes lie, in the parcel or in the table. */
LT_SHARED_FUNCTION double *lt_parcel_end(const struct lt_parcel *parcel, int plane, bool in_parcel)
{
    if (in_parcel)
        return (double *)parcel->packed + (ptrdiff_t)plane * parcel->values;
    const int all_z = parcel->extents[0], all_t = parcel->extents[1];
    int rest = (parcel->first + plane) % (all_z * all_t);

    const int row = lt_piece_at(all_t, parcel->grid[1], rest / all_z);
    const int t = lt_cut(all_t, parcel->grid[1], row), t_extent = lt_cut(all_t, parcel->grid[1], row + 1) - t;
    rest -= t * all_z;

    const int column = lt_piece_at(all_z, parcel->grid[0], rest / t_extent);
    const int z = lt_cut(all_z, parcel->grid[0], column),
              z_extent = lt_cut(all_z, parcel->grid[0], column + 1) - z;
    rest -= z * t_extent;

    const int number = z + rest % z_extent + (t + rest / z_extent) * all_z;
    return (double *)parcel->table + (ptrdiff_t)number * parcel->values;
}

/* Its argument is a parcel. */
#ifdef __CUDACC__
extern "C"
#endif
    lt_kernel lt_parcel_move_on_gpu;

#endif
