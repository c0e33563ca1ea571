/* Many measurements as one graph.
 *
 * A node is a function that submits tasks and waits for results, as any program does. Nodes run side by side,
 * each on a thread, so their tasks join one graph: while one node reads a file or looks at a residual, the
 * workers have the others' tasks. Nodes that may run at once can read the same fields and links, and must not
 * write what another uses. A result or a smoother is one node's at a time.
 *
 * A job is the nodes that work on one lattice, such as a configuration's. The graph makes that lattice when
 * the job begins, on the core, the group of cores or the GPUs that will finish it soonest.
 *
 * Where lattices are spread over ranks, a job's nodes take turns, as do those that have no job. Nodes that
 * may still run at once must share no field and no lock. A node fails on all ranks if it does on one, and
 * `release` must not wait for other ranks. */
#ifndef LATTASK_GRAPH_H
#define LATTASK_GRAPH_H

#include <lattask/runtime.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_graph lattask_graph;

typedef struct lattask_job {
    size_t size;
    const char *name;      /* for traces; may be NULL */
    int dims[4], tiles[2]; /* as for lattask_lattice_create() */
    bool keeps_to_gpus;    /* if there are any */
    char reserved[7];
} lattask_job;

#define LATTASK_JOB                                                                                          \
    {                                                                                                        \
        sizeof(lattask_job), NULL, {0}, {0}, false,                                                          \
        {                                                                                                    \
            0                                                                                                \
        }                                                                                                    \
    }

enum { LATTASK_NO_JOB = -1 };

typedef struct lattask_node {
    size_t size;
    /* Any other status than LATTASK_OK keeps the nodes that follow, and only those, from running. */
    lattask_status (*run)(void *context);
    /* Unless NULL, frees what `run` has kept for the nodes that directly follow, once those have ended. It is
     * called wherever `run` was. */
    void (*release)(void *context);
    void *context;
    int after_count;
    const int *after;  /* the numbers of the nodes that it follows */
    double bytes;      /* the most that its fields take while it runs (cost.h) */
    double kept_bytes; /* of those, what it keeps */
    /* Unless the graph runs one node at a time, the first urgent node that waits starts before all others
     * once it is ready. A series of them, such as a Markov chain, thus keeps one thread to itself. */
    bool urgent;
    char reserved[3];
    int job;
    const char *name; /* for traces; may be NULL */
    double seconds;   /* as cost.h gives them for a lattice with the default tiles; 0 where unknown */
} lattask_node;

#define LATTASK_NODE                                                                                         \
    {                                                                                                        \
        sizeof(lattask_node), NULL, NULL, NULL, 0, NULL, 0, 0, false, {0}, LATTASK_NO_JOB, NULL, 0           \
    }

lattask_status lattask_graph_create(lattask_runtime *runtime, lattask_graph **graph);
void lattask_graph_free(lattask_graph *graph);

/* Nodes are numbered from 0, and of those that are ready the first starts first. `number` may be NULL. */
lattask_status lattask_graph_add(lattask_graph *graph, const lattask_node *node, int *number);

/* Jobs are numbered from 0 too, and added before their nodes. Both calls copy the name. */
lattask_status lattask_graph_add_job(lattask_graph *graph, const lattask_job *job, int *number);

/* For a job's nodes. It lasts until they have all been released, and their fields must be freed by then. */
lattask_lattice *lattask_graph_lattice(const lattask_graph *graph, int job);

/* The memory that the nodes need, one after another. */
double lattask_graph_least_bytes(const lattask_graph *graph);

enum { LATTASK_MAX_GRAPH_WIDTH = 256 };

typedef struct lattask_graph_options {
    size_t size;
    int width;    /* the most nodes at once; 0 suits the workers */
    double bytes; /* the budget for the nodes' fields; 0 is what is free on the GPUs, or else the host */
    /* Beside GPUs the cores may run whole jobs, on top of that width and budget. This is their own budget: 0
     * keeps jobs off them, and below 0 it is half of the host's memory, which the ranks of a node divide. */
    double core_bytes;
} lattask_graph_options;

#define LATTASK_GRAPH_OPTIONS                                                                                \
    {                                                                                                        \
        sizeof(lattask_graph_options), 0, 0, -1                                                              \
    }

/* Waits for all the nodes, and fails as the one with the lowest number did, if any. A graph that its budget
 * cannot hold is refused before a node runs. */
lattask_status lattask_graph_run(lattask_graph *graph, const lattask_graph_options *options);

/* After a run: the node's status, or that of the failure which kept it from running. */
lattask_status lattask_graph_status(const lattask_graph *graph, int node);

typedef struct lattask_job_place {
    size_t size;
    int worker, worker_count; /* the first, as machine.h numbers them; a GPU counts as one */
    int finisher;             /* the GPU's worker that took it over from cores, or -1 */
    int reserved;
} lattask_job_place;

/* After a run: where the job ran. False for one that never began, and where `size` is not set. */
bool lattask_graph_place(const lattask_graph *graph, int job, lattask_job_place *place);

LATTASK_END_DECLARATIONS

#endif
