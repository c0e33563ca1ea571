/* Every output follows one rule on files that exist, and a refused command leaves nothing behind. */
#include "tests/apps/campaign.h"

#define INPUT "e/" FIRST
#define SMEAR "smear " INPUT " --method ape --steps 2 "
#define PION "pion " INPUT " --action naive --mass 2 --propagators d"
#define PROPAGATOR "d/" FIRST ".m2.t0.scidac"
#define GENERATE "generate --lattice 4x4x4x4 --beta 6 --count 1 --seed 1 --thermalization 0 "
#define SCHEDULE "schedule smear --lattice 4x4x4x4 --length 1 --tiles 1,1 --scheduler eager "

static const struct {
    const char *words, *file;
    bool is_costly;
} outputs[] = {
    {"convert " INPUT " d/x", "d/x", false},
    {SMEAR "--output d/x", "d/x", false},
    {SMEAR "--output d/x --output-every 1", "d/x.step1", false},
    {"flow " INPUT " --action wilson --time 0.03 --output d/x --output-every 2", "d/x.step2", false},
    {"info " INPUT " --trace d/x", "d/x", false},
    {"run w.yaml --dry-run --graph d/x", "d/x", false},
    {"report out --output d/x", "d/x", false},
    {SCHEDULE "--output d", "d/schedule.html", false},
    {SCHEDULE "--output d", "d/smear-1x1.dot", false},
    {PION, PROPAGATOR, true},
    {GENERATE "--output d", "d/" FIRST, true},
};

static void only_an_earlier_file_of_its_kind_is_replaced_unasked(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, info: }\n");
    run_workflow();
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *const words = outputs[i].words, *const file = outputs[i].file;
        REQUIRE(shell("rm -rf d && mkdir d && echo '<!doctype html> mine' >%s", file).status == 0);
        const outcome refused = lattask("%s", words);
        CHECK_REFUSED(refused, 1, test_format("%s exists", file));
        CHECK_CONTAINS(refused.err, "--overwrite replaces it");
        CHECK_TEXT(shell("cat d/*").out, "<!doctype html> mine\n");

        CHECK(lattask("%s --overwrite", words).status == 0);
        CHECK(shell("grep -q 'html> mine' %s", file).status == 1);
        CHECK(lattask("%s", words).status == outputs[i].is_costly);
    }
    REQUIRE(shell(": >empty").status == 0);
    CHECK_TEXT(text_at(lattask_json("convert " INPUT " empty"), "format"), "ildg");
}

static void no_input_is_replaced_even_on_request(void)
{
    static const char *const cases[][2] = {
        {"convert " INPUT " d/x", "d/x"},
        {SMEAR "--output d/x --output-every 1", "d/x.step1"},
        {"info " INPUT " --trace d/x", "d/x"},
        {"run w.yaml --dry-run --graph d/x", "d/x"},
        {"run w.yaml --dry-run --trace d/x", "d/x"},
        {PION, PROPAGATOR},
        {GENERATE "--output d --start " INPUT, "d/chain.json"},
    };
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, info: }\n");
    const char *before = list_files(INPUT);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(shell("rm -rf d && mkdir d && ln -s ../" INPUT " %s", cases[i][1]).status == 0);
        CHECK_REFUSED(lattask("%s --overwrite", cases[i][0]), 1, "the same file as the input");
    }
    CHECK_TEXT(list_files(INPUT), before);
}

static void a_steps_output_follows_the_rule(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, smear: {method: ape, steps: 1, output: own}}\n");
    run_workflow();
    REQUIRE(shell("echo mine >notes && sed -i s/own/notes/ w.yaml").status == 0);
    CHECK_CONTAINS(lattask("run w.yaml --output out").err, "notes exists, and is another kind of file");
    CHECK_TEXT(shell("cat notes").out, "mine\n");
    CHECK_TEXT(dump_at(lattask_json("run w.yaml --output out --overwrite"), "done"), "[\"" FIRST "\"]");

    REQUIRE(shell("cp own own.step1").status == 0);
    const char *step = "- {name: a, smear: {method: ape, steps: 1, output: own, output-every: 1}}\n";
    write_text("w.yaml", test_format("configurations: own.step1\nsteps:\n%s", step));
    CHECK_REFUSED(lattask("run w.yaml --output other"), 1, "own.step1, which is among the configurations");
    write_workflow(test_format("%s- {name: b, smear: {method: hyp, steps: 1, output: own.step1}}\n", step));
    CHECK_REFUSED(lattask("run w.yaml --output other"), 1, "own.step1, which is an output too");
}

