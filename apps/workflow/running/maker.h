/* What provides the files that a workflow's chain lacks: it makes them, or sees another job do so. */
#ifndef APP_WORKFLOW_RUNNING_MAKER_H
#define APP_WORKFLOW_RUNNING_MAKER_H

#include "campaign.h"
#include "steps/chain/generator.h"

struct maker {
    struct campaign *campaign;
    struct configuration *first; /* of the chain's */
    struct generator generator;
    char *name; /* of its lock in the output folder */

    int lacking;       /* the files that were not there when the run began */
    double updates;    /* that those take */
    lattask_cost cost; /* of them all */

    /* Only one node at a time uses the rest */
    enum role {
        UNDECIDED,
        MAKING,   /* it has the chain's locks */
        WATCHING, /* another job has those, and had not made the file that was asked for */
        BROKEN    /* for good, since it could not go on; its job knows why */
    } role;
};

/* Provides a configuration that is awaited. Where it stays so, it has failed, or is `elsewhere`, or comes
 * after one that has broken the chain. */
void app_maker_provide(struct configuration *configuration);

/* Frees the field, and leaves the chain to any job. */
void app_maker_rest(struct maker *maker);

/* Whether the record that was last read counts a file, and that is there. */
bool app_maker_has(const struct maker *maker, int index);

#endif
