#include "runtime/tasks/submission.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/timings.h"
#include "runtime/tasks/residency.h"
#include "runtime/tasks/trace.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is known of a task of an application's codelet. */
struct guest {
    struct lt_backlog *backlog;
    int home;
};

struct lt_named_codelet {
    struct lt_named_codelet *next;
    struct starpu_codelet codelet;
};

/* While the task has its buffers on the host. */
static bool has_closed_gate(const struct lt_task *task)
{
    for (const struct lt_step *step = task->fusion.first; step != NULL; step = step->next)
        if (lt_is_gated_off(&step->launch))
            return true;
    return false;
}

static void run_on_cpu(void *buffers[], void *argument)
{
    struct lt_task *task = argument;
    task->began = starpu_timing_now();
    for (int buffer = 0; buffer < task->fusion.buffers; buffer++)
        if (task->fusion.untouched[buffer])
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            lt_prefer_huge_pages((void *)STARPU_VARIABLE_GET_PTR(buffers[buffer]),
                                 STARPU_VARIABLE_GET_ELEMSIZE(buffers[buffer]));
    lt_run_on_cpu(&task->tasks->runner, task->fusion.first, buffers);
    if (has_closed_gate(task))
        task->began = 0;
}

#ifdef LT_HAVE_CUDA
static void run_on_gpu(void *buffers[], void *argument)
{
    struct lt_task *task = argument;
    task->began = starpu_timing_now();
    struct lt_runner *runner = &task->tasks->runner;
    const struct lt_mail mail = task->mail;
    lt_run_on_gpu(runner, task->fusion.first, buffers);
    if (mail.to != NULL && !runner->interrupted && runner->device_failure == NULL)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        lt_mailbox_fill(mail.to, (const double *)STARPU_VARIABLE_GET_PTR(buffers[mail.buffer]), mail.count,
                        lt_gpu_stream());
    if (task->tasks->memory->spills && task->tasks->machine->follows_homes)
        lt_look_ahead(starpu_worker_get_local_memory_node());
}
#endif

static uint32_t allowed_workers(const struct lt_machine *machine)
{
    if (machine->gpus == 0)
        return STARPU_CPU;
    return machine->devices == LATTASK_DEVICES_GPU ? STARPU_CUDA : STARPU_CPU | STARPU_CUDA;
}

struct starpu_codelet *lt_codelet_named(struct lt_tasks *tasks, const char *name)
{
    for (struct lt_named_codelet *known = tasks->codelets; known != NULL; known = known->next)
        if (strcmp(known->codelet.name, name) == 0)
            return &known->codelet;
    struct lt_named_codelet *added = lt_allocate(1, sizeof *added, "a codelet");
    if (added == NULL)
        return NULL;
    added->codelet = (struct starpu_codelet){
        .name = name,
        .where = allowed_workers(tasks->machine),
        .cpu_funcs = {run_on_cpu},
        .cuda_funcs = {LT_SIMULATED ? run_on_cpu : LT_IF_CUDA(run_on_gpu)}, /* a simulation calls neither */
        .cuda_flags = {STARPU_CUDA_ASYNC},
        .nbuffers = STARPU_VARIABLE_NBUFFERS,
        .model = &lt_cost_model,
    };
    (void)pthread_mutex_lock(&tasks->lock);
    added->next = tasks->codelets;
    tasks->codelets = added;
    (void)pthread_mutex_unlock(&tasks->lock);
    return &added->codelet;
}

void lt_free_codelets(struct lt_tasks *tasks)
{
    while (tasks->codelets != NULL) {
        struct lt_named_codelet *next = tasks->codelets->next;
        free(tasks->codelets);
        tasks->codelets = next;
    }
}

/* What it adds to the time of the workers of its kind, if they share their tasks evenly. */
static int64_t microseconds_of(const struct lt_task *task)
{
    const struct lt_machine *machine = task->tasks->machine;
    const int workers = lt_is_gpu(task->model.described.home) ? machine->gpus : machine->cpu_workers;
    return (int64_t)(1e6 * lt_seconds_at_home(&task->model.described) / workers);
}

/* A GPU's task is launched while the one before it runs. Several streams would spoil each other's times. */
static void note_time(const struct lt_task *task)
{
    static _Thread_local double last_end;
    const struct lt_machine *machine = task->tasks->machine;
    const double began = fmax(task->began, last_end);
    const bool on_gpu = lt_is_gpu(starpu_worker_get_id());
    last_end = starpu_timing_now();
    if (!task->tasks->runner.interrupted && !(on_gpu && machine->streams > 1))
        lt_timings_add(on_gpu ? machine->gpu_timings : machine->cpu_timings,
                       lt_prediction_of(&task->model.described, on_gpu), 1e-6 * (last_end - began));
}

static void end_task(void *argument)
{
    struct lt_task *task = argument;
    if (task->began > 0)
        note_time(task);
    for (struct lt_step *step = task->fusion.first, *next; step != NULL; step = next) {
        next = step->next;
        free(step);
    }
    task->fusion.first = NULL;
    lt_backlog_add_time(task->ahead, -microseconds_of(task));
    lt_backlog_remove(task->ahead, task->model.described.steps);
    lt_backlog_remove(task->tasks->memory->backlog, task->model.described.steps);
}

static void end_guest(void *argument)
{
    lt_backlog_remove(((const struct guest *)argument)->backlog, 1);
}

