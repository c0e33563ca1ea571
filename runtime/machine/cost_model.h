/* How long work will take, from its flops and bytes. That serves on the first run, and what earlier runs have
 * measured (timings.h) corrects it. */
#ifndef LT_RUNTIME_MACHINE_COST_MODEL_H
#define LT_RUNTIME_MACHINE_COST_MODEL_H

#include <lattask/policy.h>

#include <stdbool.h>

enum lt_bound { LT_BY_MEMORY, LT_BY_ARITHMETIC, LT_BOUNDS };

/* A step that is predicted to take t takes scale * t^power times as long, with t kept to the range that was
 * measured. The scale is 0 where nothing was. */
struct lt_correction {
    double scale, power;
    double shortest, longest;
};

/* What one worker sustains, per second; `latency` is the seconds that any kernel takes. */
struct lt_rates {
    double bytes;
    double double_flops, single_flops;
    double latency;
    struct lt_correction corrections[LT_BOUNDS];
};

/* A kernel is bound by its bytes or by its arithmetic. */
double lt_predict_seconds(const struct lt_rates *rates, double flops, double bytes, int precision);

/* The same, corrected. */
double lt_expect_seconds(const struct lt_rates *rates, double flops, double bytes, int precision);

/* Of a task on one kind of worker. */
struct lt_prediction {
    double seconds;
    int steps;
    enum lt_bound bound;
};

struct lt_prediction lt_prediction_of(const lattask_task_info *task, bool on_gpu);

/* The list of what lattask_calibrate() was told, which is NULL while empty. */
struct lt_calibration;

void lt_calibrate(struct lt_calibration **calibration, const char *codelet, double factor);
double lt_calibrated_factor(const struct lt_calibration *calibration, const char *codelet);
void lt_calibration_free(struct lt_calibration *calibration);

/* What the argument of a task begins with, if it has StarPU's model below. */
struct lt_modelled {
    lattask_task_info described; /* first, for policies */
    const struct lt_rates *cpu, *gpu;
};

extern struct starpu_perfmodel lt_cost_model;

#endif
