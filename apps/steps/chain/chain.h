/* A Markov chain's folder: its gauge files, and the record `chain.json` from which a later run goes on. */
#ifndef APP_STEPS_CHAIN_CHAIN_H
#define APP_STEPS_CHAIN_CHAIN_H

#include "command/job.h"
#include "ranks/group.h"

#include <dirent.h>
#include <limits.h>

#define CHAIN_RECORD "chain.json"

/* In the folder of a chain of trajectories. The heat bath has one only in a workflow's output folder. */
#define CHECKPOINT_FILE ".chain.checkpoint"

struct chain {
    struct job *job;
    const char *directory;
    lattask_format format;
    struct group group;     /* that works on it */
    DIR *lock;              /* or NULL */
    bool resumes;           /* the record was looked for */
    bool has_record;        /* that was read */
    json_t *settings;       /* all that decides the files' bits */
    json_t *pseudofermions; /* that follow from those; NULL for the heat bath */
    bool had_others;        /* in the record, as another lattask may have chosen */
    json_t *plaquettes;     /* of each file that is written */
};

/* The number of files in the record. */
static inline int app_chain_length(const struct chain *chain)
{
    return (int)json_array_size(chain->plaquettes);
}

/* Whether this is the rank that locks the folder and writes the record. */
bool app_chain_is_kept_here(const struct chain *chain);

/* Keeps other runs out of the directory, and is false where one is there. The lock ends with the process. A
 * file system that has no locks does without. */
bool app_chain_lock(struct chain *chain);
void app_chain_unlock(struct chain *chain);

bool app_chain_name_file(const struct chain *chain, int index, char path[PATH_MAX]);

/* A new object, or NULL where the folder has no record that can be read. */
json_t *app_chain_record_in(const char *directory);

/* Takes the plaquettes from the record, if there is one. It must be of a chain with the same settings. */
bool app_chain_read_record(struct chain *chain);

/* Checks that the record, and the files that are still to come, replace nothing unasked. */
bool app_chain_check_room(const struct chain *chain, int count);

/* The old record stays whole until the new one is. */
bool app_chain_write_record(const struct chain *chain);

/* Writes a new chain's, and removes an earlier chain's history and checkpoint. */
bool app_chain_begin_record(const struct chain *chain);

/* Whether a file name is that of the record or the history, which lie among the gauge files. */
bool app_is_book_of_chain(const char *name);

/* Whether the record beside a file, or beside the file that it links to, counts it as its chain's. */
bool app_is_file_of_chain(const char *path);

#endif
