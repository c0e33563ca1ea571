#include "runtime/lattice/placement.h"

#include <lattask/field.h>

#include <starpu.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HOP = 3, TILES_PER_CORE = 4 };

/* A lattice is cut before its work is known, so the model is of a typical stencil. Bytes are per site. */
static const struct {
    double flops, moved_bytes, halo_bytes;
    double needed_bytes[2]; /* by one task at once, with its neighbours along one axis or two */
} typical = {
    .flops = 1000, .moved_bytes = 1000, .halo_bytes = LONGEST_HOP * 24, .needed_bytes = {6000, 15000}};

/* What CPUs must gain, in the model, to get tiles beside a GPU. */
static const double least_gain = 0.1;

/* That a task costs beside its kernels. */
static const double task_seconds = 25e-6;

/* One way to cut, seen from a rank. */
struct cutting {
    const lattask_runtime *runtime;
    struct lt_workers workers;
    int gpus;                 /* among those */
    int tiles;                /* the most that a rank has */
    double sites, face_sites; /* of the largest tile, and of one plane on each of its cut sides */
    int cut_axes;
};

struct lt_workers lt_all_workers(const struct lt_machine *machine)
{
    return (struct lt_workers){machine->homes, machine->home_count,
                               .with_cores = machine->gpus > 0 && machine->devices != LATTASK_DEVICES_GPU};
}

static double tile_seconds(const struct lt_rates *rates, double sites)
{
    return lt_expect_seconds(rates, typical.flops * sites, typical.moved_bytes * sites, LATTASK_DOUBLE);
}

/* A lone tile's steps share their tasks. One thread submits those of all the tiles. */
double lt_stencil_seconds(const struct lt_machine *machine, struct lt_workers workers, double sites,
                          int tiles)
{
    const struct lt_rates *rates = lt_is_gpu(workers.each[0]) ? &machine->gpu : &machine->cpu;
    return ceil((double)tiles / workers.count) * tile_seconds(rates, sites / tiles) +
           (tiles > 1 ? tiles * task_seconds : 0);
}

static struct cutting cutting_of(const lattask_runtime *runtime, struct lt_workers workers,
                                 const int dims[LT_DIRECTIONS], const int grid[2])
{
    const int z = (dims[LT_Z] + grid[0] - 1) / grid[0], t = (dims[LT_T] + grid[1] - 1) / grid[1],
              ranks = runtime->info.ranks;
    const double plane = (double)dims[LT_X] * dims[LT_Y];
    return (struct cutting){runtime,
                            workers,
                            lt_is_gpu(workers.each[0]) ? workers.count : 0,
                            (grid[0] * grid[1] + ranks - 1) / ranks,
                            plane * z * t,
                            plane * ((grid[0] > 1 ? 2.0 * t : 0) + (grid[1] > 1 ? 2.0 * z : 0)),
                            (grid[0] > 1) + (grid[1] > 1)};
}

/* In sites of work: the rounds that the cores need for the largest tile, with a task's overhead and the
 * neighbours that it reads from other tiles. Cores never run equally fast, which costs half a round. One
 * thread submits all tiles, and one folds their sums. */
static double cost_on_cores(struct cutting cut)
{
    const double task_overhead = 400, face_overhead = 0.1;
    const int workers = cut.workers.count;
    const double rounds = ceil((double)cut.tiles / workers) + (workers > 1 ? 0.5 : 0);
    return rounds * (task_overhead + cut.sites + face_overhead * cut.face_sites) + task_overhead * cut.tiles;
}

/* In seconds for one stencil, where the cores have `on_cores` of the tiles. A GPU also makes and moves the
 * halos of those. */
static double cost_with_gpus(struct cutting cut, int on_cores)
{
    const double bus_rate = 20e9;
    const struct lt_machine *machine = &cut.runtime->machine;
    const double halos = typical.halo_bytes * cut.face_sites;
    const double gpu_tile =
        task_seconds + tile_seconds(&machine->gpu, cut.sites) + 2 * halos / machine->gpu.bytes;
    const double guests = on_cores * (4 * cut.cut_axes * task_seconds + 2 * halos / bus_rate) / cut.gpus;
    const double gpus = ceil((double)(cut.tiles - on_cores) / cut.gpus) * gpu_tile + guests;
    if (on_cores == 0)
        return gpus;
    return fmax(gpus,
                ceil((double)on_cores / machine->cpu_workers) * tile_seconds(&machine->cpu, cut.sites)) /
           (1 - least_gain);
}

