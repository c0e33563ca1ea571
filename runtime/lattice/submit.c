#include "runtime/lattice/submit.h"

#include "runtime/base/error.h"
#include "runtime/lattice/halo.h"
#include "runtime/machine/gpu.h"

/* A call with its defaults resolved. */
struct operation {
    struct lt_call call;
    const struct lattask_operand *operands;
    lattask_lattice *lattice;
    lattask_precision precision;
    lattask_parity parity;
    bool reads_neighbours;
};

/* Planes of one tile. A piece that follows another must keep what that wrote. */
struct piece {
    int tile;
    struct lt_planes planes;
    bool follows;
};

void lt_flush(lattask_lattice *lattice)
{
    lt_tasks_flush(&lattice->runtime->tasks);
}

static struct operation resolve(struct lt_call call, const struct lattask_operand *operands)
{
    const lattask_field *first = operands[0].field;
    struct operation operation = {
        .call = call,
        .operands = operands,
        .lattice = first != NULL ? first->lattice : operands[0].scalars->lattice,
        .precision = first != NULL ? first->shape.precision : LATTASK_DOUBLE,
        .parity = LATTASK_BOTH,
    };
    if (call.packed)
        operation.precision = LATTASK_HALF;
    operation.call.parts = call.parts > 0 ? call.parts : 1;
    operation.call.t_end = call.t_end > 0 ? call.t_end : operation.lattice->dims[LT_T];
    for (int i = 0; i < call.codelet->operands; i++) {
        if (operands[i].reach > 0)
            operation.reads_neighbours = true;
        else if (operands[i].field != NULL)
            operation.parity &= operands[i].field->shape.parity;
    }
    return operation;
}

/* A write that leaves sites of the field alone must keep them. */
static enum lattask_access access_of(const struct operation *operation, const struct lattask_operand *operand)
{
    const struct lt_call *call = &operation->call;
    const bool partial =
        operand->field != NULL && (operation->parity != operand->field->shape.parity ||
                                   call->t_end - call->t_begin < operation->lattice->dims[LT_T]);
    return operand->access == LATTASK_WRITE && partial ? LATTASK_UPDATE : operand->access;
}

static void bind_gate(struct lt_step *step, lattask_lattice *lattice)
{
    lattask_result *gate = lt_gate(lattice);
    if (gate != NULL)
        lt_step_bind(step, &step->launch.gate, &gate->data, LATTASK_READ, 0);
}

static struct lt_step *codelet_step(const struct operation *operation, struct piece piece)
{
    const int tile = piece.tile;
    const struct lattask_codelet *codelet = operation->call.codelet;
    struct lt_step *step = lt_step_new(codelet->name, lt_place_of(operation->lattice, tile),
                                       operation->operands, codelet->argument_bytes);
    if (step == NULL)
        return NULL;
    step->precision = (int)operation->precision;
    step->on_cpu = codelet->kernels[operation->lattice->runtime->machine.simd][operation->precision];
    step->on_gpu = codelet->kernels[LT_CUDA][operation->precision];
    step->launch.tile = lt_tile_of(operation->lattice, tile < 0 ? 0 : tile);
    step->launch.planes = piece.planes;
    step->shape_matters = operation->reads_neighbours;

    struct lattask_operand *operands = (struct lattask_operand *)step->arguments;
    for (struct lattask_operand *operand = operands; operand < operands + codelet->operands; operand++) {
        operand->access = access_of(operation, operand) | (piece.follows ? LATTASK_READ : 0);
        operand->traits = operand->field != NULL ? operand->field->traits : 0;
        if (operand->field != NULL)
            lt_view_bind(step, operand);
        else if (operand->scalars != NULL)
            lt_step_bind(step, &operand->view.regions[1][1].base, &operand->scalars->data, operand->access,
                         0);
    }
    return step;
}

static struct lt_fold_shape fold_shape(const struct lt_call *call)
{
    return (struct lt_fold_shape){call->parts, call->codelet->sums, call->codelet->maxima};
}

static size_t plane_sum_bytes(struct lt_tile tile, struct lt_fold_shape shape)
{
    return (size_t)tile.z_extent * (size_t)tile.t_extent * (size_t)lt_fold_count(shape) * sizeof(double);
}

