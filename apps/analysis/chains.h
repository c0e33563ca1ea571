/* The histories of the chains of trajectories that a campaign's configurations come from. Its folder keeps a
 * copy of them, so that it needs no other. docs/results.md lists a chain's keys. */
#ifndef APP_ANALYSIS_CHAINS_H
#define APP_ANALYSIS_CHAINS_H

#include "base/failure.h"

#include <jansson.h>

/* A new object, or NULL where the directory has no such chain. `expected` gives one whose chain is to come.
 */
json_t *app_chain_found_in(const char *directory, const char *first_configuration, bool expected);

/* Replaces the folder's copy with an array of those. */
bool app_chains_store(const char *folder, json_t *chains, struct failure *failure);

/* A new array of the chains that have begun, each as far as it has come by now if its directory is still
 * there. */
json_t *app_chains_load(const char *folder);

#endif
