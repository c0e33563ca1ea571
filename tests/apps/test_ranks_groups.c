/* A campaign on groups of ranks, whose steps overlap, has one rank's results. */
#include "tests/apps/campaign.h"

#define IN_PAIRS MPIRUN " -n 4 " RUN "--threads 1 --ranks-per-configuration 2 "
#define EXPORTS "cksum f/* && rm -r f && cd %s && cksum results.* campaign.json"

static const char *const STEPS = "- {name: a, smear: {method: overimproved, steps: 2, output: f/$number}}\n"
                                 "- {name: b, from: a, pion: {action: naive, mass: 2, tolerance: 1e-3}}\n"
                                 "- {name: c, info: }\n";

static int worked_on(json_t *report, int rank)
{
    json_t *counts = member(report, test_format("run/by_rank/%d/configurations", rank));
    return (int)(number_at(counts, "cpu") + number_at(counts, "gpu"));
}

/* One file has a wrong checksum, and another no header. */
static void pairs_take_each_configuration_once(void)
{
    make_ensemble("4x4x4x4", 6);
    REQUIRE(
        shell("printf x | dd of=e/" SECOND " bs=1 seek=9999 conv=notrunc; echo > e/gauge.0003.ildg").status ==
        0);
    write_workflow(STEPS);
    const char *expected = dump_results(parse_output(shell(RUN "--output one")));
    const char *files = shell(EXPORTS, "one").out;

    const outcome ran = shell(IN_PAIRS "--output out");
    json_t *report = parse_output(ran);
    CHECK(ran.status == 1 && number_at(report, "run/devices/ranks") == 4);
    CHECK_TEXT(dump_results(report), expected);
    CHECK(worked_on(report, 0) + worked_on(report, 2) == 4);
    CHECK_TEXT(shell(EXPORTS, "out").out, files);
}

static void a_stopped_run_goes_on_in_other_groups(void)
{
    make_ensemble("4x4x4x4", 8);
    write_workflow(STEPS);
    report_of(shell(RUN "--output one"));
    const char *files = shell(EXPORTS, "one").out;

    /* Only the second rank hears of it, once there is a result. */
    const outcome ran =
        shell(MPIRUN " -n 1 " RUN "--output out : -n 1 sh -c 'echo $$ > pid; exec " RUN
                     "--output out' \"$0\" & while [ ! -s out/" FIRST
                     "/a.json ] && kill -0 $!; do sleep 0.01; done; kill $(cat pid); wait $!");
    json_t *report = parse_output(ran);
    CHECK(json_array_size(member(report, "failed")) == 0);
    CHECK(ran.status == (json_array_size(member(report, "pending")) > 0));
    report_of(shell(IN_PAIRS "--output out"));
    CHECK_TEXT(shell(EXPORTS, "out").out, files);
}

/* The second rank has memory only for the first configuration. */
static void a_rank_takes_what_another_leaves(void)
{
    make_ensemble("4x4x4x4", 1);
    const double small = least_bytes("- {name: a, info: }\n");
    make_sample("4x4x4x16");
    REQUIRE(shell("for n in 1 2 3; do cp " SAMPLE " e/gauge.000$n.ildg; done").status == 0);
    json_t *report = report_of(shell(MPIRUN " -n 1 " RUN "--output out --deal : -n 1 " RUN
                                            "--output out --deal --memory %g",
                                     2e-9 * small));
    CHECK(json_array_size(member(report, "done")) == 4);
    CHECK(worked_on(report, 0) >= 3 && worked_on(report, 0) + worked_on(report, 1) == 4);
}

/* Two folders stand in for one whose locks each node keeps to itself. */
static void no_work_is_repeated_where_locks_are_not_shared(void)
{
    make_ensemble("4x4x4x4", 5);
    write_workflow("- {name: a, info: }\n");
    json_t *report =
        report_of(shell(MPIRUN " -n 1 " RUN "--output out --deal : -n 1 " RUN "--output other --deal"));
    CHECK(json_array_size(member(report, "done")) == 5);
    CHECK_TEXT(shell("ls out/*/a.json other/*/a.json | wc -l").out, "5\n");
}

static void groups_must_divide_the_ranks(void)
{
    write_workflow(STEPS);
    CHECK_REFUSED(shell(MPIRUN " -n 3 " RUN "--output out --ranks-per-configuration 2"), 2,
                  "--ranks-per-configuration is 2, but must divide the number of MPI ranks, 3");
    CHECK_REFUSED(shell(RUN "--output out --deal --ranks-per-configuration 2"), 2, "--deal gives each rank");
}

TEST_SUITE(TEST(pairs_take_each_configuration_once), TEST(a_stopped_run_goes_on_in_other_groups),
           TEST(a_rank_takes_what_another_leaves), TEST(no_work_is_repeated_where_locks_are_not_shared),
           TEST(groups_must_divide_the_ranks))