/* A limit on the size of files ends the first attempt, and leaves its mark. */
static void an_unfinished_attempt_owns_only_its_own_files(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, pion: {action: naive, mass: 2, propagators: d}}\n");
    CHECK_CONTAINS(shell("ulimit -f 100; " RUN "--output out").err, "File too large");
    REQUIRE(scratch_has("out/" FIRST "/.a.unfinished"));
    REQUIRE(shell("echo mine >" PROPAGATOR " && cp -r d theirs && sed 's/: d}/: theirs}/' w.yaml >v.yaml")
                .status == 0);
    CHECK_CONTAINS(lattask("run v.yaml --output out").err, "--overwrite replaces it");
    CHECK_CONTAINS(lattask("run w.yaml --output out").err, "--overwrite replaces it");
    CHECK_TEXT(shell("cat theirs/* d/* && rm d/*").out, "mine\nmine\n");
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" FIRST "\"]");
}

static void a_refused_command_leaves_no_folder(void)
{
    static const char *const cases[][2] = {
        {"lattask " GENERATE "--scheduler none", "no scheduler"},
        {"lattask " GENERATE "--tiles 3,3", "smallest tile"},
        {"lattask " GENERATE "--start absent", "cannot open"},
        {"STARPU_LIMIT_CPU_MEM=4 lattask " GENERATE "--lattice 8x8x8x8 --devices cpu", "out of host memory"},
        {"lattask " SCHEDULE "--tiles 3,3", "smallest tile"},
    };
    REQUIRE(shell("mkdir old").status == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(shell("%s --output old/new/deep", cases[i][0]).err, cases[i][1]);
        CHECK_TEXT(shell("find old").out, "old\n");
    }
}

static void a_chains_configuration_is_not_replaced_unasked(void)
{
    static const char *const commands[] = {
        "convert " INPUT " e/" SECOND,
        "convert " INPUT " x.step1",
        SMEAR "--output e/" SECOND,
        SMEAR "--output x --output-every 1",
        "flow " INPUT " --action wilson --time 0.02 --output e/" SECOND,
    };
    make_ensemble("4x4x4x4", 2);
    REQUIRE(shell("ln -s e/" SECOND " x.step1 && cp " INPUT " e/" THIRD " && cp " INPUT " e/gauge.0001.milc")
                .status == 0);
    const char *before = list_files("e/" SECOND);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        CHECK_REFUSED(lattask("%s", commands[i]), 1, "is a configuration of a chain (--overwrite");
    write_text("w.yaml", "configurations: " INPUT
                         "\nsteps:\n- {name: a, smear: {method: ape, steps: 1, output: e/" SECOND "}}\n");
    for (int run = 0; run < 2; run++)
        CHECK_CONTAINS(lattask("run w.yaml --output out").err, "is a configuration of a chain");
    CHECK_TEXT(list_files("e/" SECOND), before);

    /* The record counts neither of these two. */
    CHECK(lattask("convert " INPUT " e/" THIRD).status == 0);
    CHECK(lattask("convert " INPUT " e/gauge.0001.milc --format milc").status == 0);
    CHECK_TEXT(dump_at(lattask_json("convert " INPUT " e/" SECOND " --overwrite --no-reunitarize"), "Q"),
               dump_at(lattask_json("info " INPUT " --no-reunitarize"), "Q"));
}

TEST_SUITE(TEST(a_chains_configuration_is_not_replaced_unasked),
           TEST(only_an_earlier_file_of_its_kind_is_replaced_unasked),
           TEST(no_input_is_replaced_even_on_request), TEST(a_steps_output_follows_the_rule),
           TEST(an_unfinished_attempt_owns_only_its_own_files), TEST(a_refused_command_leaves_no_folder))
