#include "operators/multigrid/plan.h"

#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"

#include <string.h>

/* Coarsening pays where it leaves far fewer unknowns, and where the lattice is too large for a few
 * iterations. */
enum { FEWEST_SITES_IN_BLOCK = 32, MOST_COARSEST_SITES = 512 };

static const lattask_multigrid_level usual[LATTASK_MAX_LEVELS] = {
    {{4, 4, 4, 4}, .vectors = 24, .setup_iterations = 120, .smoothing = 10},
    {{2, 2, 2, 2}, .vectors = 24, .setup_iterations = 90, .smoothing = 6, .iterations = 2, .tolerance = 0.15},
};
static const lattask_multigrid_level coarsest = {.smoothing = 12, .iterations = 6, .tolerance = 0.1};

/* The even number of blocks whose thickness is nearest to the wanted one, by their ratio. */
static int blocks_along(int extent, int thickness)
{
    const int fewer = extent / thickness / 2 * 2, more = fewer + 2;
    if (fewer == 0)
        return more;
    return more * LATTASK_MIN_BLOCK <= extent && fewer * more * thickness * thickness < extent * extent
               ? more
               : fewer;
}

static bool can_coarsen(const int extents[LT_DIRECTIONS])
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        if (extents[mu] < 2 * LATTASK_MIN_BLOCK)
            return false;
    return true;
}

static bool check_level(const lattask_multigrid_level *level)
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        if (level->blocks[mu] != 0)
            lt_require_range("the size of a multigrid block", level->blocks[mu], LATTASK_MIN_BLOCK,
                             LATTASK_MAX_BLOCK);
    return LT_REQUIRE(level->vectors >= 0 && level->vectors <= LATTASK_MAX_NULL_VECTORS &&
                          level->vectors % LATTASK_VECTOR_MULTIPLE == 0,
                      "the number of null vectors is %d, but must be a multiple of %d, up to %d",
                      level->vectors, LATTASK_VECTOR_MULTIPLE, LATTASK_MAX_NULL_VECTORS) &&
           lt_require_range("the number of set-up iterations", level->setup_iterations, 0,
                            LATTASK_MAX_SETUP_ITERATIONS) &&
           lt_require_range("the smoother's degree", level->smoothing, 0, LATTASK_MAX_SMOOTHING) &&
           lt_require_range("the number of coarse iterations", level->iterations, 0,
                            LATTASK_MAX_COARSE_ITERATIONS) &&
           LT_REQUIRE(level->tolerance >= 0 && level->tolerance < 1,
                      "a coarse tolerance is %g, but must be from 0 to below 1", level->tolerance) &&
           lt_ok();
}

static int given_or(int given, int otherwise)
{
    return given != 0 ? given : otherwise;
}

static bool asks_to_coarsen(const lattask_multigrid_level *given)
{
    return (given->blocks[LT_X] | given->blocks[LT_Y] | given->blocks[LT_Z] | given->blocks[LT_T] |
            given->vectors) != 0;
}

static void cut_into_blocks(const int *fine, const lattask_multigrid_level *given, int thickness, int *coarse)
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        coarse[mu] = blocks_along(fine[mu], given_or(given->blocks[mu], thickness));
}

static bool has_small_blocks(const int *fine, const int *coarse)
{
    return lt_volume_of(fine) < FEWEST_SITES_IN_BLOCK * lt_volume_of(coarse);
}

/* Adds a level, if the options or the extents call for it. */
static bool coarsen(lattask_multigrid_info *plan, const lattask_multigrid_options *options)
{
    const int last = plan->levels - 1, *fine = plan->extents[last];
    const lattask_multigrid_level *given = &options->level[last];
    const bool is_asked = options->levels > plan->levels || asks_to_coarsen(given);
    if (plan->levels == given_or(options->levels, LATTASK_MAX_LEVELS) || !can_coarsen(fine)) {
        LT_REQUIRE(!is_asked || plan->levels == given_or(options->levels, LATTASK_MAX_LEVELS),
                   "multigrid level %d is %dx%dx%dx%d, which is too small to coarsen: each extent must be %d "
                   "or more",
                   last, fine[LT_X], fine[LT_Y], fine[LT_Z], fine[LT_T], 2 * LATTASK_MIN_BLOCK);
        LT_REQUIRE(!is_asked, "multigrid level %d is the last, and so takes no blocks or null vectors", last);
        return false;
    }
    int coarse[LT_DIRECTIONS];
    cut_into_blocks(fine, given, usual[last].blocks[LT_X], coarse);
    if (last == 0 && has_small_blocks(fine, coarse))
        cut_into_blocks(fine, given, usual[last].blocks[LT_X] + 1, coarse);
    if (!is_asked && (last == 0 ? has_small_blocks(fine, coarse) : lt_volume_of(fine) <= MOST_COARSEST_SITES))
        return false;
    lattask_multigrid_level *chosen = &plan->level[last];
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        chosen->blocks[mu] = (fine[mu] - 1) / coarse[mu] + 1;
    chosen->vectors = given_or(given->vectors, usual[last].vectors);
    chosen->setup_iterations = given_or(given->setup_iterations, usual[last].setup_iterations);
    memcpy(plan->extents[plan->levels++], coarse, sizeof coarse);
    return true;
}

lattask_multigrid_info lt_plan_multigrid(const int dims[4], const lattask_multigrid_options *options)
{
    lattask_multigrid_info plan = {sizeof plan, .levels = 1};
    lt_require_dims(dims);
    lt_require_range("the number of multigrid levels", options->levels, 0, LATTASK_MAX_LEVELS);
    for (int level = 0; level < LATTASK_MAX_LEVELS; level++)
        check_level(&options->level[level]);
    memcpy(plan.extents[0], dims, sizeof plan.extents[0]);
    while (lt_ok() && coarsen(&plan, options))
        continue;
    for (int level = 0; level < plan.levels; level++) {
        const lattask_multigrid_level *given = &options->level[level],
                                      *otherwise = level + 1 < plan.levels ? &usual[level] : &coarsest;
        lattask_multigrid_level *chosen = &plan.level[level];
        chosen->smoothing = given_or(given->smoothing, otherwise->smoothing);
        if (level > 0) {
            chosen->iterations = given_or(given->iterations, otherwise->iterations);
            chosen->tolerance = given->tolerance > 0 ? given->tolerance : otherwise->tolerance;
        }
    }
    return plan;
}

lattask_status lattask_multigrid_plan(const int dims[4], const lattask_multigrid_options *options,
                                      lattask_multigrid_info *info)
{
    lattask_multigrid_options chosen = LATTASK_MULTIGRID_OPTIONS;
    if (!LT_GIVEN(dims) || !LT_GIVEN(info) || !lt_take_options(&chosen, options))
        return lt_finish();
    const lattask_multigrid_info plan = lt_plan_multigrid(dims, &chosen);
    LT_REQUIRE(!lt_ok() || lt_give_description(info, &plan, sizeof plan), "the info's size is not set");
    return lt_finish();
}
