/* A campaign that is killed, stopped, shared or out of disk ends with the results of an unbroken one. */
#include "tests/apps/campaign.h"
#include "tests/reference/field.h"

#include <string.h>

enum { CONFIGURATIONS = 6 };

static void write_campaign(void)
{
    write_workflow("- {name: cooled, smear: {method: stout, steps: 3}}\n"
                   "- {name: kept, from: cooled, convert: {format: milc}}\n"
                   "- {name: scale, flow: {action: wilson, dt: 0.02, time: 0.3}}\n"
                   "- {name: light, from: cooled, pion: {action: naive, mass: 0.2}}\n");
}

/* All that a folder holds, but for each result's `run`. */
static const char *content_of(const char *folder)
{
    const outcome listed = shell("cd %s && find . | sort && cksum results.* campaign.json */*.milc && "
                                 "for f in */*.json; do sed '/^  \"run\": {/,$d' $f | cksum; done",
                                 folder);
    REQUIRE(listed.status == 0);
    return listed.out;
}

static const char *run_unbroken(void)
{
    make_ensemble("4x4x4x4", CONFIGURATIONS);
    write_campaign();
    lattask_json("run w.yaml --output whole");
    return content_of("whole");
}

/* Each kill waits for a seeded number of results, so that all fall inside the work on any machine. */
static void twenty_kills_change_no_result(void)
{
    const char *expected = run_unbroken();
    uint64_t state = 11;
    int unfinished = 0;
    for (int kill = 0; kill < 20; kill++) {
        const int results = (int)((ref_random(&state) + 1) / 2 * 3 * CONFIGURATIONS);
        const double pause = (ref_random(&state) + 1) * 1e-3;
        shell("rm -rf out; " RUN "--output out & "
              "until [ $(ls out/*/*.json 2>/dev/null | wc -l) -ge %d ] || [ -e out/results.h5 ] || ! kill -0 "
              "$!; do :; done; "
              "sleep %.4f; kill -KILL $!; wait",
              results, pause);
        unfinished += json_array_size(member(run_workflow(), "done")) > 0;
        CHECK_TEXT(content_of("out"), expected);
    }
    CHECK_THAT(unfinished >= 10, "only %d kills came before the end", unfinished);
}

static void signals_and_the_time_limit_stop_it_cleanly(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: quick, info: }\n- {name: endless, smear: {method: hyp, steps: 100000}}\n");
    const outcome signalled =
        shell(RUN "--output out & until [ -e out/" SECOND "/quick.json ] || ! kill -0 $!; "
                  "do sleep 0.01; done; kill -TERM $!; wait $!");
    const outcome timed = lattask("run w.yaml --output out --time-limit 0.2 --json");
    CHECK(signalled.status == 1 && timed.status == 1);
    CHECK_CONTAINS(signalled.err, "stopped by SIGTERM, with 2 of 2 configurations left");
    CHECK_CONTAINS(timed.err, "stopped at --time-limit");
    CHECK_TEXT(dump_results(parse_output(signalled)),
               "{\"done\":[],\"skipped\":[],\"failed\":[],\"pending\":[\"" FIRST "\",\"" SECOND
               "\"],\"failures\":[]}");
    CHECK_TEXT(shell("ls -A out/" SECOND "; grep -c ^quick/Q out/results.txt").out, "quick.json\n2\n");
}

static void a_run_stops_while_it_waits_for_its_workflow(void)
{
    REQUIRE(shell("mkfifo w.yaml").status == 0);
    CHECK_REFUSED(shell("timeout -s KILL 60 " RUN "--output out --time-limit 0.01"), 1,
                  "stopped at --time-limit, while reading the workflow");
    /* Opening the pipe waits until the run has. */
    CHECK_REFUSED(
        shell("timeout --foreground -s KILL 60 " RUN "--output out & exec 3>w.yaml; kill -TERM $!; wait $!"),
        1, "stopped by SIGTERM, while reading the workflow");
    CHECK(!scratch_has("out"));
}

static void touched_configurations_keep_their_results_through_a_stop(void)
{
    static const char *const touches[] = {"chmod 600 e/*", "cp -R e f && rm -r e && mv f e"};
    make_ensemble("4x4x4x4", 3);
    write_workflow("- {name: quick, info: }\n");
    run_workflow();
    const char *exports = shell("cksum out/results.*").out,
               *all = "[\"" FIRST "\",\"" SECOND "\",\"" THIRD "\"]";
    for (size_t i = 0; i < COUNT_OF(touches); i++) {
        CHECK(shell("%s && rm out/results.* && " RUN "--output out --time-limit 1e-6", touches[i]).status ==
              1);
        CHECK_TEXT(shell("cksum out/results.*").out, exports);
    }
    write_workflow("- {name: quick, info: }\n- {name: endless, smear: {method: hyp, steps: 100000}}\n");
    shell("touch e/*; " RUN
          "--output out --side-by-side 1 & until grep -q endless out/campaign.json || ! kill -0 $!; "
          "do sleep 0.01; done; kill -KILL $!; wait");
    json_t *report = lattask_json("report out");
    CHECK_TEXT(dump_at(report, "steps/0/lattices/0/configurations"), all);
    CHECK_TEXT(dump_at(report, "warnings"), "[]");

    /* As where the run has had no time to read them. */
    REQUIRE(shell("sed -i 's/\"crc32\"/\"unknown\"/' out/campaign.json").status == 0);
    report = lattask_json("report out");
    CHECK_TEXT(dump_at(report, "steps/0/lattices/0/configurations"), all);
    CHECK_CONTAINS(text_at(report, "warnings/0"),
                   "include 3 results ('" FIRST "/quick', ...) whose configuration has been touched");
}

