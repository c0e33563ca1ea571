#include "runtime/tasks/policy_choice.h"

#include "runtime/base/error.h"
#include "runtime/tasks/policy.h"

#include <lattask/policy.h>

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct starpu_sched_policy borrowed;

/* What a core beside a GPU takes beyond its work, and policies do not count: it must wake from a nap, and its
 * outputs must come back. */
static const double handover_microseconds = 1000;

static double microseconds_on(struct starpu_task *task, enum starpu_worker_archtype kind)
{
    const int worker = starpu_worker_get_by_type(kind, 0);
    return worker >= 0 ? starpu_task_worker_expected_length(task, (unsigned)worker, task->sched_ctx, 0)
                       : (double)INFINITY;
}

/* Asking the policy takes time too. So the GPUs are taken to have ended nothing since its last answer, until
 * that would let a core win. */
static bool core_could_win(struct starpu_task *task)
{
    static _Atomic double longest_on_gpus;
    const double on_core = handover_microseconds + microseconds_on(task, STARPU_CPU_WORKER);
    double on_gpus = longest_on_gpus + microseconds_on(task, STARPU_CUDA_WORKER);
    if (on_core < on_gpus)
        on_gpus = borrowed.simulate_push_task(task) - starpu_timing_now();
    longest_on_gpus = on_gpus;
    return on_core < on_gpus;
}

/* A policy such as `dmda` weighs every worker for every task, in the thread that launches the GPU's kernels.
 * With 15 cores that slows short tasks by a seventh. So it is offered the cores only where one could be done
 * before the GPUs. */
static int push_to_contenders(struct starpu_task *task)
{
    const int32_t both = STARPU_CPU | STARPU_CUDA;
    if (task->where == both && lattask_task_describe(task) != NULL) {
        task->where = STARPU_CUDA;
        if (core_could_win(task))
            task->where = both;
    }
    return borrowed.push_task(task);
}

static struct starpu_sched_policy *borrow(const struct starpu_sched_policy *policy)
{
    struct starpu_sched_policy *const copy = lt_with_naps(policy);
    borrowed = *policy;
    if (policy->simulate_push_task != NULL)
        copy->push_task = push_to_contenders;
    return copy;
}

/* The object stays loaded, as StarPU keeps pointers into it. */
static struct starpu_sched_policy *load_policy(const char *given)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s", given);
    char *name = strchr(strrchr(path, '/') != NULL ? strrchr(path, '/') : path, ':');
    if (name != NULL)
        *name++ = '\0';
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!LT_REQUIRE(object != NULL, "cannot load a policy: %s", dlerror()))
        return NULL;
    const union {
        void *symbol;
        struct starpu_sched_policy **(*call)(void);
    } list = {dlsym(object, "starpu_get_sched_lib_policies")};
    if (!LT_REQUIRE(list.call != NULL, "%s has no function starpu_get_sched_lib_policies", path))
        return NULL;
    for (struct starpu_sched_policy **policy = list.call(); policy != NULL && *policy != NULL; policy++)
        if (name == NULL || ((*policy)->policy_name != NULL && strcmp((*policy)->policy_name, name) == 0))
            return lt_with_naps(*policy);
    lt_fail(LATTASK_ERROR_ARGUMENT, "%s has no policy%s%s", path, name != NULL ? " named " : "",
            name != NULL ? name : "");
    return NULL;
}

struct starpu_sched_policy *lt_find_policy(const char *given)
{
    const char *const name = given != NULL ? given : starpu_getenv("STARPU_SCHED");
    if (name == NULL || name[0] == '\0' || strcmp(name, lt_home_policy.policy_name) == 0)
        return &lt_home_policy;
    if (strchr(name, '/') != NULL)
        return load_policy(name);
    char known[1024] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        if (strcmp(name, (*policy)->policy_name) == 0)
            return borrow(*policy);
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", (*policy)->policy_name);
    }
    lt_fail(LATTASK_ERROR_ARGUMENT,
            "there is no scheduler \"%s\"; there are %s%s, and paths such as ./mine.so", name,
            lt_home_policy.policy_name, known);
    return NULL;
}