/* A lone tile has a single piece, which finishes the sums itself. */
static void bind_sums(struct lt_step *step, const struct operation *operation, enum lattask_access access)
{
    lattask_runtime *runtime = operation->lattice->runtime;
    struct lt_launch *launch = &step->launch;
    struct lt_tile_sums *sums = &operation->call.sums->tiles[step->place.tile];
    const size_t bytes = plane_sum_bytes(launch->tile, fold_shape(&operation->call));
    lt_data_reserve(&runtime->tasks, &sums->planes, bytes, step->place.home, LT_KEEP_FOR_REUSE);
    lt_step_bind(step, &launch->plane_sums, &sums->planes, access, 0);
    if (operation->lattice->tile_count == 1)
        lt_step_bind(step, &launch->totals, &operation->call.sums->data, LATTASK_WRITE, 0);
    if (runtime->machine.gpus > 0) {
        lt_data_reserve(&runtime->tasks, &sums->blocks, bytes * 2 * (size_t)launch->tile.blocks,
                        step->place.home, LT_KEEP_FOR_REUSE);
        lt_step_bind(step, &launch->block_sums, &sums->blocks, LATTASK_WRITE, 0);
    }
}

static int clamp(int value, int most)
{
    if (value < 0)
        return 0;
    return value < most ? value : most;
}

static bool is_empty(struct lt_planes planes)
{
    return planes.z_begin >= planes.z_end || planes.t_begin >= planes.t_end;
}

static void submit_piece(const struct operation *operation, struct piece piece)
{
    const struct lt_call *call = &operation->call;
    const struct lt_planes planes = piece.planes;
    struct lt_step *step = is_empty(planes) ? NULL : codelet_step(operation, piece);
    if (step == NULL)
        return;
    struct lt_launch *launch = &step->launch;
    launch->first_parity = operation->parity == LATTASK_ODD;
    launch->parities = lt_parity_count(operation->parity);
    launch->parts = call->parts;
    launch->cpus_only = operation->lattice->runtime->machine.gpus == 0;

    const struct lt_cost cost = call->codelet->cost(step->arguments);
    const double work = (double)launch->tile.plane_sites * launch->parities * call->parts *
                        (planes.z_end - planes.z_begin) * (planes.t_end - planes.t_begin);
    step->flops = work * cost.flops;
    step->bytes = work * cost.bytes;
    if (call->sums != NULL)
        bind_sums(step, operation, piece.follows ? LATTASK_UPDATE : LATTASK_WRITE);
    bind_gate(step, operation->lattice);
    lt_tasks_add(&operation->lattice->runtime->tasks, step);
}

static struct lt_planes all_planes(const struct operation *operation, int index)
{
    const struct lt_tile tile = lt_tile_of(operation->lattice, index);
    return (struct lt_planes){0, tile.z_extent, clamp(operation->call.t_begin - tile.t_origin, tile.t_extent),
                              clamp(operation->call.t_end - tile.t_origin, tile.t_extent)};
}

static struct lt_planes interior_planes(const struct operation *operation, int tile)
{
    struct lt_planes planes = all_planes(operation, tile);
    for (int i = 0; i < operation->call.codelet->operands; i++)
        planes = lt_interior_of(planes, &operation->operands[i], tile);
    return planes;
}

static void submit_boundary(const struct operation *operation, int tile)
{
    const struct lt_planes all = all_planes(operation, tile), inner = interior_planes(operation, tile);
    if (is_empty(inner)) {
        submit_piece(operation, (struct piece){tile, all, .follows = false});
        return;
    }
    const struct lt_planes sides[] = {
        {all.z_begin, all.z_end, all.t_begin, inner.t_begin},
        {all.z_begin, all.z_end, inner.t_end, all.t_end},
        {all.z_begin, inner.z_begin, inner.t_begin, inner.t_end},
        {inner.z_end, all.z_end, inner.t_begin, inner.t_end},
    };
    for (size_t side = 0; side < sizeof sides / sizeof *sides; side++)
        submit_piece(operation, (struct piece){tile, sides[side], .follows = true});
}

/* A task's data move before it starts and after it ends, so halos, interiors and boundaries share none. */
static void submit_tiles(const struct operation *operation)
{
    lattask_lattice *lattice = operation->lattice;
    bool copied = false;
    for (int i = 0; i < operation->call.codelet->operands; i++)
        copied |= operation->operands[i].reach > 0 &&
                  lt_halos_refresh(&operation->operands[i], operation->call.halving);
    if (copied)
        lt_flush(lattice);
    for (int tile = lattice->first_tile; tile < lattice->end_tile; tile++)
        submit_piece(operation, (struct piece){tile, interior_planes(operation, tile), .follows = false});
    if (copied)
        lt_flush(lattice);
    for (int tile = lattice->first_tile; operation->reads_neighbours && tile < lattice->end_tile; tile++)
        submit_boundary(operation, tile);
}

