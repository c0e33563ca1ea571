/* How long work will take, from its flops and bytes. It is right on the first run, so nothing calibrates. */
#ifndef LT_RUNTIME_MACHINE_COST_MODEL_H
#define LT_RUNTIME_MACHINE_COST_MODEL_H

/* What one worker sustains, per second; `latency` is the seconds that any kernel takes. */
struct lt_rates {
    double bytes;
    double double_flops, single_flops;
    double latency;
};

/* A kernel is bound by its bytes or by its arithmetic. */
double lt_predict_seconds(const struct lt_rates *rates, double flops, double bytes, int precision);

/* The list of what lattask_calibrate() was told, which is NULL while empty. */
struct lt_calibration;

void lt_calibrate(struct lt_calibration **calibration, const char *codelet, double factor);
double lt_calibrated_factor(const struct lt_calibration *calibration, const char *codelet);
void lt_calibration_free(struct lt_calibration *calibration);

/* For StarPU, of tasks whose argument begins with a lattask_task_info. */
extern struct starpu_perfmodel lt_cost_model;

#endif
