/* Configurations of several streams, with equal names or numbers, get results, files and seeds of their own.
 */
#include "tests/apps/campaign.h"

#include <string.h>

#define WALLS "pion: {action: naive, mass: 2, source: wall, "

static void write_streams(const char *configurations, const char *steps)
{
    write_text("w.yaml", test_format("configurations: %s\nsteps:\n%s\n", configurations, steps));
}

static void make_streams(void)
{
    make_ensemble("4x4x4x4", 3);
    REQUIRE(shell("mkdir a b && cp e/" FIRST " a/cfg.100 && cp e/" SECOND " b/cfg.100 && cp e/" THIRD
                  " b/cfg.200")
                .status == 0);
}

static const char *seed_of(const char *configuration)
{
    return dump_at(stored_result(configuration, "w"), "seed");
}

static void equal_file_names_are_kept_apart(void)
{
    make_streams();
    write_streams("'[ab]/cfg.*'", "- {name: s, smear: {method: ape, steps: 1, output: f/$configuration}}\n"
                                  "- {name: w, " WALLS "seed: $configuration, propagators: p}}");
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"a_cfg.100\",\"b_cfg.100\",\"b_cfg.200\"]");
    CHECK_TEXT(shell("ls f; ls p | cut -d. -f1,2; grep -c ^w/ out/results.txt").out,
               "a_cfg.100\nb_cfg.100\nb_cfg.200\na_cfg.100\nb_cfg.100\nb_cfg.200\n3\n");
    const char *seed = seed_of("b_cfg.100");
    CHECK(strcmp(seed_of("a_cfg.100"), seed) != 0 && strcmp(seed_of("b_cfg.200"), seed) != 0);
    CHECK_TEXT(dump_at(stored_result("b_cfg.100", "w"), "correlators/0/values"),
               dump_at(lattask_json("pion b/cfg.100 --action naive --mass 2 --source wall --seed %s", seed),
                       "correlators/0/values"));

    /* The checksums of the file and of its name, whatever else the campaign has. */
    write_text("name", "cfg.100");
    CHECK_TEXT(
        shell("echo $((0x%s << 21 | 0x%s %% (1 << 21)))", checksum_of("b/cfg.100"), checksum_of("name")).out,
        test_format("%s\n", seed));
}

static void streams_come_and_go_without_work_done_twice(void)
{
    static const char *const runs[][3] = {
        {"b/*", "[\"cfg.100\",\"cfg.200\"]", "[]"},
        {"[a/*, b/*]", "[\"a_cfg.100\"]", "[\"cfg.100\",\"cfg.200\"]"},
        {"a/*", "[]", "[\"a_cfg.100\"]"},
        {"[b/*, a/*]", "[]", "[\"cfg.100\",\"cfg.200\",\"a_cfg.100\"]"},
    };
    make_streams();
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        write_streams(runs[i][0], "- {name: w, " WALLS "seed: $configuration}}");
        json_t *report = run_workflow();
        CHECK_TEXT(dump_at(report, "done"), runs[i][1]);
        CHECK_TEXT(dump_at(report, "skipped"), runs[i][2]);
        REQUIRE(shell("touch a/* b/*").status == 0);
    }
}

static void a_new_stream_spares_the_results_of_files_that_have_gone(void)
{
    make_streams();
    const char *step = "- {name: w, " WALLS "seed: $configuration, propagators: p}}";
    write_streams("b/*", step);
    run_workflow();
    const char *before = list_files("out/cfg.200/* p/cfg.200*");
    REQUIRE(shell("rm b/cfg.200 && cp a/cfg.100 a/cfg.200").status == 0);
    write_streams("[a/*, b/*]", step);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"a_cfg.100\",\"a_cfg.200\"]");
    CHECK_TEXT(list_files("out/cfg.200/* p/cfg.200*"), before);
}

/* Each run opens a file once for its header. */
static void naming_reads_no_file_in_vain(void)
{
    make_streams();
    write_streams("a/*", "- {name: i, info: }");
    run_workflow();
    write_streams("[b/*, a/*]", "- {name: i, info: }");
    const char *alone = count_openings("b/cfg.200");
    CHECK_TEXT(shell("grep -c '\"b/cfg.100\"' log").out, alone);
    REQUIRE(shell("touch -d 2001-01-01 a/*").status == 0);
    CHECK_TEXT(count_openings("a/cfg.100"), "2\n");
    CHECK_TEXT(count_openings("a/cfg.100"), "1\n");
}

static void names_have_as_many_folders_as_it_takes(void)
{
    make_streams();
    REQUIRE(shell("mkdir x y && cp -R a x && cp -R a y && cp a/cfg.100 . && ln -s b c").status == 0);
    write_streams("[cfg.100, ./?/a/*, b/*]", "- {name: i, info: }");
    CHECK_TEXT(dump_at(lattask_json("run \"$PWD/w.yaml\" --dry-run"), "pending"),
               "[\"cfg.100\",\"x_a_cfg.100\",\"y_a_cfg.100\",\"b_cfg.100\",\"b_cfg.200\"]");
    write_streams("[b/*, c/*]", "- {name: i, info: }");
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, "listed twice: as b/cfg.100 and as c/cfg.100");
}

static void equal_numbers_and_names_that_are_numbers_get_seeds(void)
{
    make_streams();
    REQUIRE(
        shell("mkdir s && mv a/cfg.100 s/la.1002 && mv b/cfg.100 s/lb.1002 && mv b/cfg.200 s/77").status ==
        0);
    write_streams("s/*", "- {name: w, " WALLS "seed: $configuration}}");
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"77\",\"la.1002\",\"lb.1002\"]");
    CHECK(strcmp(seed_of("la.1002"), seed_of("lb.1002")) != 0);
    CHECK_TEXT(seed_of("77"), "77");
}

static void a_bad_number_is_refused_before_any_work(void)
{
    static const char *const cases[][3] = {
        {"[a/*, s/plain]", WALLS "seed: $number}",
         ":3: seed needs $number, and the name of s/plain has no digits"},
        {"[a/*, s/plain]", "flow: {action: wilson, time: 0, output: f/$number}", ":3: output needs $number"},
        {"[a/*, s/c.9*]", WALLS "seed: $number}",
         "for s/c.99999999999999999999: --seed: 99999999999999999999 does not fit"},
        {"a/*", WALLS "seed: 1000$configuration}", ":3: seed: '1000$configuration' is no good for a/cfg.100"},
        {"[a/*, b/*]", WALLS "seed: $number}",
         "would both get 100; `seed: $configuration` gives each its own"},
    };
    make_streams();
    REQUIRE(shell("mkdir s && cp a/* s/plain && cp a/* s/c.99999999999999999999").status == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_streams(cases[i][0], test_format("- {name: w, %s}", cases[i][1]));
        CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, cases[i][2]);
        CHECK_REFUSED(lattask("run w.yaml --output out"), 1, cases[i][2]);
    }
    CHECK(!scratch_has("out"));
}

TEST_SUITE(TEST(equal_file_names_are_kept_apart), TEST(streams_come_and_go_without_work_done_twice),
           TEST(a_new_stream_spares_the_results_of_files_that_have_gone), TEST(naming_reads_no_file_in_vain),
           TEST(names_have_as_many_folders_as_it_takes),
           TEST(equal_numbers_and_names_that_are_numbers_get_seeds),
           TEST(a_bad_number_is_refused_before_any_work))
