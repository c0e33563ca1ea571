/* How to run the same nodes on many configurations as one graph, with a job for each: the streams to start
 * the runtime with, and the graph's width and budgets. None of these changes a bit of any result. */
#ifndef LATTASK_CAMPAIGN_H
#define LATTASK_CAMPAIGN_H

#include <lattask/graph.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_campaign_options {
    size_t size;
    int64_t volume; /* of the largest lattice */
    double bytes;   /* the budget that the user wishes, or 0 */
    int width;      /* likewise, the most nodes at once */
    int reserved;
} lattask_campaign_options;

#define LATTASK_CAMPAIGN_OPTIONS                                                                             \
    {                                                                                                        \
        sizeof(lattask_campaign_options), 1 << 20, 0, 0, 0                                                   \
    }

/* For lattask_runtime_options. */
lattask_status lattask_campaign_streams(const lattask_campaign_options *options, int *streams);

/* Sets the width and the budgets. `least_bytes` is lattask_graph_least_bytes() for the largest configuration;
 * with 0 the budget is the most that the campaign may take. */
lattask_status lattask_campaign_budget(const lattask_runtime *runtime,
                                       const lattask_campaign_options *options, double least_bytes,
                                       lattask_graph_options *graph);

LATTASK_END_DECLARATIONS

#endif
