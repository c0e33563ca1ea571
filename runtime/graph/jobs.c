#include "runtime/graph/jobs.h"

#include <starpu.h>

#include <math.h>

/* A GPU gains nothing from a share of fewer sites. */
static const double fewest_gpu_sites = 1 << 18;

static double now(void)
{
    return 1e-6 * starpu_timing_now();
}

static double volume_of(const struct lt_job *job)
{
    return (double)lt_volume_of(job->given.dims);
}

static void pass_begun_jobs(lattask_graph *graph)
{
    int *first = &graph->run.first_unbegun;
    while (*first < graph->job_count &&
           (graph->jobs[*first].pool != NULL || graph->jobs[*first].unended == 0))
        ++*first;
}

/* Only the default policy would keep a job on its cores, and a share that the user has set is one of tiles.
 */
static bool cores_take_jobs(const lattask_graph *graph)
{
    const struct lt_machine *machine = &graph->runtime->machine;
    return lt_all_workers(machine).with_cores && machine->follows_homes && machine->cpu_share < 0 &&
           graph->job_count > 1 && !lt_is_spread(graph) && !LT_SIMULATED;
}

/* On workers that it had to itself. */
static double predict(const lattask_graph *graph, const struct lt_job *job, struct lt_workers workers,
                      int tiles)
{
    const struct lt_machine *machine = &graph->runtime->machine;
    const struct lt_workers all = graph->run.primary.workers;
    return job->seconds * lt_stencil_seconds(machine, workers, volume_of(job), tiles) /
           lt_stencil_seconds(machine, all, volume_of(job), all.count);
}

/* A GPU with short kernels goes as fast as the threads that feed it, so those must not wait for a core. Busy
 * cores slow them even so, where they share a cache or are hidden hardware threads: an H100 lost a third of
 * its rate beside 11 of 15. So half of the rest stay idle too, unless they would earn more than that. */
static struct lt_workers spare_cores(const lattask_graph *graph)
{
    const double loss = 0.35, least_gain = 0.03; /* less is not worth slowing the reading of files */
    const struct lt_machine *machine = &graph->runtime->machine;
    const struct lt_workers one = {machine->cores, .count = 1};
    int count = machine->cpu_workers - machine->gpus * (int)fmax(2, 0.5 * machine->streams);
    if (count <= 0)
        return (struct lt_workers){0};
    double on_a_core = 0;
    for (const struct lt_job *job = graph->jobs; job < graph->jobs + graph->job_count; job++)
        on_a_core += predict(graph, job, one, 1);
    if (0.5 * count * graph->run.unbegun_seconds < loss * on_a_core)
        count /= 2;
    if (count * graph->run.unbegun_seconds < least_gain * on_a_core)
        count = 0;
    return (struct lt_workers){machine->cores + machine->cpu_workers - count, .count = count};
}

void lt_jobs_open(lattask_graph *graph, double core_bytes)
{
    const struct lt_machine *machine = &graph->runtime->machine;
    struct lt_graph_run *run = &graph->run;
    const double host_bytes = fmin(machine->host_capacity, machine->memories[STARPU_MAIN_RAM].capacity);
    run->began = now();
    run->aside_budget = core_bytes < 0 ? host_bytes / 2 / machine->node_ranks : fmin(core_bytes, host_bytes);
    run->primary.workers = lt_all_workers(machine);
    for (int i = 0; i < graph->job_count; i++)
        run->unbegun_seconds += graph->jobs[i].seconds;
    if (cores_take_jobs(graph) && run->aside_budget > 0) {
        run->aside.workers = spare_cores(graph);
        run->primary.workers.with_cores = false;
    }
    pass_begun_jobs(graph);
}

bool lt_job_is_full(const lattask_graph *graph, const struct lt_job *job)
{
    const struct lt_graph_run *run = &graph->run;
    return job != NULL && job->running > 0 && lt_jobs_wait(graph) &&
           (job->running + 1) * run->primary.workers.count > run->width * job->workers.count;
}

/* Of its seconds. One that is overdue is not taken for ended. */
static double share_left(const struct lt_job *job)
{
    const struct lt_pool *pool = job->pool;
    const double least = 0.1;
    return pool->seconds > 0
               ? fmax(least, 1 - (now() - job->began) / job->predicted * pool->predicted / pool->seconds)
               : 1;
}

