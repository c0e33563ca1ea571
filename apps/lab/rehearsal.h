/* A workflow as a trial: `lattask run` from nothing, with all that it writes in the scratch folder. */
#ifndef APP_LAB_REHEARSAL_H
#define APP_LAB_REHEARSAL_H

#include "runs.h"

/* A run's values are an object: for each step, a checksum of its results and files on all configurations. */
bool app_rehearse(struct job *job, const struct trial *trial, struct runs *runs);

#endif
