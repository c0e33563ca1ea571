/* The cache file is a CRC-32 that starts from the machine's key, and then entries, the latest used first. */
#include "runtime/tasks/tuner.h"

#include "runtime/base/cache_file.h"
#include "runtime/base/error.h"
#include "runtime/machine/gpu.h"

#include <lattask/version.h>

#include <starpu.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHAPES = 6, ROUNDS = 3, MAX_ENTRIES = 1024, WHOLE_TILE = 12, MAX_GRID_ROWS = 65535 };

static const double shortest_tuned_seconds = 50e-6;
static const float least_gain = 0.02F; /* over the default; less may be noise */

/* By whether they are a GPU's. The first is the default. */
static const struct shapes {
    uint32_t count;
    struct lt_launch_shape each[MAX_SHAPES];
} candidates[2] = {
    {3, {{WHOLE_TILE, 0}, {3, 0}, {2, 0}}},
    {6, {{3, LT_MAX_WARPS}, {2, LT_MAX_WARPS}, {4, LT_MAX_WARPS}, {5, LT_MAX_WARPS}, {3, 2}, {5, 2}}},
};

/* Bytes tell apart the forms that one kernel's operands can take. There is no padding. */
struct key {
    char name[32];
    int on_gpu, precision, x_extent, y_extent, z_extent, t_extent, parities, parts;
    float bytes;
};

struct entry {
    struct key key;
    uint32_t trials;
    float seconds[MAX_SHAPES]; /* the least seen, or 0 */
};

struct archive {
    uint32_t checksum;
    struct entry entries[MAX_ENTRIES];
};

struct lt_tuner {
    const struct lt_machine *machine;
    pthread_mutex_t lock;
    uint32_t machine_key;
    char path[PATH_MAX];
    bool changed;
    size_t count;
    struct archive archive;
};

static uint32_t key_of_machine(const struct lt_machine *machine)
{
    const int numbers[] = {(int)sizeof(struct entry), (int)machine->simd, machine->cpu_workers};
    uint32_t key = lt_mix_text(0, lattask_version());
    key = lt_mix_bytes(lt_mix_bytes(key, numbers, sizeof numbers), candidates, sizeof candidates);
    return lt_mix_text(lt_mix_text(key, machine->cpu_name), machine->gpu_name);
}

static uint32_t checksum_of(const struct lt_tuner *tuner)
{
    return lt_mix_bytes(tuner->machine_key, tuner->archive.entries, tuner->count * sizeof(struct entry));
}

struct lt_tuner *lt_tuner_open(const struct lt_machine *machine)
{
    struct lt_tuner *tuner = lt_allocate(1, sizeof *tuner, "the tuner");
    if (tuner == NULL)
        return NULL;
    tuner->machine = machine;
    (void)pthread_mutex_init(&tuner->lock, NULL);
    tuner->machine_key = key_of_machine(machine);
    lt_cache_locate(tuner->path, "tuning", tuner->machine_key);
    const ssize_t size = lt_read_small_file(tuner->path, &tuner->archive, sizeof tuner->archive + 1);
    tuner->count = size > 0 ? (size_t)size / sizeof(struct entry) : 0;
    if (tuner->archive.checksum != checksum_of(tuner))
        tuner->count = 0;
    return tuner;
}

void lt_tuner_close(struct lt_tuner *tuner)
{
    if (tuner == NULL)
        return;
    tuner->archive.checksum = checksum_of(tuner);
    if (tuner->changed)
        lt_cache_replace(tuner->path, &tuner->archive,
                         offsetof(struct archive, entries) + tuner->count * sizeof(struct entry));
    (void)pthread_mutex_destroy(&tuner->lock);
    free(tuner);
}

static struct key key_of(const struct lt_step *step)
{
    const struct lt_launch *launch = &step->launch;
    struct key key = {
        .on_gpu = launch->stream != NULL,
        .precision = step->precision,
        .x_extent = launch->tile.dims[LT_X],
        .y_extent = launch->tile.dims[LT_Y],
        .z_extent = launch->planes.z_end - launch->planes.z_begin,
        .t_extent = launch->planes.t_end - launch->planes.t_begin,
        .parities = launch->parities,
        .parts = launch->parts,
        .bytes = (float)step->bytes,
    };
    (void)snprintf(key.name, sizeof key.name, "%s", step->name);
    return key;
}

