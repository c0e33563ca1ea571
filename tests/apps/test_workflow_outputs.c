/* A campaign knows its own files by their checksums, spares all others, and keeps the results that it
 * replaces. */
#include "tests/apps/campaign.h"

#include <string.h>

#define PROPAGATOR "p/" FIRST ".m2.t0.scidac"
#define ONLY_FIRST "[\"" FIRST "\"]"
#define CHANGE_A_BYTE "printf x | dd bs=1 seek=9999 conv=notrunc of="

static void write_pion(const char *more)
{
    write_workflow(test_format("- {name: a, pion: {action: naive, mass: 2, propagators: p, %s}}\n", more));
}

/* The run fails, and leaves the file as it is. */
static void check_spared(const char *words, const char *file, const char *message)
{
    const char *before = list_files(file);
    const outcome ran = lattask("run %s", words);
    CHECK(ran.status == 1);
    CHECK_CONTAINS(ran.err, test_format("%s exists%s", file, message));
    CHECK_TEXT(list_files(file), before);
}

static void a_known_step_spares_what_has_taken_its_outputs_place(void)
{
    make_ensemble("4x4x4x4", 2);
    const char *workflow = "configurations: e/" FIRST "\nsteps:\n"
                           "- {name: a, smear: {method: ape, steps: 1, output: f/" SECOND "}}\n";
    write_text("w.yaml", workflow);
    run_workflow();
    const char *own = shell("cksum f/*").out;
    CHECK_TEXT(text_at(stored_result(FIRST, "a"), "run/provenance/files/0/crc32"), checksum_of("f/" SECOND));
    REQUIRE(shell("cp f/" SECOND " copy && mv copy f/" SECOND).status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "skipped"), ONLY_FIRST);

    REQUIRE(shell(CHANGE_A_BYTE "f/" SECOND).status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "done"), ONLY_FIRST);
    CHECK_TEXT(shell("cksum f/*").out, own);

    REQUIRE(shell("yes mine | head -c $(wc -c <f/" SECOND ") >text && mv text f/" SECOND).status == 0);
    check_spared("w.yaml --output out", "f/" SECOND, ", and is another kind of file");

    REQUIRE(shell("mkdir there && cp -R w.yaml e there && cp -R e there/f").status == 0);
    check_spared("there/w.yaml --output out", "there/f/" SECOND, ", and is a configuration of a chain");
    CHECK_TEXT(dump_at(lattask_json("run w.yaml --output out --overwrite"), "done"), ONLY_FIRST);
    CHECK_TEXT(shell("cksum f/*").out, own);
}

static void only_a_steps_own_propagators_are_replaced(void)
{
    make_ensemble("4x4x4x4", 1);
    static const char *const changes[] = {"", "source-times: 1", "tolerance: 1e-6"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        write_pion(changes[i]);
        CHECK_TEXT(dump_at(run_workflow(), "done"), ONLY_FIRST);
    }
    CHECK_TEXT(text_at(stored_result(FIRST, "a"), "run/provenance/files/0/crc32"), checksum_of(PROPAGATOR));

    const char *size = shell("wc -c " PROPAGATOR).out;
    lattask_json("pion e/" FIRST " --action naive --mass 2 --propagators p --tolerance 1e-7 --overwrite");
    REQUIRE(shell("truncate -s %.*s " PROPAGATOR, (int)strcspn(size, " "), size).status == 0);
    check_spared("w.yaml --output out", PROPAGATOR, " (--overwrite replaces it)");
}

/* It has far more to write than it gets to. */
static void a_killed_attempt_owns_what_it_has_written(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: a, pion: {action: naive, mass: 2, propagators: p, source: wall, hits: 1024, batch: 1}}\n");
    shell(RUN "--output out & until [ -e p/*.hit1.scidac ] || ! kill -0 $!; do sleep 0.01; done; kill -KILL "
              "$!; wait");
    REQUIRE(!scratch_has("out/" FIRST "/a.json"));
    REQUIRE(shell("cp p/*.hit0.scidac kept && cp p/*.hit1.scidac p/" FIRST ".m2.t0.hit0.scidac").status == 0);
    write_pion("source: wall, hits: 2");
    check_spared("w.yaml --output out", "p/" FIRST ".m2.t0.hit0.scidac", "");
    REQUIRE(shell("cp kept p/*.hit0.scidac").status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "done"), ONLY_FIRST);
}

/* The entry is that of a kill just after the file has got its name. */
static void a_file_under_way_is_known_by_its_place(void)
{
    make_ensemble("4x4x4x4", 1);
    write_pion("");
    run_workflow();
    const char *entries = "out/" FIRST "/.a.files";
    REQUIRE(shell("rm out/*/a.json && printf '{\"schema\": 2, \"writing\": {\"file\": \"%%s\", \"entries\": "
                  "\"%%s\"}}' \"$(realpath " PROPAGATOR ")\" \"$(realpath %s)\" >$(ls %s/*)",
                  entries, entries)
                .status == 0);
    REQUIRE(shell("mkdir theirs moved && cp -R w.yaml e p theirs && cp -R w.yaml e p out moved").status == 0);
    check_spared("theirs/w.yaml --output out", "theirs/" PROPAGATOR, "");
    CHECK_TEXT(dump_at(lattask_json("run moved/w.yaml --output moved/out"), "done"), ONLY_FIRST);
    CHECK_TEXT(dump_at(run_workflow(), "done"), ONLY_FIRST);
}

