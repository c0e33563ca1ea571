/* A folder of schema 1 goes on under today's: nothing is redone, and its files are adopted once. */
#include "tests/apps/campaign.h"

#define RUN_STORED "run workflow.yaml --output results"
#define WALL "staggered/" FIRST ".m0.5.t1.hit0.scidac"
#define BOTH "[\"" FIRST "\",\"" SECOND "\"]"

static void copy_stored(void)
{
    REQUIRE(shell("cp -R '" RECORD "/stored/.' . && chmod -R u+w .").status == 0);
}

static json_t *walls(void)
{
    return report_of(shell("cat results/" FIRST "/walls.json"));
}

static void files_are_adopted_by_their_sizes_once(void)
{
    copy_stored();
    const char *numbers = dump_results(walls()), *all = list_files("results/*/*");
    const char *without_files = list_files("results/*/light.json staggered/* cooled/*");
    CHECK_TEXT(dump_at(lattask_json(RUN_STORED " --dry-run"), "skipped"), BOTH);
    CHECK_TEXT(list_files("results/*/*"), all);

    CHECK_TEXT(dump_at(lattask_json(RUN_STORED), "skipped"), BOTH);
    CHECK(number_at(walls(), "run/provenance/schema") == 2);
    CHECK_TEXT(text_at(walls(), "run/provenance/files/0/crc32"), checksum_of(WALL));
    CHECK_TEXT(dump_results(walls()), numbers);
    CHECK_TEXT(list_files("results/*/light.json staggered/* cooled/*"), without_files);

    all = list_files("results/*/*");
    CHECK_TEXT(dump_at(lattask_json(RUN_STORED), "skipped"), BOTH);
    CHECK_TEXT(list_files("results/*/*"), all);
    REQUIRE(shell("cp staggered/" SECOND ".* " WALL).status == 0);
    CHECK_CONTAINS(lattask(RUN_STORED).err, WALL " exists");
    CHECK(shell("cmp staggered/*").status == 0);
}

static void a_changed_step_replaces_adopted_files_and_no_others(void)
{
    copy_stored();
    const char *numbers = dump_results(walls());
    REQUIRE(shell("echo mine >" WALL " && sed -i 's/mass: 0.5,/& bits: 32,/' workflow.yaml").status == 0);
    json_t *report = parse_output(lattask(RUN_STORED " --json"));
    CHECK_TEXT(dump_at(report, "failed"), "[\"" FIRST "\"]");
    CHECK_TEXT(dump_at(report, "done"), "[\"" SECOND "\"]");
    CHECK_TEXT(shell("cat " WALL).out, "mine\n");
    CHECK_TEXT(dump_results(walls()), numbers);
}

static void an_unfinished_attempt_goes_on(void)
{
    copy_stored();
    json_t *mark = json_pack("{s:i, s:O}", "schema", 1, "recipe", member(walls(), "run/provenance/recipe"));
    CHECK(json_dump_file(mark, scratch_path("results/" FIRST "/.walls.unfinished"),
                         JSON_REAL_PRECISION(17)) == 0);
    json_decref(mark);
    const char *numbers = dump_results(walls());
    REQUIRE(shell("rm results/" FIRST "/walls.json && mv " WALL " kept && echo mine >" WALL).status == 0);
    CHECK_CONTAINS(lattask(RUN_STORED).err, WALL " exists");
    REQUIRE(shell("mv kept " WALL).status == 0);
    CHECK_TEXT(dump_at(lattask_json(RUN_STORED), "done"), "[\"" FIRST "\"]");
    CHECK_TEXT(dump_results(walls()), numbers);
}

static void a_second_stream_joins_the_first(void)
{
    copy_stored();
    make_ensemble("4x4x4x4", 1);
    write_text("workflow.yaml", "configurations: [e/*.ildg, chain/*.ildg]\n"
                                "steps: [{name: basic, info: {five_loop: true, slices: true}}]\n");
    json_t *report = lattask_json(RUN_STORED);
    CHECK_TEXT(dump_at(report, "skipped"), BOTH);
    CHECK_TEXT(dump_at(report, "done"), "[\"e_" FIRST "\"]");
}

static void the_report_warns_of_what_was_stored_without_warnings(void)
{
    copy_stored();
    CHECK_TEXT(lattask("report results").err, "");
    REQUIRE(shell("sed -i 's/\"dt\": 0.05[0-9]*/\"dt\": 0.2/' results/campaign.json results/*/scale.json")
                .status == 0);
    json_t *warning = member(lattask_json("report results"), "steps/3/lattices/0/warnings/0");
    CHECK_CONTAINS(text_at(warning, "message"), "unstable; lower --dt");
    CHECK_TEXT(dump_at(warning, "configurations"), BOTH);
}

static void its_results_are_extended(void)
{
    copy_stored();
    REQUIRE(shell("mv results out && sed 's/source_times: 1/source_times: [1, 2]/; "
                  "s/csw: 1.5/&, source-times: [2, 0]/' workflow.yaml >w.yaml")
                .status == 0);
    const char *wall = dump_at(stored_result(FIRST, "walls"), "correlators/0/sources/0");
    const char *meson = dump_at(stored_result(FIRST, "clover"), "correlators/15/values");
    const char *files = list_files("staggered/*t1*");
    run_workflow();
    CHECK(number_at(stored_result(FIRST, "walls"), "run/solved_vectors") == 1);
    CHECK(number_at(stored_result(FIRST, "clover"), "run/solved_vectors") == 12);
    CHECK_TEXT(dump_at(stored_result(FIRST, "walls"), "correlators/0/sources/0"), wall);
    CHECK_TEXT(dump_at(stored_result(FIRST, "clover"), "correlators/15/by_source/1"), meson);
    CHECK_TEXT(list_files("staggered/*t1*"), files);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[]");
}

TEST_SUITE(TEST(its_results_are_extended), TEST(files_are_adopted_by_their_sizes_once),
           TEST(a_changed_step_replaces_adopted_files_and_no_others), TEST(an_unfinished_attempt_goes_on),
           TEST(a_second_stream_joins_the_first), TEST(the_report_warns_of_what_was_stored_without_warnings))
