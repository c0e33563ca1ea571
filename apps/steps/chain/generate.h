/* The options of `lattask generate`, for a workflow's chain too. */
#ifndef APP_STEPS_CHAIN_GENERATE_H
#define APP_STEPS_CHAIN_GENERATE_H

#include "generator.h"

extern const struct option_spec *const app_chain_start_option;

/* From a job that has passed the command's checks. It touches no file, and app_generator_free() follows.
 * `start_name` is how the record names the start, and NULL where there is none. */
struct generator app_generator_of(struct job *job, const char *start_name);

#endif
