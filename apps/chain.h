/* A Markov chain's folder: its gauge files, and the record `chain.json` from which a later run goes on. */
#ifndef LT_APPS_CHAIN_H
#define LT_APPS_CHAIN_H

#include "job.h"

#include <limits.h>

struct chain {
    struct job *job;
    const char *directory;
    lattask_format format;
    bool has_record;    /* that was read */
    json_t *settings;   /* all that decides the files' bits */
    json_t *plaquettes; /* of each file that is written */
};

bool lt_chain_name_file(const struct chain *chain, int index, char path[PATH_MAX]);

/* Takes the plaquettes from the record, if there is one. It must be of a chain with the same settings. */
bool lt_chain_read_record(struct chain *chain);

/* Makes the folder, and checks that the files still to come, up to `count`, may be written. Of those, the
 * first `replaceable` may exist. */
bool lt_chain_prepare(const struct chain *chain, int count, int replaceable);

/* The old record stays whole until the new one is. */
bool lt_chain_write_record(const struct chain *chain);

#endif