/* The first job starts before there is any other to know of, and ends last. */
static void jobs_on_halves_say_what_the_exports_lack(void)
{
    make_ensemble("4x4x4x4", 3);
    write_text("w.yaml",
               "configurations: e/" FIRST
               "\nsteps: [{name: a, info: }, {name: endless, smear: {method: hyp, steps: 100000}}]");
    write_text("v.yaml", "configurations: e/*[12].ildg\nsteps: [{name: a, info: }]");
    const outcome ran =
        shell(RUN "--output out & until [ -e out/" FIRST "/a.json ] || ! kill -0 $!; do sleep 0.01; done; "
                  "lattask run v.yaml --devices cpu --output out >other 2>&1; kill -TERM $!; wait");
    CHECK_CONTAINS(shell("cat other").out, "leave out 1 configuration ('" FIRST "') with results here");
    CHECK_CONTAINS(ran.err, "leave out 2 configurations ('" SECOND "', ...) with results here");
    CHECK_TEXT(dump_at(lattask_json("report out"), "omissions/configurations"),
               "[\"" SECOND "\",\"" THIRD "\"]");
    CHECK_CONTAINS(shell("cat out/report.html").out, "leave out 2 configurations");

    write_workflow("- {name: a, info: }\n");
    CHECK(json_array_size(member(run_workflow(), "skipped")) == 3);
    CHECK_TEXT(shell("grep -c ^a/Q out/results.txt").out, "3\n");
    CHECK_TEXT(lattask("report out").err, "");
    write_workflow("- {name: b, info: }\n");
    run_workflow();
    CHECK_CONTAINS(lattask("run w.yaml --output out").err, "leave out 1 step ('a')");
}

/* Each job has a lock file of its own, as each node has its own locks. */
static void jobs_that_see_no_locks_only_repeat_work(void)
{
    make_ensemble("4x4x4x4", 3);
    write_workflow("- {name: a, smear: {method: ape, steps: 1, output: f/$number}}\n"
                   "- {name: b, pion: {action: naive, mass: 2, source: wall, hits: 8, seed: $number, "
                   "propagators: p}}\n");
    run_workflow();
    const char *expected = shell("cksum f/* p/* out/results.* && rm -r f p out").out;
    const char *unfinished =
        "out/.lattask-7-00000000-0123456789abcdef.tmp out/" FIRST "/.lattask-7-00000000-0123456789abcdef.tmp";
    const outcome ran = shell("mkdir -p out/" FIRST " && touch %s; " RUN "--output out --threads 1 >a & "
                              "until [ -e out/campaign.json ] || ! kill -0 $!; do :; done; rm out/.lock; " RUN
                              "--output out --threads 1 >b && wait $!",
                              unfinished);
    CHECK_THAT(ran.status == 0, "%s", ran.err);
    CHECK(shell("ls %s", unfinished).status == 0);
    CHECK_TEXT(shell("cksum f/* p/* out/results.*").out, expected);
    CHECK(json_array_size(member(run_workflow(), "skipped")) == 3);
}

static void two_jobs_share_the_work(void)
{
    const char *expected = run_unbroken();
    REQUIRE(shell(RUN "--output out --threads 1 >a & " RUN "--output out --threads 1 >b && wait $!").status ==
            0);
    json_t *a = report_of(shell("cat a")), *b = report_of(shell("cat b"));
    CHECK(json_array_size(member(a, "done")) + json_array_size(member(b, "done")) == CONFIGURATIONS);
    CHECK_TEXT(dump_at(a, "done"), dump_at(b, "skipped"));
    CHECK_TEXT(content_of("out"), expected);
}

static void a_job_takes_over_from_one_that_dies(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: quick, info: }\n- {name: other, smear: {method: hyp, steps: 100000}}\n");
    const outcome ran =
        shell(RUN "--output out & first=$!; until [ -e out/" FIRST "/quick.json ] || ! kill -0 $!; "
                  "do sleep 0.01; done; sed -i s/100000/1/ w.yaml; " RUN
                  "--output out; sed -i s/other/new/ w.yaml; " RUN "--output out & sleep 0.5; ls out/" FIRST
                  " >&2; kill -KILL $first; wait $!");
    CHECK_CONTAINS(ran.err, "another job is running a different step 'other'");
    CHECK_CONTAINS(ran.err, "lacks 1 of the last one's steps, such as 'other'");
    CHECK(strstr(ran.err, "new.json") == NULL);
    CHECK_TEXT(dump_at(report_of(ran), "done"), "[\"" FIRST "\"]");
    CHECK_TEXT(shell("ls -A out/" FIRST).out, "new.json\nquick.json\n");
}

