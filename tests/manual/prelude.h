/* What the manual's pieces of C take for granted. */
#include "apps/examples/wilson_loop/kernel.h"

#include <lattask/lattask.h>

#include <starpu.h>

#include <string.h>

extern lattask_runtime_options options;
extern lattask_runtime *runtime;
extern lattask_field *gauge, *for_quarks, *b, *x, *y;
extern lattask_staggered *hisq;
extern lattask_lattice *lattice;
extern lattask_wilson *wilson;
extern lattask_smoother *smoother;
extern lattask_result *results[10], *overlap, *left;
extern lattask_solve_report report;
extern lattask_graph *graph;
extern lattask_cost cost;
extern float links[72], source[6], solution[6];
extern int comm, reading, my_origin[4], my_extent[4], site[4];
extern size_t my_bytes;
extern void *my_links, *configuration, *argument, *buffers[1];
extern lattask_result *sums;
lattask_status measure(void *context);
lattask_status apply(void *context, const lattask_product *product);
