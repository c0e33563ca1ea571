#include "tests/operators/multigrid/quarks.h"

lattask_field *thermal_gauge(setting on)
{
    lattask_field *gauge = make_gauge(on);
    for (uint32_t update = 0; update < 6; update++)
        REQUIRE_OK(lattask_chain_update(gauge, 6, 1, update));
    return gauge;
}

lattask_multigrid_options small_multigrid(int levels)
{
    lattask_multigrid_options options = LATTASK_MULTIGRID_OPTIONS;
    options.levels = levels;
    for (int level = 0; level + 1 < levels; level++)
        options.level[level] = (lattask_multigrid_level){{2, 2, 2, 2}, .vectors = 8, .setup_iterations = 6};
    return options;
}
