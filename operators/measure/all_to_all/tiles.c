#include <lattask/all_to_all.h>

#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"

#include <float.h>
#include <math.h>

/* Of a GPU's memory. The rest is for the neighbouring tiles' modes, the next tile's, and the products. */
static const double share_of_a_tile = 0.25;

lattask_status lattask_all_to_all_tiles(const lattask_lattice *lattice, double bytes, int tiles[2])
{
    if (!LT_GIVEN(lattice) || !LT_GIVEN(tiles) || !lt_require_range("bytes", bytes, 0, DBL_MAX))
        return lt_finish();
    lattask_runtime *runtime = lattice->runtime;
    const double gpus = fmax(1, runtime->machine.gpus), all_gpus = gpus * runtime->info.ranks;
    const double fills = -lt_least(&runtime->ranks, -bytes / gpus / lt_gpu_capacity(&runtime->machine));
    const int along_z = lattice->grid[0];
    const int thinnest = lattice->dims[LT_T] / LATTASK_MIN_TILE, most = LATTASK_MAX_TILES / along_z;
    const double wanted = fills > 1 ? ceil(all_gpus * ceil(fills / share_of_a_tile) / along_z) : 1;
    tiles[0] = along_z;
    tiles[1] = (int)fmax(lattice->grid[1], fmin(wanted, fmin(thinnest, most)));
    return lt_finish();
}
