#include "runtime/machine/gpu_choice.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_devices.h"

#include <starpu.h>

#include <stdlib.h>

struct candidates {
    int count;
    int devices[STARPU_NMAXWORKERS];
    bool named; /* by the user */
};

static void add(struct candidates *candidates, long device)
{
    for (int i = 0; i < candidates->count; i++)
        if (candidates->devices[i] == device)
            return;
    if (candidates->count < STARPU_NMAXWORKERS)
        candidates->devices[candidates->count++] = (int)device;
}

static void add_named(struct candidates *candidates, const char *list, int visible)
{
    const char *rest = list;
    for (char *end = NULL; lt_ok(); rest = end) {
        const long device = strtol(rest, &end, 10);
        if (end == rest && candidates->count > 0)
            return;
        if (end == rest || device < 0 || device >= visible)
            lt_fail(LATTASK_ERROR_DEVICE, "STARPU_WORKERS_CUDAID is \"%s\", but the visible GPUs are 0 to %d",
                    list, visible - 1);
        else
            add(candidates, device);
    }
}

static struct candidates find_candidates(const struct lt_share *share, int visible)
{
    const char *const list = getenv("STARPU_WORKERS_CUDAID");
    struct candidates candidates = {.named = list != NULL};
    if (list != NULL)
        add_named(&candidates, list, visible);
    const int first = share->is_part ? share->first_gpu : 0, count = share->is_part ? share->gpus : visible;
    for (int device = first; list == NULL && device < first + count; device++)
        add(&candidates, device);
    return candidates;
}

static bool open_gpu(int device)
{
    if (device < STARPU_MAXCUDADEVS)
        return lt_gpu_open(device);
    lt_fail(
        LATTASK_ERROR_DEVICE,
        "GPU %d is beyond the first %d, which are all that this StarPU can drive: give each process its own "
        "GPUs in CUDA_VISIBLE_DEVICES",
        device, STARPU_MAXCUDADEVS);
    return false;
}

void lt_choose_gpus(struct starpu_conf *conf, const struct lt_share *share)
{
    const int visible = conf->ncuda != 0 ? lt_gpu_count() : 0;
    const int most = conf->ncuda >= 0 ? conf->ncuda : visible;
    const struct candidates candidates =
        visible > 0 ? find_candidates(share, visible) : (struct candidates){0};
    conf->ncuda = 0;
    for (int i = 0; i < candidates.count && conf->ncuda < most && lt_ok(); i++) {
        const int device = candidates.devices[i];
        if (open_gpu(device)) {
            conf->use_explicit_workers_cuda_gpuid |= device != conf->ncuda;
            conf->workers_cuda_gpuid[conf->ncuda++] = (unsigned)device;
        } else if (!candidates.named && (conf->ncuda > 0 || i + 1 < candidates.count)) {
            (void)lt_finish();
        }
    }
    if (conf->ncuda == 0)
        return;
    for (int i = conf->ncuda; i < STARPU_NMAXWORKERS; i++)
        conf->workers_cuda_gpuid[i] = conf->workers_cuda_gpuid[i - conf->ncuda];
    lt_gpu_select((int)conf->workers_cuda_gpuid[0]);
}
