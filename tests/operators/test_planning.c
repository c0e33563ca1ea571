/* The calls that size a campaign, without submitting any of it. */
#include "tests/support/harness.h"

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

TEST_SUITE(TEST(only_small_lattices_get_streams), TEST(the_budget_holds_a_few_configurations_or_is_the_wish))
