#include "runtime/graph/side_by_side.h"

#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <lattask/graph.h>

#include <math.h>
#include <stdlib.h>

struct part {
    lt_part *run;
    void *context;
    int number;
};

static lattask_status run_part(void *context)
{
    const struct part *part = context;
    part->run(part->context, part->number);
    return lt_finish();
}

static void run_as_graph(lattask_runtime *runtime, int count, lt_part *run, void *context)
{
    struct part *parts = lt_allocate((size_t)count, sizeof *parts, "the parts of a call");
    lattask_graph *graph = NULL;
    if (parts != NULL)
        lt_try(lattask_graph_create(runtime, &graph));
    for (int i = 0; parts != NULL && i < count && lt_ok(); i++) {
        lattask_node node = LATTASK_NODE;
        parts[i] = (struct part){run, context, i};
        node.run = run_part;
        node.context = &parts[i];
        lt_try(lattask_graph_add(graph, &node, NULL));
    }
    if (lt_ok())
        lt_try(lattask_graph_run(graph, NULL));
    lattask_graph_free(graph);
    free(parts);
}

/* A dry run has one thread, so it adds up what the parts need in turn. */
static void count_together(lattask_runtime *dry, int count, lt_part *run, void *context)
{
    double *peak = &dry->memory.peak_bytes, passing = 0;
    const double earlier_peak = *peak;
    for (int i = 0; i < count && lt_ok(); i++) {
        *peak = lt_live_bytes(&dry->memory);
        run(context, i);
        passing += *peak - lt_live_bytes(&dry->memory);
    }
    *peak = fmax(earlier_peak, lt_live_bytes(&dry->memory) + passing);
}

/* Over ranks the nodes would take turns anyway. They would only push each other's data out of a lone core's
 * cache, or out of a GPU that is short of memory. */
static bool is_worth_threads(const lattask_runtime *runtime)
{
    const struct lt_machine *machine = &runtime->machine;
    return runtime->info.ranks == 1 && !runtime->memory.spills &&
           (machine->gpus > 0 || machine->cpu_workers > 1);
}

void lt_side_by_side(lattask_lattice *lattice, int count, lt_part *run, void *context)
{
    if (count > 1 && is_worth_threads(lattice->runtime))
        (lt_is_dry(lattice) ? count_together : run_as_graph)(lattice->runtime, count, run, context);
    else
        for (int i = 0; i < count && lt_ok(); i++)
            run(context, i);
}