/* In predicted seconds. */
static double work_left(const lattask_graph *graph)
{
    double seconds = graph->run.unbegun_seconds;
    for (const struct lt_job *job = graph->run.active; job != NULL; job = job->next_active)
        seconds += lt_is_aside(graph, job) ? 0 : share_left(job) * job->seconds;
    return seconds;
}

/* So many consecutive workers of a pool: those with the least to do, among those that have room. `load` gets
 * that work. */
static struct lt_workers least_loaded(const lattask_graph *graph, const struct lt_pool *pool, int count,
                                      int64_t bytes, double *load)
{
    const struct lt_workers all = pool->workers;
    const double room =
        lt_is_gpu(all.each[0]) ? count * lt_gpu_capacity(&graph->runtime->machine) : (double)INFINITY;
    struct lt_workers best = {all.each, count, all.with_cores && count == all.count};
    double least_excess = INFINITY;
    for (int next = 0; next < all.count; next += count) {
        const int *first = all.each + (next + count <= all.count ? next : all.count - count);
        double seconds = 0, taken = (double)bytes;
        for (const struct lt_job *job = graph->run.active; job != NULL; job = job->next_active) {
            if (job->pool != pool)
                continue;
            const double from = (double)(job->workers.each - first), width = job->workers.count;
            const double share = fmax(0, fmin(from + width, count) - fmax(from, 0)) / width;
            seconds += share > 0 ? share * share_left(job) * job->seconds : 0;
            taken += share * (double)job->least;
        }
        const double excess = fmax(0, taken - room);
        if (excess < least_excess || (excess == least_excess && seconds < *load)) {
            best.each = first;
            least_excess = excess;
            *load = seconds;
        }
    }
    return best;
}

static int tiles_on(const struct lt_job *job, int workers)
{
    return job->given.tiles[0] > 0 ? job->given.tiles[0] * job->given.tiles[1] : workers;
}

static void begin(lattask_graph *graph, struct lt_job *job, struct lt_pool *pool, struct lt_workers workers)
{
    struct lt_graph_run *run = &graph->run;
    job->pool = pool;
    job->workers = workers;
    job->began = now();
    job->predicted = predict(graph, job, workers, tiles_on(job, workers.count));
    job->next_active = run->active;
    run->active = job;
    run->unbegun_seconds -= job->seconds;
    pass_begun_jobs(graph);
    if (!lt_jobs_wait(graph))
        (void)pthread_cond_broadcast(&graph->jobs_changed);
}

/* Of the jobs that the budget holds, one is to fill the gaps that the others leave. */
static int count_workers_for(const lattask_graph *graph, const struct lt_job *job)
{
    const struct lt_graph_run *run = &graph->run;
    const struct lt_machine *machine = &graph->runtime->machine;
    const double all = run->primary.workers.count, least = fmax(1, (double)job->least);
    if (lt_is_spread(graph) || machine->cpu_share > 0)
        return (int)all;
    const double at_once = fmin(run->width, floor((double)run->budget / least) - 1);
    const double wanted = fmax(ceil(all / fmax(1, at_once)), round(all * job->seconds / work_left(graph)));
    if (machine->gpus == 0)
        return (int)fmin(all, wanted);
    const double useful = ceil(volume_of(job) / fewest_gpu_sites);
    return (int)fmin(all, fmax(fmin(wanted, useful), ceil(least / lt_gpu_capacity(machine))));
}

void lt_job_begin(lattask_graph *graph, struct lt_job *job)
{
    struct lt_pool *pool = &graph->run.primary;
    double load = 0;
    begin(graph, job, pool, least_loaded(graph, pool, count_workers_for(graph, job), job->least, &load));
}

/* By how much more the cores have overrun the prediction than the GPUs. What both get wrong, such as a
 * solver's iterations, cancels. */
static double slowness_of_cores(const lattask_graph *graph)
{
    const struct lt_graph_run *run = &graph->run;
    if (run->primary_seconds == 0 || run->aside.predicted == 0)
        return 1;
    return run->aside.seconds / run->aside.predicted * run->primary_seconds / (now() - run->began);
}

static bool fits_a_gpu(const lattask_graph *graph, const struct lt_job *job)
{
    return (double)job->least <= lt_gpu_capacity(&graph->runtime->machine);
}

