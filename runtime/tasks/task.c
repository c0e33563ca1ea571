#include "runtime/tasks/task.h"

#include "runtime/base/error.h"
#include "runtime/base/watch.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/timings.h"
#include "runtime/tasks/fusion.h"
#include "runtime/tasks/residency.h"
#include "runtime/tasks/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 1024 };

/* A long task hides the 30 to 60 microseconds that a GPU idles between two, but starts only once it is all
 * submitted. So the first on an idle machine is short, and each covers the submission of a longer one. */
static const double shortest_seconds = 0.5e-3, longest_seconds = 30e-3, growth = 8;

/* Halos leave only once their task has ended, so a long run of them goes in several. */
static const double urgent_seconds = 0.1e-3;

struct lt_task {
    struct lt_modelled model; /* first */
    double began;             /* in microseconds, on its worker */
    struct lt_tasks *tasks;
    struct lt_backlog *ahead;    /* its submitter's */
    const _Atomic int *finisher; /* its origin's */
    int stream;
    struct starpu_codelet *codelet;
    struct lt_fusion fusion;
    struct mail {
        struct lt_mailbox *to; /* or NULL */
        int buffer, count;
    } mail;
};

/* What is known of a task of an application's codelet. */
struct guest {
    struct lt_backlog *backlog;
    int home;
};

struct lt_named_codelet {
    struct lt_named_codelet *next;
    struct starpu_codelet codelet;
};

static _Thread_local struct lt_submitter *own_submitter;

void lt_submitter_open(struct lt_submitter *submitter, struct lt_tasks *tasks, int threads)
{
    *submitter = (struct lt_submitter){tasks, .origin = LT_NO_ORIGIN, .ahead = lt_backlog_new(),
                                       .most_ahead = (threads > 4 ? 4 : 16) * MAX_STEPS};
}

void lt_submitter_close(struct lt_submitter *submitter)
{
    if (submitter->ahead != NULL)
        lt_backlog_wait(submitter->ahead, 0);
    lt_backlog_free(submitter->ahead);
    lt_mailbox_free(submitter->mailbox);
}

void lt_tasks_open(struct lt_tasks *tasks, struct lt_memory *memory, const lattask_runtime_options *options,
                   lattask_runtime_info *totals)
{
    *tasks = (struct lt_tasks){.machine = memory->machine,
                               .memory = memory,
                               .tracer = options->trace ? lt_trace_start() : NULL,
                               .fuse = options->fuse,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .totals = totals};
    if (lt_ok())
        lt_submitter_open(&tasks->submitter, tasks, 1);
    lt_runner_open(&tasks->runner, tasks->machine, options->tune);
    if (tasks->machine->gpus > 0 && !LT_SIMULATED)
        tasks->submitter.mailbox = lt_mailbox_new();
}

void lt_tasks_close(struct lt_tasks *tasks)
{
    lt_runner_close(&tasks->runner);
    lt_submitter_close(&tasks->submitter);
    lt_trace_stop(tasks->tracer);
    lt_calibration_free(tasks->calibration);
    while (tasks->codelets != NULL) {
        struct lt_named_codelet *next = tasks->codelets->next;
        free(tasks->codelets);
        tasks->codelets = next;
    }
    (void)pthread_mutex_destroy(&tasks->lock);
}

struct lt_submitter *lt_submitter(struct lt_tasks *tasks)
{
    return own_submitter != NULL && own_submitter->tasks == tasks ? own_submitter : &tasks->submitter;
}

struct lt_submitter *lt_submit_through(struct lt_submitter *submitter)
{
    struct lt_submitter *before = own_submitter;
    own_submitter = submitter;
    return before;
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
}

