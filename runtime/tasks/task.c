#include "runtime/tasks/task.h"

#include "runtime/base/error.h"
#include "runtime/lattice/guest.h"
#include "runtime/machine/gpu.h"
#include "runtime/tasks/replay.h"
#include "runtime/tasks/trace.h"
#include "runtime/tasks/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFERS = 2 * LT_MAX_BINDINGS, MAX_STEPS = 1024, MAX_STEPS_AHEAD = 16384 };

/* A long task hides the 30 to 60 microseconds that a GPU idles between two, but starts only once it is all
 * submitted. So the first on an idle machine is short, and each covers the submission of a longer one. */
static const double shortest_seconds = 0.5e-3, longest_seconds = 30e-3, growth = 8;

struct lt_task {
    lattask_task_info described; /* first, for policies and the cost model */
    lattask_runtime *runtime;
    struct starpu_codelet *codelet;
    struct lt_step *first, *last;
    double buffer_bytes;
    int buffers;
    starpu_data_handle_t handles[MAX_BUFFERS];
    enum starpu_data_access_mode modes[MAX_BUFFERS];
    bool untouched[MAX_BUFFERS];
};

struct lt_named_codelet {
    struct lt_named_codelet *next;
    struct starpu_codelet codelet;
};

enum starpu_data_access_mode lt_starpu_mode(enum lattask_access access)
{
    static const enum starpu_data_access_mode modes[] = {
        [LATTASK_READ] = STARPU_R, [LATTASK_WRITE] = STARPU_W, [LATTASK_UPDATE] = STARPU_RW};
    return modes[access];
}

static char *memory_of(void *buffer)
{
    return (char *)STARPU_VARIABLE_GET_PTR(buffer); // NOLINT(performance-no-int-to-ptr)
}

static void bind_steps(void *buffers[], const struct lt_task *task, void *stream)
{
    for (struct lt_step *step = task->first; step != NULL; step = step->next) {
        for (const struct lt_binding *binding = step->bindings;
             binding < step->bindings + step->binding_count; binding++)
            *binding->slot = memory_of(buffers[binding->buffer]) + binding->offset;
        step->launch.stream = stream;
    }
}

static void run_steps(const struct lt_task *task)
{
    for (struct lt_step *step = task->first; step != NULL && !task->runtime->interrupted; step = step->next)
        lt_tuner_run(task->runtime->tuner, step);
}

static void run_on_cpu(void *buffers[], void *argument)
{
    const struct lt_task *task = argument;
    for (int buffer = 0; buffer < task->buffers; buffer++)
        if (task->untouched[buffer])
            lt_prefer_huge_pages(memory_of(buffers[buffer]), STARPU_VARIABLE_GET_ELEMSIZE(buffers[buffer]));
    bind_steps(buffers, task, NULL);
    run_steps(task);
}

#ifdef LT_HAVE_CUDA
static void run_on_gpu(void *buffers[], void *argument)
{
    const struct lt_task *task = argument;
    lattask_runtime *runtime = task->runtime;
    (void)lt_gpu_failure(); /* what others left behind */
    bind_steps(buffers, task, lt_gpu_stream());
    if (runtime->recordings != NULL)
        lt_replay_run(&runtime->recordings[starpu_worker_get_id()], runtime, task->first);
    else
        run_steps(task);
    const char *failure = lt_gpu_failure();
    if (failure != NULL)
        runtime->device_failure = failure;
}
#endif

static uint32_t allowed_workers(const lattask_runtime *runtime)
{
    if (runtime->machine.gpus == 0)
        return STARPU_CPU;
    return runtime->devices == LATTASK_DEVICES_GPU ? STARPU_CUDA : STARPU_CPU | STARPU_CUDA;
}

/* Each operation has its own StarPU codelet, so that policies, statistics and traces can tell them apart. */
static struct starpu_codelet *codelet_named(lattask_runtime *runtime, const char *name)
{
    for (struct lt_named_codelet *known = runtime->codelets; known != NULL; known = known->next)
        if (strcmp(known->codelet.name, name) == 0)
            return &known->codelet;
    struct lt_named_codelet *added = lt_allocate(1, sizeof *added, "a codelet");
    if (added == NULL)
        return NULL;
    added->codelet = (struct starpu_codelet){
        .name = name,
        .where = allowed_workers(runtime),
        .cpu_funcs = {run_on_cpu},
        .cuda_funcs = {LT_SIMULATED ? run_on_cpu : LT_IF_CUDA(run_on_gpu)}, /* a simulation calls neither */
        .cuda_flags = {STARPU_CUDA_ASYNC},
        .nbuffers = STARPU_VARIABLE_NBUFFERS,
        .model = &lt_cost_model,
    };
    (void)pthread_mutex_lock(&runtime->lock);
    added->next = runtime->codelets;
    runtime->codelets = added;
    (void)pthread_mutex_unlock(&runtime->lock);
    return &added->codelet;
}

int lt_task_home(const struct starpu_task *task)
{
    if (task->cl == NULL || task->cl->model != &lt_cost_model)
        return lt_guest_home(task);
    return ((const struct lt_task *)task->cl_arg)->described.home;
}