/* The fewest that would be in time, or 0. A GPU finishes a whole lattice at full speed, so one core need not
 * get to the end. It is slow with many tiles, so several cores must. `left` is in the cores' predicted
 * seconds. */
static int count_cores_for(const lattask_graph *graph, const struct lt_job *job, double left)
{
    const struct lt_graph_run *run = &graph->run;
    struct lt_workers cores = run->aside.workers;
    const int all = cores.count;
    if (job->given.keeps_to_gpus || !fits_a_gpu(graph, job) ||
        run->aside_bytes + (double)job->least > run->aside_budget)
        return 0;
    cores.count = (int)fmax(1, all / floor(run->aside_budget / fmax(1, (double)job->least)));
    for (;; cores.count = 2 * cores.count < all ? 2 * cores.count : all) {
        const int tiles = tiles_on(job, cores.count);
        if (predict(graph, job, cores, tiles) * (tiles == 1 ? 0.5 : 2) <= left)
            return cores.count;
        if (cores.count == all)
            return 0;
    }
}

static bool needs_no_other(const lattask_graph *graph, const struct lt_job *job)
{
    for (const struct lt_node *node = &graph->nodes[job->first_node]; node < &graph->nodes[job->end_node];
         node++)
        for (int i = 0; lt_job_of(graph, node) == job && i < node->given.after_count; i++) {
            const struct lt_node *before = &graph->nodes[node->given.after[i]];
            if (lt_job_of(graph, before) != job && before->stage < LT_ENDED)
                return false;
        }
    return true;
}

struct lt_job *lt_job_begin_aside(lattask_graph *graph)
{
    enum { MOST_TRIED = 256 }; /* since the lock is held */
    struct lt_graph_run *run = &graph->run;
    const double left = work_left(graph), slowness = slowness_of_cores(graph);
    int tried = 0;
    for (struct lt_job *job = &graph->jobs[run->first_unbegun];
         job < &graph->jobs[graph->job_count] && tried < MOST_TRIED; job++) {
        if (job->pool != NULL || job->unended == 0)
            continue;
        tried++;
        const int count =
            needs_no_other(graph, job) ? count_cores_for(graph, job, (left - job->seconds) / slowness) : 0;
        if (count == 0)
            continue;
        double load = 0;
        const struct lt_workers cores = least_loaded(graph, &run->aside, count, job->least, &load);
        if (load == 0) {
            run->aside_bytes += (double)job->least;
            begin(graph, job, &run->aside, cores);
            return job;
        }
    }
    return NULL;
}

void lt_job_end(lattask_graph *graph, struct lt_job *job)
{
    struct lt_graph_run *run = &graph->run;
    struct lt_job **link = &run->active;
    while (*link != job)
        link = &(*link)->next_active;
    *link = job->next_active;
    if (job->finisher >= 0) {
        run->taken -= job->least;
    } else {
        job->pool->seconds += now() - job->began;
        job->pool->predicted += job->predicted;
    }
    if (lt_is_aside(graph, job))
        run->aside_bytes -= (double)job->least;
    else
        run->primary_seconds += job->seconds;
    (void)pthread_cond_signal(&graph->jobs_changed);
}

/* Jobs that find nothing to do make the cores seem fast, and no run must wait for a core on that account. */
static bool is_sooner_on(const lattask_graph *graph, const struct lt_job *job, struct lt_workers gpu)
{
    return predict(graph, job, gpu, job->lattice->tile_count) <
           job->predicted * fmax(1, slowness_of_cores(graph));
}

void lt_jobs_take_over(lattask_graph *graph)
{
    struct lt_graph_run *run = &graph->run;
    int turn = 0;
    for (struct lt_job *job = lt_jobs_wait(graph) ? NULL : run->active; job != NULL; job = job->next_active) {
        if (!lt_is_aside(graph, job))
            continue;
        const struct lt_workers gpu = {run->primary.workers.each + turn++ % run->primary.workers.count,
                                       .count = 1};
        if (job->finisher < 0 && job->lattice != NULL && run->taken + job->least <= run->budget &&
            is_sooner_on(graph, job, gpu)) {
            run->taken += job->least;
            job->finisher = gpu.each[0];
        }
    }
}
