#include "runtime/tasks/freed.h"

bool lt_freed_keep(struct lt_freed *freed, struct lt_memory *memory, struct lt_data *data)
{
    size_t bytes = data->bytes;
    for (int i = 0; i < freed->count; i++)
        bytes += freed->items[i].bytes;
    if (freed->count == LT_MAX_FREED || (double)bytes > lt_memory_slack(memory))
        return false;
    freed->items[freed->count++] = *data;
    *data = (struct lt_data){0};
    return true;
}

/* An old handle will not do if it may have copies where the new data are not counted. */
static void exchange_handle(struct lt_freed *freed, struct lt_memory *memory, struct lt_data *fresh)
{
    for (struct lt_data *old = freed->items; old < freed->items + freed->count; old++) {
        if (old->bytes == fresh->bytes && (old->memories & ~fresh->memories) == 0) {
            void *const unused = fresh->handle;
            fresh->handle = old->handle;
            old->handle = unused;
            lt_memory_reclaim(memory, old);
            *old = freed->items[--freed->count];
            return;
        }
    }
}

static bool is_first_binding(const struct lt_step *step, int binding)
{
    for (int earlier = 0; earlier < binding; earlier++)
        if (step->bindings[earlier].data == step->bindings[binding].data)
            return false;
    return true;
}

/* Data that nothing has written have no memory yet. The exchange waits for their first step: the host could
 * not set them without waiting for the task, nor could another task. */
void lt_freed_recycle(struct lt_freed *freed, struct lt_memory *memory, const struct lt_step *step)
{
    for (int i = 0; i < step->binding_count && freed->count > 0; i++) {
        const struct lt_binding *binding = &step->bindings[i];
        if (!binding->data->written && (binding->access & LATTASK_WRITE) && is_first_binding(step, i))
            exchange_handle(freed, memory, binding->data);
    }
}

void lt_freed_reclaim(struct lt_freed *freed, struct lt_memory *memory)
{
    while (freed->count > 0)
        lt_memory_reclaim(memory, &freed->items[--freed->count]);
}
