/* The quenched Markov chain, for the Wilson gauge action. */
#ifndef LATTASK_CHAIN_H
#define LATTASK_CHAIN_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* One heat-bath sweep, whose `sweep` is `number`, and four over-relaxation sweeps. */
lattask_status lattask_chain_update(lattask_field *gauge, double beta, uint64_t seed, uint32_t number);

/* Configuration k is the field after `thermalization` + k `separation` updates. */
typedef struct lattask_chain_options {
    size_t size;
    double beta;
    uint64_t seed;
    int thermalization, separation;
    int count; /* of configurations, those of earlier runs included */
    int first; /* to make. Unless it is 0, the field is the configuration before, and the bits are an unbroken
                  run's. */

    /* `progress` gets the plaquette, the mean over all planes, before any update is submitted and then after
     * each. `keep` gets a copy of each configuration, which lasts until it returns. Later updates run
     * meanwhile, so neither may use the chain's own field. Both may be NULL, and any other status than
     * LATTASK_OK ends the chain. */
    lattask_status (*progress)(void *context, int updates, double plaquette);
    lattask_status (*keep)(void *context, int number, lattask_field *configuration, double plaquette);
    void *context;
} lattask_chain_options;

#define LATTASK_CHAIN_OPTIONS                                                                                \
    {                                                                                                        \
        sizeof(lattask_chain_options), 6, 1, 200, 20, 1, 0, NULL, NULL, NULL                                 \
    }

/* Waits while it takes the field to the last configuration. It does nothing where `first` is `count` or more.
 */
lattask_status lattask_chain_run(lattask_field *gauge, const lattask_chain_options *options);

LATTASK_END_DECLARATIONS

#endif
