/* A Markov chain under way, for `lattask generate` and for workflows: its field, and how that gets from one
 * of the folder's files to the next. Files are counted from 0. */
#ifndef APP_STEPS_GAUGE_GENERATOR_H
#define APP_STEPS_GAUGE_GENERATOR_H

#include "chain.h"

struct generator {
    struct chain chain; /* whose job has the lattice */
    int dims[4];
    lattask_chain_options options; /* without any callbacks */
    lattask_gauge_write_options writing;
    const char *start; /* NULL for unit links */

    lattask_field *gauge; /* NULL until it is loaded */
    int updates;          /* that the field has had */
    double plaquette;     /* its mean over all planes */
};

void app_generator_free(struct generator *generator);

/* Frees the field. */
void app_generator_unload(struct generator *generator);

/* The updates that lead to a file. */
int app_generator_updates_before(const struct generator *generator, int index);

/* Loads what a file is made from: the file before it, or the start. */
bool app_generator_load_before(struct generator *generator, int index);

/* Loads a file that has the chain's very bits after so many updates. */
bool app_generator_load_exact(struct generator *generator, const char *path, int updates);

/* Waits while it takes the field to so many updates, which are more than it has had. */
bool app_generator_advance(struct generator *generator, int updates);

/* Writes a configuration, and then the record. One that the record has already must agree with that. */
bool app_generator_save(struct generator *generator, int index, lattask_field *configuration,
                        double plaquette);

#endif
