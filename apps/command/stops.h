/* SIGTERM, SIGINT and a time limit, for work that ends in good order. A host that keeps the signals stops it
 * itself. */
#ifndef APP_COMMAND_STOPS_H
#define APP_COMMAND_STOPS_H

#include "host.h"

/* `stop` runs in a signal handler. `seconds` is 0 for no limit. */
void app_stops_catch(struct host *host, stopper *stop, void *context, double seconds);

/* For an activity that may wait for ever, as on a pipe or a file server, and writes nothing: a stop ends the
 * process unless the next call, with NULL, comes within a second. */
void app_stops_end_process(const char *activity);

void app_stops_release(struct host *host, const void *context);

#endif
