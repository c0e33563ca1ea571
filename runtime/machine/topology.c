#include "runtime/machine/topology.h"

#include "runtime/base/error.h"

#include <starpu.h>

#include <stdlib.h>

static bool workers_are_pinned;

hwloc_topology_t lt_topology_load(void)
{
    hwloc_topology_t topology = NULL;
    const char *const file = lt_nonempty_variable("STARPU_HWLOC_INPUT");
    if (hwloc_topology_init(&topology) == 0 &&
        (file == NULL || hwloc_topology_set_xml(topology, file) == 0) &&
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM) == 0 &&
        hwloc_topology_load(topology) == 0)
        return topology;
    if (topology != NULL)
        hwloc_topology_destroy(topology);
    lt_fail(LATTASK_ERROR_DEVICE, "hwloc cannot read the machine's topology%s%s",
            file != NULL ? " from " : "", file != NULL ? file : "");
    return NULL;
}

int lt_core_depth(hwloc_topology_t topology)
{
    return hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
}

int lt_core_count(hwloc_topology_t topology)
{
    return (int)hwloc_get_nbobjs_by_depth(topology, lt_core_depth(topology));
}

static bool user_places_workers(void)
{
    static const char *const variables[] = {"STARPU_WORKERS_CPUID", "STARPU_WORKERS_COREID",
                                            "STARPU_NTHREADS_PER_CORE"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (getenv(variables[i]) != NULL)
            return true;
    return starpu_getenv_number("STARPU_WORKERS_GETBIND") == 0;
}

/* The calling thread's, for hwloc_bitmap_free(); NULL where it cannot be had. */
static hwloc_bitmap_t own_binding(hwloc_topology_t topology)
{
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    if (binding != NULL && hwloc_get_cpubind(topology, binding, HWLOC_CPUBIND_THREAD) == 0)
        return binding;
    hwloc_bitmap_free(binding);
    return NULL;
}

/* The first hardware thread of each core that the calling thread may run on, by hwloc's logical number. */
static int list_cores(hwloc_topology_t topology, unsigned threads[STARPU_NMAXWORKERS])
{
    hwloc_bitmap_t binding = own_binding(topology);
    if (binding == NULL)
        return 0;
    int count = 0;
    hwloc_obj_t thread = NULL, last_core = NULL;
    while (count < STARPU_NMAXWORKERS &&
           (thread = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, thread))) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_depth(topology, lt_core_depth(topology), thread);
        if (core != last_core && hwloc_bitmap_isset(binding, thread->os_index)) {
            threads[count++] = thread->logical_index;
            last_core = core;
        }
    }
    hwloc_bitmap_free(binding);
    return count;
}

/* StarPU's own choice drops a binding whose threads are not consecutive, and takes the whole machine. */
bool lt_place_workers(struct starpu_conf *conf, struct lt_environment *environment, hwloc_topology_t topology)
{
    workers_are_pinned = false;
    const int cores = user_places_workers() ? 0 : list_cores(topology, conf->workers_bindid);
    if (cores == 0)
        return false;
    conf->use_explicit_workers_bindid = 1;
    for (int i = cores; i < STARPU_NMAXWORKERS; i++)
        conf->workers_bindid[i] = conf->workers_bindid[i - cores];
    if (conf->ncpus < 0)
        conf->ncpus = cores > conf->ncuda ? cores - conf->ncuda : 0;
    const bool fill = conf->ncpus + conf->ncuda == cores;
    if (!fill)
        lt_environment_offer(environment, "STARPU_WORKERS_NOBIND", 1);
    workers_are_pinned = fill && starpu_getenv_number("STARPU_WORKERS_NOBIND") <= 0;
    return workers_are_pinned;
}

hwloc_topology_t lt_topology_of_starpu(void)
{
#ifdef STARPU_SIMGRID
    return NULL;
#else
    return starpu_get_hwloc_topology();
#endif
}

hwloc_obj_t lt_core_of(int worker)
{
#ifdef STARPU_SIMGRID
    (void)worker;
    return NULL;
#else
    return starpu_worker_get_hwloc_obj(worker);
#endif
}

static void loosen(void *binding)
{
    hwloc_obj_t near = lt_core_of(starpu_worker_get_id());
    if (near == NULL)
        return;
    (void)hwloc_set_cpubind(lt_topology_of_starpu(), near->cpuset,
                            HWLOC_CPUBIND_THREAD); /* to start from there */
    while (near->memory_arity == 0 && near->parent != NULL)
        near = near->parent;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (cpus != NULL && hwloc_bitmap_and(cpus, near->cpuset, binding) == 0)
        (void)hwloc_set_cpubind(lt_topology_of_starpu(), cpus, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(cpus);
}

void lt_loosen_gpu_threads(void)
{
    hwloc_bitmap_t binding = starpu_cuda_worker_get_count() > 0 ? own_binding(lt_topology_of_starpu()) : NULL;
    if (binding != NULL)
        starpu_execute_on_each_worker(loosen, binding, STARPU_CUDA);
    hwloc_bitmap_free(binding);
}

static void leave_core(hwloc_bitmap_t cpus, int worker)
{
    hwloc_topology_t topology = lt_topology_of_starpu();
    hwloc_obj_t place = lt_core_of(worker);
    hwloc_obj_t core =
        place != NULL ? hwloc_get_ancestor_obj_by_depth(topology, lt_core_depth(topology), place) : NULL;
    if (place != NULL)
        (void)hwloc_bitmap_andnot(cpus, cpus, (core != NULL ? core : place)->cpuset);
}

hwloc_bitmap_t lt_keep_off_cores(const int *gpus, int gpu_count, const int *busy, int busy_count)
{
    hwloc_topology_t topology = lt_topology_of_starpu();
    hwloc_bitmap_t before = workers_are_pinned && gpu_count > 0 ? own_binding(topology) : NULL;
    hwloc_bitmap_t cpus = before != NULL ? hwloc_bitmap_dup(before) : NULL;
    if (cpus == NULL)
        return before;
    for (int i = 0; i < gpu_count + busy_count; i++)
        leave_core(cpus, i < gpu_count ? gpus[i] : busy[i - gpu_count]);
    if (hwloc_bitmap_weight(cpus) > 2 * gpu_count) {
        lt_loosen_gpu_threads();
        (void)hwloc_set_cpubind(topology, cpus, HWLOC_CPUBIND_THREAD);
    }
    hwloc_bitmap_free(cpus);
    return before;
}

void lt_restore_binding(hwloc_bitmap_t binding)
{
    if (binding != NULL)
        (void)hwloc_set_cpubind(lt_topology_of_starpu(), binding, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(binding);
}
