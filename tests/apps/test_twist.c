/* --twist, in commands, their files and workflows. */
#include "tests/apps/campaign.h"

#include <string.h>

#define NAIVE " " SAMPLE " --action naive "

static void equal_masses_are_told_apart_by_their_twists(void)
{
    make_sample("4x4x4x4");
    json_t *both = lattask_json("pion" NAIVE "--mass 0.5,0.5 --twist 0,0,0:0.5,0,-1 --propagators p");
    json_t *alone = lattask_json("pion" NAIVE "--mass 0.5 --twist 0.5,-0,-1 --tiles 2,2");
    CHECK_TEXT(dump_at(both, "correlators/1/values"), dump_at(alone, "correlators/0/values"));
    CHECK(number_at(both, "correlators/0/values/1") != number_at(both, "correlators/1/values/1"));
    CHECK_TEXT(dump_at(alone, "correlators/0/twists"), "[[0.5,0.0,-1.0],[0.5,0.0,-1.0]]");
    CHECK(!strstr(dump_at(both, "correlators/0"), "twist") && number_at(both, "link_reals") == 13);
    CHECK_TEXT(shell("grep -al 'twist&quot;: .0.5, 0.0, -1.0' p/*").out,
               "p/" SAMPLE ".m0.5.tw0.5_0_-1.t0.scidac\n");
    CHECK(scratch_has("p/" SAMPLE ".m0.5.t0.scidac"));

    CHECK_REFUSED(lattask("pion" NAIVE "--mass 0.5 --twist 0,0,0:1,0,0"), 2,
                  "--twist has 2 triples and --mass has 1");
    CHECK_REFUSED(lattask("pion" NAIVE "--mass 0.5 --twist 1,0,0 --link-reals 12"), 2,
                  "twisted staggered links");
}

static void eigenvectors_serve_their_own_twist(void)
{
    make_sample("4x4x4x4");
    lattask_json("eigen" NAIVE "--count 2 --tolerance 1e-2 --twist 0,1,0 --output modes");
    json_t *report = lattask_json("pion" NAIVE "--mass 0.5,0.6 --twist 0,0,0:0,1,0 --eigenvectors modes");
    CHECK_TEXT(dump_at(report, "deflation/twist"), "[0.0,1.0,0.0]");
    CHECK(json_array_size(member(report, "deflation/masses")) == 1 &&
          number_at(report, "deflation/masses/0") == 0.6);
    CHECK_REFUSED(lattask("pion" NAIVE "--mass 0.5 --eigenvectors modes"), 1, "with the twist 0,1,0");
}

static void each_twist_has_a_multigrid_of_its_own(void)
{
#define STEP(name, quarks)                                                                                   \
    "- {name: " name ", pion: {action: wilson, source: wall, tolerance: 1e-4, solver: multigrid, "           \
    "multigrid-vectors: 8, multigrid-setup-iterations: 2, " quarks "}}\n"
    make_ensemble("4x4x4x4", 1);
    check_planned_memory(STEP("both", "kappa: [0.1, 0.1], twist: [[0, 0, 0], [0, 0, 0.5]]")
                             STEP("plain", "kappa: 0.1"));
    json_t *both = stored_result(FIRST, "both"), *plain = stored_result(FIRST, "plain");
    CHECK_TEXT(dump_at(both, "correlators/0"), dump_at(plain, "correlators/0"));
    CHECK(number_at(both, "correlators/0/values/1") != number_at(both, "correlators/1/values/1"));
    CHECK(shell("grep -q twist out/" FIRST "/plain.json").status == 1);
}

TEST_SUITE(TEST(equal_masses_are_told_apart_by_their_twists), TEST(eigenvectors_serve_their_own_twist),
           TEST(each_twist_has_a_multigrid_of_its_own))