/* A limit on the size of files refuses writes midway, as a full disk does. */
static void a_full_disk_loses_nothing(void)
{
    const char *expected = run_unbroken(), *before = list_files("whole/*/* whole/results.*");
    write_text("w.yaml",
               shell("sed 's/steps: 3/steps: 40/; s/time: 0.3/time: 1/; /kept/d; /light/d' w.yaml").out);
    const outcome ran = shell("ulimit -f 16; " RUN "--output whole");
    CHECK(ran.status == 1);
    CHECK_CONTAINS(ran.err, "cannot write: File too large");
    CHECK_CONTAINS(ran.err, "stopped since the output folder takes no more");
    CHECK_TEXT(list_files("whole/*/* whole/results.*"), before);
    write_campaign();
    CHECK(json_array_size(member(lattask_json("run w.yaml --output whole"), "skipped")) == CONFIGURATIONS);
    CHECK_TEXT(content_of("whole"), expected);
}

static void a_folder_of_other_files_is_refused(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, info: }\n");
    REQUIRE(shell("mkdir a b c && echo mine >a/results.txt && echo '{}' >b/campaign.json && "
                  "echo '{\"schema\": 3}' >c/campaign.json")
                .status == 0);
    const char *before = list_files("?/* w.yaml");
    CHECK_REFUSED(lattask("run w.yaml --output a"), 1, "a/results.txt exists, and is no campaign's");
    CHECK_REFUSED(lattask("run w.yaml --output b"), 1, "b/campaign.json is not a campaign's index");
    CHECK_REFUSED(lattask("run w.yaml --output c"), 1, "has schema 3");
    CHECK_REFUSED(lattask("run w.yaml --output e"), 1, "is the configuration itself");
    CHECK_REFUSED(lattask("run w.yaml --dry-run --graph w.yaml"), 1, "the same file as the input");
    CHECK_REFUSED(lattask("run w.yaml --dry-run --graph a/results.txt"), 1, "is another kind of file");
    CHECK_REFUSED(lattask("run w.yaml"), 2, "--output is required");
    CHECK_TEXT(list_files("?/* w.yaml"), before);
}

static void a_step_replaces_its_own_files_and_no_others(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, pion: {action: naive, mass: 1, propagators: p}}\n");
    run_workflow();
    const char *before = list_files("p/*");
    for (int run = 0; run < 2; run++)
        CHECK_CONTAINS(lattask("run w.yaml --output other").err, "--overwrite replaces it");
    CHECK_TEXT(list_files("p/*"), before);

    const char *whole = shell("cksum p/*").out;
    static const char *const mishaps[] = {"truncate -s 0 p/*", "rm p/*", "echo >out/" FIRST "/.a.unfinished"};
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        REQUIRE(shell("%s", mishaps[i]).status == 0);
        CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" FIRST "\"]");
        CHECK_TEXT(shell("cksum p/*").out, whole);
    }
    CHECK_TEXT(dump_at(run_workflow(), "skipped"), "[\"" FIRST "\"]");
}

static void a_bad_output_fails_only_its_own_step(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, smear: {method: ape, steps: 1, output: f/$number}}\n"
                   "- {name: b, smear: {method: ape, steps: 1}}\n- {name: c, from: a, info: }\n");
    REQUIRE(shell("mkdir -p f/0000").status == 0);
    json_t *failures = member(parse_output(lattask("run w.yaml --output out --json")), "failures");
    CHECK(json_array_size(failures) == 1);
    CHECK_TEXT(dump_at(failures, "0/steps"), "[\"a\"]");
    CHECK_TEXT(shell("ls -A out/" FIRST).out, "b.json\nc.json\n");
    /* Rows that a reader pairs are of one configuration. */
    CHECK_TEXT(shell("grep -c '^[abc]/Q ' out/results.txt; grep -c '^# [bc]/Q ' out/results.txt").out,
               "3\n2\n");
}

TEST_SUITE(TEST(a_step_replaces_its_own_files_and_no_others), TEST(a_bad_output_fails_only_its_own_step),
           TEST(twenty_kills_change_no_result), TEST(signals_and_the_time_limit_stop_it_cleanly),
           TEST(a_run_stops_while_it_waits_for_its_workflow),
           TEST(touched_configurations_keep_their_results_through_a_stop),
           TEST(jobs_on_halves_say_what_the_exports_lack), TEST(jobs_that_see_no_locks_only_repeat_work),
           TEST(two_jobs_share_the_work), TEST(a_job_takes_over_from_one_that_dies),
           TEST(a_full_disk_loses_nothing), TEST(a_folder_of_other_files_is_refused))
