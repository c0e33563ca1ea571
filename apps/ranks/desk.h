/* A desk on the first rank, where any rank can ask something while the others go on with their work. */
#ifndef APP_RANKS_DESK_H
#define APP_RANKS_DESK_H

#include "group.h"

/* Turns a question into its answer, in place. It runs on the first rank, for one at a time. */
typedef void desk_service(void *context, void *slip);

/* Waits for all of the group, which has several ranks. Closing follows even after a failure. */
struct desk *app_desk_open(struct group group, size_t slip_bytes, desk_service *service, void *context,
                           struct failure *failure);

/* Waits for the answer. On each rank, one thread at a time may ask. */
void app_desk_ask(struct desk *desk, void *slip);

/* Waits for all of the group. */
void app_desk_close(struct desk *desk);

#endif
