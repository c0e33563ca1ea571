/* --solver multigrid, in commands and in workflows. The set-ups are poor ones, which are quick to make. */
#include "tests/apps/campaign.h"

#include <string.h>

#define QUARKS " --action clover --kappa 0.1,0.13,0.05 "
#define WALL "pion " SAMPLE QUARKS "--source wall "
#define MULTIGRID "--solver multigrid --multigrid-vectors 8 --multigrid-setup-iterations 3 "

static void check_same_correlators(json_t *found, json_t *expected, int count, double tolerance)
{
    for (int i = 0; i < count; i++) {
        json_t *values = member(expected, test_format("correlators/%d/values", i));
        for (size_t t = 0; t < json_array_size(values); t++)
            CHECK_CLOSE(number_at(found, test_format("correlators/%d/values/%zu", i, t)) /
                            json_number_value(json_array_get(values, t)),
                        1, tolerance);
    }
}

static void one_set_up_gives_bicgstabs_correlators_for_all_kappas(void)
{
    make_sample("4x4x4x8");
    json_t *plain = lattask_json(WALL "--tolerance 1e-12");
    json_t *report = lattask_json(WALL "--tolerance 1e-12 " MULTIGRID "--multigrid-smoothing 4,2 "
                                       "--multigrid-coarse-iterations 3 --multigrid-coarse-tolerance 0.25");
    check_same_correlators(report, plain, 3, 1e-7);
    CHECK(2 * number_at(report, "correlators/1/iterations") < number_at(plain, "correlators/1/iterations"));
    CHECK(json_is_false(member(report, "correlators/1/fell_back")));
    CHECK_TEXT(text_at(report, "solver"), "multigrid");
    CHECK(number_at(report, "multigrid/kappa") == 0.13);
    CHECK_TEXT(
        dump_at(report, "multigrid/levels"),
        "[{\"dims\":[4,4,4,8],\"smoothing\":4,\"blocks\":[2,2,2,4],\"vectors\":8,\"setup_iterations\":3},"
        "{\"dims\":[2,2,2,2],\"smoothing\":2,\"iterations\":3,\"tolerance\":0.25}]");
    CHECK(number_at(report, "run/multigrid_seconds") > 0);
    CHECK(!strstr(dump_at(plain, "run"), "multigrid") && !strstr(dump_results(plain), "multigrid"));
}

static void blocks_that_straddle_tiles_change_no_bit(void)
{
    make_sample("4x4x4x8");
    CHECK_TEXT(dump_results(lattask_json(WALL MULTIGRID "--tolerance 1e-3 --tiles 2,3")),
               dump_results(lattask_json(WALL MULTIGRID "--tolerance 1e-3 --tiles 1,1")));
}

static void hadrons_take_it_beside_their_smeared_links(void)
{
#define HADRONS                                                                                              \
    "hadrons " SAMPLE " --action wilson --kappa 0.05 --tolerance 1e-7 --source-width 1 --stout-steps 1 "
    make_sample("4x4x4x4");
    json_t *report = lattask_json(HADRONS MULTIGRID "--multigrid-kappa 0.1");
    check_same_correlators(report, lattask_json(HADRONS), 1, 1e-4);
    CHECK(number_at(report, "multigrid/kappa") == 0.1);
    CHECK_TEXT(dump_at(report, "multigrid/levels/1/dims"), "[2,2,2,2]");
}

static void a_lattice_that_is_too_small_gets_a_warning_and_an_answer(void)
{
    make_sample("4x4x4x4");
    const outcome ran = lattask(WALL "--solver multigrid --json");
    CHECK_CONTAINS(ran.err, "4x4x4x4 is too small to coarsen");
    CHECK(json_array_size(member(report_of(ran), "multigrid/levels")) == 1);
    check_same_correlators(report_of(ran), lattask_json(WALL), 3, 1e-7);

    const outcome asked = lattask(WALL "--solver multigrid --multigrid-levels 1 --multigrid-smoothing 3");
    CHECK(asked.status == 0 && !strstr(asked.err, "too small"));
    CHECK_CONTAINS(asked.out, "1 level, set up at kappa 0.13\n");
    CHECK_CONTAINS(asked.out, "4x4x4x4; smoothing 3\n");
}

static void a_solve_that_falls_short_names_the_cause(void)
{
#define FAR_PAST                                                                                             \
    "pion " SAMPLE " --action wilson --kappa 0.25 --source wall --solver multigrid --multigrid-smoothing 1 " \
    "--multigrid-levels 1 "
    make_sample("4x4x4x8");
    const outcome limited = lattask(WALL MULTIGRID "--max-iterations 1");
    CHECK(limited.status == 1);
    CHECK_CONTAINS(limited.out, "4x4x4x8, in blocks of 2x2x2x4 with 8 vectors");
    CHECK_CONTAINS(limited.err, "--max-iterations 1; multigrid reached the iteration limit");

    const outcome rescued = lattask(FAR_PAST "--json");
    CHECK_CONTAINS(rescued.err, "kappa 0.25: multigrid stalled, and cg took over");
    CHECK(json_is_true(member(report_of(rescued), "correlators/0/fell_back")));
    const outcome stalled = lattask(FAR_PAST "--max-iterations %.0f",
                                    number_at(report_of(rescued), "correlators/0/iterations") - 5);
    CHECK(stalled.status == 1);
    CHECK_CONTAINS(stalled.err, "; multigrid stalled, and cg went on until the iteration limit");
}

