#include "runtime/lattice/submit.h"

#include "runtime/base/error.h"
#include "runtime/lattice/foreign.h"
#include "runtime/lattice/halo.h"
#include "runtime/lattice/sums.h"
#include "runtime/tasks/pace.h"

/* A call with its defaults resolved. */
struct operation {
    struct lt_call call;
    const void *arguments;
    struct lt_operands operands;
    lattask_lattice *lattice;
    lattask_precision precision;
    lattask_parity parity;
    bool reads_neighbours;
    struct lt_data *copies[LT_MAX_OPERANDS]; /* of the foreign ones */
};

/* Planes of one tile, or of a margin of it. A piece that follows another must keep what that wrote. */
struct piece {
    int tile;
    struct lt_planes planes;
    bool follows;
    const struct lt_margin *margin;
};

void lt_flush(lattask_lattice *lattice)
{
    lt_tasks_flush(&lattice->runtime->tasks);
}

static void resolve(struct operation *operation, struct lt_call call, const void *arguments)
{
    struct lt_operands *operands = &operation->operands;
    lt_list_operands(operands, call.codelet, arguments);
    const lattask_field *first = operands->each[0].field;
    lattask_lattice *lattice = first != NULL ? first->lattice : operands->each[0].scalars->lattice;
    call.parts = call.parts > 0 ? call.parts : 1;
    call.t_end = call.t_end > 0 ? call.t_end : lattice->dims[LT_T];
    operation->call = call;
    operation->arguments = arguments;
    operation->lattice = lattice;
    operation->precision = first != NULL ? first->shape.precision : LATTASK_DOUBLE;
    if (call.packed)
        operation->precision = LATTASK_HALF;
    operation->parity =
        (lattask_parity)(lt_shared_parities(operands) & (call.parity != 0 ? call.parity : LATTASK_BOTH));
    operation->reads_neighbours = false;

    const bool on_all_slices = call.t_end - call.t_begin == lattice->dims[LT_T];
    for (struct lt_operand *operand = operands->each; operand < operands->each + operands->count; operand++) {
        operation->reads_neighbours |= operand->reach > 0;
        if (operand->field != NULL && (!on_all_slices || operation->parity != operand->field->shape.parity))
            operand->access |= LATTASK_READ; /* a write that leaves sites of the field alone must keep them */
    }
}

static struct lt_step *codelet_step(const struct operation *operation, struct piece piece)
{
    const int tile = piece.tile;
    const struct lattask_codelet *codelet = operation->call.codelet;
    struct lt_step *step = lt_step_new(codelet->name, lt_place_of(operation->lattice, tile),
                                       operation->arguments, codelet->argument_bytes);
    if (step == NULL)
        return NULL;
    step->precision = (int)operation->precision;
    step->on_cpu = codelet->kernels[operation->lattice->runtime->machine.simd][operation->precision];
    step->on_gpu = codelet->kernels[LT_CUDA][operation->precision];
    step->launch.tile =
        piece.margin != NULL ? piece.margin->planes : lt_tile_of(operation->lattice, tile < 0 ? 0 : tile);
    step->launch.planes = piece.planes;
    step->shape_matters = operation->reads_neighbours;

    codelet->clear_padding(step->arguments);
    for (int i = 0; i < operation->operands.count; i++) {
        struct lt_operand operand = operation->operands.each[i];
        operand.access |= piece.follows ? LATTASK_READ : 0;
        if (operand.is_foreign)
            lt_foreign_bind(step, &operand, operation->lattice, operation->copies[i]);
        else if (operand.field != NULL && piece.margin != NULL)
            lt_margin_bind(step, &operand, piece.margin);
        else if (operand.field != NULL)
            lt_view_bind(step, &operand);
        else if (operand.scalars != NULL)
            lt_step_bind(step, &((struct lattask_scalars *)(step->arguments + operand.offset))->values,
                         &operand.scalars->data, operand.access, 0);
    }
    return step;
}

static struct lt_fold_shape fold_shape(const struct lt_call *call)
{
    return (struct lt_fold_shape){call->parts, call->codelet->sums, call->codelet->maxima};
}

