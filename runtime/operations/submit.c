#include "runtime/operations/submit.h"

#include "runtime/base/error.h"
#include "runtime/operations/foreign.h"
#include "runtime/operations/operation.h"
#include "runtime/operations/sums.h"
#include "runtime/tasks/pace.h"

void lt_flush(lattask_lattice *lattice)
{
    lt_tasks_flush(&lattice->runtime->tasks);
}

static int clamp(int value, int most)
{
    if (value < 0)
        return 0;
    return value < most ? value : most;
}

static struct lt_planes all_planes(const struct lt_operation *operation, int index)
{
    const struct lt_tile tile = lt_tile_of(operation->lattice, index);
    return (struct lt_planes){0, tile.z_extent, clamp(operation->call.t_begin - tile.t_origin, tile.t_extent),
                              clamp(operation->call.t_end - tile.t_origin, tile.t_extent)};
}

/* Those that need no halo, and lie at least `inset` planes from every cut. */
static struct lt_planes interior_planes(const struct lt_operation *operation, int tile, int inset)
{
    struct lt_planes planes = all_planes(operation, tile);
    const int *grid = operation->lattice->grid, z = grid[0] > 1 ? inset : 0, t = grid[1] > 1 ? inset : 0;
    planes = (struct lt_planes){planes.z_begin + z, planes.z_end - z, planes.t_begin + t, planes.t_end - t};
    for (int i = 0; i < operation->operands.count; i++)
        planes = lt_interior_of(planes, &operation->operands.each[i], tile);
    return planes;
}

static void submit_interiors(const struct lt_operation *operation, int inset)
{
    for (int tile = operation->lattice->first_tile; tile < operation->lattice->end_tile; tile++)
        lt_submit_piece(operation, (struct lt_tile_piece){tile, interior_planes(operation, tile, inset),
                                                          .follows = false});
}

static void submit_boundary(const struct lt_operation *operation, int tile, int inset)
{
    const struct lt_planes all = all_planes(operation, tile), inner = interior_planes(operation, tile, inset);
    if (lt_is_empty(inner)) {
        lt_submit_piece(operation, (struct lt_tile_piece){tile, all, .follows = false});
        return;
    }
    const struct lt_planes sides[] = {
        {all.z_begin, all.z_end, all.t_begin, inner.t_begin},
        {all.z_begin, all.z_end, inner.t_end, all.t_end},
        {all.z_begin, inner.z_begin, inner.t_begin, inner.t_end},
        {inner.z_end, all.z_end, inner.t_begin, inner.t_end},
    };
    for (size_t side = 0; side < sizeof sides / sizeof *sides; side++)
        lt_submit_piece(operation, (struct lt_tile_piece){tile, sides[side], .follows = true});
}

static void submit_boundaries(const struct lt_operation *operation, int inset)
{
    for (int tile = operation->lattice->first_tile; tile < operation->lattice->end_tile; tile++)
        submit_boundary(operation, tile, inset);
}

static void submit_margins(const struct lt_operation *operation, int tile)
{
    for (int side = 0; side < 3; side++) {
        struct lt_margin margin = {side / 2, side % 2, .depth = operation->reach};
        if (!lt_margin_open(&margin, operation->operands.each[0].field, tile))
            continue;
        const struct lt_planes planes = {0, margin.planes.z_extent, 0, margin.planes.t_extent};
        lt_submit_piece(operation, (struct lt_tile_piece){tile, planes, .margin = &margin});
    }
}

/* A task's data move before it starts and after it ends, so halos, interiors and boundaries share none. The
 * steps of a confined scope are too short for that. */
static void end_task(const struct lt_operation *operation)
{
    if (!lt_is_confined(operation->lattice))
        lt_flush(operation->lattice);
}

/* Tells whether any planes were copied. */
static bool refresh_halos(const struct lt_operation *operation)
{
    bool copied = false;
    for (int i = 0; i < operation->operands.count; i++)
        copied |= operation->operands.each[i].reach > 0 &&
                  lt_halos_refresh(&operation->operands.each[i], operation->call.halving,
                                   (struct lt_slice_run){operation->call.t_begin, operation->call.t_end});
    if (copied)
        end_task(operation);
    return copied;
}

static void submit_tiles(const struct lt_operation *operation)
{
    const bool copied = refresh_halos(operation);
    submit_interiors(operation, 0);
    if (copied)
        end_task(operation);
    if (operation->reach > 0)
        submit_boundaries(operation, 0);
}

/* For a confined scope. */
static void submit_runs(struct lt_operation *operation)
{
    for (struct lt_slice_run run = lt_run_from(operation->lattice, 0); run.t_begin < run.t_end;
         run = lt_run_from(operation->lattice, run.t_end)) {
        operation->call.t_begin = run.t_begin;
        operation->call.t_end = run.t_end;
        submit_tiles(operation);
    }
}