#ifdef LT_HAVE_CUDA
static void run_on_gpu(void *buffers[], void *argument)
{
    struct lt_task *task = argument;
    task->began = starpu_timing_now();
    struct lt_runner *runner = &task->tasks->runner;
    const struct mail mail = task->mail;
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

/* Each operation has its own StarPU codelet, so that policies, statistics and traces can tell them apart. */
static struct starpu_codelet *codelet_named(struct lt_tasks *tasks, const char *name)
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

static double seconds_at_home(const lattask_task_info *task)
{
    return lt_is_gpu(task->home) ? task->gpu_seconds : task->cpu_seconds;
}

/* What it adds to the time of the workers of its kind, if they share their tasks evenly. */
static int64_t microseconds_of(const struct lt_task *task)
{
    const struct lt_machine *machine = task->tasks->machine;
    const int workers = lt_is_gpu(task->model.described.home) ? machine->gpus : machine->cpu_workers;
    return (int64_t)(1e6 * seconds_at_home(&task->model.described) / workers);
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

/* -1 unless a GPU has taken the job over. */
static int finisher_of(const _Atomic int *finisher)
{
    return finisher != NULL ? *finisher : -1;
}

int lt_task_home(const struct starpu_task *task)
{
    if (task->callback_func == end_task) {
        const struct lt_task *ours = task->callback_arg;
        const int finisher = finisher_of(ours->finisher);
        return finisher >= 0 ? finisher + ours->stream : ours->model.described.home;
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

void lt_tasks_flush(struct lt_tasks *tasks)
{
    struct lt_submitter *submitter = lt_submitter(tasks);
    struct lt_backlog *backlog = tasks->memory->backlog;
    struct lt_task *ours = submitter->open_task;
    if (ours == NULL)
        return;
    submitter->open_task = NULL;
    lt_backlog_add(backlog, ours->model.described.steps);
    lt_backlog_add(ours->ahead, ours->model.described.steps);
    lt_backlog_add_time(ours->ahead, microseconds_of(ours));
    const struct lt_machine *machine = tasks->machine;
    submitter->origin.seconds_left -=
        (machine->gpus > 0 ? ours->model.described.gpu_seconds : ours->model.described.cpu_seconds) /
        machine->home_count;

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
    if (tasks->lost_a_task || !attach_buffers(task, &ours->fusion) ||
        !submit(tasks, task, &ours->model.described, ours->fusion.first->name)) {
        tasks->lost_a_task = true;
        abandon(task);
    }
    lt_freed_reclaim(&submitter->freed, tasks->memory);
    if (lt_backlog_size(submitter->ahead) > submitter->most_ahead)
        lt_backlog_wait(submitter->ahead, submitter->most_ahead / 2);
}

static bool require_none_lost(const struct lt_tasks *tasks)
{
    if (tasks->lost_a_task)
        lt_fail(LATTASK_ERROR_MEMORY,
                "out of host memory: a task could not be submitted, so the runtime must stop");
    return lt_ok();
}

bool lt_tasks_hand_over(struct lt_tasks *tasks)
{
    lt_tasks_flush(tasks);
    return require_none_lost(tasks) && tasks->counter == NULL;
}

bool lt_tasks_mail(struct lt_tasks *tasks, const struct lt_data *data, size_t count)
{
    struct lt_submitter *submitter = lt_submitter(tasks);
    struct lt_task *task = submitter->open_task;
    if (submitter->mailbox == NULL || !lt_mailbox_is_full(submitter->mailbox) || count > LT_MAILBOX_NUMBERS ||
        task == NULL || !lt_is_gpu(task->model.described.home) || !tasks->machine->tiles_stay_home ||
        !lt_fusion_uses(&task->fusion, data))
        return false;
    lt_mailbox_empty(submitter->mailbox);
    task->mail = (struct mail){submitter->mailbox, lt_fusion_find(&task->fusion, data), (int)count};
    submitter->task_seconds = 0; /* the next finds the GPU idle, even if StarPU has yet to end this one */
    return true;
}

/* What the watcher itself submits is no part of a solver's iteration, and must not be skipped with it. */
bool lt_tasks_go_on(struct lt_tasks *tasks)
{
    struct lt_submitter *submitter = lt_submitter(tasks);
    const struct lt_scope scope = submitter->scope;
    submitter->scope = (struct lt_scope){0};
    if (lt_require_running(&tasks->runner) && lt_watcher_objects() && tasks->totals->ranks == 1)
        lt_fail(LATTASK_ERROR_INTERRUPTED, "the call was given up");
    submitter->scope = scope;
    return lt_ok();
}

void lt_tasks_wait(struct lt_tasks *tasks)
{
    lt_tasks_flush(tasks);
    if (tasks->memory->backlog != NULL)
        lt_backlog_wait(lt_awaited_part(tasks->memory->backlog), 0);
}

lattask_task_info lt_describe_origin(const struct lt_submitter *submitter, struct lt_place place)
{
    const struct lt_origin *origin = &submitter->origin;
    return (lattask_task_info){place.tile,
                               place.home,
                               .iteration = submitter->scope.iteration - 1,
                               .job = origin->job,
                               .node = origin->node,
                               .seconds_to_end = fmax(0, origin->seconds_left) + origin->seconds_after};
}

static void describe_step(const struct lt_tasks *tasks, const struct lt_step *step, lattask_task_info *task)
{
    const struct lt_machine *machine = tasks->machine;
    task->steps++;
    task->flops += step->flops;
    task->bytes += step->bytes;
    task->cpu_seconds += lt_predict_seconds(&machine->cpu, step->flops, step->bytes, step->precision);
    if (machine->gpus > 0)
        task->gpu_seconds += lt_calibrated_factor(tasks->calibration, step->name) *
                             lt_predict_seconds(&machine->gpu, step->flops, step->bytes, step->precision);
}

static bool is_full(const struct lt_task *task, double longest)
{
    return !task->tasks->fuse || task->model.described.steps == MAX_STEPS ||
           seconds_at_home(&task->model.described) >= longest;
}

static struct lt_task *open_task(struct lt_submitter *submitter, const struct lt_step *step)
{
    struct lt_tasks *tasks = submitter->tasks;
    struct lt_task *task = submitter->open_task = lt_allocate(1, sizeof *task, "a task");
    if (task == NULL)
        return NULL;
    task->tasks = tasks;
    task->model.cpu = &tasks->machine->cpu;
    task->model.gpu = &tasks->machine->gpu;
    task->ahead = submitter->ahead;
    task->finisher = submitter->origin.finisher;
    task->stream = tasks->machine->gpus > 0 ? submitter->lane % tasks->machine->streams : 0;
    task->model.described = lt_describe_origin(submitter, step->place);
    task->model.described.home += lt_is_gpu(step->place.home) ? task->stream : 0;
    const double grown = lt_backlog_size(tasks->memory->backlog) > 0 ? growth * submitter->task_seconds : 0;
    submitter->task_seconds = fmax(shortest_seconds, fmin(grown, longest_seconds));
    return task;
}

static void count(const struct lt_submitter *submitter, struct lt_step *step)
{
    const struct lt_tasks *tasks = submitter->tasks;
    lattask_task_info described = lt_describe_origin(submitter, step->place);
    describe_step(tasks, step, &described);
    tasks->counter(tasks->counter_context, &described, submitter->scope.gate != NULL);
    for (int i = 0; i < step->binding_count; i++)
        lt_data_note_written(step->bindings[i].data);
    free(step);
}

void lt_tasks_add(struct lt_tasks *tasks, struct lt_step *step)
{
    if (step == NULL)
        return;
    struct lt_submitter *submitter = lt_submitter(tasks);
    if (tasks->counter != NULL) {
        count(submitter, step);
        return;
    }
    struct lt_memory *memory = tasks->memory;
    const int finisher = finisher_of(submitter->origin.finisher);
    step->place.home = finisher >= 0 ? finisher : step->place.home;
    for (int i = 0; i < step->binding_count && lt_require_running(&tasks->runner); i++)
        lt_memory_expect_at(memory, step->bindings[i].data, step->place.home);
    if (lt_ok())
        lt_require_fit(memory, step);
    if (lt_ok() && submitter->open_task != NULL && !lt_can_fuse(&submitter->open_task->fusion, memory, step))
        lt_tasks_flush(tasks);
    require_none_lost(tasks);
    struct lt_task *task = submitter->open_task;
    const bool same_kind = task == NULL || strcmp(task->codelet->name, step->name) == 0;
    struct starpu_codelet *codelet = codelet_named(tasks, same_kind ? step->name : "fused");
    if (task == NULL)
        task = open_task(submitter, step);
    if (task == NULL || !lt_ok()) {
        free(step);
        return;
    }
    task->codelet = codelet;
    lt_freed_recycle(&submitter->freed, memory, step);
    lt_fuse(&task->fusion, memory->backlog, step);
    describe_step(tasks, step, &task->model.described);
    if (is_full(task, task->fusion.first->is_urgent ? urgent_seconds : submitter->task_seconds))
        lt_tasks_flush(tasks);
}

void lt_data_reserve(struct lt_tasks *tasks, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse)
{
    if (data->handle != NULL && data->bytes == bytes)
        return;
    lt_data_discard(tasks, data);
    if (lt_submitter(tasks)->freed.count > 0 && (double)bytes > lt_memory_room(tasks->memory))
        lt_tasks_flush(tasks);
    const bool is_aside = lt_submitter(tasks)->origin.finisher != NULL;
    lt_memory_allot(tasks->memory, data, bytes, home, is_aside ? LT_KEEP_UNPINNED : reuse);
}

void lt_data_discard(struct lt_tasks *tasks, struct lt_data *data)
{
    if (data->handle == NULL)
        return;
    struct lt_submitter *submitter = lt_submitter(tasks);
    lt_memory_retire(tasks->memory, data);
    if (submitter->open_task != NULL && lt_fusion_uses(&submitter->open_task->fusion, data)) {
        if (lt_freed_keep(&submitter->freed, tasks->memory, data))
            return;
        lt_tasks_flush(tasks);
    }
    lt_memory_reclaim(tasks->memory, data);
}
