/* Steps that declare equal products get them made once, with the bits of the single commands. The work is
 * counted in a trace. */
#include "tests/apps/campaign.h"

#define STOUT "smear: {method: stout, "
#define CLOVER "action: clover, tolerance: 1e-4, "

struct step {
    const char *name, *text;
    const char *command; /* that gives the same, with FIELD for the configuration; may be NULL */
};

#define FIELD " e/" FIRST " "

static void write_steps(const struct step *steps, size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = test_format("%s- {name: %s, %s}\n", text, steps[i].name, steps[i].text);
    write_workflow(text);
}

/* Each operation is then one task. */
static void run_traced(void)
{
    lattask_json("run w.yaml --output out --no-fuse --tiles 1,1 --trace trace.json");
}

#define CHECK_TASKS(codelet, count)                                                                          \
    CHECK_TEXT(shell("grep -c '\"name\":\"%s\"' trace.json", codelet).out, #count "\n")

static void check_against_commands(const struct step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (steps[i].command)
            CHECK_TEXT(dump_results(stored_result(FIRST, steps[i].name)),
                       dump_results(lattask_json("%s", steps[i].command)));
}

static const char *planned_work_with(const char *words)
{
    json_t *nodes = member(lattask_json("run w.yaml --dry-run %s", words), "plan/nodes");
    const char *found = "";
    for (size_t i = 0; i < json_array_size(nodes); i++)
        found = test_format("%s%s %zu, ", found, text_at(json_array_get(nodes, i), "work"),
                            json_array_size(member(json_array_get(nodes, i), "steps")));
    return found;
}

static const char *planned_work(void)
{
    return planned_work_with("");
}

static void one_wilson_operator_is_made_once(void)
{
    static const struct step steps[] = {
        {"point", "pion: {" CLOVER "kappa: [0.05, 0.06]}",
         "pion" FIELD "--action clover --tolerance 1e-4 --kappa 0.05,0.06"},
        {"wall", "pion: {" CLOVER "kappa: 0.05, source: wall, precision: half}",
         "pion" FIELD "--action clover --tolerance 1e-4 --kappa 0.05 --source wall --precision half"},
        {"all", "hadrons: {" CLOVER "kappa: 0.05}",
         "hadrons" FIELD "--action clover --tolerance 1e-4 --kappa 0.05"},
        {"other", "pion: {" CLOVER "kappa: 0.05, source: wall, csw: 1.5}",
         "pion" FIELD "--action clover --tolerance 1e-4 --kappa 0.05 --source wall --csw 1.5"},
    };
    make_ensemble("4x4x4x4", 1);
    write_steps(steps, COUNT_OF(steps));
    CHECK_TEXT(planned_work(), "read 4, wilson 3, pion 1, pion 1, hadrons 1, pion 1, ");
    run_traced();
    CHECK_TASKS("place_wilson_links", 3);
    CHECK_TASKS("clover", 3);
    check_against_commands(steps, COUNT_OF(steps));
}

static void staggered_links_are_made_once_for_each_field_and_epsilon(void)
{
    static const struct step steps[] = {
        {"both", "pion: {action: hisq, mass: [1, 2], naik-epsilon: [0, -0.1]}",
         "pion" FIELD "--action hisq --mass 1,2 --naik-epsilon 0,-0.1"},
        {"charm", "pion: {action: hisq, mass: 3, naik-epsilon: -0.1}",
         "pion" FIELD "--action hisq --mass 3 --naik-epsilon -0.1"},
        {"raw", "pion: {action: hisq, mass: 1, no-reunitarize: true}",
         "pion" FIELD "--action hisq --mass 1 --no-reunitarize"},
    };
    make_ensemble("4x4x4x4", 1);
    write_steps(steps, COUNT_OF(steps));
    run_traced();
    CHECK_TASKS("unitarize", 3);
    check_against_commands(steps, COUNT_OF(steps));
}

static void the_sign_of_a_zero_keeps_no_operators_apart(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, pion: {action: hisq, mass: 1}}\n"
                   "- {name: b, pion: {action: hisq, mass: 2, naik-epsilon: -0.0}}\n"
                   "- {name: c, pion: {action: wilson, kappa: 0.05}}\n"
                   "- {name: d, pion: {action: clover, kappa: 0.05, csw: -0.0}}\n");
    CHECK_TEXT(planned_work(), "read 4, links 2, pion 1, pion 1, wilson 2, pion 1, pion 1, ");
}

