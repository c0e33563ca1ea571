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

static void a_bad_scan_is_refused_with_its_line(void)
{
    static const char *const cases[][3] = {
        {"s", "{n: [1, 2]}", ":3: each step of a scan needs a name of its own: put $n in it"},
        {"s$n$m", "{n: 1, m: [1, 2]}", ":4: scan: no option of the step has $m"},
        {"s$n", "{n: [1, 1]}", ":3: the step on line 3 is already named 's1'"},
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
           TEST(variables_leave_placeholders_alone), TEST(a_bad_scan_is_refused_with_its_line),
           TEST(hundreds_of_steps_share_their_work_and_fail_alone),
           TEST(fields_follow_each_other_only_so_deep))
