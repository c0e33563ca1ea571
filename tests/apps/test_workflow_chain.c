/* A workflow's own chain has the command's files, and the results of a workflow that lists those. */
#include "tests/apps/chain.h"

static void it_is_the_commands_chain(void)
{
    static const char *const cases[][2] = {
        {"count: 3", "--count 3"},
        {"count: 3, format: milc", "--count 3 --format milc"},
        {"count: 2, format: openqcd, thermalization: 0", "--count 2 --format openqcd --thermalization 0"},
        {"count: 2, start: " SAMPLE ", no_reunitarize: true, bits: 32, resume: true",
         "--count 2 --start " SAMPLE " --no-reunitarize --bits 32"},
    };
    make_sample("4x4x4x4");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *exported = measure_listed(cases[i][1]);
        write_chain(cases[i][0]);
        report_of(shell("rm -rf e out; mkdir -p away; cd away; \"$0\" run ../w.yaml --output ../out --json "
                        "--devices \"${LATTASK_TEST_DEVICES:-all}\""));
        check_as_listed(exported);
    }
    CHECK_TEXT(dump_at(lattask_json("run w.yaml --output listed"), "done"), "[]");
    CHECK_TEXT(dump_at(lattask_json("run listed.yaml --output out"), "done"), "[]");
}

static void the_count_may_change_and_nothing_else(void)
{
    const char *exported = measure_listed("--count 3 --bits 32");
    write_chain("count: 2, bits: 32");
    run_workflow();
    write_chain("count: 3, bits: 32");
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" THIRD "\"]");
    check_as_listed(exported);

    const char *files = list_files("e/* out/*/*.json");
    write_chain("count: 1, bits: 32");
    CHECK_TEXT(dump_at(run_workflow(), "skipped"), "[\"" FIRST "\"]");
    write_chain("count: 4, bits: 32, beta: 5.9");
    CHECK_REFUSED(lattask("run w.yaml --output out --overwrite"), 1,
                  "w.yaml:4: generate: e/chain.json: that chain has another `beta` (5.8)");
    CHECK_TEXT(list_files("e/* out/*/*.json"), files);

    write_chain("count: 4, bits: 32");
    CHECK_CONTAINS(lattask("run w.yaml --output other").err, "it has 32 bits, so the chain goes on soundly");
}

static void lost_files_are_made_again(void)
{
    const char *exported = measure_listed("--count 4");
    lattask_json(SAME_CHAIN "--count 3 --output e");
    write_chain("count: 3");
    run_workflow();
    write_chain("count: 4");
    REQUIRE(shell("rm e/" FIRST " && truncate -s 9000 e/" THIRD).status == 0);
    const outcome damaged = lattask("run w.yaml --output out --json");
    CHECK(damaged.status == 1);
    CHECK_TEXT(dump_at(parse_output(damaged), "skipped"), "[\"" FIRST "\",\"" SECOND "\"]");
    CHECK_CONTAINS(text_at(parse_output(damaged), "failures/0/message"), "remove it, and the run makes it");
    CHECK_CONTAINS(text_at(parse_output(damaged), "failures/1/message"), "e/" THIRD);
    REQUIRE(shell("rm e/" THIRD).status == 0);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"gauge.0003.ildg\"]");
    check_as_listed(exported);
}

static void a_lost_file_that_would_differ_fails_alone(void)
{
    write_chain("count: 3, bits: 32");
    run_workflow();
    write_chain("count: 4, bits: 32");
    json_t *report = parse_output(shell("rm e/" SECOND "; " RUN "--output out"));
    CHECK_CONTAINS(text_at(report, "failures/0/message"), "e/" SECOND " is missing, and the 32 bits");
    CHECK_TEXT(dump_at(report, "done"), "[\"gauge.0003.ildg\"]");

    make_sample("4x4x4x4");
    write_chain("count: 1, start: " SAMPLE ", output: f");
    lattask_json("run w.yaml --output other");
    report = parse_output(shell("mv f/" FIRST " " SAMPLE "; " RUN "--output other"));
    CHECK_CONTAINS(text_at(report, "failures/0/message"), "making it again gives another plaquette");
    CHECK(!scratch_has("f/" FIRST));
}

static void a_chain_that_fails_leaves_its_fields_to_be_measured(void)
{
    lattask_json(SAME_CHAIN "--count 2 --output e");
    write_chain("count: 4");
    const outcome ran = shell("cp e/" FIRST " e/" SECOND "; " RUN "--output out");
    CHECK(ran.status == 1);
    CHECK_CONTAINS(ran.err, "the first with: e/" SECOND " is not the file that this chain wrote");
    CHECK_TEXT(dump_at(parse_output(ran), "done"), "[\"" FIRST "\",\"" SECOND "\"]");
    CHECK_TEXT(dump_at(parse_output(ran), "failed"), "[\"" THIRD "\"]");
    CHECK_TEXT(dump_at(parse_output(ran), "pending"), "[\"gauge.0003.ildg\"]");
}

#define TINY "lattice: 4x4x4x4, beta: 5.8, thermalization: 1, separation: 1, count: 2"

static void chains_and_patterns_are_streams(void)
{
    make_ensemble("4x4x4x4", 1);
    write_text("w.yaml", "configurations:\n- generate: {" TINY ", seed: 1, output: a}\n- e/*.ildg\n"
                         "- generate: {" TINY ", seed: 2, output: b}\n" CHAIN_STEPS);
    CHECK_TEXT(dump_at(run_workflow(), "done"),
               "[\"a_" FIRST "\",\"a_" SECOND "\",\"e_" FIRST "\",\"b_" FIRST "\",\"b_" SECOND "\"]");
    write_text("w.yaml", "configurations: '[abe]/*.ildg'\n" CHAIN_STEPS);
    CHECK(json_array_size(member(run_workflow(), "skipped")) == 5);
}

