/* Finds the fastest launch shape for each kernel, tile shape, precision and device, and keeps it in the
 * cache.
 *
 * Nothing is run for the sake of tuning: a kernel's first real launches each try a shape, and are timed. So
 * no field is touched twice, and the search goes on in the next run if this one is too short for it. */
#ifndef LT_RUNTIME_TASKS_TUNER_H
#define LT_RUNTIME_TASKS_TUNER_H

#include "runtime/machine/machine.h"
#include "runtime/tasks/step.h"

/* The machine must outlive it. */
struct lt_tuner *lt_tuner_open(const struct lt_machine *machine);

/* Stores what it has learned. Accepts NULL. */
void lt_tuner_close(struct lt_tuner *tuner);

/* For workers: runs a step whose data and stream are set. Without a tuner it takes the default shape. */
void lt_tuner_run(struct lt_tuner *tuner, struct lt_step *step);

#endif
