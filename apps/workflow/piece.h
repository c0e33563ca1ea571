/* One item of the plan on one configuration. */
#ifndef APP_WORKFLOW_PIECE_H
#define APP_WORKFLOW_PIECE_H

#include <jansson.h>

struct piece {
    struct configuration *configuration;
    int item;
    json_t *warnings;  /* of its work, and of all that it follows */
    double kept_share; /* of its work, which an earlier result spares it */
};

#endif
