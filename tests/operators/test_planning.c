/* The calls that prepare a measurement without submitting any of it: groups of masses, and a campaign's size.
 */
#include "tests/support/harness.h"

#include <math.h>

static void masses_are_grouped_by_their_naik_epsilon(void)
{
    const double masses[] = {0.6, 0.01, 0.7, 0.01, 0.8}, epsilons[] = {-0.2, 0, -0.2, 0, -0.3};
    lattask_mass_group groups[5];
    int count = 0;
    REQUIRE_OK(lattask_group_masses(5, masses, epsilons, groups, &count));
    REQUIRE(count == 3);
    static const int places[][2] = {{0, 2}, {1, 3}, {4}};
    for (int g = 0; g < 3; g++) {
        CHECK(groups[g].count == (g < 2 ? 2 : 1) && groups[g].naik_epsilon == epsilons[places[g][0]]);
        for (int i = 0; i < (g < 2 ? 2 : 1); i++)
            CHECK(groups[g].places[i] == places[g][i] && groups[g].masses[i] == masses[places[g][i]]);
    }
    REQUIRE_OK(lattask_group_masses(5, masses, NULL, groups, &count));
    CHECK(count == 1 && groups[0].count == 5 && groups[0].naik_epsilon == 0);

    CHECK_FAILS(lattask_group_masses(0, masses, NULL, groups, &count), LATTASK_ERROR_ARGUMENT, "0 masses");
    CHECK_FAILS(lattask_group_masses(2, masses, (const double[]){0, NAN}, groups, &count),
                LATTASK_ERROR_ARGUMENT, "Naik epsilon 1");
    CHECK(count == 1);
}

static lattask_campaign_options campaign_of(int64_t volume, int width)
{
    lattask_campaign_options options = LATTASK_CAMPAIGN_OPTIONS;
    options.volume = volume;
    options.width = width;
    return options;
}

static void only_small_lattices_get_streams(void)
{
    const struct {
        lattask_campaign_options options;
        int streams;
    } cases[] = {
        {campaign_of(1 << 12, 0), 8},
        {campaign_of(1 << 12, LATTASK_MAX_GRAPH_WIDTH), LATTASK_MAX_STREAMS},
        {campaign_of(1 << 12, 1), 1},
        {campaign_of(1 << 16, LATTASK_MAX_GRAPH_WIDTH), 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int streams = 0;
        test_context("case %zu", i);
        REQUIRE_OK(lattask_campaign_streams(&cases[i].options, &streams));
        CHECK(streams == cases[i].streams);
    }
}

static void the_budget_holds_a_few_configurations_or_is_the_wish(void)
{
    const lattask_runtime *runtime = test_runtime();
    const double most = (double)lattask_runtime_describe(runtime)->most_bytes;
    lattask_campaign_options options = campaign_of(1 << 26, 0);
    lattask_graph_options graph = LATTASK_GRAPH_OPTIONS;
    REQUIRE_OK(lattask_campaign_budget(runtime, &options, 1e6, &graph));
    CHECK(graph.width == 3 && graph.bytes == 2e6);
    REQUIRE_OK(lattask_campaign_budget(runtime, &options, 0, &graph));
    const double usable = graph.bytes;
    CHECK(usable >= 0.8 * most && usable <= most);
    REQUIRE_OK(lattask_campaign_budget(runtime, &options, 0.9 * usable, &graph));
    CHECK(graph.bytes >= 0.9 * usable && graph.bytes <= usable);
    REQUIRE_OK(lattask_campaign_budget(runtime, &options, 2 * usable, &graph));
    CHECK(graph.bytes == usable);

    options.width = 7;
    options.bytes = 5e6;
    REQUIRE_OK(lattask_campaign_budget(runtime, &options, 1e6, &graph));
    CHECK(graph.width == 7 && graph.bytes == 5e6);
    options.bytes = 2 * most;
    REQUIRE_OK(lattask_campaign_budget(runtime, &options, 1e6, &graph));
    CHECK(graph.bytes == most);

    CHECK_FAILS(lattask_campaign_budget(runtime, NULL, -1, &graph), LATTASK_ERROR_ARGUMENT,
                "least_bytes is -1");
    CHECK_FAILS(lattask_campaign_budget(runtime, NULL, 0, &(lattask_graph_options){0}),
                LATTASK_ERROR_ARGUMENT, "initialiser");
    options.width = -1;
    CHECK_FAILS(lattask_campaign_streams(&options, &(int){0}), LATTASK_ERROR_ARGUMENT, "width is -1");
}

TEST_SUITE(TEST(masses_are_grouped_by_their_naik_epsilon), TEST(only_small_lattices_get_streams),
           TEST(the_budget_holds_a_few_configurations_or_is_the_wish))
