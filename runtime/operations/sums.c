#include "runtime/operations/sums.h"

#include "runtime/base/error.h"
#include "runtime/lattice/scope.h"
#include "runtime/machine/gpu.h"
#include "runtime/operations/parcel.h"

#include <string.h>

struct lt_data *lt_plane_sums(lattask_result *sums, int tile, struct lt_fold_shape shape, int home)
{
    const struct lt_tile planes = lt_tile_of(sums->lattice, tile);
    const size_t values = (size_t)planes.z_extent * (size_t)planes.t_extent * (size_t)lt_fold_count(shape);
    struct lt_data *data = &sums->tiles[tile].planes;
    lt_data_reserve(&sums->lattice->runtime->tasks, data, values * sizeof(double), home, LT_KEEP_FOR_REUSE);
    return data;
}

static void fold(lattask_result *sums, struct lt_fold_shape shape, struct lt_tile tile,
                 struct lt_data *planes)
{
    lattask_lattice *lattice = sums->lattice;
    struct lt_step *step = lt_step_new("sum", lt_place_of(lattice, -1), &shape, sizeof shape);
    if (step == NULL)
        return;
    const bool is_first = tile.z_origin == 0 && tile.t_origin == 0;
    step->on_cpu = lt_fold_on_cpu;
    step->on_gpu = LT_IF_CUDA(lt_fold_on_gpu);
    step->launch.tile = tile;
    step->launch.planes = (struct lt_planes){0, tile.z_extent, 0, tile.t_extent};
    lt_step_bind(step, &step->launch.plane_sums, planes, LATTASK_READ, 0);
    lt_step_bind(step, &step->launch.totals, &sums->data, is_first ? LATTASK_WRITE : LATTASK_UPDATE, 0);
    lt_bind_gate(step, lattice);
    lt_tasks_add(&lattice->runtime->tasks, step);
}

/* The sums of all planes, as a rank collects them. */
struct table {
    const lattask_lattice *lattice;
    int values; /* of a plane */
    struct lt_data data;
};

/* Planes, as parcel.h numbers them. */
struct run {
    int first, count;
};

static int planes_before(const lattask_lattice *lattice, int tile)
{
    const int *dims = lattice->dims;
    if (tile == lattice->tile_count)
        return dims[LT_Z] * dims[LT_T];
    const struct lt_tile own = lt_tile_of(lattice, tile);
    return own.t_origin * dims[LT_Z] + own.z_origin * own.t_extent;
}

static struct run run_of_tiles(const lattask_lattice *lattice, int first, int end)
{
    const int before = planes_before(lattice, first);
    return (struct run){before, planes_before(lattice, end) - before};
}

/* After the last rank comes the first. */
static struct run run_of_ranks(const lattask_lattice *lattice, int first, int count)
{
    const int ranks = lattice->runtime->info.ranks, tiles = lattice->tile_count, end = first + count;
    struct run run = run_of_tiles(lattice, lt_cut(tiles, ranks, first), lt_cut(tiles, ranks, end % ranks));
    run.count += end >= ranks ? planes_before(lattice, tiles) : 0;
    return run;
}

static void reserve(const struct table *table, struct lt_data *data, int planes)
{
    lt_data_reserve(&table->lattice->runtime->tasks, data,
                    (size_t)planes * (size_t)table->values * sizeof(double),
                    lt_place_of(table->lattice, -1).home, LT_KEEP_FOR_REUSE);
}

static void move_on_cpu(const struct lt_launch *launch, const void *arguments)
{
    (void)launch;
    const struct lt_parcel *parcel = arguments;
    for (int plane = 0; plane < parcel->planes; plane++)
        memcpy(lt_parcel_end(parcel, plane, parcel->packs), lt_parcel_end(parcel, plane, !parcel->packs),
               (size_t)parcel->values * sizeof(double));
}