int lt_task_home(const struct starpu_task *task)
{
    if (task->callback_func == end_task) {
        const struct lt_task *ours = task->callback_arg;
        const int finisher = lt_finisher_of(ours->finisher);
        const int home = finisher >= 0 ? finisher + ours->stream : ours->model.described.home;
        /* Memory may have run short since keep_to_first_streams() could see to that. */
        return ours->tasks->memory->spills && lt_is_gpu(home) ? home - ours->stream : home;
    }
    return task->callback_func == end_guest ? ((const struct guest *)task->callback_arg)->home : -1;
}

bool lt_task_is_aside(const struct starpu_task *task)
{
    return task->callback_func == end_task && ((const struct lt_task *)task->callback_arg)->finisher != NULL;
}

bool lt_task_spills(const struct starpu_task *task)
{
    return task->callback_func == end_task &&
           ((const struct lt_task *)task->callback_arg)->tasks->memory->spills;
}

static bool attach_buffers(struct starpu_task *task, const struct lt_fusion *fusion)
{
    const size_t count = (size_t)fusion->buffers;
    if (count > STARPU_NMAXBUFS) { /* StarPU frees these two with the task */
        task->dyn_handles = calloc(count, sizeof(starpu_data_handle_t));
        task->dyn_modes = calloc(count, sizeof *task->dyn_modes);
        if (task->dyn_handles == NULL || task->dyn_modes == NULL)
            return false;
    }
    task->nbuffers = fusion->buffers;
    memcpy(task->dyn_handles ? task->dyn_handles : task->handles, fusion->handles,
           count * sizeof(starpu_data_handle_t));
    memcpy(task->dyn_modes ? task->dyn_modes : task->modes, fusion->modes, count * sizeof *fusion->modes);
    return true;
}

static bool starpu_traces(void)
{
#ifdef STARPU_USE_FXT
    return starpu_fxt_is_enabled();
#else
    return false;
#endif
}

/* StarPU's own traces take the iteration from a stack that threads would share. */
static bool submit(struct lt_tasks *tasks, struct starpu_task *task, const lattask_task_info *description,
                   const char *name)
{
    (void)pthread_mutex_lock(&tasks->lock);
    tasks->totals->tasks++;
    tasks->totals->flops += description->flops;
    tasks->totals->bytes += description->bytes;
    const struct lt_origin *origin = &lt_submitter(tasks)->origin;
    lt_trace_task(tasks->tracer, task, description,
                  (struct lt_task_names){name, origin->job_name, origin->name});
    if (!starpu_traces() || description->iteration < 0) {
        (void)pthread_mutex_unlock(&tasks->lock);
        return starpu_task_submit(task) == 0;
    }
    starpu_iteration_push((unsigned long)description->iteration);
    const int status = starpu_task_submit(task);
    starpu_iteration_pop();
    (void)pthread_mutex_unlock(&tasks->lock);
    return status == 0;
}

static void abandon(struct starpu_task *task)
{
    if (task->callback_func != NULL)
        task->callback_func(task->callback_arg);
    task->destroy = 0;
    starpu_task_destroy(task);
}

void lt_tasks_add_guest(struct lt_tasks *tasks, struct starpu_task *task,
                        const lattask_task_info *description)
{
    struct guest *guest = lt_allocate(1, sizeof *guest, "a task");
    if (guest == NULL) {
        tasks->lost_a_task = true;
        abandon(task);
        return;
    }
    *guest = (struct guest){tasks->memory->backlog, description->home};
    task->callback_func = end_guest;
    task->callback_arg = guest;
    task->callback_arg_free = 1;
    lt_backlog_add(guest->backlog, 1);
    if (!submit(tasks, task, description, task->cl->name != NULL ? task->cl->name : "guest")) {
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU refused a task of the codelet");
        abandon(task);
    }
}

/* Where a GPU's memory is short, several streams would each get a part of their task's data, and wait for
 * ever for the rest. The mask is for the policies that ignore homes. */
static void keep_to_first_streams(struct lt_task *ours, struct starpu_task *task)
{
    const struct lt_machine *machine = ours->tasks->machine;
    lattask_task_info *described = &ours->model.described;
    described->home -= lt_is_gpu(described->home) ? ours->stream : 0;
    ours->stream = 0;
    memset(ours->workers, UCHAR_MAX, sizeof ours->workers);
    for (const int *gpu = machine->homes; gpu < machine->homes + machine->gpus; gpu++)
        for (int worker = *gpu + 1; worker < *gpu + machine->streams; worker++)
            ours->workers[worker / LT_MASK_BITS] ^= UINT32_C(1) << worker % LT_MASK_BITS;
    task->workerids = ours->workers;
    task->workerids_len = sizeof ours->workers / sizeof *ours->workers;
}

void lt_task_submit(struct lt_task *ours)
{
    struct lt_tasks *tasks = ours->tasks;
    lt_backlog_add(tasks->memory->backlog, ours->model.described.steps);
    lt_backlog_add(ours->ahead, ours->model.described.steps);
    lt_backlog_add_time(ours->ahead, microseconds_of(ours));

    struct starpu_task *task = starpu_task_create();
    task->cl = ours->codelet;
    task->cl_arg = ours;
    task->cl_arg_size = sizeof *ours;
    task->cl_arg_free = 1;
    task->tag_id = (starpu_tag_t)ours->model.described.tile + 1; /* for StarPU's own traces */
    task->callback_func = end_task;
    task->callback_arg = ours;
    task->flops = ours->model.described.flops;
    task->priority = ours->fusion.first->is_urgent;
    if (tasks->memory->spills && tasks->machine->streams > 1)
        keep_to_first_streams(ours, task);
    if (tasks->lost_a_task || !attach_buffers(task, &ours->fusion) ||
        !submit(tasks, task, &ours->model.described, ours->fusion.first->name)) {
        tasks->lost_a_task = true;
        abandon(task);
    }
}
