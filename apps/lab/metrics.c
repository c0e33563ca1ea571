/* A bound takes a task's measured time for the kind of worker that ran it. For the other kind it takes the
 * cost model's, corrected by how that kind's tasks in this run compared with the model. */
#include "metrics.h"

#include "base/memory.h"
#include "command/perfetto.h"
#include "output/gantt.h"

#include <math.h>
#include <stdlib.h>

enum { CPU, GPU, KINDS };

struct costs {
    double on[KINDS];
};

struct study {
    const lattask_runtime *runtime;
    const lattask_trace *trace;
    size_t count;
    int workers[KINDS];
    double start, end;
    double busy[KINDS], modelled[KINDS];
    struct costs *costs;
};

static int kind_of(const struct study *study, const lattask_traced_task *task)
{
    lattask_worker worker = {.size = sizeof worker};
    return lattask_worker_describe(study->runtime, task->worker, &worker) && worker.is_gpu ? GPU : CPU;
}

static struct costs model_of(const lattask_traced_task *task)
{
    return (struct costs){{[CPU] = task->cpu_seconds, [GPU] = task->gpu_seconds}};
}

static void find_costs(struct study *study)
{
    for (size_t i = 0; i < study->count; i++) {
        const lattask_traced_task *const task = lattask_trace_task(study->trace, i);
        study->start = fmin(study->start, task->start);
        study->end = fmax(study->end, task->end);
        study->busy[kind_of(study, task)] += task->end - task->start;
        study->modelled[kind_of(study, task)] += model_of(task).on[kind_of(study, task)];
    }
    for (size_t i = 0; i < study->count; i++) {
        const lattask_traced_task *const task = lattask_trace_task(study->trace, i);
        for (int kind = CPU; kind < KINDS; kind++) {
            const double correction =
                study->modelled[kind] > 0 ? study->busy[kind] / study->modelled[kind] : 1;
            const double cost =
                kind == kind_of(study, task) ? task->end - task->start : correction * model_of(task).on[kind];
            study->costs[i].on[kind] = study->workers[kind] > 0 ? fmax(cost, 1e-9) : (double)INFINITY;
        }
    }
}

static double critical_path(const struct study *study)
{
    double *const ends = app_new(study->count, sizeof *ends), longest = 0;
    for (size_t i = 0; i < study->count; i++) {
        const lattask_traced_task *const task = lattask_trace_task(study->trace, i);
        for (size_t k = 0; k < task->after_count; k++)
            ends[i] = fmax(ends[i], ends[task->after[k]]);
        ends[i] += fmin(study->costs[i].on[CPU], study->costs[i].on[GPU]);
        longest = fmax(longest, ends[i]);
    }
    free(ends);
    return longest;
}

static int by_acceleration(const void *left, const void *right)
{
    const struct costs *const a = left, *const b = right;
    const double difference = a->on[CPU] * b->on[GPU] - b->on[CPU] * a->on[GPU];
    return (difference > 0) - (difference < 0);
}

/* The cores take the tasks that a GPU speeds up least, and part of one, until both kinds end together. It
 * sorts the costs. */
static double area_bound(struct study *study)
{
    if (study->workers[GPU] == 0 || study->workers[CPU] == 0)
        return (study->busy[CPU] + study->busy[GPU]) / (study->workers[CPU] + study->workers[GPU]);
    qsort(study->costs, study->count, sizeof *study->costs, by_acceleration);
    double on_cpus = 0, on_gpus = 0;
    for (size_t i = 0; i < study->count; i++)
        on_gpus += study->costs[i].on[GPU] / study->workers[GPU];
    for (size_t i = 0; i < study->count && on_cpus < on_gpus; i++) {
        const double added = study->costs[i].on[CPU] / study->workers[CPU],
                     saved = study->costs[i].on[GPU] / study->workers[GPU];
        const double share = fmin(1, (on_gpus - on_cpus) / (added + saved));
        on_cpus += share * added;
        on_gpus -= share * saved;
    }
    return on_gpus;
}

static json_t *idle_share(const struct study *study, int kind)
{
    return app_json_real(1 - study->busy[kind] / (study->workers[kind] * (study->end - study->start)));
}

/* A new object: for each codelet, its lone tasks' time on GPUs over the model's. */
static json_t *find_factors(const struct study *study)
{
    const double shortest = 200e-6; /* below which a task's own overhead shows */
    json_t *const measured = json_object(), *const modelled = json_object();
    for (size_t i = 0; i < study->count; i++) {
        const lattask_traced_task *const task = lattask_trace_task(study->trace, i);
        if (task->steps == 1 && kind_of(study, task) == GPU && task->gpu_seconds > shortest) {
            json_object_set_new(measured, task->name,
                                json_real(json_number_value(json_object_get(measured, task->name)) +
                                          task->end - task->start));
            json_object_set_new(
                modelled, task->name,
                json_real(json_number_value(json_object_get(modelled, task->name)) + task->gpu_seconds));
        }
    }
    const char *name = NULL;
    json_t *seconds = NULL;
    json_object_foreach (measured, name, seconds)
        json_real_set(seconds, json_real_value(seconds) / app_member_real(modelled, name));
    json_decref(modelled);
    return measured;
}

json_t *app_measure_schedule(const lattask_runtime *runtime, const lattask_trace *trace)
{
    const lattask_runtime_info *const info = lattask_runtime_describe(runtime);
    const lattask_trace_info *const counts = lattask_trace_describe(trace);
    struct study study = {runtime,       trace,
                          counts->tasks, {[CPU] = info->cpu_workers, [GPU] = info->gpus * info->streams},
                          INFINITY,      .costs = app_new(counts->tasks, sizeof *study.costs)};
    find_costs(&study);
    const double makespan = study.end - study.start, path = critical_path(&study), area = area_bound(&study);
    free(study.costs);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:f, s:I, s:o, s:o, s:o}", "makespan",
                     app_json_real(makespan), "area_bound", app_json_real(area), "critical_path",
                     app_json_real(path), "gap", app_json_real(makespan / fmax(area, path) - 1), "gpu_idle",
                     idle_share(&study, GPU), "cpu_idle", idle_share(&study, CPU), "bytes_moved",
                     counts->bytes_moved, "tasks", (json_int_t)counts->tasks, "kernel_factors",
                     find_factors(&study), "workers", app_name_workers(runtime), "bars",
                     app_gantt_bars(trace, study.start, makespan));
}

struct range app_makespans_of(const json_t *trial)
{
    const json_t *const makespans = json_object_get(trial, "makespans");
    struct range range = EMPTY_RANGE;
    for (size_t i = 0; i < json_array_size(makespans); i++)
        app_range_cover(&range, app_real_at(makespans, i));
    return range;
}

bool app_same_workload(const json_t *trial, const json_t *other)
{
    return json_equal(json_object_get(trial, "workload"), json_object_get(other, "workload"));
}

double app_slowdown_of(const json_t *trial, const json_t *trials)
{
    double least = INFINITY;
    for (size_t i = 0; i < json_array_size(trials); i++)
        if (app_same_workload(trial, json_array_get(trials, i)))
            least = fmin(least, app_member_real(json_array_get(trials, i), "makespan"));
    return app_member_real(trial, "makespan") / least;
}
