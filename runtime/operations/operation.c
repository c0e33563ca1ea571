#include "runtime/operations/operation.h"

#include "runtime/lattice/scope.h"
#include "runtime/operations/foreign.h"
#include "runtime/operations/sums.h"

void lt_resolve(struct lt_operation *operation, struct lt_call call, const void *arguments)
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
    operation->precision = first != NULL ? first->shape.precision : call.precision;
    if (call.packed)
        operation->precision = LATTASK_HALF;
    operation->parity =
        (lattask_parity)(lt_shared_parities(operands) & (call.parity != 0 ? call.parity : LATTASK_BOTH));
    operation->reach = 0;

    const bool on_all_slices = call.t_end - call.t_begin == lattice->dims[LT_T] && !lt_is_confined(lattice);
    for (struct lt_operand *operand = operands->each; operand < operands->each + operands->count; operand++) {
        operand->on_slice = call.on_slice;
        operation->reach = operand->reach > operation->reach ? operand->reach : operation->reach;
        if (operand->field != NULL && (!on_all_slices || operation->parity != operand->field->shape.parity))
            operand->access |= LATTASK_READ; /* a write that leaves sites of the field alone must keep them */
    }
}

static struct lt_step *codelet_step(const struct lt_operation *operation, struct lt_tile_piece piece)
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
    if (piece.on_cores != NULL)
        lt_give_slice_to_core(step, operation->lattice, piece.slice);
    step->is_confined = lt_is_confined(operation->lattice);
    step->shape_matters = operation->reach > 0;

    codelet->clear_padding(step->arguments);
    for (int i = 0; i < operation->operands.count; i++) {
        struct lt_operand operand = operation->operands.each[i];
        operand.access |= piece.follows ? LATTASK_READ : 0;
        if (operand.is_foreign)
            lt_foreign_bind(step, &operand, operation->lattice, operation->copies[i]);
        else if (operand.field != NULL && piece.margin != NULL)
            lt_margin_bind(step, &operand, piece.margin);
        else if (operand.field != NULL && piece.on_cores != NULL)
            lt_slice_bind(step, &operand, piece.on_cores, piece.slice);
        else if (operand.field != NULL)
            lt_view_bind(step, &operand);
        else if (operand.scalars != NULL)
            lt_step_bind(step, &((struct lattask_scalars *)(step->arguments + operand.offset))->values,
                         &operand.scalars->data, operand.access, 0);
    }
    return step;
}

/* A lone tile has a single piece, which finishes the sums itself. */
static void bind_sums(struct lt_step *step, const struct lt_operation *operation, enum lattask_access access)
{
    lattask_runtime *runtime = operation->lattice->runtime;
    lattask_result *sums = operation->call.sums;
    struct lt_launch *launch = &step->launch;
    struct lt_data *planes = lt_plane_sums(sums, step->place.tile, lt_sums_of(operation), step->place.home);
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

void lt_submit_piece(const struct lt_operation *operation, struct lt_tile_piece piece)
{
    const struct lt_call *call = &operation->call;
    const struct lt_planes planes = piece.planes;
    struct lt_step *step = lt_is_empty(planes) ? NULL : codelet_step(operation, piece);
    if (step == NULL)
        return;
    struct lt_launch *launch = &step->launch;
    launch->first_parity = operation->parity == LATTASK_ODD;
    launch->parities = lt_parity_count(operation->parity);
    launch->parts = call->parts;

    const struct lt_cost cost = call->codelet->cost(step->arguments);
    const double sites = (double)launch->tile.plane_sites * launch->parities *
                         (planes.z_end - planes.z_begin) * (planes.t_end - planes.t_begin),
                 work = (operation->operands.each[0].field != NULL ? sites : 1) * call->parts;
    step->flops = work * cost.flops;
    step->bytes = work * cost.bytes;
    if (call->sums != NULL && piece.on_cores != NULL)
        lt_slice_bind_sums(step, lt_fold_count(lt_sums_of(operation)), piece.on_cores, piece.slice);
    else if (call->sums != NULL)
        bind_sums(step, operation, piece.follows ? LATTASK_UPDATE : LATTASK_WRITE);
    lt_bind_gate(step, operation->lattice);
    lt_tasks_add(&operation->lattice->runtime->tasks, step);
}

void lt_submit_on_scalars(const struct lt_operation *operation)
{
    lt_tasks_add(&operation->lattice->runtime->tasks,
                 codelet_step(operation, (struct lt_tile_piece){.tile = -1}));
}