static void free_steps(void *argument)
{
    struct lt_task *task = argument;
    for (struct lt_step *step = task->first, *next; step != NULL; step = next) {
        next = step->next;
        free(step);
    }
    task->first = NULL;
    task->runtime->queued_steps -= task->described.steps;
}

static bool attach_buffers(struct starpu_task *task, const struct lt_task *ours)
{
    const size_t count = (size_t)ours->buffers;
    if (count > STARPU_NMAXBUFS) { /* StarPU frees these two with the task */
        task->dyn_handles = calloc(count, sizeof(starpu_data_handle_t));
        task->dyn_modes = calloc(count, sizeof *task->dyn_modes);
        if (task->dyn_handles == NULL || task->dyn_modes == NULL)
            return false;
    }
    task->nbuffers = ours->buffers;
    memcpy(task->dyn_handles ? task->dyn_handles : task->handles, ours->handles,
           count * sizeof(starpu_data_handle_t));
    memcpy(task->dyn_modes ? task->dyn_modes : task->modes, ours->modes, count * sizeof *ours->modes);
    return true;
}

void lt_tasks_count(lattask_runtime *runtime, struct starpu_task *task, const lattask_task_info *description,
                    const char *name)
{
    (void)pthread_mutex_lock(&runtime->lock);
    runtime->info.tasks++;
    runtime->info.flops += description->flops;
    runtime->info.bytes += description->bytes;
    lt_trace_task(runtime, task, description, name);
    (void)pthread_mutex_unlock(&runtime->lock);
}

static bool starpu_traces(void)
{
#ifdef STARPU_USE_FXT
    return starpu_fxt_is_enabled();
#else
    return false;
#endif
}

/* StarPU's own traces show one more than the tile as the tag, and take the iteration from a stack that
 * threads would share. */
static int submit(lattask_runtime *runtime, struct starpu_task *task, const struct lt_task *ours)
{
    lt_tasks_count(runtime, task, &ours->described, ours->first->name);
    if (!starpu_traces() || ours->described.iteration < 0)
        return starpu_task_submit(task);
    (void)pthread_mutex_lock(&runtime->lock);
    starpu_iteration_push((unsigned long)ours->described.iteration);
    const int status = starpu_task_submit(task);
    starpu_iteration_pop();
    (void)pthread_mutex_unlock(&runtime->lock);
    return status;
}

void lt_tasks_flush(lattask_runtime *runtime)
{
    struct lt_submitter *submitter = lt_submitter(runtime);
    struct lt_task *ours = submitter->open_task;
    if (ours == NULL)
        return;
    submitter->open_task = NULL;
    runtime->queued_steps += ours->described.steps;

    struct starpu_task *task = starpu_task_create();
    task->cl = ours->codelet;
    task->cl_arg = ours;
    task->cl_arg_size = sizeof *ours;
    task->cl_arg_free = 1;
    task->tag_id = (starpu_tag_t)ours->described.tile + 1;
    task->callback_func = free_steps;
    task->callback_arg = ours;
    task->flops = ours->described.flops;
    task->priority = ours->first->is_urgent;
    if (runtime->lost_a_task || !attach_buffers(task, ours) || submit(runtime, task, ours) != 0) {
        runtime->lost_a_task = true;
        free_steps(ours);
        task->destroy = 0;
        starpu_task_destroy(task);
    }
    if (runtime->queued_steps > MAX_STEPS_AHEAD) /* each holds a few kilobytes */
        (void)starpu_task_wait_for_n_submitted((unsigned)starpu_task_nsubmitted() / 2);
}

bool lt_tasks_hand_over(lattask_runtime *runtime)
{
    lt_tasks_flush(runtime);
    if (runtime->lost_a_task)
        lt_fail(LATTASK_ERROR_MEMORY,
                "out of host memory: a task could not be submitted, so the runtime must stop");
    return lt_ok();
}

/* A task reads a buffer only if its first step to touch it does, and only what was ever written. */
static int buffer_for(struct lt_task *task, const struct lt_binding *binding, int earlier_buffers)
{
    int buffer = 0;
    while (buffer < task->buffers && task->handles[buffer] != binding->data->handle)
        buffer++;
    if (buffer == task->buffers) {
        task->handles[task->buffers++] = binding->data->handle;
        task->buffer_bytes += (double)binding->data->bytes;
        lt_data_count_task(task->runtime, binding->data, binding->access & LATTASK_WRITE);
    }
    if (buffer >= earlier_buffers && (binding->access & LATTASK_READ) && binding->data->written)
        task->modes[buffer] |= STARPU_R;
    if ((binding->access & LATTASK_WRITE) || !binding->data->written)
        task->modes[buffer] |= STARPU_W;
    task->untouched[buffer] = task->untouched[buffer] || !binding->data->written;
    return buffer;
}

