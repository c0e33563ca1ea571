#include "runtime/data/spares.h"
#include "runtime/machine/machine.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct spare {
    struct spare *next;
    struct starpu_variable_interface variable;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare *spares[STARPU_MAXNODES];
static _Thread_local bool is_evicting;

enum { ANY_SIZE = 0 };

/* Where the list points to such a one, or to none. */
static struct spare **find(unsigned node, size_t bytes)
{
    struct spare **place = &spares[node];
    while (*place != NULL && bytes != ANY_SIZE && (*place)->variable.elemsize != bytes)
        place = &(*place)->next;
    return place;
}

static bool take(unsigned node, size_t bytes, struct starpu_variable_interface *variable)
{
    (void)pthread_mutex_lock(&lock);
    struct spare **place = find(node, bytes), *spare = *place;
    if (spare != NULL)
        *place = spare->next;
    (void)pthread_mutex_unlock(&lock);
    if (spare == NULL)
        return false;
    *variable = spare->variable;
    free(spare);
    return true;
}

static bool free_one(unsigned node)
{
    struct starpu_variable_interface variable;
    if (!take(node, ANY_SIZE, &variable))
        return false;
    starpu_interface_variable_ops.free_data_on_node(&variable, node);
    return true;
}

void lt_free_spares(unsigned node)
{
    while (free_one(node))
        ;
}

starpu_ssize_t lt_allocate_variable(void *variable, unsigned node)
{
    const size_t bytes = ((const struct starpu_variable_interface *)variable)->elemsize;
    if (take(node, bytes, variable))
        return (starpu_ssize_t)bytes;
    starpu_ssize_t allocated = 0;
    do
        allocated = starpu_interface_variable_ops.allocate_data_on_node(variable, node);
    while (allocated == -ENOMEM && free_one(node));
    return allocated;
}

void lt_free_variable(void *variable, unsigned node)
{
    struct starpu_variable_interface *own = variable;
    struct spare *spare = is_evicting && lt_is_gpu_memory(node) ? malloc(sizeof *spare) : NULL;
    if (spare == NULL) {
        starpu_interface_variable_ops.free_data_on_node(variable, node);
        return;
    }
    (void)pthread_mutex_lock(&lock);
    *spare = (struct spare){spares[node], *own};
    spares[node] = spare;
    (void)pthread_mutex_unlock(&lock);
    own->ptr = own->dev_handle = 0;
}

void lt_evict_to_spares(starpu_data_handle_t handle, unsigned node)
{
    is_evicting = true;
    (void)starpu_data_evict_from_node(handle, node);
    is_evicting = false;
}
