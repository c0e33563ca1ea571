#include "runtime/tasks/replay.h"

#ifdef LT_HAVE_CUDA

#include "runtime/base/cache_file.h"
#include "runtime/machine/gpu.h"
#include "runtime/tasks/tuner.h"

#include <stdlib.h>
#include <string.h>

/* Recording costs about as much as launching the steps this often. */
enum { SIGHTINGS = 6, FEWEST_STEPS = 3, MOST_STEPS = 48, SLOTS = 1024 };

static const double longest_step_seconds = 20e-6;

struct recording {
    void *graph;
    int steps;
    unsigned char content[]; /* of its steps, one after another */
};

/* Slots are found by a step's key. A recording starts with that step. */
struct lt_recordings {
    struct slot {
        uint32_t key;
        int sightings; /* since it was last replayed */
        struct recording *recording;
    } slots[SLOTS];
};

static const unsigned char *content_of(const struct lt_step *step)
{
    return (const unsigned char *)&step->on_gpu;
}

static size_t size_of(const struct lt_step *step)
{
    return (size_t)(step->arguments - content_of(step)) + step->argument_bytes;
}

static uint32_t key_of(const struct lt_step *step)
{
    return lt_mix_bytes(0, content_of(step), size_of(step));
}

static bool is_short(const struct lt_rates *gpu, const struct lt_step *step)
{
    return lt_predict_seconds(gpu, step->flops, step->bytes, step->precision) < longest_step_seconds;
}

static void clear(struct slot *slot, uint32_t key)
{
    if (slot->recording != NULL)
        lt_gpu_graph_free(slot->recording->graph);
    free(slot->recording);
    *slot = (struct slot){.key = key};
}

/* Moves `*steps` past those that it has launched. A kernel fixes the size of its arguments, and comes first.
 */
static bool replay(struct slot *slot, struct lt_step **steps)
{
    const struct recording *recording = slot->recording;
    if (recording == NULL)
        return false;
    const unsigned char *content = recording->content;
    struct lt_step *step = *steps;
    for (int i = 0; i < recording->steps; i++, content += size_of(step), step = step->next)
        if (step == NULL || memcmp(content, content_of(step), sizeof step->on_gpu) != 0 ||
            memcmp(content, content_of(step), size_of(step)) != 0)
            return false;
    lt_gpu_graph_launch(recording->graph, (*steps)->launch.stream);
    slot->sightings = 0;
    *steps = step;
    return true;
}

/* The steps from `first` on that are all familiar, up to where they would start again. */
static struct recording *copy_run(const struct lt_recordings *recordings, const struct lt_rates *gpu,
                                  const struct lt_step *first)
{
    int count = 0;
    size_t bytes = 0;
    for (const struct lt_step *step = first; step != NULL && count < MOST_STEPS; step = step->next, count++) {
        const uint32_t key = key_of(step);
        const struct slot *slot = &recordings->slots[key % SLOTS];
        if (!is_short(gpu, step) || slot->key != key ||
            (slot->sightings < SIGHTINGS && slot->recording == NULL) || (count > 0 && key == key_of(first)))
            break;
        bytes += size_of(step);
    }
    struct recording *recording = count >= FEWEST_STEPS ? malloc(sizeof *recording + bytes) : NULL;
    if (recording == NULL)
        return NULL;
    *recording = (struct recording){.steps = count};
    for (unsigned char *to = recording->content; count > 0;
         count--, to += size_of(first), first = first->next)
        memcpy(to, content_of(first), size_of(first));
    return recording;
}

/* Nothing runs meanwhile, so a failure only leaves the slot empty. */
static void record(struct lt_recordings *recordings, const struct lt_rates *gpu, struct slot *slot,
                   struct lt_step *first)
{
    struct recording *recording = copy_run(recordings, gpu, first);
    if (recording == NULL)
        return;
    clear(slot, slot->key);
    if (lt_gpu_graph_begin(first->launch.stream)) {
        struct lt_step *step = first;
        for (int i = 0; i < recording->steps; i++, step = step->next) {
            const struct lt_launch_shape unset = step->launch.shape;
            lt_tuner_run(NULL, step);
            step->launch.shape = unset;
        }
        recording->graph = lt_gpu_graph_end(first->launch.stream);
    }
    if (recording->graph != NULL)
        slot->recording = recording;
    else
        free(recording);
}

static bool try_replay(struct lt_recordings *recordings, const struct lt_rates *gpu, struct lt_step **steps)
{
    const uint32_t key = key_of(*steps);
    struct slot *slot = &recordings->slots[key % SLOTS];
    if (slot->key != key)
        clear(slot, key);
    if (replay(slot, steps))
        return true;
    if (slot->sightings++ < SIGHTINGS)
        return false;
    record(recordings, gpu, slot, *steps);
    return replay(slot, steps);
}

bool lt_replay(struct lt_recordings **recordings, const struct lt_rates *gpu, struct lt_step **steps)
{
    if (*recordings == NULL)
        *recordings = calloc(1, sizeof **recordings);
    return *recordings != NULL && is_short(gpu, *steps) && try_replay(*recordings, gpu, steps);
}

void lt_replay_forget(struct lt_recordings *recordings)
{
    for (int i = 0; recordings != NULL && i < SLOTS; i++)
        clear(&recordings->slots[i], 0);
    free(recordings);
}

#endif
