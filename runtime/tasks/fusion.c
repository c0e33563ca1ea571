#include "runtime/tasks/fusion.h"

#include "runtime/base/error.h"

int lt_fusion_find(const struct lt_fusion *fusion, const struct lt_data *data)
{
    int buffer = 0;
    while (buffer < fusion->buffers && fusion->handles[buffer] != data->handle)
        buffer++;
    return buffer;
}

/* Of the step's buffers that are not the fusion's, which may be NULL. */
static double added_bytes(const struct lt_fusion *fusion, const struct lt_step *step)
{
    double bytes = 0;
    for (int i = 0; i < step->binding_count; i++) {
        const struct lt_data *data = step->bindings[i].data;
        bool known = fusion != NULL && lt_fusion_find(fusion, data) < fusion->buffers;
        for (int k = 0; k < i && !known; k++)
            known = step->bindings[k].data == data;
        bytes += known ? 0 : (double)data->bytes;
    }
    return bytes;
}

void lt_require_fit(const struct lt_memory *memory, const struct lt_step *step)
{
    if (!memory->spills)
        return;
    const double bytes = added_bytes(NULL, step), room = 0.9 * lt_gpu_capacity(memory->machine);
    if (bytes > room)
        lt_fail(LATTASK_ERROR_MEMORY,
                "out of GPU memory: %s needs %.3g GB for one tile, and %.3g GB are usable; cut the "
                "lattice into more tiles",
                step->name, 1e-9 * bytes, 1e-9 * room);
}

/* On a GPU, a short task of steps on a few slices goes on with the next tile. */
static bool may_change_tile(const struct lt_fusion *fusion)
{
    const double short_task_bytes = 300e6; /* that its steps move */
    double bytes = 0;
    if (!fusion->first->is_confined || !lt_is_gpu(fusion->first->place.home))
        return false;
    for (const struct lt_step *step = fusion->first; step != NULL && bytes < short_task_bytes;
         step = step->next)
        bytes += step->bytes;
    return bytes < short_task_bytes;
}

/* A task's buffers are all on its GPU at once. Where tiles come and go, they must leave room for the next
 * task's. */
bool lt_can_fuse(const struct lt_fusion *fusion, const struct lt_memory *memory, const struct lt_step *step)
{
    const struct lt_place place = fusion->last->place;
    return place.lattice == step->place.lattice &&
           (place.tile == step->place.tile || may_change_tile(fusion)) && place.home == step->place.home &&
           fusion->buffers + step->binding_count <= LT_MAX_BUFFERS &&
           (!memory->spills ||
            fusion->buffer_bytes + added_bytes(fusion, step) <= lt_gpu_capacity(memory->machine) / 2);
}

bool lt_fusion_uses(const struct lt_fusion *fusion, const struct lt_data *data)
{
    return lt_fusion_find(fusion, data) < fusion->buffers;
}

/* A task reads a buffer only if its first step to touch it does, and only what was ever written. */
static int buffer_for(struct lt_fusion *fusion, struct lt_backlog *backlog, const struct lt_binding *binding,
                      int earlier_buffers)
{
    struct lt_data *data = binding->data;
    const bool writes = binding->access & LATTASK_WRITE;
    const int buffer = lt_fusion_find(fusion, data);
    if (buffer == fusion->buffers) {
        fusion->handles[fusion->buffers++] = data->handle;
        fusion->untouched[buffer] = !data->written;
        fusion->buffer_bytes += (double)data->bytes;
        lt_data_note_task(backlog, data, writes);
    }
    if (buffer >= earlier_buffers && (binding->access & LATTASK_READ) && data->written)
        fusion->modes[buffer] |= STARPU_R;
    if (writes || !data->written)
        fusion->modes[buffer] |= STARPU_W;
    return buffer;
}

void lt_fuse(struct lt_fusion *fusion, struct lt_backlog *backlog, struct lt_step *step)
{
    const int earlier_buffers = fusion->buffers;
    for (int i = 0; i < step->binding_count; i++)
        step->bindings[i].buffer = buffer_for(fusion, backlog, &step->bindings[i], earlier_buffers);
    for (int i = 0; i < step->binding_count; i++)
        lt_data_note_written(step->bindings[i].data);
    *(fusion->last != NULL ? &fusion->last->next : &fusion->first) = step;
    fusion->last = step;
}
