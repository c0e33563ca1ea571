/* Which of the submitted tasks will need which data, and what each memory holds of them.
 *
 * It is kept only while some GPU cannot hold its data. One lock guards it all, and whoever holds that makes
 * no call that could wait. */
#ifndef LT_RUNTIME_DATA_SCHEDULE_H
#define LT_RUNTIME_DATA_SCHEDULE_H

#include <starpu.h>

#include <stdbool.h>
#include <sys/queue.h>

/* A task's buffer. */
struct lt_use {
    TAILQ_ENTRY(lt_use) link;
    struct lt_visit *visit;
    struct lt_tenant *tenant;
    bool reads;
};

/* A handle. */
struct lt_tenant {
    starpu_data_handle_t handle;
    size_t bytes;
    TAILQ_HEAD(, lt_use) uses; /* in the order of submission */
    int references;            /* its owner's, its uses', and of calls under way */
    bool is_being_saved;       /* to the host, since it was last written */
    int64_t last_used;         /* the number of that task */
    uint64_t nodes;            /* a bit for each memory that holds it, or has room set aside for it */
    TAILQ_ENTRY(lt_tenant) links[STARPU_MAXNODES];
};

/* A task, from its submission to its end. */
struct lt_visit {
    TAILQ_ENTRY(lt_visit) link;
    unsigned node;
    int64_t number;       /* among that node's */
    int settled;          /* so many of its uses have room there, and their data on the way */
    int foreseen;         /* so many have been looked at beforehand, for data that can come already */
    double fetched_bytes; /* by either */
    bool has_started;
    int use_count;
    struct lt_use uses[];
};

/* What tenants of one size have left. StarPU or the spares (spares.h) keep it for others of that size. */
struct lt_vacancies {
    size_t bytes;
    int count;
    int64_t last_used;
};

enum { LT_VACANT_SIZES = 32 };

struct lt_node_schedule {
    TAILQ_HEAD(, lt_visit) visits;
    TAILQ_HEAD(, lt_tenant) tenants; /* the least recently used first */
    struct lt_vacancies vacancies[LT_VACANT_SIZES];
    double held_bytes; /* by both */
    int64_t submitted, ended;
    int running;
};

/* For the default policy, as StarPU starts and stops. Under any other, a handle's `sched_data` are that
 * policy's own. */
void lt_schedule_open(void);
void lt_schedule_close(void);

/* Takes the lock. */
struct lt_node_schedule *lt_schedule_lock(unsigned node);
void lt_schedule_unlock(void);

/* For a task of lattask's own handles that is being submitted, and will need them on that node. Without the
 * memory for that, it stays unknown. */
void lt_schedule_add(struct starpu_task *task, unsigned node);

/* NULL for an unknown task. */
static inline struct lt_visit *lt_visit_of(const struct starpu_task *task)
{
    return task->sched_data;
}

/* For a known one that has run. */
void lt_schedule_remove(struct starpu_task *task);

/* As StarPU has it just now. */
enum lt_presence { LT_ABSENT, LT_ALLOCATED, LT_REQUESTED, LT_VALID };
enum lt_presence lt_presence_of(const struct lt_tenant *tenant, unsigned node);
bool lt_is_valid_elsewhere(const struct lt_tenant *tenant, unsigned node);

/* These four are called under the lock. Entering makes a tenant the most recently used, and leaving makes a
 * vacancy. */
void lt_tenant_enter(struct lt_tenant *tenant, unsigned node);
void lt_tenant_leave(struct lt_tenant *tenant, unsigned node);

/* NULL where there are none. */
struct lt_vacancies *lt_vacancies_of(struct lt_node_schedule *schedule, size_t bytes);
void lt_remove_vacancy(struct lt_node_schedule *schedule, struct lt_vacancies *vacancies);

/* Without the lock. The last reference unregisters the handle. */
void lt_tenant_drop(struct lt_tenant *tenant);

/* For the owner of a handle, in place of unregistering it. */
void lt_schedule_forget(starpu_data_handle_t handle);

#endif