static void a_prefix_of_smearing_steps_is_taken_once(void)
{
    for (int single = 0; single < 2; single++) {
        const char *precision = single ? "single" : "double";
        const struct step steps[] = {
            {"twenty", test_format(STOUT "steps: 20, every: 3, precision: %s}", precision),
             test_format("smear" FIELD "--method stout --steps 20 --every 3 --precision %s", precision)},
            {"ten",
             test_format(STOUT "steps: 10, every: 4, output: ten, output-every: 5, precision: %s}",
                         precision),
             test_format("smear" FIELD
                         "--method stout --steps 10 --every 4 --output ten --output-every 5 --precision %s",
                         precision)},
            {"none", test_format(STOUT "steps: 0, precision: %s}", precision),
             test_format("smear" FIELD "--method stout --steps 0 --precision %s", precision)},
            {"after_ten", "from: ten, info: ", "info ten --no-reunitarize"},
            {"after_twenty", "from: twenty, info: ", "info twenty --no-reunitarize"},
            {"weaker", test_format(STOUT "steps: 3, rho: 0.05, precision: %s}", precision), NULL},
        };
        REQUIRE(shell("rm -rf e out").status == 0);
        make_ensemble("4x4x4x4", 1);
        write_steps(steps, COUNT_OF(steps));
        CHECK_TEXT(planned_work(), "read 6, smear 3, info 1, info 1, smear 1, ");
        run_traced();
        CHECK_TASKS("stout_plain", 23);
        const char *written = shell("cksum ten ten.step5 ten.step10").out;
        lattask_json("%s --output twenty", steps[0].command);
        check_against_commands(steps, COUNT_OF(steps));
        CHECK_TEXT(shell("cksum ten ten.step5 ten.step10").out, written);
    }
}

static void a_second_run_smears_only_as_far_as_it_must(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, " STOUT "steps: 10}}\n- {name: b, " STOUT
                   "steps: 20}}\n- {name: c, from: a, info: }\n");
    run_workflow();
    const char *before = dump_results(stored_result(FIRST, "c"));
    REQUIRE(shell("rm out/" FIRST "/c.json").status == 0);
    run_traced();
    CHECK_TASKS("stout_plain", 10);
    CHECK_TASKS("clover_topology", 1);
    CHECK_TEXT(dump_results(stored_result(FIRST, "c")), before);
}

static void gaussian_sources_share_their_smeared_links(void)
{
#define GAUSSIAN "hadrons: {action: wilson, tolerance: 1e-4, sink-width: 1, "
    static const struct step steps[] = {
        {"a", GAUSSIAN "kappa: 0.05, stout-steps: 4}",
         "hadrons" FIELD "--action wilson --tolerance 1e-4 --sink-width 1 --kappa 0.05 --stout-steps 4"},
        {"b", GAUSSIAN "kappa: 0.06, stout-steps: 7}",
         "hadrons" FIELD "--action wilson --tolerance 1e-4 --sink-width 1 --kappa 0.06 --stout-steps 7"},
        {"c", STOUT "dims: 3, steps: 5}", "smear" FIELD "--method stout --dims 3 --steps 5"},
    };
    make_ensemble("4x4x4x4", 1);
    write_steps(steps, COUNT_OF(steps));
    run_traced();
    CHECK_TASKS("stout_plain", 7);
    check_against_commands(steps, COUNT_OF(steps));
}

static void equal_flows_share_their_steps_and_energies(void)
{
    static const struct step steps[] = {
        {"sparse", "flow: {action: wilson, time: 0.8, every: 17}",
         "flow" FIELD "--action wilson --time 0.8 --every 17"},
        {"dense", "flow: {action: wilson, time: 0.8}", "flow" FIELD "--action wilson --time 0.8"},
    };
    make_ensemble("4x4x4x4", 1);
    write_steps(steps, COUNT_OF(steps));
    run_traced();
    CHECK_TASKS("stout_plain", 120);
    CHECK_TASKS("clover_topology", 41);
    check_against_commands(steps, COUNT_OF(steps));
    CHECK_TEXT(dump_at(stored_result(FIRST, "sparse"), "history/1"),
               dump_at(stored_result(FIRST, "dense"), "history/17"));
}

static void a_step_that_cannot_write_fails_without_those_that_share_its_work(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, " STOUT "steps: 2, output: a}}\n"
                   "- {name: b, " STOUT "steps: 4, output: b, output-every: 3}}\n"
                   "- {name: c, " STOUT "steps: 6}}\n");
    write_text("b.step3", "not a gauge file");
    const outcome ran = shell("ulimit -f 140; " RUN "--output out"); /* which leaves room for results alone */
    json_t *failures = member(parse_output(ran), "failures");
    CHECK(ran.status == 1 && json_array_size(failures) == 2);
    CHECK_TEXT(dump_at(failures, "0/steps"), "[\"b\"]");
    CHECK_CONTAINS(text_at(failures, "0/message"), "b.step3 exists");
    CHECK_TEXT(dump_at(failures, "1/steps"), "[\"a\"]");
    CHECK_CONTAINS(text_at(failures, "1/message"), "File too large");
    CHECK_TEXT(dump_results(stored_result(FIRST, "c")),
               dump_results(lattask_json("smear" FIELD "--method stout --steps 6")));
}

static double estimate(const char *steps, const char *key)
{
    write_workflow(steps);
    return number_at(lattask_json("run w.yaml --dry-run"), test_format("run/estimate/%s", key));
}

