/* `generate` among a workflow's configurations: a chain, with the options of that command. */
#ifndef APP_WORKFLOW_READING_CHAINS_H
#define APP_WORKFLOW_READING_CHAINS_H

#include "step.h"
#include "steps/chain/generator.h"

/* Adds the chain of a mapping to the workflow. Returns a new array with the paths of its files, which are to
 * be the next configurations, or NULL after a failure. */
json_t *app_listed_chain_read(struct workflow *workflow, struct document *document, yaml_node_t *node,
                              const struct job *whole);

/* A generator on a job of its own, with the runtime and the progress of `whole`. It touches no file. */
struct generator app_listed_chain_open(const struct workflow *workflow, const struct listed_chain *listed,
                                       const struct job *whole);
void app_listed_chain_close(struct generator *generator);

/* Passes the failure of the chain's job on, with the line that caused it. */
void app_listed_chain_blame(const struct workflow *workflow, const struct job *job, struct failure *failure);

#endif
