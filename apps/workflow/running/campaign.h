/* A workflow on all its configurations. */
#ifndef APP_WORKFLOW_RUNNING_CAMPAIGN_H
#define APP_WORKFLOW_RUNNING_CAMPAIGN_H

#include "piece.h"
#include "ranks/group.h"
#include "workflow/reading/workflow.h"
#include "workflow/store/locks.h"

/* What configurations of the same extents have in common. */
struct sizing {
    struct sizing *next;
    int dims[4];
    lattask_lattice *lattice; /* with the default tiles, for estimates; no field is made on it */
    int tiles[2];             /* for its configurations; {0, 0} leaves them to the graph */
    lattask_cost *costs;      /* by item */
    double least_bytes;
    struct failure failure; /* where the workflow cannot run on them */
};

struct configuration {
    struct campaign *campaign;
    const char *path, *name;
    int dims[4];
    struct maker *maker;         /* of its file; NULL where that was there when the run began */
    bool is_awaited;             /* its maker has yet to provide it */
    const struct sizing *sizing; /* NULL for one that has failed from the start, as are the next two */
    struct piece *pieces;        /* by item */
    struct product *products;    /* as the plan numbers them */

    int graph_job;
    lattask_lattice *lattice; /* that job's while it runs, and else the sizing's */

    struct claim {
        bool tried;
        bool elsewhere;    /* another job had it or its chain, when this one last asked */
        bool put_off;      /* until this group has ended those that it has in hand */
        bool is_locked;    /* by this group */
        bool assessed;     /* so that `to_do`, `spared` and `inherited` hold */
        int due;           /* the number of steps that were to do */
        uint32_t checksum; /* of its file */
    } claim;
    json_t *input;

    /* By step; NULL where there is no sizing */
    bool *to_do;
    bool *spared;    /* every solve, by its stored result and its files */
    bool *inherited; /* its attempt under schema 1 has not finished */
    bool *marked;    /* as unfinished, by this job */

    /* Under the campaign's lock */
    int computed;     /* steps */
    json_t *failures; /* each with `configuration`, `steps` and `message`; NULL for none */
    json_t *replaced; /* each with `step`, `changes` and `files`; likewise */
};

static inline struct subject app_subject_of(const struct configuration *configuration)
{
    return (struct subject){configuration->path, configuration->name, configuration->claim.checksum};
}

struct campaign {
    struct job *job;
    struct workflow workflow;
    struct plan plan;
    const char *folder; /* NULL for a dry run without one */
    struct team {
        struct group group; /* this rank's, until the runtime has started */
        int size, groups, number;
        bool deals; /* configurations to the groups */
        struct dealer *dealer;
    } team;
    struct locks locks;
    size_t count;
    struct configuration *configurations;
    struct maker *makers; /* by chain */
    struct sizing *sizings;
    lattask_graph_options graph_options;
    lattask_graph *graph; /* while it runs */
    struct placed {
        int on_gpus, on_cores, taken_over;
    } placed; /* of the configurations that it has worked on */

    pthread_mutex_t lock;
    size_t ended;
    _Atomic bool stopping, folder_is_full;
    const char *_Atomic stop_reason;
    _Atomic int moving_chains; /* that need the runtime after a stop, to save their fields */
};

/* Whether this rank leaves the output folder as it is: in a dry run, or where another keeps the books. */
static inline bool app_campaign_only_reads(const struct campaign *campaign)
{
    return campaign->locks.folder == NULL;
}

/* Reads the headers, starts the runtime, and sizes the work. `width` and `bytes` are 0 where the user has no
 * wish. app_campaign_free() follows. */
bool app_campaign_prepare(struct campaign *campaign, int width, double bytes);
void app_campaign_free(struct campaign *campaign);

/* Does all that is left to do, or waits until other jobs have. */
bool app_campaign_work(struct campaign *campaign);

/* Ends the work soon or, where lattices are spread, after the step under way. A signal handler may call it.
 */
void app_campaign_stop(struct campaign *campaign, const char *reason);

/* Sets its `input` to what can be said without reading it, or to NULL after a failure. */
void app_configuration_describe(struct configuration *configuration, struct failure *failure);

/* Notes that these steps have failed, and warns of it. */
void app_configuration_fail(struct configuration *configuration, struct step_list steps, const char *message);

/* A new array of all the failures. */
json_t *app_campaign_failures(const struct campaign *campaign);

#endif
