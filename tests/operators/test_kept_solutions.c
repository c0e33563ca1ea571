/* Solutions that a caller keeps from one measurement and lends to the next, and sources that it skips. */
#include "tests/operators/problem.h"

#include <string.h>

enum { SOURCES = 3, EXTENT = 4 };

struct shelf {
    lattask_field *solutions[SOURCES];
    int solved;
};

static lattask_status keep(void *context, int mass, int source, const lattask_propagator *propagator,
                           const lattask_solve_report *worst)
{
    struct shelf *shelf = context;
    (void)mass;
    shelf->solved += worst != NULL;
    return source == 1 && worst != NULL ? lattask_propagator_copy(propagator, &shelf->solutions[1])
                                        : LATTASK_OK;
}

static lattask_field *recall(void *context, int mass, int source)
{
    (void)mass;
    return ((struct shelf *)context)->solutions[source];
}

static void the_pion_solves_only_for_what_is_neither_lent_nor_skipped(void)
{
    const problem p = make_problem((const int[]){4, 4, 4, EXTENT}, 1, 2, LATTASK_NAIVE);
    struct shelf shelf = {0};
    lattask_pion_options options = LATTASK_PION_OPTIONS;
    options.time_count = SOURCES;
    options.times = (const int[]){0, 3, 1};
    options.site[1] = 3;
    options.keep = keep;
    options.recall = recall;
    options.keep_context = &shelf;
    double all[SOURCES][EXTENT], some[SOURCES][EXTENT] = {0};
    lattask_solve_report report;
    REQUIRE_OK(lattask_staggered_pion(p.links, 1, &MASS, &options, NULL, *all, &report));
    options.skipped = (const bool[]){true, false, false};
    REQUIRE_OK(lattask_staggered_pion(p.links, 1, &MASS, &options, NULL, *some, &report));
    CHECK(shelf.solved == SOURCES + 1);
    memset(all[0], 0, sizeof all[0]);
    CHECK_SAME_BITS(*some, *all, (size_t)SOURCES * EXTENT);

    lattask_field_free(shelf.solutions[1]);
    shelf.solutions[1] = make_vector(p.on, LATTASK_BOTH, 1);
    CHECK_FAILS(lattask_staggered_pion(p.links, 1, &MASS, &options, NULL, *some, &report),
                LATTASK_ERROR_ARGUMENT, "not fields like their source");
    options.site[1] = 4;
    CHECK_FAILS(lattask_staggered_pion(p.links, 1, &MASS, &options, NULL, *some, &report),
                LATTASK_ERROR_ARGUMENT, "y = 4");
}

static void wrong_propagators_and_sources_are_refused(void)
{
    lattask_field *vectors = make_vector(make_setting(SHAPES[0], 1, 1, LATTASK_DOUBLE), LATTASK_BOTH, 3),
                  *copy;
    double mass;
    CHECK_FAILS(lattask_propagator_copy(NULL, &copy), LATTASK_ERROR_ARGUMENT, "propagator");
    CHECK_FAILS(lattask_propagator_copy(&(lattask_propagator){NULL, vectors, 1, 3}, &copy),
                LATTASK_ERROR_ARGUMENT, "count");
    CHECK_FAILS(lattask_pcac_mass(&(lattask_propagator){NULL, vectors, 0, 3}, 0, &mass),
                LATTASK_ERROR_ARGUMENT, "the solution");

    lattask_staggered_hadron_options options = LATTASK_STAGGERED_HADRON_OPTIONS;
    lattask_source_variant variant;
    int count = 0;
    options.nucleon = true;
    CHECK_FAILS(lattask_source_variants(&options, 1, &variant, &count), LATTASK_ERROR_ARGUMENT, "source");
    REQUIRE_OK(lattask_source_variants(&options, 0, &variant, &count));
    CHECK(count == 1 && variant.shifts == 0 && variant.signs == 0);
}

TEST_SUITE(TEST(the_pion_solves_only_for_what_is_neither_lent_nor_skipped),
           TEST(wrong_propagators_and_sources_are_refused))
