#include "runtime/data/memory.h"

#include "runtime/base/error.h"

#include <starpu.h>

#include <math.h>
#include <stdio.h>

_Static_assert(STARPU_MAXNODES <= 64, "a set of memory nodes is one word");

/* Freed data of so many bytes are never worth a wait. */
static const double trifle = 32e6;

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

void lt_memory_open(struct lt_memory *memory, const struct lt_machine *machine, uint64_t *reported_peak)
{
    *memory = (struct lt_memory){machine, lt_backlog_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
    memory->reported_peak = reported_peak;
}

void lt_memory_close(struct lt_memory *memory)
{
    lt_backlog_free(memory->backlog);
    (void)pthread_mutex_destroy(&memory->lock);
}

static void lock(struct lt_memory *memory)
{
    (void)pthread_mutex_lock(&memory->lock);
}

static void unlock(struct lt_memory *memory)
{
    (void)pthread_mutex_unlock(&memory->lock);
}

/* What freed handles may still hold of a memory. Each may have a copy on every node of the host. */
static double room_on(const struct lt_memory *memory, unsigned node)
{
    const struct lt_machine *machine = memory->machine;
    const double on_host =
        (machine->host_capacity - memory->host_taken) / starpu_memory_nodes_get_numa_count();
    return fmin(machine->memories[node].capacity - memory->taken[node],
                machine->memories[node].on_gpu ? (double)INFINITY : on_host);
}

double lt_memory_room(struct lt_memory *memory)
{
    double room = INFINITY;
    lock(memory);
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        room = fmin(room, room_on(memory, node));
    unlock(memory);
    return room;
}

double lt_memory_overdraft(struct lt_memory *memory)
{
    double bytes = 0;
    lock(memory);
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++) {
        const double capacity = memory->machine->memories[node].capacity;
        bytes += memory->taken[node] > capacity ? memory->taken[node] - 0.9 * capacity : 0;
    }
    unlock(memory);
    return bytes;
}

double lt_live_bytes(struct lt_memory *memory)
{
    lock(memory);
    const double bytes = memory->live_bytes;
    unlock(memory);
    return bytes;
}

static double peak_of(struct lt_memory *memory)
{
    lock(memory);
    const double bytes = memory->peak_bytes;
    unlock(memory);
    return bytes;
}

/* Each of a graph's threads may have an open task. */
double lt_memory_slack(struct lt_memory *memory)
{
    return fmin(fmax(trifle, peak_of(memory) / 8), lt_memory_room(memory) / 16);
}

bool lt_require_room(struct lt_memory *memory, double bytes, const char *purpose)
{
    return memory->is_dry ||
           require_room(memory->machine->gpus > 0 ? "GPU and host" : "host",
                        lt_capacity_for_fields(memory->machine), lt_live_bytes(memory), bytes, purpose);
}

/* A GPU that is full leaves tiles on the host, which lt_require_room() has seen to. Returns what
 * freed handles may go on holding there. */
static double count_copy(struct lt_memory *memory, struct lt_data *data, unsigned node)
{
    const struct lt_machine *machine = memory->machine;
    const struct lt_memory_node there = machine->memories[node];
    const double bytes = (double)data->bytes;
    if (data->memories >> node & 1 ||
        !(there.on_gpu ||
          (require_room("host", there.capacity, memory->taken[node], bytes, "a tile's data") &&
           require_room("host", machine->host_capacity, memory->host_taken, bytes, "a tile's data"))))
        return INFINITY;
    data->memories |= UINT64_C(1) << node;
    memory->taken[node] += bytes;
    memory->host_taken += there.on_gpu ? 0 : bytes;
    if (memory->taken[node] <= there.capacity)
        return room_on(memory, node);
    memory->spills = true;
    return INFINITY;
}

static void forget_copies(struct lt_memory *memory, struct lt_data *data)
{
    lock(memory);
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++) {
        const double bytes = data->memories >> node & 1 ? (double)data->bytes : 0;
        memory->taken[node] -= bytes;
        memory->host_taken -= memory->machine->memories[node].on_gpu ? 0 : bytes;
    }
    if (memory->live_bytes == 0)
        memory->spills = false;
    unlock(memory);
    *data = (struct lt_data){0};
}

void lt_memory_expect_on(struct lt_memory *memory, struct lt_data *data, unsigned node)
{
    if (data->memories >> node & 1)
        return;
    lock(memory);
    const double room = count_copy(memory, data, node);
    unlock(memory);
    /* Or a later task could take that memory first, and leave an earlier one waiting for ever. */
    lt_wait_for_freed(lt_awaited_part(memory->backlog), room);
}

/* A policy that ignores homes may leave a copy on any host node, and StarPU evicts from none of those. */
void lt_memory_expect_at(struct lt_memory *memory, struct lt_data *data, int worker)
{
    const struct lt_machine *machine = memory->machine;
    lt_memory_expect_on(memory, data, lt_memory_of(worker));
    for (unsigned node = 0; !machine->tiles_stay_home && node < starpu_memory_nodes_get_count(); node++)
        if (!machine->memories[node].on_gpu && machine->devices != LATTASK_DEVICES_GPU)
            lt_memory_expect_on(memory, data, node);
}

static void add_live(struct lt_memory *memory, double bytes)
{
    lock(memory);
    memory->live_bytes += bytes;
    if (memory->live_bytes > memory->peak_bytes) {
        memory->peak_bytes = memory->live_bytes;
        if (!memory->is_dry)
            *memory->reported_peak = (uint64_t)memory->peak_bytes;
    }
    unlock(memory);
}

void lt_memory_allot(struct lt_memory *memory, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse)
{
    data->bytes = bytes;
    if (memory->is_dry) {
        data->handle = memory; /* anything but NULL */
        add_live(memory, (double)bytes);
        return;
    }
    lt_memory_expect_at(memory, data, home);
    if (!lt_ok()) {
        forget_copies(memory, data);
        return;
    }
    /* A loop that makes and frees without waiting would otherwise have thousands of its fields under way. */
    lt_wait_for_freed(lt_awaited_part(memory->backlog), fmax(trifle, peak_of(memory)));
    data->handle =
        lt_handle_new(bytes, memory->spills && reuse == LT_RETURN_TO_DEVICE ? LT_KEEP_FOR_REUSE : reuse);
    add_live(memory, (double)bytes);
}

void lt_memory_retire(struct lt_memory *memory, const struct lt_data *data)
{
    add_live(memory, -(double)data->bytes);
}

void lt_memory_reclaim(struct lt_memory *memory, struct lt_data *data)
{
    if (!memory->is_dry)
        lt_handle_free(data->handle);
    forget_copies(memory, data);
}
