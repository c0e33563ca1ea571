/* What users may ask of a runtime: its workers and memories, their speed, and what they have done. */
#include <lattask/machine.h>

#include "runtime/base/error.h"
#include "runtime/instance/runtime.h"
#include "runtime/machine/bandwidth.h"
#include "runtime/tasks/trace.h"

#include <starpu.h>

const lattask_runtime_info *lattask_runtime_describe(const lattask_runtime *runtime)
{
    return &runtime->info;
}

bool lattask_worker_describe(const lattask_runtime *runtime, int worker, lattask_worker *description)
{
    if (runtime == NULL || description == NULL || worker < 0 || worker >= (int)starpu_worker_get_count())
        return false;
    const struct lt_rates *rates = lt_is_gpu(worker) ? &runtime->machine.gpu : &runtime->machine.cpu;
    const lattask_worker whole = {.is_gpu = lt_is_gpu(worker),
                                  .device = starpu_worker_get_devid(worker),
                                  .memory = (int)lt_memory_of(worker),
                                  .numa_node = lt_numa_node_of(worker),
                                  .bytes_per_second = rates->bytes,
                                  .flops_per_second = rates->double_flops};
    return lt_give_description(description, &whole, sizeof whole);
}

static bool is_memory(int memory)
{
    return memory >= 0 && memory < (int)starpu_memory_nodes_get_count();
}

bool lattask_memory_describe(const lattask_runtime *runtime, int memory, lattask_memory *description)
{
    if (runtime == NULL || description == NULL || !is_memory(memory))
        return false;
    const struct lt_memory_node *own = &runtime->machine.memories[memory];
    const double most = runtime->machine.host_capacity;
    const lattask_memory whole = {.is_gpu = own->on_gpu,
                                  .bytes = own->on_gpu || own->capacity < most ? own->capacity : most};
    return lt_give_description(description, &whole, sizeof whole);
}

double lattask_bus_bytes_per_second(const lattask_runtime *runtime, int from, int to)
{
    if (runtime == NULL || !is_memory(from) || !is_memory(to) || from == to)
        return 0;
    return 1e6 * starpu_transfer_bandwidth((unsigned)from, (unsigned)to);
}

lattask_status lattask_measure_bandwidth(lattask_runtime *runtime, lattask_devices devices,
                                         double *gigabytes_per_second)
{
    if (!LT_GIVEN(runtime) || !LT_GIVEN(gigabytes_per_second) ||
        !LT_REQUIRE(!LT_SIMULATED, "a simulation measures nothing"))
        return lt_finish();
    lt_tasks_wait(&runtime->tasks);
    *gigabytes_per_second = 1e-9 * lt_measure_bandwidth(&runtime->machine, devices);
    return lt_finish();
}

lattask_status lattask_calibrate(lattask_runtime *runtime, const char *codelet, double factor)
{
    if (LT_GIVEN(runtime) && LT_GIVEN(codelet) && lt_require_range("the factor", factor, 1e-3, 1e3))
        lt_calibrate(&runtime->tasks.calibration, codelet, factor);
    return lt_finish();
}

lattask_status lattask_trace_take(lattask_runtime *runtime, lattask_trace **trace)
{
    if (!LT_GIVEN(trace))
        return lt_finish();
    *trace = NULL;
    if (LT_GIVEN(runtime) &&
        LT_REQUIRE(runtime->tasks.tracer != NULL, "the runtime was started without `trace`")) {
        lt_tasks_wait(&runtime->tasks);
        *trace = lt_trace_take(runtime->tasks.tracer);
    }
    return lt_finish();
}
