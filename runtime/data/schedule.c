#include "runtime/data/schedule.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lt_node_schedule nodes[STARPU_MAXNODES];
static bool is_open;

void lt_schedule_open(void)
{
    for (struct lt_node_schedule *schedule = nodes; schedule < nodes + STARPU_MAXNODES; schedule++) {
        *schedule = (struct lt_node_schedule){0};
        TAILQ_INIT(&schedule->visits);
        TAILQ_INIT(&schedule->tenants);
    }
    is_open = true;
}

void lt_schedule_close(void)
{
    is_open = false;
}

struct lt_node_schedule *lt_schedule_lock(unsigned node)
{
    (void)pthread_mutex_lock(&lock);
    return &nodes[node];
}

void lt_schedule_unlock(void)
{
    (void)pthread_mutex_unlock(&lock);
}

static bool make_tenant(starpu_data_handle_t handle)
{
    if (starpu_data_get_sched_data(handle) != NULL)
        return true;
    struct lt_tenant *tenant = malloc(sizeof *tenant);
    if (tenant == NULL)
        return false;
    *tenant = (struct lt_tenant){handle, starpu_data_get_size(handle), .references = 1};
    TAILQ_INIT(&tenant->uses);
    starpu_data_set_sched_data(handle, tenant);
    return true;
}

static void add_uses(struct lt_visit *visit, struct starpu_task *task)
{
    for (int i = 0; i < visit->use_count; i++) {
        struct lt_use *use = &visit->uses[i];
        *use = (struct lt_use){.visit = visit,
                               .tenant = starpu_data_get_sched_data(STARPU_TASK_GET_HANDLE(task, i)),
                               .reads = STARPU_TASK_GET_MODE(task, i) & STARPU_R};
        use->tenant->references++;
        TAILQ_INSERT_TAIL(&use->tenant->uses, use, link);
    }
}

void lt_schedule_add(struct starpu_task *task, unsigned node)
{
    const int count = task->nbuffers;
    struct lt_visit *visit = malloc(sizeof *visit + (size_t)count * sizeof *visit->uses);
    struct lt_node_schedule *schedule = lt_schedule_lock(node);
    bool has_memory = visit != NULL;
    for (int i = 0; i < count && has_memory; i++)
        has_memory = make_tenant(STARPU_TASK_GET_HANDLE(task, i));
    if (has_memory) {
        *visit = (struct lt_visit){.node = node, .number = schedule->submitted++, .use_count = count};
        add_uses(visit, task);
        TAILQ_INSERT_TAIL(&schedule->visits, visit, link);
        task->sched_data = visit;
    } else {
        free(visit);
    }
    lt_schedule_unlock();
}

void lt_schedule_remove(struct starpu_task *task)
{
    struct lt_visit *visit = lt_visit_of(task);
    task->sched_data = NULL;
    struct lt_node_schedule *schedule = lt_schedule_lock(visit->node);
    TAILQ_REMOVE(&schedule->visits, visit, link);
    schedule->running -= visit->has_started;
    schedule->ended++;
    for (int i = 0; i < visit->use_count; i++) {
        struct lt_tenant *tenant = visit->uses[i].tenant;
        TAILQ_REMOVE(&tenant->uses, &visit->uses[i], link);
        tenant->is_being_saved &= !(STARPU_TASK_GET_MODE(task, i) & STARPU_W);
        lt_tenant_enter(tenant, visit->node);
    }
    lt_schedule_unlock();
    for (int i = 0; i < visit->use_count; i++)
        lt_tenant_drop(visit->uses[i].tenant);
    free(visit);
}

enum lt_presence lt_presence_of(const struct lt_tenant *tenant, unsigned node)
{
    int is_allocated = 0, is_valid = 0, is_requested = 0;
    starpu_data_query_status2(tenant->handle, (int)node, &is_allocated, &is_valid, NULL, &is_requested);
    if (is_valid || is_requested)
        return is_valid ? LT_VALID : LT_REQUESTED;
    return is_allocated ? LT_ALLOCATED : LT_ABSENT;
}

bool lt_is_valid_elsewhere(const struct lt_tenant *tenant, unsigned node)
{
    for (unsigned other = 0; other < starpu_memory_nodes_get_count(); other++)
        if (other != node && lt_presence_of(tenant, other) == LT_VALID)
            return true;
    return false;
}

struct lt_vacancies *lt_vacancies_of(struct lt_node_schedule *schedule, size_t bytes)
{
    for (int i = 0; i < LT_VACANT_SIZES; i++)
        if (schedule->vacancies[i].count > 0 && schedule->vacancies[i].bytes == bytes)
            return &schedule->vacancies[i];
    return NULL;
}

void lt_remove_vacancy(struct lt_node_schedule *schedule, struct lt_vacancies *vacancies)
{
    vacancies->count--;
    schedule->held_bytes -= (double)vacancies->bytes;
}

/* With too many sizes, it counts as free. */
static void add_vacancy(struct lt_node_schedule *schedule, size_t bytes)
{
    struct lt_vacancies *vacancies = lt_vacancies_of(schedule, bytes);
    for (int i = 0; vacancies == NULL && i < LT_VACANT_SIZES; i++)
        vacancies = schedule->vacancies[i].count == 0 ? &schedule->vacancies[i] : NULL;
    if (vacancies == NULL)
        return;
    *vacancies = (struct lt_vacancies){bytes, vacancies->count + 1, schedule->ended};
    schedule->held_bytes += (double)bytes;
}

void lt_tenant_leave(struct lt_tenant *tenant, unsigned node)
{
    if (!(tenant->nodes >> node & 1))
        return;
    tenant->nodes ^= UINT64_C(1) << node;
    TAILQ_REMOVE(&nodes[node].tenants, tenant, links[node]);
    nodes[node].held_bytes -= (double)tenant->bytes;
    add_vacancy(&nodes[node], tenant->bytes);
}

void lt_tenant_enter(struct lt_tenant *tenant, unsigned node)
{
    struct lt_node_schedule *schedule = &nodes[node];
    lt_tenant_leave(tenant, node);
    struct lt_vacancies *vacancies = lt_vacancies_of(schedule, tenant->bytes);
    if (vacancies != NULL)
        lt_remove_vacancy(schedule, vacancies);
    tenant->nodes |= UINT64_C(1) << node;
    tenant->last_used = schedule->ended;
    TAILQ_INSERT_TAIL(&schedule->tenants, tenant, links[node]);
    schedule->held_bytes += (double)tenant->bytes;
}

void lt_tenant_drop(struct lt_tenant *tenant)
{
    (void)pthread_mutex_lock(&lock);
    const bool is_last = --tenant->references == 0;
    for (unsigned node = 0; is_last && node < STARPU_MAXNODES; node++)
        lt_tenant_leave(tenant, node);
    lt_schedule_unlock();
    if (!is_last)
        return;
    starpu_data_unregister_submit(tenant->handle);
    free(tenant);
}

void lt_schedule_forget(starpu_data_handle_t handle)
{
    struct lt_tenant *tenant = is_open ? starpu_data_get_sched_data(handle) : NULL;
    if (tenant != NULL)
        lt_tenant_drop(tenant);
    else
        starpu_data_unregister_submit(handle);
}
