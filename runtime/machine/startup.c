#include "runtime/machine/startup.h"

#include "runtime/base/error.h"
#include "runtime/base/process_limits.h"
#include "runtime/base/simulation.h"
#include "runtime/machine/bus_folder.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/machine/topology.h"

#include <starpu.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct lt_bus_folder bus_folder;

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
        lt_bus_folder_make(&bus_folder, &bus, environment);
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

void lt_starpu_start(const lattask_runtime_options *options, struct starpu_sched_policy *policy,
                     const struct lt_share *share, struct lt_environment *environment)
{
    lt_environment_check();
    if (!lt_ok())
        return;
    struct starpu_conf conf;
    (void)starpu_conf_init(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.sched_policy = policy;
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
    conf.will_use_mpi = share->is_part && options->group_size != 1;
    const bool pinned = !LT_SIMULATED && prepare_hardware(&conf, environment, share);
    if (LT_SIMULATED)
        starpu_malloc_set_hooks(map_untouched, unmap);
    const int status = lt_ok() ? starpu_init(&conf) : 0;
    if (status != 0)
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU did not start: %s", strerror(-status));
    if (!lt_ok()) {
        lt_bus_folder_remove(&bus_folder);
        return;
    }
    lt_bus_folder_clear(&bus_folder);
    if (pinned)
        lt_loosen_gpu_threads();
    if (!LT_SIMULATED && conf.ncuda > 0)
        starpu_execute_on_each_worker(shun_unused_gpu, NULL, STARPU_CPU);
}

void lt_starpu_stop(void)
{
    lt_gpu_shun_unused();
    starpu_shutdown();
    lt_bus_folder_remove(&bus_folder);
}
