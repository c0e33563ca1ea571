/* Tasks of an application's own codelets. */
#include "runtime/base/error.h"
#include "runtime/lattice/result.h"
#include "runtime/operations/operands.h"
#include "runtime/operations/submit.h"
#include "runtime/operations/sums.h"
#include "runtime/tasks/submission.h"

#include <lattask/codelet.h>
#include <lattask/policy.h>

#include <stdlib.h>
#include <string.h>

_Static_assert((int)LATTASK_STRIDE == (int)LT_BLOCK, "applications know the layout");
_Static_assert(LATTASK_MAX_CODELET_FIELDS < STARPU_NMAXBUFS, "a task holds its handles itself");

struct guest {
    lattask_tile tile; /* first, for the codelet */
    alignas(max_align_t) unsigned char arguments[];
};

static enum starpu_data_access_mode mode_of(const lattask_codelet_call *call, int buffer)
{
    return STARPU_CODELET_GET_MODE(call->codelet, buffer);
}

static int count_fields(const lattask_codelet_call *call)
{
    int count = 0;
    while (count < LATTASK_MAX_CODELET_FIELDS && call->fields[count] != NULL)
        count++;
    return count;
}

/* Its fields are local operands. */
static void list_operands(struct lt_operands *operands, const lattask_codelet_call *call, int fields)
{
    operands->count = fields;
    for (int i = 0; i < fields; i++)
        operands->each[i] = (struct lt_operand){.field = call->fields[i],
                                                .access = (mode_of(call, i) & STARPU_R ? LATTASK_READ : 0) |
                                                          (mode_of(call, i) & STARPU_W ? LATTASK_WRITE : 0)};
}

static struct lt_fold_shape fold_shape(const lattask_codelet_call *call)
{
    return (struct lt_fold_shape){.parts = 1, .sums = call->sums};
}

static bool check_call(const lattask_codelet_call *call, int fields)
{
    const int buffers = fields + (call->sums > 0);
    if (!LT_REQUIRE(call->codelet != NULL && fields > 0, "the call lacks a codelet or a field") ||
        !LT_REQUIRE(call->arguments != NULL || call->argument_bytes == 0, "the arguments are NULL") ||
        !lt_require_range("sums", call->sums, 0, LATTASK_MAX_CODELET_SUMS) ||
        !LT_REQUIRE(call->codelet->nbuffers == buffers, "the codelet has %d buffers, but the call needs %d",
                    call->codelet->nbuffers, buffers))
        return false;
    for (int i = 0; i < fields; i++) {
        const enum starpu_data_access_mode mode = mode_of(call, i);
        LT_REQUIRE(mode == STARPU_R || mode == STARPU_W || mode == STARPU_RW,
                   "buffer %d has another mode than STARPU_R, STARPU_W or STARPU_RW", i);
        LT_REQUIRE(call->fields[i]->lattice == call->fields[0]->lattice,
                   "the fields are on different lattices");
        LT_REQUIRE(call->fields[i]->shape.precision != LATTASK_HALF, "field %d is in half precision", i);
    }
    return lt_ok() && LT_REQUIRE(call->sums == 0 || mode_of(call, fields) == STARPU_W,
                                 "the buffer for the sums has another mode than STARPU_W");
}

static bool may_run_on(const struct starpu_codelet *codelet, uint32_t kind)
{
    return (kind == STARPU_CUDA ? codelet->cuda_funcs[0] : codelet->cpu_funcs[0]) != NULL &&
           (codelet->where == 0 || (codelet->where & kind) != 0);
}

/* A codelet that cannot run at the tile's home goes to a worker of the other kind. */
static int choose_home(const struct starpu_codelet *codelet, const lattask_lattice *lattice, int tile)
{
    const struct lt_machine *machine = &lattice->runtime->machine;
    const int home = lt_place_of(lattice, tile).home;
    if (lt_is_gpu(home) && may_run_on(codelet, STARPU_CUDA))
        return home;
    if (may_run_on(codelet, STARPU_CPU) && machine->cpu_workers > 0)
        return lt_is_gpu(home) ? machine->cores[tile % machine->cpu_workers] : home;
    return LT_REQUIRE(may_run_on(codelet, STARPU_CUDA) && machine->gpus > 0, "no worker can run the codelet")
               ? machine->homes[0]
               : -1;
}

static void submit_tile(const lattask_codelet_call *call, int fields, lattask_result *sums, int index)
{
    const lattask_lattice *lattice = call->fields[0]->lattice;
    lattask_runtime *runtime = lattice->runtime;
    const struct lt_tile tile = lt_tile_of(lattice, index);
    const int home = choose_home(call->codelet, lattice, index);
    struct lt_data *data[LATTASK_MAX_CODELET_FIELDS + 1];
    int buffers = 0;
    for (; buffers < fields; buffers++)
        data[buffers] = &call->fields[buffers]->tiles[index].data;
    if (sums != NULL && lt_ok())
        data[buffers++] = lt_plane_sums(sums, index, fold_shape(call), home);
    for (int i = 0; i < buffers && lt_require_running(&runtime->tasks.runner); i++)
        lt_memory_expect_at(&runtime->memory, data[i], home);
    struct guest *guest = lt_allocate(1, sizeof *guest + call->argument_bytes, "a task");
    if (guest == NULL)
        return;
    guest->tile = (lattask_tile){{0, 0, tile.z_origin, tile.t_origin},
                                 {tile.dims[LT_X], tile.dims[LT_Y], tile.z_extent, tile.t_extent},
                                 guest->arguments};
    if (call->argument_bytes > 0)
        memcpy(guest->arguments, call->arguments, call->argument_bytes);

    struct starpu_task *task = starpu_task_create();
    task->cl = call->codelet;
    task->cl_arg = guest;
    task->cl_arg_free = 1;
    for (int i = 0; i < buffers; i++) {
        task->handles[i] = data[i]->handle;
        lt_data_note_task(runtime->memory.backlog, data[i], mode_of(call, i) & STARPU_W);
        lt_data_note_written(data[i]);
    }
    lattask_task_info described =
        lt_describe_origin(lt_submitter(&runtime->tasks), (struct lt_place){lattice, index, home});
    described.steps = 1;
    lt_tasks_add_guest(&runtime->tasks, task, &described);
}

lattask_status lattask_codelet_submit(const lattask_codelet_call *call)
{
    lattask_codelet_call chosen = LATTASK_CODELET_CALL;
    if (!LT_GIVEN(call) || !lt_take_options(&chosen, call))
        return lt_finish();
    const int fields = count_fields(&chosen);
    if (!check_call(&chosen, fields))
        return lt_finish();
    lattask_lattice *lattice = chosen.fields[0]->lattice;
    lattask_result *sums = chosen.sums > 0 ? lt_result_expect(chosen.result, chosen.fields[0], chosen.sums,
                                                              chosen.sums * (1 + lattice->dims[LT_T]), NULL)
                                           : NULL;
    lt_tasks_hand_over(&lattice->runtime->tasks);
    for (int tile = lattice->first_tile; tile < lattice->end_tile && lt_ok(); tile++)
        submit_tile(&chosen, fields, sums, tile);
    if (sums != NULL && lt_ok())
        lt_submit_folds(sums, fold_shape(&chosen));
    struct lt_operands operands;
    list_operands(&operands, &chosen, fields);
    lt_mark_outputs(&operands, sums);
    return lt_finish();
}
