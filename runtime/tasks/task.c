#include "runtime/tasks/task.h"

#include "runtime/base/error.h"
#include "runtime/base/watch.h"
#include "runtime/tasks/submission.h"
#include "runtime/tasks/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A long task hides the 30 to 60 microseconds that a GPU idles between two, but starts only once it is all
 * submitted. So the first on an idle machine is short, and each covers the submission of a longer one. */
static const double shortest_seconds = 0.5e-3, longest_seconds = 30e-3, growth = 8;

/* Halos leave only once their task has ended, so a long run of them goes in several. */
static const double urgent_seconds = 0.1e-3;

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
    lt_free_codelets(tasks);
    (void)pthread_mutex_destroy(&tasks->lock);
}

void lt_tasks_flush(struct lt_tasks *tasks)
{
    struct lt_submitter *submitter = lt_submitter(tasks);
    struct lt_task *ours = submitter->open_task;
    if (ours == NULL)
        return;
    submitter->open_task = NULL;
    const struct lt_machine *machine = tasks->machine;
    submitter->origin.seconds_left -=
        (machine->gpus > 0 ? ours->model.described.gpu_seconds : ours->model.described.cpu_seconds) /
        machine->home_count;
    lt_task_submit(ours);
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
    task->mail = (struct lt_mail){submitter->mailbox, lt_fusion_find(&task->fusion, data), (int)count};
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
    return !task->tasks->fuse || task->model.described.steps == LT_MAX_STEPS ||
           lt_seconds_at_home(&task->model.described) >= longest;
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
    const int finisher = lt_finisher_of(submitter->origin.finisher);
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
    struct starpu_codelet *codelet = lt_codelet_named(tasks, same_kind ? step->name : "fused");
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