static int tiles_for_cores(struct cutting cut)
{
    const lattask_runtime *runtime = cut.runtime;
    if (runtime->machine.cpu_workers == 0 || !cut.workers.with_cores)
        return 0;
    if (runtime->machine.cpu_share >= 0)
        return (int)lround(runtime->machine.cpu_share * cut.tiles);
    int best = 0;
    for (int count = 1; count < cut.tiles && count <= runtime->machine.cpu_workers; count++)
        best = cost_with_gpus(cut, count) < cost_with_gpus(cut, best) ? count : best;
    return best;
}

/* What matters most comes first. */
enum { IDLE_RANKS, OVERFLOW, THINNESS, MISSED_SHARE, COST, CRITERIA };

static void judge(struct cutting cut, const int dims[LT_DIRECTIONS], const int grid[2],
                  double faults[CRITERIA])
{
    const lattask_runtime *runtime = cut.runtime;
    const struct lt_machine *machine = &runtime->machine;
    const int on_cores = tiles_for_cores(cut);

    /* Where a GPU cannot keep all its tiles, one task's must leave room for the next one's. */
    const double room = cut.gpus > 0 ? lt_gpu_capacity(machine) : (double)INFINITY,
                 needed = cut.sites * typical.needed_bytes[cut.cut_axes == 2];
    const bool all_stay = cut.sites * cut.tiles / fmax(1, cut.gpus) * typical.needed_bytes[0] <= room;
    faults[IDLE_RANKS] = fmax(0, runtime->info.ranks - grid[0] * grid[1]);
    faults[OVERFLOW] = all_stay ? 0 : fmax(0, needed - room / 2);
    faults[THINNESS] = dims[LT_Z] / grid[0] < LONGEST_HOP || dims[LT_T] / grid[1] < LONGEST_HOP;
    faults[MISSED_SHARE] =
        cut.gpus > 0 && runtime->machine.cpu_share > 0
            ? floor(4 * fabs((double)on_cores / cut.tiles / runtime->machine.cpu_share - 1))
            : 0;
    faults[COST] = cut.gpus > 0 ? cost_with_gpus(cut, on_cores) : cost_on_cores(cut);
    if (cut.gpus == 0 && cut.tiles > TILES_PER_CORE * cut.workers.count)
        faults[COST] = INFINITY;
}

static bool is_better(const double faults[CRITERIA], const double least[CRITERIA])
{
    int k = 0;
    while (k < COST && faults[k] == least[k])
        k++;
    return faults[k] < least[k];
}

void lt_choose_grid(lattask_runtime *runtime, struct lt_workers workers, const int dims[LT_DIRECTIONS],
                    int grid[2])
{
    double least[CRITERIA] = {INFINITY};
    for (int z = 1; z <= dims[LT_Z] / LATTASK_MIN_TILE; z++) {
        for (int t = 1; t <= dims[LT_T] / LATTASK_MIN_TILE && z * t <= LATTASK_MAX_TILES; t++) {
            const int tried[] = {z, t};
            double faults[CRITERIA];
            judge(cutting_of(runtime, workers, dims, tried), dims, tried, faults);
            if (is_better(faults, least)) {
                memcpy(least, faults, sizeof least);
                memcpy(grid, tried, sizeof tried);
            }
        }
    }
    int *choices = lt_gather(&runtime->ranks, grid, 2 * sizeof *grid);
    if (choices != NULL)
        memcpy(grid, choices, 2 * sizeof *grid);
    free(choices);
}

void lt_shrink_grid(const int larger[2], const int dims[LT_DIRECTIONS], int most_tiles, int grid[2])
{
    for (int axis = 0; axis < 2; axis++)
        grid[axis] = larger[axis] < dims[LT_Z + axis] ? larger[axis] : dims[LT_Z + axis];
    while (grid[0] * grid[1] > most_tiles && grid[0] * grid[1] > 1) {
        int *more = grid[0] >= grid[1] ? &grid[0] : &grid[1];
        *more = (*more + 1) / 2;
    }
}

/* Lattices of few tiles take turns with the workers. */
static void deal(lattask_runtime *runtime, int *homes, int tiles, const int *workers, int count)
{
    const int first = tiles > 0 && tiles < count ? (int)(runtime->small_lattices++ % (unsigned)count) : 0;
    for (int tile = 0; tile < tiles; tile++)
        homes[tile] = workers[(first + tile * count / tiles) % count];
}

void lt_deal_tiles(lattask_runtime *runtime, struct lt_workers workers, const int dims[LT_DIRECTIONS],
                   const int grid[2], int count, int *homes)
{
    const struct lt_machine *machine = &runtime->machine;
    struct cutting cut = cutting_of(runtime, workers, dims, grid);
    cut.tiles = count;
    const int on_cores = tiles_for_cores(cut);
    deal(runtime, homes, cut.tiles - on_cores, workers.each, workers.count);
    deal(runtime, homes + cut.tiles - on_cores, on_cores, machine->cores, machine->cpu_workers);
}