static void look(struct lt_operation *operation, enum lt_outlook outlook)
{
    for (int i = 0; i < operation->operands.count; i++)
        operation->operands.each[i].outlook = outlook;
}

/* Away from the cuts, the second needs no more of the first than its own tile's interior. */
static void submit_tiles_of_pair(struct lt_operation *first, struct lt_operation *second)
{
    const bool copied = refresh_halos(first);
    const int inset = copied ? first->reach : 0;
    look(first, LT_ONLY_AHEAD);
    look(second, LT_ONLY_BEHIND);
    submit_interiors(first, 0);
    if (copied) {
        submit_interiors(second, inset);
        lt_flush(first->lattice);
    }
    for (int tile = first->lattice->first_tile; tile < first->lattice->end_tile; tile++) {
        submit_margins(first, tile);
        submit_boundary(first, tile, 0);
    }
    if (!copied)
        submit_interiors(second, inset);
    submit_boundaries(second, inset);
}

static bool may_have_halos(const struct lt_operation *operation)
{
    return operation->reach > 0 && operation->lattice->tile_count > 1;
}

static void hold_halos(const struct lt_operation *operation)
{
    if (may_have_halos(operation))
        (void)pthread_mutex_lock(&operation->lattice->halo_lock);
}

/* Another thread may deepen a halo, which frees the old one, so no step that reads it is held back. */
static void release_halos(const struct lt_operation *operation)
{
    if (!may_have_halos(operation))
        return;
    end_task(operation);
    (void)pthread_mutex_unlock(&operation->lattice->halo_lock);
}

/* Tells whether it can go ahead. */
static bool begin(struct lt_operation *operation, struct lt_call call, const void *arguments)
{
    if (!lt_ok())
        return false;
    lt_resolve(operation, call, arguments);
    lt_keep_pace(&operation->lattice->runtime->tasks);
    return lt_ok();
}

void lt_submit(struct lt_call call, const void *arguments)
{
    struct lt_operation operation;
    if (!begin(&operation, call, arguments))
        return;
    const lattask_lattice *lattice = operation.lattice;
    const struct lt_operands *operands = &operation.operands;
    for (int i = 0; i < operands->count; i++)
        operation.copies[i] =
            operands->each[i].is_foreign ? lt_foreign_gather(operands->each[i].field, lattice) : NULL;
    hold_halos(&operation);
    if (operands->each[0].field == NULL)
        lt_submit_on_scalars(&operation);
    else if (lt_is_confined(operation.lattice))
        submit_runs(&operation);
    else
        submit_tiles(&operation);
    release_halos(&operation);
    if (call.sums != NULL && !lt_is_one_piece(lattice))
        lt_submit_folds(call.sums, lt_sums_of(&operation));
    for (int i = 0; i < operands->count; i++)
        lt_foreign_discard(operation.copies[i], lattice);
    lt_mark_outputs(operands, call.sums);
}

void lt_submit_on_cores(struct lt_core_slices *slices, struct lt_call call, const void *arguments)
{
    struct lt_operation operation;
    if (!begin(&operation, call, arguments))
        return;
    const lattask_lattice *lattice = operation.lattice;
    for (int index = lattice->first_tile; index < lattice->end_tile; index++) {
        const struct lt_tile tile = lt_tile_of(lattice, index);
        for (int t = 0; t < tile.t_extent; t++)
            lt_submit_piece(&operation, (struct lt_tile_piece){
                                            index, {0, tile.z_extent, 0, 1}, .on_cores = slices, .slice = t});
        if (call.sums != NULL)
            lt_core_slices_join(
                slices, index,
                lt_plane_sums(call.sums, index, lt_sums_of(&operation), lt_place_of(lattice, index).home));
    }
    if (call.sums != NULL)
        lt_submit_folds(call.sums, lt_sums_of(&operation));
    lt_mark_outputs(&operation.operands, call.sums);
}

void lt_submit_to_tile(int tile, struct lt_call call, const void *arguments)
{
    struct lt_operation operation;
    if (!begin(&operation, call, arguments))
        return;
    if (lt_is_local(operation.lattice, tile))
        lt_submit_piece(&operation, (struct lt_tile_piece){tile, .planes = all_planes(&operation, tile)});
    lt_mark_outputs(&operation.operands, NULL);
}

void lt_submit_pair(struct lt_call first, const void *first_arguments, struct lt_call second,
                    const void *second_arguments)
{
    struct lt_operation pair[2];
    if (!begin(&pair[0], first, first_arguments) || !begin(&pair[1], second, second_arguments))
        return;
    hold_halos(&pair[0]);
    submit_tiles_of_pair(&pair[0], &pair[1]);
    release_halos(&pair[0]);
    lt_mark_outputs(&pair[0].operands, NULL);
    lt_mark_outputs(&pair[1].operands, NULL);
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