/* A lone tile has a single piece, which finishes the sums itself. */
static void bind_sums(struct lt_step *step, const struct operation *operation, enum lattask_access access)
{
    lattask_runtime *runtime = operation->lattice->runtime;
    lattask_result *sums = operation->call.sums;
    struct lt_launch *launch = &step->launch;
    struct lt_data *planes =
        lt_plane_sums(sums, step->place.tile, fold_shape(&operation->call), step->place.home);
    struct lt_data *blocks = &sums->tiles[step->place.tile].blocks;
    lt_step_bind(step, &launch->plane_sums, planes, access, 0);
    if (lt_is_one_piece(operation->lattice))
        lt_step_bind(step, &launch->totals, &sums->data, LATTASK_WRITE, 0);
    if (runtime->machine.gpus > 0 && !operation->call.by_planes) {
        lt_data_reserve(&runtime->tasks, blocks, planes->bytes * 2 * (size_t)launch->tile.blocks,
                        step->place.home, LT_KEEP_FOR_REUSE);
        lt_step_bind(step, &launch->block_sums, blocks, LATTASK_WRITE, 0);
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

    const struct lt_cost cost = call->codelet->cost(step->arguments);
    const double work = (double)launch->tile.plane_sites * launch->parities * call->parts *
                        (planes.z_end - planes.z_begin) * (planes.t_end - planes.t_begin);
    step->flops = work * cost.flops;
    step->bytes = work * cost.bytes;
    if (call->sums != NULL)
        bind_sums(step, operation, piece.follows ? LATTASK_UPDATE : LATTASK_WRITE);
    lt_bind_gate(step, operation->lattice);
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
    for (int i = 0; i < operation->operands.count; i++)
        planes = lt_interior_of(planes, &operation->operands.each[i], tile);
    return planes;
}

static void submit_margins(const struct operation *operation, int tile)
{
    for (int side = 0; side < 3; side++) {
        struct lt_margin margin = {side / 2, side % 2, .depth = operation->call.margin};
        if (lt_margin_open(&margin, operation->operands.each[0].field, tile))
            submit_piece(operation, (struct piece){tile,
                                                   {0, margin.planes.z_extent, 0, margin.planes.t_extent},
                                                   .margin = &margin});
    }
}

static void submit_boundary(const struct operation *operation, int tile)
{
    if (operation->call.margin > 0)
        submit_margins(operation, tile);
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
    for (int i = 0; i < operation->operands.count; i++)
        copied |= operation->operands.each[i].reach > 0 &&
                  lt_halos_refresh(&operation->operands.each[i], operation->call.halving);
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

void lt_submit(struct lt_call call, const void *arguments)
{
    if (!lt_ok())
        return;
    struct operation operation;
    resolve(&operation, call, arguments);
    const lattask_lattice *lattice = operation.lattice;
    lt_keep_pace(&lattice->runtime->tasks);
    if (!lt_ok())
        return;
    const struct lt_operands *operands = &operation.operands;
    for (int i = 0; i < operands->count; i++)
        operation.copies[i] =
            operands->each[i].is_foreign ? lt_foreign_gather(operands->each[i].field, lattice) : NULL;
    if (operands->each[0].field == NULL)
        lt_tasks_add(&lattice->runtime->tasks, codelet_step(&operation, (struct piece){.tile = -1}));
    else if (operation.reads_neighbours && lattice->tile_count > 1)
        submit_tiles_with_halos(&operation);
    else
        submit_tiles(&operation);
    if (call.sums != NULL && !lt_is_one_piece(lattice))
        lt_submit_folds(call.sums, fold_shape(&operation.call));
    for (int i = 0; i < operands->count; i++)
        lt_foreign_discard(operation.copies[i], lattice);
    lt_mark_outputs(operands, call.sums);
    if (call.margin > 0)
        operands->each[0].field->margin = call.margin;
}

void lt_submit_check(lattask_field *output, lattask_result *sums, lt_judge *judge)
{
    lattask_result *gate = lt_ok() ? lt_gate(sums->lattice) : NULL,
                   *was_open = gate != NULL ? lt_result_new(gate->lattice, 1) : NULL;
    if (was_open != NULL)
        lt_result_copy(was_open, gate);
    if (lt_ok())
        lt_checks_watch(&output->checks, sums->lattice, &sums->data,
                        was_open != NULL ? &was_open->data : NULL, judge);
    lattask_result_free(was_open);
    lattask_result_free(sums);
}
