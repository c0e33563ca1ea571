#include "runtime/machine/startup.h"

#include "runtime/base/error.h"
#include "runtime/base/process_limits.h"
#include "runtime/machine/bus_folder.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/machine/machine.h"
#include "runtime/machine/topology.h"
#include "runtime/ranks/ranks.h"
#include "runtime/tasks/policy.h"

#include <starpu.h>

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    int holders;
    struct lt_bus_folder bus_folder;
} started = {.lock = PTHREAD_MUTEX_INITIALIZER};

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

static struct starpu_sched_policy *find_policy(const char *name)
{
    if (name == NULL || name[0] == '\0' || strcmp(name, lt_home_policy.policy_name) == 0)
        return &lt_home_policy;
    if (strchr(name, '/') != NULL)
        return load_policy(name);
    char known[1024] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        if (strcmp(name, (*policy)->policy_name) == 0)
            return lt_with_naps(*policy);
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", (*policy)->policy_name);
    }
    lt_fail(LATTASK_ERROR_ARGUMENT,
            "there is no scheduler \"%s\"; there are %s%s, and paths such as ./mine.so", name,
            lt_home_policy.policy_name, known);
    return NULL;
}

static void cap_gpu_memory(struct lt_environment *environment, double bytes)
{
    char mebibytes[32];
    (void)snprintf(mebibytes, sizeof mebibytes, "%.0f", fmax(1, floor(bytes / 0x1p20)));
    lt_environment_set(environment, "STARPU_LIMIT_CUDA_MEM", mebibytes);
}

/* StarPU takes small buffers out of chunks of 32 MiB, on the host too once it has had a GPU. In a small
 * memory it would wait for ever for a chunk, where the buffer itself fits. */
static void suit_small_memories(struct lt_environment *environment)
{
    static const char *const limits[] = {"STARPU_LIMIT_CUDA_MEM", "STARPU_LIMIT_CPU_MEM",
                                         "STARPU_LIMIT_CPU_NUMA_MEM"};
    const long small_mebibytes = 4096;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const char *const limit = getenv(limits[i]);
        if (limit != NULL && strtol(limit, NULL, 10) < small_mebibytes)
            lt_environment_offer(environment, "STARPU_SUBALLOCATOR", 0);
    }
}

/* The workers keep to the cores that their starter is bound to. The thread for MPI gets one where there are
 * several. */
static void take_cores(struct starpu_conf *conf, struct lt_environment *environment,
                       const struct lt_share *share)
{
    enum { CORES_TO_SPARE_ONE = 4 };
    (void)sched_setaffinity(0, sizeof share->cpus, &share->cpus);
    if (share->cores == 0)
        lt_environment_offer(environment, "STARPU_WORKERS_NOBIND", 1);
    if (share->cores == 0 && conf->ncpus < 0)
        conf->ncpus = 1;
    if (share->cores < CORES_TO_SPARE_ONE || conf->ncpus >= 0)
        lt_environment_offer(environment, "STARPU_MPI_NOBIND", 1);
    else if (conf->reserve_ncpus < 0)
        conf->reserve_ncpus = 1;
}

/* A simulation touches no field, so the host's copies may be larger than its memory. */
static int map_untouched(unsigned node, void **memory, size_t bytes, int flags)
{
    (void)node, (void)flags;
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return *memory == MAP_FAILED ? -ENOMEM : 0;
}

static int unmap(unsigned node, void *memory, size_t bytes, int flags)
{
    (void)node, (void)flags;
    return munmap(memory, bytes);
}

/* StarPU aborts where it cannot make a thread. glibc may reserve a heap for each, beside its stack. */
static void check_address_space(int cpu_workers)
{
    const double each = 72 << 20, free_bytes = lt_free_address_space();
    const double threads = cpu_workers > 0 ? cpu_workers : (double)sysconf(_SC_NPROCESSORS_ONLN);
    if (free_bytes < (threads + 1) * each)
        lt_fail(LATTASK_ERROR_MEMORY,
                "out of address space: %.0f workers need %.0f MB, and `ulimit -v` leaves %.0f MB", threads,
                1e-6 * (threads + 1) * each, 1e-6 * free_bytes);
}

