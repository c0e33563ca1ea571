#include "runtime/data/handle.h"

#include "runtime/data/schedule.h"
#include "runtime/data/spares.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/machine/machine.h"

#include <starpu.h>

#include <errno.h>
#include <pthread.h>

static struct starpu_data_interface_ops interfaces[LT_KEEP_UNPINNED + 1]; /* by their reuse */
static _Atomic size_t lingering_bytes;
static lt_copy_watcher *_Atomic copy_watcher;

static size_t weight_of(starpu_data_handle_t handle)
{
    const size_t records = 16 << 10; /* that StarPU keeps for a handle and its tasks */
    return starpu_variable_get_elemsize(handle) + records;
}

static void note_gone(starpu_data_handle_t handle)
{
    lingering_bytes -= weight_of(handle);
}

/* A message that comes before its receive waits on the host. A CUDA-aware StarPU-MPI then hands it to a GPU's
 * buffer, which StarPU's own variable would fill with memcpy(). */
static int take_early_message(starpu_data_handle_t handle, unsigned node, void *message, size_t bytes)
{
    if (!lt_is_gpu_memory(node))
        return starpu_interface_variable_ops.peek_data(handle, node, message, bytes);
    lt_gpu_select(starpu_memory_node_get_devid(node));
    return starpu_interface_copy((uintptr_t)message, 0, STARPU_MAIN_RAM,
                                 (uintptr_t)starpu_data_handle_to_pointer(handle, node), 0, node, bytes,
                                 NULL);
}

void lt_watch_copies(lt_copy_watcher *watcher)
{
    copy_watcher = watcher;
}

static int copy(void *from, unsigned from_node, void *to, unsigned to_node, void *asynchronous)
{
    lt_copy_watcher *const watcher = copy_watcher;
    const double start = watcher != NULL ? starpu_timing_now() : 0;
    const int status =
        starpu_interface_variable_ops.copy_methods->any_to_any(from, from_node, to, to_node, asynchronous);
    if (watcher != NULL)
        watcher(from_node, to_node, STARPU_VARIABLE_GET_ELEMSIZE(from), start, status == -EAGAIN);
    return status;
}

/* A GPU that takes such data over may have to give up its spares for them. */
static starpu_ssize_t allocate_unpinned(void *interface, unsigned node)
{
    if (lt_is_gpu_memory(node))
        return lt_allocate_variable(interface, node);
    struct starpu_variable_interface *variable = interface;
    variable->ptr = variable->dev_handle =
        starpu_malloc_on_node_flags(node, variable->elemsize, STARPU_MALLOC_COUNT);
    variable->offset = 0;
    return variable->ptr != 0 ? (starpu_ssize_t)variable->elemsize : -ENOMEM;
}

static void free_unpinned(void *interface, unsigned node)
{
    if (lt_is_gpu_memory(node)) {
        lt_free_variable(interface, node);
        return;
    }
    struct starpu_variable_interface *variable = interface;
    starpu_free_on_node_flags(node, variable->dev_handle, variable->elemsize, STARPU_MALLOC_COUNT);
    variable->ptr = variable->dev_handle = 0;
}

/* StarPU hands a buffer on only to data with an equal one. */
static uint32_t footprint_unpinned(starpu_data_handle_t handle)
{
    return ~starpu_interface_variable_ops.footprint(handle);
}

static void define_interfaces(void)
{
    static const struct starpu_data_copy_methods copies = {.any_to_any = copy};
    struct starpu_data_interface_ops *kept = &interfaces[LT_KEEP_FOR_REUSE];
    *kept = starpu_interface_variable_ops;
    kept->allocate_data_on_node = lt_allocate_variable;
    kept->free_data_on_node = lt_free_variable;
    kept->copy_methods = &copies;
    kept->peek_data = take_early_message;
    kept->unregister_data_handle = note_gone;
    interfaces[LT_RETURN_TO_DEVICE] = *kept;
    interfaces[LT_RETURN_TO_DEVICE].dontcache = 1;
    struct starpu_data_interface_ops *unpinned = &interfaces[LT_KEEP_UNPINNED];
    *unpinned = *kept;
    unpinned->allocate_data_on_node = allocate_unpinned;
    unpinned->free_data_on_node = free_unpinned;
    unpinned->alloc_footprint = footprint_unpinned;
}

void *lt_handle_new(size_t bytes, enum lt_reuse reuse)
{
    static pthread_once_t defined = PTHREAD_ONCE_INIT;
    (void)pthread_once(&defined, define_interfaces);
    starpu_data_handle_t handle; /* of a variable, since a vector's length is 32-bit */
    starpu_data_register(
        &handle, -1,
        &(struct starpu_variable_interface){.id = STARPU_VARIABLE_INTERFACE_ID, .elemsize = bytes},
        &interfaces[reuse]);
    return handle;
}

void lt_handle_free(void *handle)
{
    lingering_bytes += weight_of(handle);
    lt_gpu_shun_unused();
    lt_schedule_forget(handle);
}

/* A prefetch into a full GPU may hold a handle beyond the last task. */
void lt_wait_for_freed(const struct lt_backlog *backlog, double most_bytes)
{
    while ((double)lingering_bytes > most_bytes && lingering_bytes > 0 && lt_backlog_size(backlog) > 0)
        starpu_usleep(50);
}
