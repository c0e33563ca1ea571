/* Hybrid Monte Carlo: a Markov chain of trajectories, for the actions of an integrator. */
#ifndef LATTASK_HMC_H
#define LATTASK_HMC_H

#include <lattask/integrator.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_trajectory {
    double delta_h;
    double plaquette; /* the mean over all planes, of the field that the chain goes on from */
    int steps;
    bool accepted;
    char reserved[43];
} lattask_trajectory;

typedef struct lattask_hmc_options {
    size_t size;
    uint64_t seed;
    double length; /* of a trajectory */
    /* The number of trajectories that lead the chain to equilibrium. The first quarter are not put to the
     * accept test, which a start far from equilibrium could never pass; they are rejected only if they blow
     * up. */
    int thermalization;
    /* In each trajectory. With 0, thermalization finds the fewest that reach the acceptance, and they stay
     * fixed from then on. Without a thermalization that leaves a cautious guess. */
    int steps;
    double acceptance;

    /* Is called before each step of the outermost scale is submitted, from step 0, and may be NULL. Any other
     * status than LATTASK_OK ends the trajectory as a failure does. */
    lattask_status (*progress)(void *context, int step, int steps);
    void *progress_context;
} lattask_hmc_options;

#define LATTASK_HMC_OPTIONS                                                                                  \
    {                                                                                                        \
        sizeof(lattask_hmc_options), 1, 1, 100, 0, 0.8, NULL, NULL                                           \
    }

/* Waits for the trajectory with this number, from 0, and fills `history[number]`. The entries before are the
 * earlier trajectories', of which only `delta_h` and `steps` count. They and the field are all the
 * chain's state, so a chain that is restored from them has the bits of an unbroken one.
 *
 * If an action fails, or delta H is not finite, so does the call, and the field is left as it was. */
lattask_status lattask_hmc_update(lattask_integrator *integrator, lattask_field *gauge,
                                  const lattask_hmc_options *options, lattask_trajectory *history,
                                  int number);

LATTASK_END_DECLARATIONS

#endif