static void faults_are_refused_with_their_lines(void)
{
    static const char *const options[][2] = {
        {"beta: 6", ":2: generate: --count is required"},
        {"count: 0", ":4: generate: --count"},
        {"count: 1, betta: 6", ":4: unknown key 'betta' for generate"},
        {"count: 1, threads: 2", ":4: threads is for the whole run"},
        {"count: 1, format: milc, bits: 64", ":4: generate: --bits 64: a MILC file holds 32"},
        {"count: 1, ignore-checksum: true", ":4: generate: --ignore-checksum applies only with --start"},
        {"count: 1, output: $number", ":4: output: a chain's options take no placeholder"},
        {"count: 1, start: none", ":2: generate: none: cannot open"},
        {"count: 1, output: out", ":2: generate: the run itself needs out/" FIRST " as a folder"},
        {"count: 2, output: taken", "taken/" SECOND " exists, but has no chain.json beside it"},
    };
    static const char *const workflows[][2] = {
        {"configurations: {generate: , count: 2}\n" CHAIN_STEPS,
         "with its options inside it: 'count' is neither"},
        {"configurations: {generate: {" TINY ", seed: 1, output: e}}\nlattice: 4x4x4x8\n" CHAIN_STEPS,
         ":1: lattice holds for all configurations, and is 4x4x4x8 on line 2"},
        {"configurations: {generate: {" TINY ", seed: 1, output: e}}\n"
         "steps: [{name: a, smear: {method: ape, steps: 1, output: e/$configuration}}]",
         ":2: output: the chain on line 1 writes e/" FIRST " too"},
        {"configurations: ['*/*.ildg', generate: {" TINY ", seed: 1, output: e}]\n" CHAIN_STEPS,
         "a pattern among the configurations would find e/" FIRST " too"},
        {"configurations:\n- generate: {" TINY ", seed: 1, output: e}\n"
         "- generate: {" TINY ", seed: 1, output: f}\n" CHAIN_STEPS,
         ":3: this chain would have the same fields as that on line 2"},
        {"configurations:\n- generate: {" TINY ", seed: 1, output: e}\n"
         "- generate: {" TINY ", seed: 2, output: ./e, format: milc}\n" CHAIN_STEPS,
         ":3: generate: the chain on line 2 writes ./e/chain.json too"},
    };
    REQUIRE(shell("mkdir taken && echo mine >taken/" SECOND).status == 0);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        write_chain(options[i][0]);
        CHECK_REFUSED(lattask("run w.yaml --output out"), 1, options[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(workflows); i++) {
        write_text("w.yaml", workflows[i][0]);
        CHECK_REFUSED(lattask("run w.yaml --output out"), 1, workflows[i][1]);
    }
    CHECK_TEXT(shell("ls -A . taken").out, ".:\ntaken\nw.yaml\n\ntaken:\n" SECOND "\n");
}

static void a_dry_run_plans_the_chain(void)
{
    write_chain("count: 2, thermalization: 130");
    json_t *before = lattask_json("run w.yaml --output out --dry-run --graph g.dot");
    CHECK(!scratch_has("e") && !scratch_has("out"));
    CHECK_TEXT(dump_at(before, "plan/nodes/0"),
               "{\"work\":\"generate\",\"steps\":[],\"from\":null,\"configurations\":2,\"output\":\"e\"}");
    CHECK(number_at(before, "plan/nodes/1/configurations") == 2);
    CHECK_TEXT(shell("grep 'g. ->' g.dot").out, "  g0 -> n0_0;\n  g1 -> n1_0;\n  g0 -> g1;\n");

    const double least = number_at(before, "run/estimate/least_bytes");
    json_t *ran = lattask_json("run w.yaml --output out --memory %.9f", 1e-9 * (least + 2));
    CHECK(number_at(ran, "run/peak_field_bytes") <= least);
    REQUIRE(shell("rm -r e out").status == 0);
    CHECK(least <
          1.05 * number_at(lattask_json("run w.yaml --output out --side-by-side 1"), "run/peak_field_bytes"));

    json_t *after = lattask_json("run w.yaml --output out --dry-run");
    CHECK(number_at(after, "plan/nodes/0/configurations") == 0 &&
          number_at(after, "run/estimate/seconds") == 0);
    CHECK(number_at(after, "run/estimate/least_bytes") + number_at(before, "run/estimate/nodes/0/bytes") ==
          least);
    write_chain("count: 3, thermalization: 130");
    CHECK_CLOSE(number_at(lattask_json("run w.yaml --dry-run"), "run/estimate/nodes/0/seconds") /
                    number_at(before, "run/estimate/nodes/0/seconds"),
                2.0 / 132, 1e-3);
}

TEST_SUITE(TEST(it_is_the_commands_chain), TEST(the_count_may_change_and_nothing_else),
           TEST(lost_files_are_made_again), TEST(a_lost_file_that_would_differ_fails_alone),
           TEST(a_chain_that_fails_leaves_its_fields_to_be_measured), TEST(chains_and_patterns_are_streams),
           TEST(faults_are_refused_with_their_lines), TEST(a_dry_run_plans_the_chain))
