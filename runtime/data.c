#include "runtime/data.h"

#include "runtime/error.h"
#include "runtime/task.h"

#include <starpu.h>

#include <stdio.h>

struct size_text {
    char text[32];
};

static struct size_text spell(double bytes)
{
    struct size_text size;
    const bool large = bytes >= 1e9;
    (void)snprintf(size.text, sizeof size.text, large ? "%.2f GB" : "%.2f MB", bytes / (large ? 1e9 : 1e6));
    return size;
}

static bool require_room(const char *memory, double capacity, double taken, double bytes, const char *purpose)
{
    if (taken + bytes > capacity)
        lt_fail(LATTASK_ERROR_MEMORY, "out of %s memory: %s needs %s, and %s of the usable %s are taken",
                memory, purpose, spell(bytes).text, spell(taken).text, spell(capacity).text);
    return lt_ok();
}

bool lt_require_room(const lattask_runtime *runtime, double bytes, const char *purpose)
{
    const struct lt_machine *machine = &runtime->machine;
    return require_room(machine->gpu_workers > 0 ? "GPU" : "host", machine->home_capacity,
                        runtime->live_bytes, bytes, purpose);
}

bool lt_require_host_room(const lattask_runtime *runtime, double bytes, const char *purpose)
{
    return require_room("host", runtime->machine.host_capacity, 0, bytes, purpose);
}

void lt_data_reserve(lattask_runtime *runtime, struct lt_data *data, size_t bytes)
{
    if (data->handle != NULL && data->bytes == bytes)
        return;
    lt_data_discard(runtime, data);
    if (!lt_require_room(runtime, (double)bytes, "a working buffer"))
        return;
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, -1, 0, bytes); /* a vector's length would be 32-bit */
    *data = (struct lt_data){.handle = handle, .bytes = bytes};
    runtime->live_bytes += (double)bytes;
    if (runtime->live_bytes > (double)runtime->info.peak_bytes)
        runtime->info.peak_bytes = (uint64_t)runtime->live_bytes;
}

void lt_data_discard(lattask_runtime *runtime, struct lt_data *data)
{
    if (data->handle == NULL)
        return;
    lt_tasks_flush(runtime);
    starpu_data_unregister_submit(data->handle);
    runtime->live_bytes -= (double)data->bytes;
    *data = (struct lt_data){0};
}

static bool acquire(lattask_runtime *runtime, struct lt_data *data, int node, enum lt_access access)
{
    if (!lt_ok())
        return false;
    lt_tasks_flush(runtime);
    const int status = starpu_data_acquire_on_node(data->handle, node, lt_starpu_mode(access));
    if (status != 0) {
        lt_fail(LATTASK_ERROR_ARGUMENT, "a task or its callback cannot wait for a result");
        return false;
    }
    const char *failure = runtime->device_failure;
    if (failure != NULL) {
        starpu_data_release_on_node(data->handle, node);
        lt_fail(LATTASK_ERROR_DEVICE, "a task failed: %s", failure);
    }
    return lt_ok();
}

void *lt_data_acquire(lattask_runtime *runtime, struct lt_data *data, enum lt_access access)
{
    if (!acquire(runtime, data, STARPU_MAIN_RAM, access))
        return NULL;
    data->written = true;
    return starpu_data_handle_to_pointer(data->handle, STARPU_MAIN_RAM);
}

void lt_data_release(struct lt_data *data)
{
    starpu_data_release_on_node(data->handle, STARPU_MAIN_RAM);
}

void lt_data_wait(lattask_runtime *runtime, struct lt_data *data)
{
    if (acquire(runtime, data, STARPU_ACQUIRE_NO_NODE, LT_READ))
        starpu_data_release_on_node(data->handle, STARPU_ACQUIRE_NO_NODE);
}