static void append(struct lt_task *task, struct lt_step *step)
{
    const int earlier_buffers = task->buffers;
    for (int i = 0; i < step->binding_count; i++)
        step->bindings[i].buffer = buffer_for(task, &step->bindings[i], earlier_buffers);
    for (int i = 0; i < step->binding_count; i++)
        lt_data_note_written(step->bindings[i].data);
    *(task->last != NULL ? &task->last->next : &task->first) = step;
    task->last = step;
    task->described.steps++;
    task->described.flops += step->flops;
    task->described.bytes += step->bytes;

    const struct lt_machine *machine = &task->runtime->machine;
    task->described.cpu_seconds +=
        lt_predict_seconds(&machine->cpu, step->flops, step->bytes, step->precision);
    if (machine->gpus > 0)
        task->described.gpu_seconds +=
            lt_calibrated_factor(task->runtime->calibration, step->name) *
            lt_predict_seconds(&machine->gpu, step->flops, step->bytes, step->precision);
}

/* Of the step's buffers that are not the task's, which may be NULL. */
static double added_bytes(const struct lt_task *task, const struct lt_step *step)
{
    double bytes = 0;
    for (int i = 0; i < step->binding_count; i++) {
        const struct lt_data *data = step->bindings[i].data;
        bool known = false;
        for (int k = 0; k < i && !known; k++)
            known = step->bindings[k].data == data;
        for (int buffer = 0; task != NULL && buffer < task->buffers && !known; buffer++)
            known = task->handles[buffer] == data->handle;
        bytes += known ? 0 : (double)data->bytes;
    }
    return bytes;
}

/* A task's buffers are all on its GPU at once. Where tiles come and go, they must leave room for the next
 * task's. */
static bool can_join(const struct lt_task *task, const struct lt_step *step)
{
    const struct lt_machine *machine = &task->runtime->machine;
    return task->first->place.lattice == step->place.lattice && task->first->place.tile == step->place.tile &&
           task->buffers + step->binding_count <= MAX_BUFFERS &&
           (!machine->spills || task->buffer_bytes + added_bytes(task, step) <= lt_gpu_capacity(machine) / 2);
}

static void require_fit(const struct lt_machine *machine, const struct lt_step *step)
{
    const double bytes = machine->spills ? added_bytes(NULL, step) : 0, room = 0.9 * lt_gpu_capacity(machine);
    if (bytes > room)
        lt_fail(LATTASK_ERROR_MEMORY,
                "out of GPU memory: %s needs %.3g GB for one tile, and %.3g GB are usable; cut the "
                "lattice into more tiles",
                step->name, 1e-9 * bytes, 1e-9 * room);
}

static bool is_full(const struct lt_task *task, double longest)
{
    const lattask_task_info *own = &task->described;
    return !task->runtime->fuse || own->steps == MAX_STEPS ||
           (lt_is_gpu(own->home) ? own->gpu_seconds : own->cpu_seconds) >= longest;
}

static struct lt_task *open_task(struct lt_submitter *submitter, const struct lt_step *step)
{
    struct lt_task *task = submitter->open_task = lt_allocate(1, sizeof *task, "a task");
    if (task == NULL)
        return NULL;
    const int home = step->place.home,
              stream = lt_is_gpu(home) ? submitter->lane % submitter->runtime->machine.streams : 0;
    task->described =
        (lattask_task_info){step->place.tile, home + stream, .iteration = submitter->scope.iteration - 1};
    task->runtime = submitter->runtime;
    const double grown = starpu_task_nsubmitted() > 0 ? growth * submitter->task_seconds : 0;
    submitter->task_seconds = fmax(shortest_seconds, fmin(grown, longest_seconds));
    return task;
}

void lt_tasks_add(lattask_runtime *runtime, struct lt_step *step)
{
    if (step == NULL)
        return;
    struct lt_submitter *submitter = lt_submitter(runtime);
    for (int i = 0; i < step->binding_count && lt_require_running(runtime); i++)
        lt_data_expect_at(runtime, step->bindings[i].data, step->place.home);
    if (lt_ok())
        require_fit(&runtime->machine, step);
    if (lt_ok() && submitter->open_task != NULL && !can_join(submitter->open_task, step))
        lt_tasks_flush(runtime);
    struct lt_task *task = submitter->open_task;
    const bool same_kind = task == NULL || strcmp(task->codelet->name, step->name) == 0;
    struct starpu_codelet *codelet = codelet_named(runtime, same_kind ? step->name : "fused");
    if (task == NULL)
        task = open_task(submitter, step);
    if (task == NULL || !lt_ok()) {
        free(step);
        return;
    }
    task->codelet = codelet;
    append(task, step);
    if (is_full(task, submitter->task_seconds))
        lt_tasks_flush(runtime);
}

void lt_tasks_drain(lattask_runtime *runtime)
{
    lt_tasks_flush(runtime);
    lt_data_settle(runtime);
    if (runtime->info.tasks > 0)
        (void)starpu_task_wait_for_all();
#ifdef LT_HAVE_CUDA
    for (int worker = 0; runtime->recordings != NULL && worker < STARPU_NMAXWORKERS; worker++)
        lt_replay_forget(runtime->recordings[worker]);
#endif
    free(runtime->recordings);
    while (runtime->codelets != NULL) {
        struct lt_named_codelet *next = runtime->codelets->next;
        free(runtime->codelets);
        runtime->codelets = next;
    }
}