static void the_preview_counts_shared_work_once(void)
{
    make_ensemble("8x8x4x4", 1);
#define LONG_SMEARING(name, steps, rho)                                                                      \
    "- {name: " name ", " STOUT "steps: " steps ", every: 1000, rho: " rho "}}\n"
    const double alone = estimate(LONG_SMEARING("a", "200", "0.1"), "seconds");
    CHECK(estimate(LONG_SMEARING("a", "200", "0.1") LONG_SMEARING("b", "100", "0.1"), "seconds") <
          1.05 * alone);
    CHECK(estimate(LONG_SMEARING("a", "200", "0.1") LONG_SMEARING("b", "100", "0.05"), "seconds") >
          1.4 * alone);

#define WALL(name, boundary)                                                                                 \
    "- {name: " name ", pion: {" CLOVER "kappa: 0.05, source: wall, time-boundary: " boundary "}}\n"
    const double apart = estimate(WALL("a", "periodic") WALL("b", "antiperiodic"), "seconds");
    const double shared = estimate(WALL("a", "periodic") WALL("b", "periodic"), "seconds");
    const double making = estimate(WALL("a", "periodic") WALL("b", "periodic"), "nodes/1/seconds");
    CHECK(making > 0);
    CHECK_CLOSE(apart - shared, making, 1e-9 * apart);
}

static void products_are_planned_for_and_go_after_their_last_user(void)
{
    make_ensemble("8x8x4x4", 1);
    check_planned_memory(
        "- {name: a, " STOUT "steps: 1}}\n- {name: b, " STOUT "steps: 2}}\n- {name: c, " STOUT "steps: 3}}\n"
        "- {name: d, from: a, info: }\n- {name: e, from: b, info: }\n- {name: f, from: c, info: }\n");
    const double one = check_planned_memory(WALL("a", "periodic") WALL("b", "periodic"));
    const double two = check_planned_memory(WALL("a", "periodic") WALL("b", "periodic")
                                                WALL("c", "antiperiodic") WALL("d", "antiperiodic"));
    CHECK_THAT(two < 1.05 * one, "two operators in turn take %g, and one %g", two, one);
}

/* With the memory for the first of the workflow's parts alone. */
static void check_sharing_gives_way(const char *first, const char *others, const char *shared,
                                    const char *apart)
{
    const double budget = 1.001 * estimate(first, "least_bytes");
    const char *words = test_format("--memory %.17g", 1e-9 * budget);
    write_workflow(test_format("%s%s", first, others));
    CHECK_TEXT(planned_work(), shared);
    CHECK_TEXT(planned_work_with(words), apart);
    CHECK_REFUSED(lattask("run w.yaml --dry-run --memory %.17g", 0.9e-9 * budget), 1,
                  test_format("needs %.3g GB", 1e-9 * budget / 1.001));

    REQUIRE(shell("rm -rf out lean").status == 0);
    run_workflow();
    CHECK(number_at(lattask_json("run w.yaml --output lean %s", words), "run/peak_field_bytes") <= budget);
    CHECK(shell("cmp out/results.txt lean/results.txt").status == 0);
}

static void sharing_gives_way_to_a_small_budget(void)
{
    make_ensemble("4x4x4x4", 1);
#define KAPPAS(name, time)                                                                                   \
    "- {name: " name ", pion: {" CLOVER "kappa: [0.05, 0.06, 0.07], source: wall, source-times: " time "}}"  \
    "\n"
    check_sharing_gives_way(KAPPAS("a", "0"),
                            KAPPAS("b", "1") "- {name: c, " STOUT "steps: 1}}\n- {name: d, " STOUT
                                             "steps: 2}}\n",
                            "read 4, wilson 2, wilson 2, wilson 2, pion 1, pion 1, smear 2, ",
                            "read 4, pion 1, pion 1, smear 2, ");
#define SMEARED(steps)                                                                                       \
    "- {name: s" steps ", " STOUT "steps: " steps "}}\n"                                                     \
    "- {name: p" steps ", from: s" steps ", pion: {action: naive, mass: 1}}\n"
    check_sharing_gives_way(SMEARED("1") "- {name: i, info: }\n", SMEARED("2") SMEARED("3"),
                            "read 7, smear 3, pion 1, info 1, pion 1, pion 1, ",
                            "read 7, smear 1, pion 1, info 1, smear 1, pion 1, smear 1, pion 1, ");
}

TEST_SUITE(TEST(one_wilson_operator_is_made_once),
           TEST(staggered_links_are_made_once_for_each_field_and_epsilon),
           TEST(the_sign_of_a_zero_keeps_no_operators_apart), TEST(a_prefix_of_smearing_steps_is_taken_once),
           TEST(a_second_run_smears_only_as_far_as_it_must), TEST(gaussian_sources_share_their_smeared_links),
           TEST(equal_flows_share_their_steps_and_energies),
           TEST(a_step_that_cannot_write_fails_without_those_that_share_its_work),
           TEST(the_preview_counts_shared_work_once),
           TEST(products_are_planned_for_and_go_after_their_last_user),
           TEST(sharing_gives_way_to_a_small_budget))
