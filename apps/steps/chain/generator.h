/* A Markov chain under way, for `lattask generate` and for workflows: its field, and how that gets from one
 * of the folder's files to the next. Files are counted from 0. */
#ifndef APP_STEPS_CHAIN_GENERATOR_H
#define APP_STEPS_CHAIN_GENERATOR_H

#include "chain.h"
#include "hmc/dynamics.h"
#include "hmc/trajectories.h"

struct generator {
    struct chain chain; /* whose job has the lattice */
    int dims[4];
    lattask_chain_options options; /* without any callbacks */
    lattask_gauge_write_options writing;
    const char *start;         /* NULL for unit links */
    struct dynamics *dynamics; /* NULL for the heat bath */
    char *checkpoint;          /* its path; NULL for none */
    bool remakes;              /* files that are lost */

    /* Asked between updates, and within trajectories. All ranks must get the same answer. */
    bool (*goes_on)(void *context);
    void *context;

    lattask_field *gauge;           /* NULL until it is loaded */
    int updates;                    /* that the field has had */
    double plaquette;               /* its mean over all planes */
    lattask_integrator *integrator; /* NULL until the first trajectory */
    struct trajectories history;
    bool is_logging; /* the history's file has just those */
    bool has_stopped;

    int saved;       /* the updates that a kill would not lose */
    int stride;      /* those of the heat bath between two looks at the clock */
    double patience; /* the seconds of work that are worth a checkpoint */
};

void app_generator_free(struct generator *generator);

/* Frees the field, and all else that is on the lattice. */
void app_generator_unload(struct generator *generator);

/* Completes the settings with what lattask chooses, before a record is read or written. */
bool app_generator_plan(struct generator *generator);

/* Reads the history that goes with the record, where the chain has one. */
bool app_generator_read_history(struct generator *generator);

/* False for good, once it has stopped. */
bool app_generator_goes_on(struct generator *generator);

/* The updates that lead to a file. */
int app_generator_updates_before(const struct generator *generator, int index);

/* Loads what a file is made from: the file before it, or the start. */
bool app_generator_load_before(struct generator *generator, int index);

/* Loads a file that has the chain's very bits after so many updates. */
bool app_generator_load_exact(struct generator *generator, const char *path, int updates);

/* Waits while it takes the field to so many updates of the heat bath, which are more than it has had. */
bool app_generator_advance(struct generator *generator, int updates);

/* Writes a configuration, and then the record. One that the record has already must agree with that. */
bool app_generator_save(struct generator *generator, int index, lattask_field *configuration,
                        double plaquette);

#endif
