#include "runtime/machine/cost_model.h"

#include "runtime/base/error.h"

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

/* Stencils and vector algebra stay below this many flops for a byte, and gauge kernels above. */
static enum lt_bound bound_of(double flops, double bytes)
{
    return flops > 2 * bytes ? LT_BY_ARITHMETIC : LT_BY_MEMORY;
}

static double correct(const struct lt_rates *rates, struct lt_prediction predicted)
{
    const struct lt_correction *by = &rates->corrections[predicted.bound];
    const double step = fmax(by->shortest, fmin(by->longest, predicted.seconds / predicted.steps));
    return by->scale > 0 ? predicted.seconds * by->scale * pow(step, by->power) : predicted.seconds;
}

double lt_expect_seconds(const struct lt_rates *rates, double flops, double bytes, int precision)
{
    return correct(rates, (struct lt_prediction){lt_predict_seconds(rates, flops, bytes, precision), 1,
                                                 bound_of(flops, bytes)});
}

struct lt_prediction lt_prediction_of(const lattask_task_info *task, bool on_gpu)
{
    return (struct lt_prediction){on_gpu ? task->gpu_seconds : task->cpu_seconds, task->steps,
                                  bound_of(task->flops, task->bytes)};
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
    const struct lt_modelled *const own = task->cl_arg;
    const bool on_gpu = arch->devices[0].type == STARPU_CUDA_WORKER;
    return 1e6 * ((on_gpu ? gpu_task_seconds : 0) +
                  correct(on_gpu ? own->gpu : own->cpu, lt_prediction_of(&own->described, on_gpu)));
}

struct starpu_perfmodel lt_cost_model = {
    .type = STARPU_PER_ARCH, .arch_cost_function = predict_microseconds, .symbol = LATTASK_MODEL_SYMBOL};
