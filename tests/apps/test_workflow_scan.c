/* A scan gives the steps that one would have written out. */
#include "tests/apps/campaign.h"

static const char *planned_steps(void)
{
    return shell(RUN
                 "--dry-run | tr -d ' \\n' | sed 's/.*\"work\":\"read\",\"steps\":\\[//; s/\\].*//; s/\"//g'")
        .out;
}

static void a_scan_is_its_steps_written_out(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: c0.05-1, smear: {method: stout, rho: 0.05, steps: 1}}\n"
        "- {name: c0.05-2, smear: {method: stout, rho: 0.05, steps: 2}}\n"
        "- {name: c0.1-1, smear: {method: stout, rho: 0.1, steps: 1}}\n"
        "- {name: c0.1-2, smear: {method: stout, rho: 0.1, steps: 2}}\n"
        "- {name: p0.05_1_2, from: c0.05-2, pion: {action: naive, mass: [1, 2], source-times: [0, 1]}}\n"
        "- {name: p0.1_1_2, from: c0.1-2, pion: {action: naive, mass: [1, 2], source-times: [0, 1]}}\n"
        "- {name: i-true, info: {no-reunitarize: true}}\n"
        "- {name: i-null, info: {}}\n");
    run_workflow();
    const char *exported = shell("cat out/results.txt").out;
    write_workflow("- name: c$rho-$n\n"
                   "  scan: {rho: &rhos [0.05, 0.1], n: {from: 1, to: 2}}\n"
                   "  smear: {method: stout, rho: $rho, steps: $n}\n"
                   "- name: p${rho}_$mass\n"
                   "  from: c$rho-2\n"
                   "  scan: {rho: *rhos, mass: [[1, 2]], t: 1}\n"
                   "  pion: {action: naive, mass: $mass, source-times: [0, $t]}\n"
                   "- {name: i-$raw, scan: {raw: [true, null]}, info: {no-reunitarize: $raw}}\n");
    CHECK_TEXT(dump_at(run_workflow(), "skipped"), "[\"" FIRST "\"]");
    CHECK_TEXT(shell("cat out/results.txt").out, exported);
}

static void ranges_have_the_numbers_that_one_would_type(void)
{
    static const char *const cases[][2] = {
        {"{from: 0.1, to: 0.3, by: 0.1}", "e0.1,e0.2,e0.3"},
        {"{from: -0.3, to: 0.11, by: 0.1}", "e-0.3,e-0.2,e-0.1,e0,e0.1"},
        {"{from: 1, to: -1, by: -1}", "e1,e0,e-1"},
        {"{from: 0.07, to: 0.09, by: 0.01}", "e0.07,e0.08,e0.09"},
        {"{from: 1e-9, to: 3e-9, by: 1e-9}", "e1e-09,e2e-09,e3e-09"},
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_workflow(
            test_format("- {name: e$e, scan: {e: %s}, smear: {method: overimproved, steps: 1, epsilon: $e}}",
                        cases[i][0]));
        CHECK_TEXT(planned_steps(), cases[i][1]);
    }
}

static void variables_leave_placeholders_alone(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- name: s$n$con\n"
                   "  scan: {n: [1, 2], con: x}\n"
                   "  smear: {method: ape, steps: $n, output: f/$n-$number-$con-$configuration}\n");
    run_workflow();
    CHECK_TEXT(shell("ls f").out, "1-0000-x-" FIRST "\n2-0000-x-" FIRST "\n");
}

static void values_may_go_together_and_have_slashes_or_many_digits(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow(
        "- name: a$m-$e\n"
        "  scan: [{m: [0.1, 0.2], e: 0}, {m: 0.6, e: -0.2}]\n"
        "  pion: {action: hisq, mass: $m, naik-epsilon: $e}\n"
        "- {name: b$c, scan: {c: &c [pion5/G5-G5X]}, hadrons: {action: hisq, mass: 1, channels: $c}}\n"
        "- name: c$c\n"
        "  scan: {c: *c}\n"
        "  propagators: b$c\n"
        "  pion: {action: hisq, mass: 1}\n"
        "- name: d$s\n"
        "  scan: {s: {from: 1000000000000001, to: 1000000000000002}}\n"
        "  pion: {action: hisq, mass: 1, source: wall, seed: $s}\n");
    CHECK_TEXT(planned_steps(), "a0.1-0,a0.2-0,a0.6--0.2,bpion5:G5-G5X,cpion5:G5-G5X,d1000000000000001,"
                                "d1000000000000002");
    CHECK_TEXT(shell(RUN "--dry-run 2>&1 | grep -c 'the same noise'").out, "1\n");
}

