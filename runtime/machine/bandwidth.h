/* The memory bandwidth that benchmarks are held against. */
#ifndef LT_RUNTIME_MACHINE_BANDWIDTH_H
#define LT_RUNTIME_MACHINE_BANDWIDTH_H

#include "runtime/machine/machine.h"

/* Bytes per second of the first GPU, or else of all cores together; 0 with an error pending. */
double lt_measure_bandwidth(const struct lt_machine *machine, lattask_devices devices);

#endif
