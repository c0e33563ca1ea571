/* Whether StarPU runs on SimGrid, where time is modelled, no kernel runs and no data can be read. */
#ifndef LT_RUNTIME_BASE_SIMULATION_H
#define LT_RUNTIME_BASE_SIMULATION_H

#include <starpu_config.h>

#include <stdbool.h>

#ifdef STARPU_SIMGRID
enum { LT_SIMULATED = true };
#else
enum { LT_SIMULATED = false };
#endif

#endif
