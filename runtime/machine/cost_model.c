#include "runtime/machine/cost_model.h"

#include "runtime/base/error.h"

#include <lattask/policy.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lt_calibration {
    struct lt_calibration *earlier;
    double factor;
    char codelet[];
};

double lt_predict_seconds(const struct lt_rates *rates, double flops, double bytes, int precision)
{
    return rates->latency +
           fmax(bytes / rates->bytes, flops / (precision == 0 ? rates->double_flops : rates->single_flops));
}

void lt_calibrate(struct lt_calibration **calibration, const char *codelet, double factor)
{
    const size_t name_bytes = strlen(codelet) + 1;
    struct lt_calibration *added = lt_allocate(1, sizeof *added + name_bytes, "the cost model");
    if (added == NULL)
        return;
    *added = (struct lt_calibration){*calibration, factor};
    memcpy(added->codelet, codelet, name_bytes);
    *calibration = added;
}

double lt_calibrated_factor(const struct lt_calibration *calibration, const char *codelet)
{
    for (; calibration != NULL; calibration = calibration->earlier)
        if (strcmp(calibration->codelet, codelet) == 0)
            return calibration->factor;
    return 1;
}

void lt_calibration_free(struct lt_calibration *calibration)
{
    while (calibration != NULL) {
        struct lt_calibration *const earlier = calibration->earlier;
        free(calibration);
        calibration = earlier;
    }
}

static double predict_microseconds(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
                                   unsigned implementation)
{
    (void)implementation;
    const double gpu_task_seconds = 12e-6; /* fitted to graphs of many small tasks on an H100 */
    const lattask_task_info *const info = task->cl_arg;
    return 1e6 * (arch->devices[0].type == STARPU_CUDA_WORKER ? gpu_task_seconds + info->gpu_seconds
                                                              : info->cpu_seconds);
}

struct starpu_perfmodel lt_cost_model = {
    .type = STARPU_PER_ARCH, .arch_cost_function = predict_microseconds, .symbol = LATTASK_MODEL_SYMBOL};
