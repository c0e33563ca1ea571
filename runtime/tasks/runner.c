#include "runtime/tasks/runner.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu.h"
#include "runtime/tasks/replay.h"
#include "runtime/tasks/tuner.h"

#include <starpu.h>

#include <stdlib.h>

void lt_runner_open(struct lt_runner *runner, const struct lt_machine *machine, bool tunes)
{
    *runner = (struct lt_runner){.machine = machine};
    if (machine->streams > 1)
        runner->recordings =
            lt_allocate(STARPU_NMAXWORKERS, sizeof(struct lt_recordings *), "a list of workers");
    if (tunes && !LT_SIMULATED)
        runner->tuner = lt_tuner_open(machine);
}

void lt_runner_close(struct lt_runner *runner)
{
#ifdef LT_HAVE_CUDA
    for (int worker = 0; runner->recordings != NULL && worker < STARPU_NMAXWORKERS; worker++)
        lt_replay_forget(runner->recordings[worker]);
#endif
    free(runner->recordings);
    lt_tuner_close(runner->tuner);
}

static char *memory_of(void *buffer)
{
    return (char *)STARPU_VARIABLE_GET_PTR(buffer); // NOLINT(performance-no-int-to-ptr)
}

static void bind_steps(struct lt_step *steps, void *buffers[], void *stream)
{
    for (struct lt_step *step = steps; step != NULL; step = step->next) {
        for (const struct lt_binding *binding = step->bindings;
             binding < step->bindings + step->binding_count; binding++)
            *binding->slot = memory_of(buffers[binding->buffer]) + binding->offset;
        step->launch.stream = stream;
    }
}

void lt_run_on_cpu(struct lt_runner *runner, struct lt_step *steps, void *buffers[])
{
    bind_steps(steps, buffers, NULL);
    for (; steps != NULL && !runner->interrupted; steps = steps->next)
        lt_tuner_run(runner->tuner, steps);
}

#ifdef LT_HAVE_CUDA
void lt_run_on_gpu(struct lt_runner *runner, struct lt_step *steps, void *buffers[])
{
    struct lt_recordings **recordings =
        runner->recordings != NULL ? &runner->recordings[starpu_worker_get_id()] : NULL;
    (void)lt_gpu_failure(); /* what others left behind */
    bind_steps(steps, buffers, lt_gpu_stream());
    while (steps != NULL && !runner->interrupted) {
        if (recordings == NULL || !lt_replay(recordings, &runner->machine->gpu, &steps)) {
            lt_tuner_run(runner->tuner, steps);
            steps = steps->next;
        }
    }
    const char *failure = lt_gpu_failure();
    if (failure != NULL)
        runner->device_failure = failure;
}
#endif

bool lt_require_running(const struct lt_runner *runner)
{
    if (runner->interrupted)
        lt_fail(LATTASK_ERROR_INTERRUPTED, "the work was interrupted");
    return lt_ok();
}
