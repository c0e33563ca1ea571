/* A campaign's chains before any work: what they lack, and what that will take. */
#ifndef APP_WORKFLOW_RUNNING_MAKERS_H
#define APP_WORKFLOW_RUNNING_MAKERS_H

#include "maker.h"

/* Checks the chains' folders, and gives each configuration whose file is lacking a maker. It changes no file.
 * app_makers_free() follows. */
bool app_makers_open(struct campaign *campaign);
void app_makers_free(struct campaign *campaign);

/* Once the runtime has started, gives those that have work a lattice and a cost. */
bool app_makers_equip(struct campaign *campaign);

/* The most that one takes, since they follow each other. */
double app_makers_bytes(const struct campaign *campaign);

#endif
