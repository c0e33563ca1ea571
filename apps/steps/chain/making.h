/* Takes a generator to its next file, in such a way that a kill loses little and changes no bit. */
#ifndef APP_STEPS_CHAIN_MAKING_H
#define APP_STEPS_CHAIN_MAKING_H

#include "generator.h"

/* Writes the record of a chain that has none, and removes what an earlier chain has left. */
bool app_generator_begin_record(struct generator *generator);

/* The updates from which the last checkpoint goes on to a file, or -1 where it does not lead there. */
int app_generator_resumes_at(const struct generator *generator, int index);

/* Loads the latest state that leads to a file, unless the field is one. */
bool app_generator_resume(struct generator *generator, int index);

/* Makes and saves the file after the record's last, or one that is lost. False after a stop too. */
bool app_generator_make(struct generator *generator, int index);

#endif