/* A simulation has none of this: its workers and buses are in the user's files. Returns whether the workers
 * are pinned. */
static bool prepare_hardware(struct starpu_conf *conf, struct lt_environment *environment,
                             const struct lt_share *share)
{
    hwloc_topology_t topology = lt_ok() ? lt_topology_load() : NULL;
    if (topology == NULL)
        return false;
    lt_choose_gpus(conf, share);
    if (share->is_part)
        take_cores(conf, environment, share);
    const bool pinned = lt_place_workers(conf, environment, topology);
    check_address_space(conf->ncpus);
    if (lt_ok()) {
        struct lt_bus bus;
        lt_bus_measure(&bus, conf, topology);
        lt_bus_folder_make(&started.bus_folder, &bus, environment);
    }
    conf->bus_calibrate = 0;
    lt_environment_offer(environment, "STARPU_SILENT", 1);
    hwloc_topology_destroy(topology);
    return pinned;
}

static void shun_unused_gpu(void *unused)
{
    (void)unused;
    lt_gpu_shun_unused();
}

static void start_starpu(const lattask_runtime_options *options, const struct lt_share *share,
                         struct lt_environment *environment)
{
    lt_environment_check();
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
#if !defined(LT_HAVE_CUDA) && !defined(STARPU_SIMGRID)
    conf.ncuda = 0;
#endif
    lt_environment_set(environment, "STARPU_SCHED",
                       NULL); /* which would beat the policy that StarPU is handed */
    lt_environment_offer(environment, "STARPU_NWORKER_PER_CUDA", options->streams);
    if (options->gpu_bytes > 0)
        cap_gpu_memory(environment, options->gpu_bytes);
    suit_small_memories(environment);
    conf.will_use_mpi = share->is_part && !options->ranks_apart;
    const bool pinned = !LT_SIMULATED && prepare_hardware(&conf, environment, share);
    if (LT_SIMULATED)
        starpu_malloc_set_hooks(map_untouched, unmap);
    const int status = lt_ok() ? starpu_init(&conf) : 0;
    if (status != 0)
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU did not start: %s", strerror(-status));
    if (!lt_ok()) {
        lt_bus_folder_remove(&started.bus_folder);
        return;
    }
    lt_bus_folder_clear(&started.bus_folder);
    if (pinned)
        lt_loosen_gpu_threads();
    if (lt_gpu_note_workers())
        starpu_execute_on_each_worker(shun_unused_gpu, NULL, STARPU_CPU);
}

bool lt_starpu_hold(lattask_runtime *runtime, const lattask_runtime_options *options,
                    const struct lt_share *share)
{
    struct lt_environment environment = {0};
    cpu_set_t binding;
    const bool rebinds = share->is_part && sched_getaffinity(0, sizeof binding, &binding) == 0;
    (void)pthread_mutex_lock(&started.lock);
    const bool ours = started.holders > 0 || (LT_SIMULATED || !starpu_is_initialized());
    if (ours && started.holders == 0)
        start_starpu(options, share, &environment);
    else
        (void)lt_gpu_note_workers();
    const bool held = ours && lt_ok();
    started.holders += held;
    lt_ranks_join(runtime, options->ranks_apart ? NULL : options->communicator);
    lt_environment_restore(&environment);
    (void)pthread_mutex_unlock(&started.lock);
    if (rebinds)
        (void)sched_setaffinity(0, sizeof binding, &binding);
    return held;
}

void lt_starpu_release(void)
{
    (void)pthread_mutex_lock(&started.lock);
    if (--started.holders == 0) {
        lt_gpu_shun_unused();
        starpu_shutdown();
        lt_bus_folder_remove(&started.bus_folder);
    }
    (void)pthread_mutex_unlock(&started.lock);
}
