#include "runtime/machine/timings.h"

#include "runtime/base/cache_file.h"
#include "runtime/base/error.h"

#include <lattask/version.h>

#include <starpu.h>

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Each length is four times the one before, from a microsecond on. */
enum { LENGTHS = 11, KEPT_RUNS = 5, KEPT_TASKS = 31, FEWEST_TASKS = 3 };

/* A worker that seems slow gets no work that could show otherwise, so its figures must lapse. */
static const double lifetime = 7 * 24 * 3600;

/* Factors on the predicted time, the latest first. */
struct runs {
    double last; /* when, by time() */
    double count, factors[KEPT_RUNS];
};

struct archive {
    uint64_t checksum;
    struct runs runs[LT_BOUNDS][LENGTHS];
};

struct lt_timings {
    uint32_t key;
    char path[PATH_MAX];
    struct archive archive;
    pthread_mutex_t lock;
    struct tasks {
        uint64_t count;
        double factors[KEPT_TASKS];
    } tasks[LT_BOUNDS][LENGTHS];
};

static double shortest_of(int length)
{
    return ldexp(1e-6, 2 * length);
}

static uint32_t checksum_of(const struct lt_timings *timings)
{
    return lt_mix_bytes(timings->key, timings->archive.runs, sizeof timings->archive.runs);
}

static void load(struct lt_timings *timings)
{
    struct archive *archive = &timings->archive;
    if (lt_read_small_file(timings->path, archive, sizeof *archive + 1) != sizeof *archive ||
        archive->checksum != checksum_of(timings))
        *archive = (struct archive){0};
}

struct lt_timings *lt_timings_open(const char *model, int variant)
{
    struct lt_timings *timings = lt_allocate(1, sizeof *timings, "the cost model");
    if (timings == NULL)
        return NULL;
    (void)pthread_mutex_init(&timings->lock, NULL);
    timings->key =
        lt_mix_bytes(lt_mix_text(lt_mix_text(0, lattask_version()), model), &variant, sizeof variant);
    lt_cache_locate(timings->path, "rates", timings->key);
    load(timings);
    return timings;
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The lower of two in the middle, since a disturbance never makes work faster. It sorts them. */
static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[(count - 1) / 2];
}

static bool is_known(const struct runs *runs)
{
    return runs->count > 0 && fabs((double)time(NULL) - runs->last) < lifetime;
}

/* The model itself counts as the first run. */
static void add_run(struct runs *runs, double factor)
{
    if (!is_known(runs))
        *runs = (struct runs){.count = 1, .factors = {1}};
    memmove(runs->factors + 1, runs->factors, (KEPT_RUNS - 1) * sizeof *runs->factors);
    runs->factors[0] = factor;
    runs->count = fmin(runs->count + 1, KEPT_RUNS);
    runs->last = (double)time(NULL);
}

void lt_timings_close(struct lt_timings *timings)
{
    if (timings == NULL)
        return;
    bool changed = false;
    for (int bound = 0; bound < LT_BOUNDS; bound++) {
        for (int length = 0; length < LENGTHS; length++) {
            struct tasks *tasks = &timings->tasks[bound][length];
            if (tasks->count < FEWEST_TASKS)
                continue;
            add_run(&timings->archive.runs[bound][length],
                    median(tasks->factors, tasks->count < KEPT_TASKS ? tasks->count : KEPT_TASKS));
            changed = true;
        }
    }
    timings->archive.checksum = checksum_of(timings);
    if (changed)
        lt_cache_replace(timings->path, &timings->archive, sizeof timings->archive);
    (void)pthread_mutex_destroy(&timings->lock);
    free(timings);
}

/* An even sample of the run. Its last tasks would not do: those that follow a solver's convergence skip their
 * work, and on a GPU the host cannot tell which do. */
static void sample(struct tasks *tasks, double factor)
{
    const uint64_t earlier = tasks->count++;
    const uint64_t place =
        earlier < KEPT_TASKS ? earlier : lt_mix_bytes(0, &earlier, sizeof earlier) % tasks->count;
    if (place < KEPT_TASKS)
        tasks->factors[place] = factor;
}

void lt_timings_add(struct lt_timings *timings, struct lt_prediction predicted, double seconds)
{
    const double shortest_task = 100e-6; /* or its own overhead is what is timed */
    if (timings == NULL || predicted.seconds < shortest_task || !(seconds > 0))
        return;
    int length = 0;
    while (length + 1 < LENGTHS && predicted.seconds / predicted.steps >= shortest_of(length + 1))
        length++;
    (void)pthread_mutex_lock(&timings->lock);
    sample(&timings->tasks[predicted.bound][length], seconds / predicted.seconds);
    (void)pthread_mutex_unlock(&timings->lock);
}

static size_t nanoseconds_of(struct starpu_task *task, unsigned implementation)
{
    (void)implementation;
    return (size_t)(1e9 * *(const double *)task->cl_arg);
}

/* StarPU fits no curve to fewer than ten points, or to points of one size. */
static void add_class(struct starpu_perfmodel *model, struct starpu_perfmodel_arch *arch, int length,
                      double factor)
{
    enum { POINTS = 10 };
    for (int point = 0; point < POINTS; point++) {
        double seconds = shortest_of(length) * pow(4, (point + 0.5) / POINTS);
        struct starpu_task task;
        starpu_task_init(&task);
        task.cl_arg = &seconds;
        starpu_perfmodel_update_history(model, &task, arch, 0, 0, 1e9 * seconds * factor);
        starpu_task_clean(&task);
    }
}

static struct lt_correction fit(const struct runs runs[LENGTHS], struct starpu_perfmodel_arch *arch)
{
    struct starpu_perfmodel model = {
        .type = STARPU_REGRESSION_BASED, .size_base = nanoseconds_of, .symbol = "lattask_rates"};
    struct lt_correction correction = {0};
    bool has_points = false;
    for (int length = 0; length < LENGTHS; length++) {
        struct runs own = runs[length];
        if (is_known(&own))
            add_class(&model, arch, length, median(own.factors, (size_t)own.count));
        has_points |= is_known(&own);
    }
    if (!has_points)
        return correction;
    const struct starpu_perfmodel_regression_model *curve =
        &starpu_perfmodel_get_model_per_arch(&model, arch, 0)->regression;
    if (curve->valid)
        correction = (struct lt_correction){curve->alpha * pow(1e9, curve->beta - 1), curve->beta - 1,
                                            1e-9 * (double)curve->minx, 1e-9 * (double)curve->maxx};
    (void)starpu_perfmodel_deinit(&model); /* or StarPU would keep its address, and save it */
    return correction;
}

void lt_timings_fit(const struct lt_timings *timings, int worker, struct lt_rates *rates)
{
    for (int bound = 0; timings != NULL && bound < LT_BOUNDS; bound++)
        rates->corrections[bound] = fit(timings->archive.runs[bound],
                                        starpu_worker_get_perf_archtype(worker, STARPU_NMAX_SCHED_CTXS));
}
