/* From qudaInit() to qudaFinalize(). */
#include "call.h"
#include "deflation.h"
#include "links.h"
#include "ranks.h"
#include "sites.h"

#include <lattask/version.h>

#include <stdlib.h>

/* MILC's own word on where this rank lies, which QMP and Grid may choose. Other callers need not have it. */
extern const int *get_logical_coordinate(void) __attribute__((weak));

static void require_ranks(const int *grid, int ranks)
{
    MILC_REQUIRE(grid != NULL, "MILC's layout gives no grid of ranks; layout_hyper_prime does");
    const int count = grid[0] * grid[1] * grid[2] * grid[3];
    MILC_REQUIRE(count == ranks, "MILC's grid has %d ranks, and lattask has %d%s", count, ranks,
                 ranks == 1 ? ": it was built without MPI, or given no communicator" : "");
}

static void find_block(const int *dims, const int *grid, int rank)
{
    milc.block = (lattask_layout)LATTASK_LAYOUT;
    milc.block.sites = LATTASK_EVEN_THEN_ODD;
    milc.sites = 1;
    for (int mu = 0; mu < MILC_DIRECTIONS; rank /= grid[mu++]) {
        MILC_REQUIRE(grid[mu] > 0 && dims[mu] % grid[mu] == 0, "%d ranks cannot share the %d sites along %c",
                     grid[mu], dims[mu], "xyzt"[mu]);
        const int place = get_logical_coordinate != NULL ? get_logical_coordinate()[mu] : rank % grid[mu];
        milc.block.extent[mu] = dims[mu] / grid[mu];
        milc.block.origin[mu] = place * milc.block.extent[mu];
        milc.sites *= (size_t)milc.block.extent[mu];
    }
    MILC_REQUIRE(milc.sites % 2 == 0,
                 "each rank has %zu sites, but needs an even number: choose another grid with -geom",
                 milc.sites);
}

void qudaInit(QudaInitArgs_t arguments)
{
    if (milc.runtime != NULL)
        return;
    milc_name(__func__);
    milc_read_mode_count();
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.communicator = milc_communicator();
    milc_check(lattask_start(&options, &milc.runtime));
    const lattask_runtime_info *info = lattask_runtime_describe(milc.runtime);
    require_ranks(arguments.layout.machsize, info->ranks);
    milc_check(lattask_lattice_create(milc.runtime, arguments.layout.latsize, NULL, &milc.lattice));
    find_block(arguments.layout.latsize, arguments.layout.machsize, info->rank);
    milc.verbosity = arguments.verbosity;
    milc_say(QUDA_SUMMARIZE, "version %s; ranks: %d; on this one, CPU workers: %d, GPUs: %d %s",
             lattask_version(), info->ranks, info->cpu_workers, info->gpus, info->gpu_name);
}

void qudaFinalize(void)
{
    if (milc.runtime == NULL)
        return;
    milc_forget_modes();
    milc_forget_links();
    milc_forget_sites();
    lattask_lattice_free(milc.lattice);
    lattask_stop(milc.runtime);
    milc = (struct milc_session){0};
}

/* lattask moves arrays through small pinned buffers of its own. Pinning a large one takes longer. */
void *qudaAllocatePinned(size_t bytes)
{
    milc_name(__func__);
    return milc_allocate(bytes);
}

void qudaFreePinned(void *memory)
{
    free(memory);
}