static void move(struct table *table, struct run run, struct lt_data *packed, bool packs)
{
    const lattask_lattice *lattice = table->lattice;
    const struct lt_parcel given = {.extents = {lattice->dims[LT_Z], lattice->dims[LT_T]},
                                    .grid = {lattice->grid[0], lattice->grid[1]},
                                    .first = run.first,
                                    .planes = run.count,
                                    .values = table->values,
                                    .packs = packs};
    struct lt_step *step = lt_step_new("share_sums", lt_place_of(lattice, -1), &given, sizeof given);
    if (step == NULL)
        return;
    struct lt_parcel *parcel = (struct lt_parcel *)step->arguments;
    const enum lattask_access adds = table->data.written ? LATTASK_UPDATE : LATTASK_WRITE;
    step->on_cpu = move_on_cpu;
    step->on_gpu = LT_IF_CUDA(lt_parcel_move_on_gpu);
    step->bytes = 2.0 * (double)packed->bytes;
    lt_step_bind(step, &parcel->packed, packed, packs ? LATTASK_WRITE : LATTASK_READ, 0);
    lt_step_bind(step, &parcel->table, &table->data, packs ? LATTASK_READ : adds, 0);
    lt_tasks_add(&lattice->runtime->tasks, step);
}

/* Ranks that have no tile leave nothing to send. */
static void send_run(struct table *table, struct run run, int to)
{
    lattask_runtime *runtime = table->lattice->runtime;
    struct lt_data packed = {0};
    if (run.count == 0)
        return;
    reserve(table, &packed, run.count);
    move(table, run, &packed, true);
    lt_send(&runtime->ranks, &packed, to);
    lt_data_discard(&runtime->tasks, &packed);
}

static void receive_run(struct table *table, struct run run, int from)
{
    lattask_runtime *runtime = table->lattice->runtime;
    struct lt_data packed = {0};
    if (run.count == 0)
        return;
    reserve(table, &packed, run.count);
    lt_receive(&runtime->ranks, &packed, from);
    move(table, run, &packed, false);
    lt_data_discard(&runtime->tasks, &packed);
}

/* Bruck's all-gather. A rank that knows the sums of so many ranks, from itself on, gets as many more from the
 * next one after those. */
static void fill(struct table *table, lattask_result *sums)
{
    const lattask_lattice *lattice = table->lattice;
    const int own = lattice->runtime->info.rank, ranks = lattice->runtime->info.ranks;
    for (int tile = lattice->first_tile; tile < lattice->end_tile; tile++)
        move(table, run_of_tiles(lattice, tile, tile + 1), &sums->tiles[tile].planes, false);
    for (int known = 1; known < ranks; known *= 2) {
        const int more = known < ranks - known ? known : ranks - known, next = (own + known) % ranks;
        send_run(table, run_of_ranks(lattice, own, more), (own + ranks - known) % ranks);
        receive_run(table, run_of_ranks(lattice, next, more), next);
    }
}

/* Each rank gets every plane's sums and folds them all, so the order of the sum is that of a single rank. */
static void fold_among_ranks(lattask_result *sums, struct lt_fold_shape shape)
{
    const lattask_lattice *lattice = sums->lattice;
    struct lt_tile whole = lt_tile_of(lattice, 0);
    whole.z_extent = lattice->dims[LT_Z];
    whole.t_extent = lattice->dims[LT_T];
    struct table table = {lattice, .values = lt_fold_count(shape)};
    reserve(&table, &table.data, whole.z_extent * whole.t_extent);
    fill(&table, sums);
    fold(sums, shape, whole, &table.data);
    lt_data_discard(&lattice->runtime->tasks, &table.data);
}

void lt_submit_folds(lattask_result *sums, struct lt_fold_shape shape)
{
    const lattask_lattice *lattice = sums->lattice;
    if (lattice->runtime->info.ranks > 1)
        fold_among_ranks(sums, shape);
    else
        for (int tile = 0; tile < lattice->tile_count; tile++)
            fold(sums, shape, lt_tile_of(lattice, tile), &sums->tiles[tile].planes);
}
