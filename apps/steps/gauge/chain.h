/* A Markov chain's folder: its gauge files, and the record `chain.json` from which a later run goes on. */
#ifndef APP_STEPS_GAUGE_CHAIN_H
#define APP_STEPS_GAUGE_CHAIN_H

#include "cli/job.h"

#include <limits.h>

struct chain {
    struct job *job;
    const char *directory;
    lattask_format format;
    bool has_record;    /* that was read */
    json_t *settings;   /* all that decides the files' bits */
    json_t *plaquettes; /* of each file that is written */
};

/* Makes the directory, and keeps other runs out of it. */
bool app_chain_claim(const struct chain *chain);

bool app_chain_name_file(const struct chain *chain, int index, char path[PATH_MAX]);

/* Takes the plaquettes from the record, if there is one. It must be of a chain with the same settings. */
bool app_chain_read_record(struct chain *chain);

/* Checks that the record, and the files that are still to come, can be written and replace nothing unasked.
 */
bool app_chain_prepare(const struct chain *chain, int count);

/* The old record stays whole until the new one is. */
bool app_chain_write_record(const struct chain *chain);

/* Whether the record beside a file, or beside the file that it links to, counts it as its chain's. */
bool app_is_file_of_chain(const char *path);

#endif
