#include "ensemble.h"

#include "base/memory.h"
#include "ranks/ranks.h"

#include <stdlib.h>

struct configuration {
    const lattask_graph *graph;
    int job, length;
    lattask_field *gauge;
    struct lab_step {
        struct configuration *configuration;
        const struct lab_work *work;
        json_t *values;
    } steps[ENSEMBLE_STEPS];
};

/* What an ensemble's configurations have in common. */
struct sizing {
    lattask_job job;
    int length;
    lattask_cost gauge, steps[ENSEMBLE_STEPS];
};

/* The graph finds the message of any failure. */
static lattask_status status_of(bool succeeded)
{
    return succeeded ? LATTASK_OK : LATTASK_ERROR_DEVICE;
}

static lattask_status make_gauge(void *context)
{
    struct configuration *const own = context;
    return status_of(app_lab_gauge(lattask_graph_lattice(own->graph, own->job), own->job, &own->gauge));
}

static void free_gauge(void *context)
{
    lattask_field_free(((struct configuration *)context)->gauge);
}

static lattask_status take_step(void *context)
{
    const struct lab_step *const step = context;
    const struct configuration *const own = step->configuration;
    struct lab_fields fields = {lattask_graph_lattice(own->graph, own->job), own->gauge,
                                .values = step->values};
    const bool done = step->work->prepare(&fields, own->length) && step->work->run(&fields, own->length);
    app_lab_fields_free(&fields);
    return status_of(done);
}

/* Smaller lattices than the study's stay whole, unless ranks must share them. */
static lattask_job job_for(const struct ensemble *ensemble, const lattask_lattice *largest)
{
    lattask_job job = LATTASK_JOB;
    for (int mu = 0; mu < 4; mu++) {
        const int extent = lattask_lattice_dims(largest)[mu] / ensemble->shrinking / 2 * 2;
        job.dims[mu] = extent > LATTASK_MIN_EXTENT ? extent : LATTASK_MIN_EXTENT;
    }
    for (int axis = 0; axis < 2; axis++)
        job.tiles[axis] =
            ensemble->shrinking == 1 ? lattask_lattice_tiles(largest)[axis] : app_rank_count() == 1;
    return job;
}

static bool size_ensemble(struct job *job, const struct ensemble *ensemble, int length, struct sizing *sizing)
{
    *sizing = (struct sizing){job_for(ensemble, job->lattice),
                              .length = (length + ensemble->shortening - 1) / ensemble->shortening};
    lattask_lattice *lattice = NULL;
    bool done = app_succeeds(lattask_lattice_create(job->runtime, sizing->job.dims, NULL, &lattice)) &&
                app_succeeds(lattask_chain_cost(lattice, NULL, 1, &sizing->gauge));
    for (int i = 0; done && i < ENSEMBLE_STEPS; i++)
        done = ensemble->steps[i]->estimate(lattice, sizing->length, &sizing->steps[i]);
    app_job_try(job, status_of(done));
    lattask_lattice_free(lattice);
    return done;
}

static bool add_nodes(struct job *job, lattask_graph *graph, const struct sizing *sizing,
                      struct configuration *own)
{
    lattask_node node = LATTASK_NODE;
    node.job = own->job;
    lattask_node maker = node;
    maker.name = "gauge";
    maker.run = make_gauge;
    maker.release = free_gauge;
    maker.context = own;
    maker.bytes = maker.kept_bytes = sizing->gauge.bytes;
    maker.seconds = sizing->gauge.seconds;
    int first = 0;
    bool done = app_job_try(job, lattask_graph_add(graph, &maker, &first));
    node.run = take_step;
    node.after_count = 1;
    node.after = &first;
    for (int i = 0; done && i < ENSEMBLE_STEPS; i++) {
        node.name = own->steps[i].work->name;
        node.context = &own->steps[i];
        node.bytes = sizing->steps[i].bytes;
        node.seconds = sizing->steps[i].seconds;
        done = app_job_try(job, lattask_graph_add(graph, &node, NULL));
    }
    return done;
}

/* A simulation runs one node at a time, so they overlap only if none waits. */
static bool add_ensemble(struct job *job, lattask_graph *graph, const struct ensemble *ensemble, int length,
                         struct configuration *configurations)
{
    const bool waits = !lattask_runtime_describe(job->runtime)->simulated;
    struct sizing sizing;
    bool done = size_ensemble(job, ensemble, length, &sizing);
    for (struct configuration *own = configurations; done && own < configurations + ensemble->count; own++) {
        char name[PHRASE_SIZE];
        snprintf(name, sizeof name, "%s-%td", ensemble->name, own - configurations);
        sizing.job.name = name;
        *own = (struct configuration){graph, .length = sizing.length};
        for (int i = 0; i < ENSEMBLE_STEPS; i++)
            own->steps[i] = (struct lab_step){own, ensemble->steps[i], waits ? json_array() : NULL};
        done = app_job_try(job, lattask_graph_add_job(graph, &sizing.job, &own->job)) &&
               add_nodes(job, graph, &sizing, own);
    }
    return done;
}

bool app_ensembles_run(struct job *job, const struct ensemble ensembles[MOST_ENSEMBLES], int length,
                       json_t *values)
{
    int count = 0;
    for (int i = 0; i < MOST_ENSEMBLES; i++)
        count += ensembles[i].count;
    struct configuration *const configurations = app_new((size_t)count, sizeof *configurations);
    lattask_graph *graph = NULL;
    bool done = app_job_try(job, lattask_graph_create(job->runtime, &graph));
    for (int i = 0, first = 0; done && first < count; first += ensembles[i++].count)
        done = add_ensemble(job, graph, &ensembles[i], length, &configurations[first]);
    done = done && app_job_try(job, lattask_graph_run(graph, NULL));
    lattask_graph_free(graph);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < ENSEMBLE_STEPS; k++) {
            json_array_extend(values, configurations[i].steps[k].values);
            json_decref(configurations[i].steps[k].values);
        }
    free(configurations);
    return done;
}
