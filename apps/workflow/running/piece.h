/* One item of the plan on one configuration. */
#ifndef APP_WORKFLOW_RUNNING_PIECE_H
#define APP_WORKFLOW_RUNNING_PIECE_H

#include "steps/step_kind.h"

struct piece {
    struct configuration *configuration;
    int item;
    json_t *warnings; /* of its work, and of all that it follows */

    /* For a step that solves, as the assessment has found on the rank that keeps the books */
    bool extends;        /* its stored result */
    bool is_repeat;      /* its result is there, and it runs only for the steps that take its propagators */
    struct tally solves; /* where it extends */
    double kept_share;   /* of its work, which that result and another step's propagators spare it */
};

#endif
