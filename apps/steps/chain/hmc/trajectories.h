/* A chain's history: its trajectories, and the file beside its record that gets a line for each. */
#ifndef APP_STEPS_CHAIN_HMC_TRAJECTORIES_H
#define APP_STEPS_CHAIN_HMC_TRAJECTORIES_H

#include "base/json.h"

#include <lattask/hmc.h>

#define TRAJECTORIES_FILE "trajectories.txt"

struct trajectories {
    char *path;
    lattask_trajectory *each;
    int count;
    long bad_line; /* of the file, at which reading has ended; or 0 */
};

/* With none yet. It touches no file. */
struct trajectories app_trajectories_of(const char *directory);
void app_trajectories_free(struct trajectories *trajectories);

/* Makes room for `each[count]`. */
void app_trajectories_grow(struct trajectories *trajectories);

/* A `file_kind`. */
bool app_is_trajectories_file(const char *path);

/* Takes the file's lines up to the first bad one, such as a crash leaves at its end. A missing file has none.
 */
bool app_trajectories_read(struct trajectories *trajectories, struct failure *failure);

/* Fails where there are fewer, and names that line if it is the cause. */
bool app_trajectories_check_length(const struct trajectories *trajectories, long long needed,
                                   struct failure *failure);

/* Whether they have led to the files of a record, with its settings and plaquettes. */
bool app_trajectories_check_own(const struct trajectories *trajectories, const json_t *settings,
                                const json_t *plaquettes, struct failure *failure);

/* Replaces the file, whole or not at all. */
bool app_trajectories_write(const struct trajectories *trajectories, struct failure *failure);

/* Adds the last one's line to the file. */
bool app_trajectories_append(const struct trajectories *trajectories, struct failure *failure);

/* Waits until those lines would outlast a crash of the machine. */
bool app_trajectories_sync(const struct trajectories *trajectories, struct failure *failure);

#endif