/* Another thread may deepen a halo, which frees the old one, so no step that reads it is held back. */
static void submit_tiles_with_halos(const struct operation *operation)
{
    (void)pthread_mutex_lock(&operation->lattice->halo_lock);
    submit_tiles(operation);
    lt_flush(operation->lattice);
    (void)pthread_mutex_unlock(&operation->lattice->halo_lock);
}

/* Each rank gets every plane's sums and folds them all, so the order of the sum is that of a single rank. */
static void share_plane_sums(lattask_result *sums, struct lt_fold_shape shape)
{
    const lattask_lattice *lattice = sums->lattice;
    lattask_runtime *runtime = lattice->runtime;
    for (int index = 0; index < lattice->tile_count; index++) {
        struct lt_data *planes = &sums->tiles[index].planes;
        if (lt_is_local(lattice, index)) {
            for (int rank = 0; rank < runtime->info.ranks; rank++)
                if (rank != runtime->info.rank)
                    lt_send(&runtime->ranks, planes, rank);
        } else {
            lt_data_reserve(&runtime->tasks, planes, plane_sum_bytes(lt_tile_of(lattice, index), shape),
                            lt_place_of(lattice, -1).home, LT_KEEP_FOR_REUSE);
            lt_receive(&runtime->ranks, planes, lt_rank_of(lattice, index));
        }
    }
}

void lt_submit_folds(lattask_result *sums, struct lt_fold_shape shape)
{
    const lattask_lattice *lattice = sums->lattice;
    if (lattice->runtime->info.ranks > 1)
        share_plane_sums(sums, shape);
    for (int index = 0; index < lattice->tile_count; index++) {
        struct lt_step *step = lt_step_new("sum", lt_place_of(lattice, -1), &shape, sizeof shape);
        if (step == NULL)
            return;
        const struct lt_tile tile = lt_tile_of(lattice, index);
        step->on_cpu = lt_fold_on_cpu;
        step->on_gpu = LT_IF_CUDA(lt_fold_on_gpu);
        step->launch.tile = tile;
        step->launch.planes = (struct lt_planes){0, tile.z_extent, 0, tile.t_extent};
        lt_step_bind(step, &step->launch.plane_sums, &sums->tiles[index].planes, LATTASK_READ, 0);
        lt_step_bind(step, &step->launch.totals, &sums->data, index == 0 ? LATTASK_WRITE : LATTASK_UPDATE, 0);
        bind_gate(step, sums->lattice);
        lt_tasks_add(&lattice->runtime->tasks, step);
    }
}

static struct lt_checks *checks_of(const struct lattask_operand *operand)
{
    if (operand->field != NULL)
        return &operand->field->checks;
    return operand->scalars != NULL ? &operand->scalars->checks : NULL;
}

/* The outputs are now newer than their halos, and depend on all that the inputs did. */
static void mark_outputs(const struct operation *operation)
{
    const struct lattask_operand *operands = operation->operands;
    const int count = operation->call.codelet->operands;
    struct lt_checks inherited = {0};
    for (int i = 0; i < count; i++)
        if (access_of(operation, &operands[i]) & LATTASK_READ && checks_of(&operands[i]) != NULL)
            lt_checks_inherit(&inherited, checks_of(&operands[i]));
    for (int i = 0; i < count; i++) {
        if (operands[i].access & LATTASK_WRITE && checks_of(&operands[i]) != NULL)
            lt_checks_replace(checks_of(&operands[i]), &inherited);
        if (operands[i].access & LATTASK_WRITE && operands[i].field != NULL)
            lt_field_mark_written(operands[i].field);
    }
    if (operation->call.sums != NULL)
        lt_checks_replace(&operation->call.sums->checks, &inherited);
    lt_checks_clear(&inherited);
}

void lt_submit(struct lt_call call, const void *arguments)
{
    if (!lt_ok())
        return;
    const struct operation operation = resolve(call, arguments);
    const lattask_lattice *lattice = operation.lattice;
    if (operation.operands[0].field == NULL)
        lt_tasks_add(&lattice->runtime->tasks, codelet_step(&operation, (struct piece){.tile = -1}));
    else if (operation.reads_neighbours && lattice->tile_count > 1)
        submit_tiles_with_halos(&operation);
    else
        submit_tiles(&operation);
    if (call.sums != NULL && lattice->tile_count > 1)
        lt_submit_folds(call.sums, fold_shape(&operation.call));
    mark_outputs(&operation);
}
