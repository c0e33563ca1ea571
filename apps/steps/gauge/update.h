/* The step of the quenched Markov chain, which `generate` runs and `bench` times. */
#ifndef APP_STEPS_GAUGE_UPDATE_H
#define APP_STEPS_GAUGE_UPDATE_H

#include <lattask/lattask.h>

/* Submits one heat-bath sweep and four over-relaxation sweeps. */
static inline lattask_status update_gauge(lattask_field *gauge, double beta, uint64_t seed, uint32_t number)
{
    lattask_status status = lattask_heat_bath(gauge, beta, seed, number);
    for (int sweep = 0; sweep < 4 && status == LATTASK_OK; sweep++)
        status = lattask_overrelax(gauge);
    return status;
}

#endif
