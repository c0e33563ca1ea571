#include "runtime/data/backlog.h"

#include "runtime/base/error.h"

#include <starpu.h>

#include <stdlib.h>

enum { NOBODY_WAITS = -1 };

/* StarPU's locks work in a simulation too. */
struct lt_backlog {
    starpu_pthread_mutex_t lock;
    starpu_pthread_cond_t shrunk;
    _Atomic int size;
    _Atomic int64_t microseconds;
    int awaited; /* the largest size that ends someone's wait */
};

struct lt_backlog *lt_backlog_new(void)
{
    struct lt_backlog *backlog = lt_allocate(1, sizeof *backlog, "the runtime");
    if (backlog == NULL)
        return NULL;
    (void)starpu_pthread_mutex_init(&backlog->lock, NULL);
    (void)starpu_pthread_cond_init(&backlog->shrunk, NULL);
    backlog->awaited = NOBODY_WAITS;
    return backlog;
}

void lt_backlog_free(struct lt_backlog *backlog)
{
    if (backlog == NULL)
        return;
    (void)starpu_pthread_cond_destroy(&backlog->shrunk);
    (void)starpu_pthread_mutex_destroy(&backlog->lock);
    free(backlog);
}

void lt_backlog_add(struct lt_backlog *backlog, int count)
{
    backlog->size += count;
}

void lt_backlog_remove(struct lt_backlog *backlog, int count)
{
    (void)starpu_pthread_mutex_lock(&backlog->lock);
    backlog->size -= count;
    if (backlog->size <= backlog->awaited) {
        backlog->awaited = NOBODY_WAITS;
        (void)starpu_pthread_cond_broadcast(&backlog->shrunk);
    }
    (void)starpu_pthread_mutex_unlock(&backlog->lock);
}

int lt_backlog_size(const struct lt_backlog *backlog)
{
    return backlog->size;
}

void lt_backlog_add_time(struct lt_backlog *backlog, int64_t microseconds)
{
    backlog->microseconds += microseconds;
}

double lt_backlog_seconds(const struct lt_backlog *backlog)
{
    return 1e-6 * (double)backlog->microseconds;
}

void lt_backlog_wait(struct lt_backlog *backlog, int most)
{
    (void)starpu_pthread_mutex_lock(&backlog->lock);
    while (backlog->size > most) {
        backlog->awaited = most > backlog->awaited ? most : backlog->awaited;
        (void)starpu_pthread_cond_wait(&backlog->shrunk, &backlog->lock);
    }
    (void)starpu_pthread_mutex_unlock(&backlog->lock);
}

static _Thread_local struct lt_backlog *narrowed;

struct lt_backlog *lt_narrow_waits(struct lt_backlog *own)
{
    struct lt_backlog *before = narrowed;
    narrowed = own;
    return before;
}

struct lt_backlog *lt_awaited_part(struct lt_backlog *all)
{
    return narrowed != NULL ? narrowed : all;
}