static void wrong_usage_is_refused(void)
{
#define WITH(words) WALL "--solver multigrid --multigrid-" words
    static const char *const cases[][2] = {
        {"pion " SAMPLE " --action hisq --mass 1 --solver multigrid", "only with --action wilson|clover"},
        {"pion " SAMPLE " --action hisq --mass 1 --multigrid-levels 2", "only with --solver multigrid"},
        {"hadrons " SAMPLE QUARKS "--multigrid-kappa 0.1", "--multigrid-kappa applies only with --solver"},
        {WITH("vectors 8,12"), "--multigrid-vectors: 12 must be a multiple of 8"},
        {WITH("blocks 2x2,2x2"), "--multigrid-blocks takes XxYxZxT[,XxYxZxT]"},
        {WITH("levels 2 --multigrid-blocks 2x2x2x2,2x2x2x2"), "--multigrid-blocks has too many values for 2"},
        {WITH("coarse-iterations 4"), "--multigrid-coarse-iterations has too many values for 1 level"},
        {WITH("levels 3"), "level 1 is 2x2x2x2, which is too small to coarsen"},
    };
    make_sample("4x4x4x4");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_REFUSED(lattask("%s", cases[i][0]), 2, cases[i][1]);
}

#define STEP(name, options)                                                                                  \
    "- {name: " name ", pion: {action: clover, source: wall, tolerance: 1e-6, solver: multigrid, "           \
    "multigrid-vectors: 8, multigrid-setup-iterations: 3, " options "}}\n"
#define OWN_KAPPA STEP("a", "kappa: [0.12, 0.1]")
#define GIVEN_KAPPA STEP("b", "kappa: 0.05, multigrid-kappa: 0.12")

static void steps_share_a_set_up_only_where_all_that_decides_it_is_equal(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(OWN_KAPPA GIVEN_KAPPA STEP("c", "kappa: 0.11") STEP("d", "kappa: 0.12, csw: 1.1")
                       STEP("e", "kappa: 0.12, time-boundary: periodic")
                           STEP("f", "kappa: 0.12, link-reals: 18")
                               STEP("g", "kappa: 0.03, multigrid-kappa: 0.12, multigrid-smoothing: 2"));
    json_t *nodes = member(lattask_json("run w.yaml --dry-run"), "plan/nodes");
    CHECK(json_array_size(nodes) == 2 + 7);
    CHECK_TEXT(text_at(nodes, "1/work"), "multigrid");
    CHECK_TEXT(dump_at(nodes, "1/steps"), "[\"a\",\"b\"]");

    write_workflow(OWN_KAPPA STEP("b", "kappa: 0.1,\n multigrid-blocks: '2x2x2x2, 2x2x2x2'"));
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, "w.yaml:4: step 'b': multigrid level 1 is 2x2x2x2");
}

static void a_steps_bits_do_not_depend_on_the_others(void)
{
#define OTHERS                                                                                               \
    "- {name: small, pion: {action: wilson, kappa: 0.01, source: wall, solver: multigrid}}\n"                \
    "- {name: plain, pion: {action: wilson, kappa: 0.01, source: wall}}\n"
    make_ensemble("4x4x4x4", 1);
    write_workflow(OWN_KAPPA GIVEN_KAPPA OTHERS);
    run_workflow();
    const char *alone =
        dump_results(lattask_json("pion e/" FIRST " --action clover --kappa 0.05 --source wall "
                                  "--tolerance 1e-6 " MULTIGRID "--multigrid-kappa 0.12"));
    CHECK_TEXT(dump_results(stored_result(FIRST, "b")), alone);
    CHECK_CONTAINS(dump_at(stored_result(FIRST, "small"), "run/provenance/warnings"), "too small to coarsen");
    CHECK(!strstr(dump_at(stored_result(FIRST, "plain"), "run"), "multigrid"));

    const char *finished = list_files("out/*/a.json");
    REQUIRE(shell("rm out/*/b.json").status == 0);
    write_workflow(STEP("a", "kappa: [0.12, 0.1], multigrid-kappa: 0.12") GIVEN_KAPPA OTHERS);
    run_workflow();
    CHECK_TEXT(dump_results(stored_result(FIRST, "b")), alone);
    CHECK_TEXT(list_files("out/*/a.json"), finished);
}

static void memory_is_planned_for_the_set_up(void)
{
    make_ensemble("4x4x4x4", 1);
    check_planned_memory(OWN_KAPPA);
    check_planned_memory(OWN_KAPPA STEP("b", "kappa: 0.12, hits: 4"));
}

TEST_SUITE(TEST(one_set_up_gives_bicgstabs_correlators_for_all_kappas),
           TEST(blocks_that_straddle_tiles_change_no_bit), TEST(hadrons_take_it_beside_their_smeared_links),
           TEST(a_lattice_that_is_too_small_gets_a_warning_and_an_answer),
           TEST(a_solve_that_falls_short_names_the_cause), TEST(wrong_usage_is_refused),
           TEST(steps_share_a_set_up_only_where_all_that_decides_it_is_equal),
           TEST(a_steps_bits_do_not_depend_on_the_others), TEST(memory_is_planned_for_the_set_up))