static void touched_outputs_are_read_once(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, pion: {action: naive, mass: 2, propagators: p}}\n"
                   "- {name: b, smear: {method: ape, steps: 1, output: p/smooth}}\n");
    run_workflow();
    REQUIRE(shell("touch -d 2001-01-01 p/*").status == 0);
    const char *before = list_files("out/*/.*.files/*");
    CHECK_TEXT(dump_at(lattask_json("run w.yaml --output out --dry-run"), "skipped"), ONLY_FIRST);
    CHECK_TEXT(list_files("out/*/.*.files/*"), before);
    CHECK_TEXT(count_openings("p/.*"), "2\n");
    CHECK_TEXT(count_openings("p/.*"), "0\n");
    REQUIRE(shell(CHANGE_A_BYTE "p/smooth").status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "done"), ONLY_FIRST);
}

static void outputs_that_meet_are_refused(void)
{
    static const char *const pairs[][2] = {
        {"real/$number", "the step 'b' writes link/0000 too"},
        {"link/../real/$number", "the step 'b' writes link/0000 too"},
    };
    static const char *const alone[][2] = {
        {"out/results.h5", "the run itself writes out/results.h5 too"},
        {"to-out/campaign.json", "the run itself writes to-out/campaign.json too"},
        {"to-page", "the run itself writes to-page too"},
        {"out", "the run itself needs out as a folder"},
        {"out/$configuration", "the run itself needs out/" FIRST " as a folder"},
        {"out/$configuration/b.json", "needs the name out/" FIRST "/b.json for results"},
        {"out/$configuration/replaced/x", "needs the name out/" FIRST "/replaced/x for results"},
        {"out/$configuration/c.ildg", "the step 'c' writes out/" FIRST "/c.ildg too"},
        {"out/results.txt/x", "needs a folder where the run itself writes a file"},
        {"to-e/new.ildg", "would be among the configurations"},
        {"g.dot", "--graph writes g.dot too"},
    };
    make_ensemble("4x4x4x4", 1);
    REQUIRE(shell("ln -s real link && ln -s out to-out && ln -s out/report.html to-page && ln -s e to-e")
                .status == 0);
    const char *smear = "smear: {method: ape, steps: 1, output:";
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        write_workflow(
            test_format("- {name: b, %s %s}}\n- {name: a, %s link/$number}}\n", smear, pairs[i][0], smear));
        CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, pairs[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(alone); i++) {
        write_workflow(test_format("- {name: c, convert: }\n- {name: a, %s %s}}\n", smear, alone[i][0]));
        const outcome ran = lattask("run w.yaml --output out --graph g.dot");
        CHECK_REFUSED(ran, 1, alone[i][1]);
        CHECK_CONTAINS(ran.err, "w.yaml:4: output: ");
    }
    CHECK_REFUSED(lattask("run w.yaml --output out --trace to-out/results.h5"), 1,
                  "--trace: the run itself writes");
    CHECK(!scratch_has("out"));

    write_workflow(test_format("- {name: a, %s out/$configuration/smooth}}\n", smear));
    CHECK_TEXT(dump_at(run_workflow(), "done"), ONLY_FIRST);
}

static void replaced_results_are_announced_and_kept(void)
{
    make_ensemble("4x4x4x4", 2);
    write_pion("");
    CHECK(!json_object_get(run_workflow(), "replaced"));
    const char *first = shell("cat out/" FIRST "/a.json").out;
    write_pion("source-times: [0, 2]");
    const char *expected =
        "[{\"step\":\"a\",\"changes\":[\"source_times goes from [0] to [0, 2]\"],"
        "\"configurations\":[\"" FIRST "\",\"" SECOND "\"],\"files\":2,\"kept_solves\":2,\"new_solves\":2}]";
    CHECK_TEXT(dump_at(lattask_json("run w.yaml --output out --dry-run"), "replaced"), expected);
    CHECK_CONTAINS(lattask("run w.yaml --output out --dry-run").out,
                   "It will replace 2 results of 'a', since source_times goes from [0] to [0, 2].");
    CHECK(!scratch_has("out/" FIRST "/replaced"));

    const outcome ran = lattask("run w.yaml --output out --json");
    CHECK_TEXT(dump_at(report_of(ran), "replaced"), expected);
    CHECK_CONTAINS(ran.err, "replaced 2 results of 'a'");
    CHECK_TEXT(shell("cat out/" FIRST "/replaced/a.*.json").out, first);

    /* Making a file again replaces no result, and another field under the same name does. */
    REQUIRE(shell("rm p/* && cp e/" SECOND " e/" FIRST).status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "replaced"),
               "[{\"step\":\"a\",\"changes\":[\"the configuration has other content\"],"
               "\"configurations\":" ONLY_FIRST ",\"files\":2}]");
    CHECK_TEXT(shell("ls out/" FIRST "/replaced | wc -l; ls out/" SECOND "/replaced | wc -l").out, "2\n1\n");
}

static void a_result_stays_unless_it_can_be_kept(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, info: }\n");
    run_workflow();
    const char *before = list_files("out/" FIRST "/a.json");
    write_text("out/" FIRST "/replaced", "mine\n");
    write_workflow("- {name: a, info: {slices: true}}\n");
    CHECK(lattask("run w.yaml --output out").status == 1);
    CHECK_TEXT(list_files("out/" FIRST "/a.json"), before);
}

TEST_SUITE(TEST(a_known_step_spares_what_has_taken_its_outputs_place),
           TEST(only_a_steps_own_propagators_are_replaced), TEST(a_killed_attempt_owns_what_it_has_written),
           TEST(a_file_under_way_is_known_by_its_place), TEST(touched_outputs_are_read_once),
           TEST(outputs_that_meet_are_refused), TEST(replaced_results_are_announced_and_kept),
           TEST(a_result_stays_unless_it_can_be_kept))
