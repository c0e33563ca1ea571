#include "runtime/data/data.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/tasks/task.h"

#include <starpu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(STARPU_MAXNODES <= 64, "a set of memory nodes is one word");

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

static void hold_counts(lattask_runtime *runtime)
{
    (void)pthread_mutex_lock(&runtime->lock);
}

static void release_counts(lattask_runtime *runtime)
{
    (void)pthread_mutex_unlock(&runtime->lock);
}

/* What freed handles may still hold of a memory. Each may have a copy on every node of the host. */
static double room_left(const struct lt_machine *machine, const struct lt_memory *memory)
{
    const double on_host =
        (machine->host_capacity - machine->host_taken) / starpu_memory_nodes_get_numa_count();
    return fmin(memory->capacity - memory->taken, memory->on_gpu ? (double)INFINITY : on_host);
}

/* A GPU that is full leaves tiles on the host, which lt_require_room() has seen to. */
static void count_copy(struct lt_machine *machine, struct lt_data *data, unsigned node)
{
    struct lt_memory *memory = &machine->memories[node];
    const double bytes = (double)data->bytes;
    if (data->memories >> node & 1 ||
        !(memory->on_gpu ||
          (require_room("host", memory->capacity, memory->taken, bytes, "a tile's data") &&
           require_room("host", machine->host_capacity, machine->host_taken, bytes, "a tile's data"))))
        return;
    data->memories |= UINT64_C(1) << node;
    memory->taken += bytes;
    machine->host_taken += memory->on_gpu ? 0 : bytes;
    if (memory->taken > memory->capacity)
        machine->spills = true;
    else /* or a later task could take that memory first, and leave an earlier one waiting for ever */
        lt_wait_for_freed(room_left(machine, memory));
}

static void expect_on(lattask_runtime *runtime, struct lt_data *data, unsigned node)
{
    if (data->memories >> node & 1)
        return;
    hold_counts(runtime);
    count_copy(&runtime->machine, data, node);
    release_counts(runtime);
}

/* A policy that ignores homes may leave a copy on any host node, and StarPU evicts from none of those. */
void lt_data_expect_at(lattask_runtime *runtime, struct lt_data *data, int worker)
{
    expect_on(runtime, data, starpu_worker_get_memory_node((unsigned)worker));
    for (unsigned node = 0; !runtime->tiles_stay_home && node < starpu_memory_nodes_get_count(); node++)
        if (!runtime->machine.memories[node].on_gpu && runtime->devices != LATTASK_DEVICES_GPU)
            expect_on(runtime, data, node);
}

/* `live` is the bytes that its handle was counted with. */
static void forget(lattask_runtime *runtime, struct lt_data *data, size_t live)
{
    struct lt_machine *machine = &runtime->machine;
    hold_counts(runtime);
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++) {
        const double bytes = data->memories >> node & 1 ? (double)data->bytes : 0;
        machine->memories[node].taken -= bytes;
        machine->host_taken -= machine->memories[node].on_gpu ? 0 : bytes;
    }
    runtime->live_bytes -= (double)live;
    if (runtime->live_bytes == 0)
        machine->spills = false;
    release_counts(runtime);
    *data = (struct lt_data){0};
}

double lt_live_bytes(lattask_runtime *runtime)
{
    hold_counts(runtime);
    const double bytes = runtime->live_bytes;
    release_counts(runtime);
    return bytes;
}

bool lt_require_room(lattask_runtime *runtime, double bytes, const char *purpose)
{
    return require_room(runtime->machine.gpus > 0 ? "GPU and host" : "host",
                        lt_capacity_for_fields(&runtime->machine), lt_live_bytes(runtime), bytes, purpose);
}

/* A loop that makes and frees without waiting would otherwise have thousands of its fields under way. */
static void limit_pending_work(lattask_runtime *runtime)
{
    const double least_allowed = 32e6;
    hold_counts(runtime);
    const double peak = (double)runtime->info.peak_bytes;
    release_counts(runtime);
    lt_wait_for_freed(fmax(least_allowed, peak));
}

