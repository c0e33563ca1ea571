#include "runtime/startup.h"

#include "runtime/bus_cache.h"
#include "runtime/error.h"
#include "runtime/machine.h"
#include "runtime/policy.h"

#include <starpu.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    int holders;
    struct lt_bus_cache *bus_cache;
} started = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct starpu_sched_policy *find_policy(const char *name)
{
    if (name == NULL || name[0] == '\0' || strcmp(name, lt_home_policy.policy_name) == 0)
        return &lt_home_policy;
    char known[1024] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        if (strcmp(name, (*policy)->policy_name) == 0)
            return lt_with_naps(*policy);
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", (*policy)->policy_name);
    }
    lt_fail(LATTASK_ERROR_ARGUMENT, "there is no scheduler \"%s\"; there are %s%s", name,
            lt_home_policy.policy_name, known);
    return NULL;
}

enum { MOST_VARIABLES = 2 };

/* A variable's value while StarPU starts; NULL hides it. */
struct variable {
    const char *name, *value;
};

static void set_variable(const char *name, const char *value)
{
    (void)(value != NULL ? setenv(name, value, 1) : unsetenv(name));
}

static int start_with_variables(struct starpu_conf *conf, const struct variable *variables, size_t count)
{
    char *saved[MOST_VARIABLES];
    for (size_t i = 0; i < count; i++) {
        const char *before = getenv(variables[i].name);
        saved[i] = before != NULL ? strdup(before) : NULL;
        set_variable(variables[i].name, variables[i].value);
    }
    const int status = starpu_init(conf);
    for (size_t i = 0; i < count; i++) {
        set_variable(variables[i].name, saved[i]);
        free(saved[i]);
    }
    return status;
}

/* STARPU_SCHED would beat the policy that StarPU is handed, and streams have no setting but a variable. */
static int start_with_streams(struct starpu_conf *conf, int streams)
{
    char count[16];
    (void)snprintf(count, sizeof count, "%d", streams);
    const struct variable variables[MOST_VARIABLES] = {{"STARPU_SCHED", NULL},
                                                       {"STARPU_NWORKER_PER_CUDA", count}};
    return start_with_variables(conf, variables, getenv(variables[1].name) != NULL ? 1 : MOST_VARIABLES);
}

/* StarPU aborts where a count in its environment is no number. */
static void check_counts(void)
{
    static const char *const names[] = {
        "STARPU_NCPU",          "STARPU_NCPUS",          "STARPU_NCUDA",           "STARPU_RESERVE_NCPU",
        "STARPU_LIMIT_CPU_MEM", "STARPU_LIMIT_CUDA_MEM", "STARPU_NWORKER_PER_CUDA"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value != NULL && (value[0] == '\0' || value[strspn(value, "0123456789")] != '\0'))
            lt_fail(LATTASK_ERROR_DEVICE, "%s is \"%s\", which is no count", names[i], value);
    }
}

/* It also aborts where it cannot make a thread. glibc may reserve a heap for each, beside its stack. */
static void check_address_space(int cpu_workers)
{
    const double each = 72 << 20, free_bytes = lt_free_address_space();
    const double threads = cpu_workers > 0 ? cpu_workers : (double)sysconf(_SC_NPROCESSORS_ONLN);
    if (free_bytes < (threads + 1) * each)
        lt_fail(LATTASK_ERROR_MEMORY,
                "out of address space: %.0f workers need %.0f MB, and `ulimit -v` leaves %.0f MB", threads,
                1e-6 * (threads + 1) * each, 1e-6 * free_bytes);
}

static void start_starpu(const lattask_runtime_options *options)
{
    check_counts();
    if (!lt_ok())
        return;
    struct starpu_conf conf;
    (void)starpu_conf_init(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.sched_policy = find_policy(options->scheduler != NULL ? options->scheduler : conf.sched_policy_name);
    conf.sched_policy_name = NULL;
    conf.catch_signals = 0;
    conf.nopencl = conf.nhip = 0;
    if (options->threads > 0)
        conf.ncpus = options->threads;
    if (options->devices == LATTASK_DEVICES_CPU)
        conf.ncuda = 0;
#ifndef LT_HAVE_CUDA
    conf.ncuda = 0;
#endif
    check_address_space(conf.ncpus);
    if (lt_ok())
        started.bus_cache = lt_bus_cache_open();
    if (!lt_ok())
        return;

    const int status = start_with_streams(&conf, options->streams);
    if (status == 0) {
        lt_bus_cache_keep(started.bus_cache);
    } else {
        lt_bus_cache_close(started.bus_cache);
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU did not start: %s", strerror(-status));
    }
}

bool lt_starpu_hold(const lattask_runtime_options *options)
{
    (void)pthread_mutex_lock(&started.lock);
    const bool ours = started.holders > 0 || !starpu_is_initialized();
    if (ours && started.holders == 0)
        start_starpu(options);
    const bool held = ours && lt_ok();
    started.holders += held;
    (void)pthread_mutex_unlock(&started.lock);
    return held;
}

void lt_starpu_release(void)
{
    (void)pthread_mutex_lock(&started.lock);
    if (--started.holders == 0) {
        starpu_shutdown();
        lt_bus_cache_close(started.bus_cache);
    }
    (void)pthread_mutex_unlock(&started.lock);
}