/* Takes the lock, and moves the key's entry to the front. A new one pushes out the oldest, if need be. */
static struct entry *hold_entry(struct lt_tuner *tuner, const struct key *key)
{
    (void)pthread_mutex_lock(&tuner->lock);
    struct entry *entries = tuner->archive.entries;
    size_t at = 0;
    while (at < tuner->count && memcmp((const char *)&entries[at].key, (const char *)key, sizeof *key) != 0)
        at++;
    const struct entry entry = at < tuner->count ? entries[at] : (struct entry){.key = *key};
    if (at == MAX_ENTRIES)
        at--;
    else if (at == tuner->count)
        tuner->count++;
    memmove(entries + 1, entries, at * sizeof *entries);
    entries[0] = entry;
    return entries;
}

static uint32_t fastest(const struct entry *entry, uint32_t count)
{
    uint32_t best = 0;
    float least = entry->seconds[0] * (1 - least_gain);
    for (uint32_t shape = 1; shape < count; shape++) {
        if (entry->seconds[shape] > 0 && entry->seconds[shape] < least) {
            best = shape;
            least = entry->seconds[shape];
        }
    }
    return best;
}

static void launch(const struct lt_step *step)
{
    (step->launch.stream != NULL ? step->on_gpu : step->on_cpu)(&step->launch, step->arguments);
}

/* Waits for a GPU's earlier kernels, and tells whether the step will do its work. */
static bool catch_up(const struct lt_step *step)
{
    double gate = 1;
    if (step->launch.stream != NULL)
        lt_gpu_fetch(&gate, step->launch.gate, step->launch.stream);
    else if (step->launch.gate != NULL)
        gate = *(const double *)step->launch.gate;
    return gate != 0;
}

static void try_next_shape(struct lt_tuner *tuner, struct lt_step *step, const struct key *key)
{
    const struct shapes *shapes = &candidates[key->on_gpu];
    const uint32_t shape = hold_entry(tuner, key)->trials++ % shapes->count;
    (void)pthread_mutex_unlock(&tuner->lock);

    step->launch.shape = shapes->each[shape];
    const double start = starpu_timing_now();
    launch(step);
    if (key->on_gpu)
        lt_gpu_fetch(NULL, NULL, step->launch.stream);
    const float seconds = (float)(1e-6 * (starpu_timing_now() - start));

    float *least = &hold_entry(tuner, key)->seconds[shape];
    *least = *least > 0 && *least < seconds ? *least : seconds;
    tuner->changed = true;
    (void)pthread_mutex_unlock(&tuner->lock);
}

static bool is_worth_tuning(const struct lt_tuner *tuner, const struct lt_step *step)
{
    const struct lt_rates *rates = step->launch.stream != NULL ? &tuner->machine->gpu : &tuner->machine->cpu;
    const int thickest_gpu_slab = 32;
    return step->shape_matters && step->launch.tile.t_extent * thickest_gpu_slab <= MAX_GRID_ROWS &&
           lt_predict_seconds(rates, step->flops, step->bytes, step->precision) >= shortest_tuned_seconds;
}

void lt_tuner_run(struct lt_tuner *tuner, struct lt_step *step)
{
    const struct shapes *shapes = &candidates[step->launch.stream != NULL];
    step->launch.shape = shapes->each[0];
    if (tuner != NULL && is_worth_tuning(tuner, step)) {
        const struct key key = key_of(step);
        const struct entry entry = *hold_entry(tuner, &key);
        (void)pthread_mutex_unlock(&tuner->lock);
        if (entry.trials >= ROUNDS * shapes->count) {
            step->launch.shape = shapes->each[fastest(&entry, shapes->count)];
        } else if (tuner->machine->streams <= 1 && catch_up(step)) { /* other streams would spoil the times */
            try_next_shape(tuner, step, &key);
            return;
        }
    }
    launch(step);
}