void lt_data_reserve(lattask_runtime *runtime, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse)
{
    if (data->handle != NULL && data->bytes == bytes)
        return;
    lt_data_discard(runtime, data);
    data->bytes = bytes;
    lt_data_expect_at(runtime, data, home);
    if (!lt_ok()) {
        forget(runtime, data, 0);
        return;
    }
    limit_pending_work(runtime);
    data->handle = lt_handle_new(bytes, runtime->machine.spills ? LT_KEEP_FOR_REUSE : reuse);
    hold_counts(runtime);
    runtime->live_bytes += (double)bytes;
    if (runtime->live_bytes > (double)runtime->info.peak_bytes)
        runtime->info.peak_bytes = (uint64_t)runtime->live_bytes;
    release_counts(runtime);
}

void lt_data_discard(lattask_runtime *runtime, struct lt_data *data)
{
    if (data->handle == NULL)
        return;
    lt_tasks_flush(runtime);
    lt_handle_free(data->handle);
    forget(runtime, data, data->bytes);
}

static bool acquire(lattask_runtime *runtime, struct lt_data *data, int node, enum lattask_access access)
{
    if (!lt_ok() || !lt_tasks_hand_over(runtime))
        return false;
    lt_gpu_shun_unused();
    const int status = starpu_data_acquire_on_node(data->handle, node, lt_starpu_mode(access));
    if (status != 0) {
        lt_fail(LATTASK_ERROR_ARGUMENT, "a task or its callback cannot wait for a result");
        return false;
    }
    const char *failure = runtime->device_failure;
    if (failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "a task failed: %s", failure);
    if (!lt_require_running(runtime)) /* asked only now, since tasks may have been dropped during the wait */
        starpu_data_release_on_node(data->handle, node);
    return lt_ok();
}

void *lt_data_acquire(lattask_runtime *runtime, struct lt_data *data, unsigned node,
                      enum lattask_access access)
{
    expect_on(runtime, data, node);
    if (!acquire(runtime, data, (int)node, access))
        return NULL;
    void *memory = starpu_data_handle_to_pointer(data->handle, node);
    if (!data->written && !runtime->machine.memories[node].on_gpu)
        lt_prefer_huge_pages(memory, data->bytes);
    lt_data_note_written(data);
    return memory;
}

void lt_data_release(struct lt_data *data, unsigned node)
{
    starpu_data_release_on_node(data->handle, (int)node);
}

void lt_data_wait(lattask_runtime *runtime, struct lt_data *data)
{
    if (acquire(runtime, data, STARPU_ACQUIRE_NO_NODE, LATTASK_READ))
        starpu_data_release_on_node(data->handle, STARPU_ACQUIRE_NO_NODE);
}

struct touch {
    lattask_runtime *runtime;
    starpu_data_handle_t handle;
    int node;
};

static void end_touch(void *argument)
{
    const struct touch touch = *(struct touch *)argument;
    free(argument);
    starpu_data_release_on_node(touch.handle, touch.node);
    touch.runtime->touches--;
}

/* Acquires the data when their turn comes, and lets go at once. */
static void touch(lattask_runtime *runtime, struct lt_data *data, int node, enum starpu_data_access_mode mode)
{
    struct touch *own = lt_allocate(1, sizeof *own, "a transfer");
    if (own == NULL)
        return;
    *own = (struct touch){runtime, data->handle, node};
    runtime->touches++;
    (void)starpu_data_acquire_on_node_cb(data->handle, node, mode, end_touch, own);
}

void lt_data_fetch(lattask_runtime *runtime, struct lt_data *data, int worker)
{
    if (lt_tasks_hand_over(runtime))
        touch(runtime, data, (int)starpu_worker_get_memory_node((unsigned)worker), STARPU_R);
}

/* A StarPU with FxT lists the tasks that have read a handle until one writes it, which for an operator's
 * links is never. A writer's lock on no memory empties the list, and leaves all copies valid. */
void lt_data_count_task(lattask_runtime *runtime, struct lt_data *data, bool writes)
{
    enum { MOST_LISTED = 256 };
    if (writes)
        data->readers = 0;
    else if (++data->readers % MOST_LISTED == 0 && !runtime->lost_a_task)
        touch(runtime, data, STARPU_ACQUIRE_NO_NODE, STARPU_RW);
}

void lt_data_settle(const lattask_runtime *runtime)
{
    while (runtime->touches > 0)
        starpu_usleep(100);
}