static void steps_that_change_alike_share_a_line(void)
{
#define MANY(times)                                                                                          \
    "- {name: p$m, scan: {m: [1, 2, 3, 4, 5]}, pion: {action: naive, mass: $m, source-times: " times "}}\n"
    make_ensemble("4x4x4x4", 1);
    write_workflow(MANY("0"));
    run_workflow();
    write_workflow(MANY("[0, 1, 2]"));
    CHECK_CONTAINS(
        lattask("run w.yaml --output out --dry-run").out,
        "\nIt will replace 5 results of 'p1', 'p2', 'p3' and 2 more, since source_times goes from [0] to "
        "[0, 1, 2]. Solves kept: 5, new: 10.\nThe old");
    CHECK_TEXT(text_at(run_workflow(), "replaced/4/step"), "p5");
}

static void a_bad_scan_is_refused_with_its_line(void)
{
    static const char *const cases[][3] = {
        {"s", "{n: [1, 2]}", ":3: each step of a scan needs a name of its own: put $n in it"},
        {"s$n$m", "{n: 1, m: [1, 2]}", ":4: scan: no option of the step has $m"},
        {"s$n", "{n: [1, 1]}", ":3: the step on line 3 is already named 's1'"},
        {"s$n-$m", "{n: [1, 2]}", ":3: name: '$m' is not in the step's scan"},
        {"s$n", "[]", ":4: scan is an empty list"},
        {"s$n", "{n: []}", ":4: scan: n has no values"},
        {"s$n", "{n: }", ":4: n is empty"},
        {"s$n", "[1, 2]", ":4: scan must be a mapping"},
        {"s$n", "{n: [{a: 1}]}", ":4: n must be a single value, not a mapping"},
        {"s$n", "{n: &loop [*loop]}", ":4: n must be a single value, not a list"},
        {"s$n", "{n: [1, x]}", ":5: step 'sx': --steps: 'x' is not a whole number"},
        {"s$n", "{number: [1]}", ":4: scan: $number stands for the configuration's"},
        {"s$n", "{$n: [1]}", "a variable's name starts with a letter"},
        {"s$n", "{n: {from: 1}}", ":4: scan: n is a list, or a range such as"},
        {"s$n", "{n: {from: 2, to: 1}}", "steps of 1 never lead n from 2 to 1"},
        {"s$n", "{n: {from: 1, to: 2, by: 0}}", "steps of 0 never lead"},
        {"s$n", "{n: {from: 1, to: inf}}", "scan: to must be a number, not 'inf'"},
        {"s$n", "{n: {from: 1, to: 1e9}}", "n has 1000000000 values, and a workflow at most 10000 steps"},
        {"s$n-$m-$k", "{n: &r {from: 1, to: 9999}, m: *r, k: *r}", ":4: a workflow has at most 10000 steps"},
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_workflow(test_format("- name: %s\n  scan: %s\n  smear: {method: ape, steps: $n}\n", cases[i][0],
                                   cases[i][1]));
        CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, cases[i][2]);
    }
}

static void hundreds_of_steps_share_their_work_and_fail_alone(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: s$n, scan: {n: &all {from: 1, to: 100}}, smear: {method: stout, steps: $n, every: 100}}\n"
        "- {name: i$n, from: s$n, scan: {n: *all}, loops: {r-max: 1, t-max: 1}}\n");
    CHECK_TEXT(shell(RUN "--dry-run | grep -c '\"work\": \"smear\"'").out, "1\n");
    REQUIRE(shell("mkdir -p out/" FIRST "/i77.json").status == 0);
    CHECK(shell(RUN "--output out").status == 1);
    REQUIRE(shell("rmdir out/" FIRST "/i77.json").status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" FIRST "\"]");
    CHECK_TEXT(shell("ls out/" FIRST " | wc -l").out, "200\n");
    lattask_json("smear e/" FIRST " --method stout --steps 77 --output s.ildg");
    CHECK_TEXT(dump_at(stored_result(FIRST, "i77"), "wilson_loops"),
               dump_at(lattask_json("loops s.ildg --r-max 1 --t-max 1 --no-reunitarize"), "wilson_loops"));
}

static void fields_follow_each_other_only_so_deep(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: s0, smear: {method: ape, steps: 1}}\n");
    REQUIRE(shell("seq 64 | awk '{ print \"- {name: s\" $1 \", from: s\" $1 - 1 \", smear: {method: ape, "
                  "steps: 1}}\" }' "
                  ">>w.yaml")
                .status == 0);
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1,
                  ":67: from: at most 64 steps may each start from the one before");
}

TEST_SUITE(TEST(a_scan_is_its_steps_written_out), TEST(ranges_have_the_numbers_that_one_would_type),
           TEST(variables_leave_placeholders_alone),
           TEST(values_may_go_together_and_have_slashes_or_many_digits),
           TEST(steps_that_change_alike_share_a_line), TEST(a_bad_scan_is_refused_with_its_line),
           TEST(hundreds_of_steps_share_their_work_and_fail_alone),
           TEST(fields_follow_each_other_only_so_deep))
