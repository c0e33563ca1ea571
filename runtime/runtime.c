/* Starting and stopping StarPU. */
#include "runtime/runtime.h"

#include "runtime/bus_cache.h"
#include "runtime/error.h"
#include "runtime/policy.h"
#include "runtime/task.h"

#include <starpu.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct starpu_sched_policy *find_policy(const char *name)
{
    if (name == NULL || name[0] == '\0' || strcmp(name, lt_home_policy.policy_name) == 0)
        return &lt_home_policy;
    char known[1024] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        if (strcmp(name, (*policy)->policy_name) == 0)
            return *policy;
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", (*policy)->policy_name);
    }
    lt_fail(LATTASK_ERROR_ARGUMENT, "there is no scheduler \"%s\"; there are %s%s", name,
            lt_home_policy.policy_name, known);
    return NULL;
}

/* StarPU lets STARPU_SCHED beat a policy that it is handed, so the variable is hidden while it starts. */
static int start_with_policy(struct starpu_conf *conf)
{
    const char *variable = getenv("STARPU_SCHED");
    char *saved = variable != NULL ? strdup(variable) : NULL;
    (void)unsetenv("STARPU_SCHED");
    const int status = starpu_init(conf);
    if (saved != NULL)
        (void)setenv("STARPU_SCHED", saved, 1);
    free(saved);
    return status;
}

static void start_starpu(lattask_runtime *runtime, const lattask_runtime_options *options)
{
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
    if (lt_ok())
        runtime->bus_cache = lt_bus_cache_open();
    if (!lt_ok())
        return;

    const int status = start_with_policy(&conf);
    runtime->owns_starpu = status == 0;
    if (runtime->owns_starpu)
        lt_bus_cache_keep(runtime->bus_cache);
    else
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU did not start: %s", strerror(-status));
}

static bool check_options(const lattask_runtime_options *options)
{
    return LT_REQUIRE(options->devices <= LATTASK_DEVICES_GPU, "unknown devices %u", options->devices) &&
           LT_REQUIRE(options->simd <= LATTASK_SIMD_AVX512, "unknown SIMD width %u", options->simd) &&
           LT_REQUIRE(options->threads >= 0 && options->threads <= STARPU_MAXCPUS,
                      "threads is %d, but this StarPU takes 1 to %d", options->threads, STARPU_MAXCPUS);
}

static void describe(lattask_runtime *runtime)
{
    const struct starpu_sched_policy *policy = starpu_sched_get_sched_policy();
    const struct lt_machine *machine = &runtime->machine;
    runtime->tiles_stay_home = policy == &lt_home_policy || starpu_memory_nodes_get_count() == 1;
    runtime->info = (lattask_runtime_info){
        .cpu_workers = machine->cpu_workers,
        .gpu_workers = machine->gpu_workers,
        .scheduler = policy->policy_name != NULL ? policy->policy_name : "unnamed",
        .simd = lt_simd_name(machine->simd),
        .gpu_name = machine->gpu_name,
        .cache_bytes = machine->cache_bytes,
    };
}

lattask_status lattask_start(const lattask_runtime_options *options, lattask_runtime **runtime)
{
    lattask_runtime_options chosen = LATTASK_RUNTIME_OPTIONS;
    if (!LT_GIVEN(runtime))
        return lt_finish();
    *runtime = NULL;
    if (!lt_take_options(&chosen, options) || !check_options(&chosen))
        return lt_finish();
    lattask_runtime *started = lt_allocate(1, sizeof *started, "the runtime");
    if (started == NULL)
        return lt_finish();
    started->devices = chosen.devices;
    started->fuse = chosen.fuse;

    if (!starpu_is_initialized())
        start_starpu(started, &chosen);
    if (lt_ok())
        lt_machine_discover(&started->machine, &chosen);
    if (!lt_ok()) {
        lattask_stop(started);
        return lt_finish();
    }
    starpu_malloc_set_align(128); /* so that no SIMD vector straddles cache lines */
    describe(started);
    *runtime = started;
    return LATTASK_OK;
}

void lattask_stop(lattask_runtime *runtime)
{
    if (runtime == NULL)
        return;
    lt_tasks_drain(runtime);
    if (runtime->owns_starpu)
        starpu_shutdown();
    lt_bus_cache_close(runtime->bus_cache);
    lt_machine_forget(&runtime->machine);
    free(runtime);
}

const lattask_runtime_info *lattask_runtime_describe(const lattask_runtime *runtime)
{
    return &runtime->info;
}
