/* Sources that move: by strides, at random, and from one configuration to the next. */
#include "tests/apps/campaign.h"

#define PION "pion " SAMPLE " --action naive --mass 0.5 "

static void check_same(const char *moved, const char *given)
{
    CHECK_TEXT(dump_results(lattask_json("%s", moved)), dump_results(lattask_json("%s", given)));
}

static void moved_sources_are_those_given_at_their_new_places(void)
{
#define MESONS "hadrons " SAMPLE " --action naive --mass 0.5 --channels G5-G5X,nucleon --momenta 1,0,0 "
#define CLOVER "hadrons " SAMPLE " --action clover --kappa 0.1 "
    make_sample("4x4x4x6");
    check_same(PION "--source-times 0,3 --source-site 1,0,0 --source-shift 7 --source-stride 1,2,0,5",
               PION "--source-times 5,2 --source-site 0,2,0");
    check_same(PION "--source wall --source-shift 9223372036854775807",
               PION "--source wall --source-times 1");
    check_same(MESONS "--source-shift 2 --source-stride 2", MESONS "--source-times 4 --source-site 0,0,0");

    /* SplitMix64 from 0 starts with e220a8397b1dcdaf, 6e789e6aa1b965f4, 06c45d188009454f, f88bb8a8724c81ec.
     */
    const int time = (int)((0xf88bb8a8724c81ecU >> 1) % 6);
    check_same(CLOVER "--source-seed 0", test_format(CLOVER "--source-site 3,2,3 --source-times %d", time));
}

static void the_pion_starts_at_its_site(void)
{
    make_sample("4x4x4x4");
    json_t *pion = lattask_json(PION "--source-site 1,2,3");
    json_t *meson =
        lattask_json("hadrons " SAMPLE " --action naive --mass 0.5 --channels pion5 --source-site 1,2,3");
    const double value = number_at(pion, "correlators/0/values/2");
    CHECK_CLOSE(value, number_at(meson, "correlators/0/values/2"), 1e-13);
    CHECK(value != number_at(lattask_json(PION), "correlators/0/values/2"));
}

static void each_configuration_gets_its_own_sources(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, pion: {action: naive, mass: 0.5, source-times: [0, 2], source-shift: "
                   "$number, source-stride: 3}}\n"
                   "- {name: b, pion: {action: naive, mass: 0.5, source-seed: $configuration}}\n"
                   "- {name: noise, pion: {action: naive, mass: 0.5, source: wall, seed: $configuration}}\n");
    CHECK_TEXT(lattask("run w.yaml --output out").err, "");
    CHECK_TEXT(dump_at(stored_result(FIRST, "a"), "source_times"), "[0,2]");
    CHECK_TEXT(dump_at(stored_result(SECOND, "a"), "source_times"), "[3,1]");
    CHECK_TEXT(dump_results(stored_result(SECOND, "b")),
               dump_results(lattask_json("pion e/" SECOND " --action naive --mass 0.5 --source-seed %s",
                                         dump_at(stored_result(SECOND, "noise"), "seed"))));
    const double mean = (number_at(stored_result(FIRST, "a"), "correlators/0/values/1") +
                         number_at(stored_result(SECOND, "a"), "correlators/0/values/1")) /
                        2;
    CHECK_CLOSE(number_at(lattask_json("report out"), "steps/0/lattices/0/correlators/0/values/mean/1"), mean,
                1e-14);
}

static void bad_moves_are_refused_before_work_starts(void)
{
    static const char *const cases[][2] = {
        {"source-times: $number", "w.yaml:3: source-times is the same on every configuration; to vary it, "
                                  "add `source-shift: $number`"},
        {"source-site: [0, $number, 0]", "source-site is the same on every configuration"},
        {"source-stride: 2", "applies only with --source-shift or --source-seed"},
        {"source-shift: 1, source-seed: 1", "exclude each other"},
        {"source-shift: $number, source-stride: [1, 2]", "takes T or X,Y,Z,T"},
        {"source-shift: 999$configuration", "does not fit in 64 bits"},
        {"source-shift: 1, source-times: 4", "4 is not among the field's slices"},
        {"source-seed: 1, source-site: [0, 4, 0]", "y = 4 is outside the field"},
        {"source: wall, source-site: [0, 1, 0]", "applies only with --source point"},
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_workflow(test_format("- {name: a, pion: {action: naive, mass: 0.5, %s}}\n", cases[i][0]));
        CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, cases[i][1]);
    }
}

TEST_SUITE(TEST(moved_sources_are_those_given_at_their_new_places), TEST(the_pion_starts_at_its_site),
           TEST(each_configuration_gets_its_own_sources), TEST(bad_moves_are_refused_before_work_starts))
