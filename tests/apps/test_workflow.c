/* A campaign gives the single commands' results, shares work, redoes only what has changed, and plans truly.
 */
#include "tests/apps/campaign.h"

#include <stdlib.h>
#include <string.h>

#define COOLED "smear: {method: overimproved, rho: 0.06, epsilon: -0.25, steps: 3"
#define ALL_THREE "[\"" FIRST "\",\"" SECOND "\",\"" THIRD "\"]"

static void each_step_equals_its_single_command(void)
{
    static const struct {
        const char *name, *step, *command;
    } steps[] = {
        {"cooled", COOLED "}", "smear e/" SECOND " --method overimproved --steps 3"},
        {"twin", COOLED ", every: 2, five-loop: true, output: f/$configuration}",
         "smear e/" SECOND " --method overimproved --steps 3 --every 2 --five-loop --output f/" SECOND},
        {"scale", "flow: {action: wilson, dt: 0.05, time: 1, every: 4, stop-at: 0.05}",
         "flow e/" SECOND " --action wilson --dt 0.05 --time 1 --every 4 --stop-at 0.05"},
        {"dense", "flow: {action: wilson, dt: 0.05, time: 1, every: 3, stop-at: 0.05, slices: yes}",
         "flow e/" SECOND " --action wilson --dt 0.05 --time 1 --every 3 --stop-at 0.05 --slices"},
        {"light", "pion: {action: hisq, mass: [0.3, 0.6], naik-epsilon: [0, -0.1]}",
         "pion e/" SECOND " --action hisq --mass 0.3,0.6 --naik-epsilon 0,-0.1"},
        {"wall", "pion: {action: hisq, mass: 0.4, source: wall, seed: 7$number, precision: half}",
         "pion e/" SECOND " --action hisq --mass 0.4 --source wall --seed 70001 --precision half"},
        {"clover", "pion: {action: clover, kappa: [0.08, 0.1], csw: 1.2}",
         "pion e/" SECOND " --action clover --kappa 0.08,0.1 --csw 1.2"},
        {"all", "hadrons: {action: wilson, kappa: 0.1, sink-width: 1, momenta: [[0, 0, 0], [1, -1, 0]]}",
         "hadrons e/" SECOND " --action wilson --kappa 0.1 --sink-width 1 --momenta 0,0,0:1,-1,0"},
        {"raw", "info: {no-reunitarize: true}", "info e/" SECOND " --no-reunitarize"},
        {"copy", "convert: {format: milc}", "convert e/" SECOND " copy --format milc"},
        {"smooth", "from: cooled, pion: {action: naive, mass: 0.3}",
         "pion f/" SECOND " --no-reunitarize --action naive --mass 0.3"},
        {"seen", "from: narrow, info: ", "info narrow --no-reunitarize"},
        {"narrow", "from: twin, smear: {method: hyp, steps: 1, precision: single}",
         "smear f/" SECOND " --no-reunitarize --method hyp --steps 1 --precision single"},
    };
    make_ensemble("4x4x4x6", 2);
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        text = test_format("%s- {name: %s, %s}\n", text, steps[i].name, steps[i].step);
    write_workflow(text);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" FIRST "\",\"" SECOND "\"]");
    lattask_json("%s --output narrow", steps[COUNT_OF(steps) - 1].command);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        CHECK_TEXT(dump_results(stored_result(SECOND, steps[i].name)),
                   dump_results(lattask_json("%s", steps[i].command)));
    CHECK(shell("cmp copy out/" SECOND "/copy.milc").status == 0);

    report_of(shell(TWO_MEMORY_NODES " " RUN "--devices cpu --tiles 2,2 --side-by-side 5 --output tiled"));
    CHECK(shell("cmp out/results.txt tiled/results.txt").status == 0);
}

static void shared_work_is_done_once(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, " COOLED "}}\n"
                   "- {name: b, " COOLED ", every: 5}}\n"
                   "- {name: c, from: a, pion: {action: hisq, mass: 0.5}}\n"
                   "- {name: 'd\"&\\', from: b, pion: {action: hisq, mass: 0.7, source: wall}}\n"
                   "- {name: e, pion: {action: hisq, mass: 0.5}}\n");
    json_t *nodes = member(lattask_json("run w.yaml --dry-run --graph g.dot --output out"), "plan/nodes");
    const char *found = "";
    for (size_t i = 0; i < json_array_size(nodes); i++)
        found = test_format("%s%s %zu, ", found, text_at(json_array_get(nodes, i), "work"),
                            json_array_size(member(json_array_get(nodes, i), "steps")));
    CHECK_TEXT(found, "read 5, smear 2, links 2, pion 1, pion 1, pion 1, ");
    CHECK(!scratch_has("out"));
    const char *graph = shell("cat g.dot").out;
    CHECK_CONTAINS(graph, "label=\"pion\\nd\\\"&amp;\\\\\"]");
    CHECK_CONTAINS(graph, "n0_2 -> n0_3;");

    double tasks[2];
    for (int twins = 0; twins < 2; twins++) {
        write_workflow(test_format("- {name: a, smear: {method: ape, steps: 90, every: 100}}\n%s",
                                   twins ? "- {name: b, smear: {method: ape, steps: 90, every: 200}}" : ""));
        tasks[twins] =
            number_at(lattask_json("run w.yaml --no-fuse --tiles 1,1 --output %d", twins), "run/tasks");
    }
    CHECK(tasks[0] > 90 && tasks[1] < tasks[0] + 10);
}

static void write_chain(const char *smearing, const char *mass)
{
    write_workflow(test_format("- {name: a, smear: {method: stout, steps: 2, output: f/$number, %s}}\n"
                               "- {name: b, from: a, pion: {action: naive, mass: %s}}\n"
                               "- {name: c, info: }\n",
                               smearing, mass));
}

/* Runs, and checks which of the second configuration's results were written anew. */
static json_t *check_redone(const char *expected)
{
    const char *before[3], *redone = "";
    for (int i = 0; i < 3; i++)
        before[i] = shell("stat -c '%%i %%z' out/" SECOND "/%c.json", 'a' + i).out;
    json_t *report = run_workflow();
    for (int i = 0; i < 3; i++)
        if (strcmp(before[i], shell("stat -c '%%i %%z' out/" SECOND "/%c.json", 'a' + i).out) != 0)
            redone = test_format("%s%c", redone, 'a' + i);
    CHECK_TEXT(redone, expected);
    return report;
}

static void a_second_run_redoes_only_what_changed(void)
{
    make_ensemble("4x4x4x4", 3);
    write_chain("rho: 0.1", "0.5");
    CHECK_TEXT(dump_at(check_redone("abc"), "done"), ALL_THREE);
    json_t *provenance = member(stored_result(SECOND, "b"), "run/provenance");
    CHECK(number_at(provenance, "schema") == 2);
    CHECK_TEXT(text_at(provenance, "version"), lattask_version());
    CHECK(number_at(provenance, "recipe/parameters/tolerance") == 1e-10);
    CHECK(number_at(provenance, "recipe/from/parameters/rho") == 0.1);
    CHECK_TEXT(text_at(provenance, "input/crc32"), checksum_of("e/" SECOND));

    write_chain("rho: 1e-1, dims: 4", "[5e-1]");
    REQUIRE(shell("touch e/*").status == 0);
    json_t *report = check_redone("");
    CHECK_TEXT(dump_at(report, "skipped"), ALL_THREE);
    CHECK(number_at(report, "run/tasks") == 0);

    const char *fields = list_files("f/*");
    write_chain("rho: 0.1", "0.6");
    check_redone("b");
    CHECK_TEXT(list_files("f/*"), fields);
    CHECK_TEXT(dump_results(stored_result(SECOND, "b")),
               dump_results(lattask_json("pion f/0001 --no-reunitarize --action naive --mass 0.6")));
    write_chain("rho: 0.1, every: 2", "0.6");
    check_redone("a");
    write_chain("rho: 0.09, every: 2", "0.6");
    check_redone("ab");

    REQUIRE(shell("rm f/0001 && truncate -s 100 out/" SECOND "/c.json").status == 0);
    CHECK_TEXT(dump_at(check_redone("ac"), "done"), "[\"" SECOND "\"]");
    REQUIRE(shell("touch -r e/" SECOND " then && cp e/" FIRST " e/" SECOND " && touch -r then e/" SECOND)
                .status == 0);
    check_redone("abc");
    CHECK_TEXT(dump_results(stored_result(SECOND, "b")), dump_results(stored_result(FIRST, "b")));

    /* As if an earlier version had stored it, and then a later one. */
    REQUIRE(shell("sed -i '/\"five_loop\"/d' out/" SECOND "/c.json").status == 0);
    CHECK(!json_object_get(member(stored_result(SECOND, "c"), "run/provenance/recipe/parameters"),
                           "five_loop"));
    check_redone("");
    REQUIRE(shell("sed -i 's/\"slices\"/\"unknown\": 1, &/' out/" SECOND "/c.json").status == 0);
    check_redone("c");
    REQUIRE(shell("sed -i 's/\"schema\": 2,/\"schema\": 3,/' out/" SECOND "/c.json").status == 0);
    const char *later = list_files("out/" SECOND "/*");
    CHECK_CONTAINS(lattask("run w.yaml --output out").err, "c.json has schema 3");
    CHECK_TEXT(list_files("out/" SECOND "/*"), later);
}

/* The second of each pair spells out defaults, or adds what changes no bit. */
static void a_recipe_holds_the_settings_in_effect(void)
{
    static const char *const steps[][2] = {
        {"smear: {method: overimproved, steps: 1", "rho: 0.06, dims: 4"},
        {"smear: {method: hyp, steps: 1, output: x, format: milc",
         "alpha: [0.75, 0.6, 0.3], bits: 32, overwrite: true"},
        {"pion: {action: hisq, mass: [2, 3]", "naik-epsilon: [0, 0], link-reals: 13, batch: 3"},
        {"hadrons: {action: wilson, kappa: 0.05, tolerance: 1e-3, sink-width: 1",
         "gaussian-steps: 2, link-reals: 12"},
        {"convert: {format: milc", "bits: 32"},
        {"smear: {method: hyp, steps: 1, dims: 3", "alpha: [0.6, 0.3]"},
        {"smear: {method: hyp, steps: 2, dims: 3", "alpha: [0.1, 0.6, 0.3]"},
    };
    make_ensemble("4x4x4x4", 1);
    for (int spelled = 0; spelled < 2; spelled++) {
        const char *text = "";
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            text =
                test_format("%s- {name: s%zu, %s, %s}}\n", text, i, steps[i][0], spelled ? steps[i][1] : "");
        write_workflow(text);
        CHECK_TEXT(dump_at(run_workflow(), spelled ? "skipped" : "done"), "[\"" FIRST "\"]");
    }
    json_t *index = report_of(shell("cat out/campaign.json"));
    CHECK(number_at(index, "schema") == 2);
    CHECK_TEXT(dump_at(index, "steps/4/recipe/parameters"),
               "{\"five_loop\":false,\"slices\":false,\"no_reunitarize\":false,"
               "\"ignore_checksum\":false,\"format\":\"milc\",\"bits\":32}");
    json_t *smearing = member(index, "steps/0/recipe/parameters");
    CHECK(number_at(smearing, "rho") == 0.06 && number_at(smearing, "smeared_dims") == 4);
    CHECK(!json_object_get(smearing, "bits") && !json_object_get(smearing, "format"));
    CHECK_TEXT(shell("head -n 1 out/results.txt").out, "# lattask results, schema 1\n");
}

static void a_bad_configuration_fails_alone(void)
{
    make_ensemble("4x4x4x6", 3);
    make_sample("4x4x4x4");
    write_workflow("- {name: a, pion: {action: naive, mass: 0.5, source-times: 5}}\n");
    run_workflow();
    REQUIRE(shell("mv " SAMPLE " e/short.ildg && echo text >e/text.ildg && "
                  "printf x | dd of=e/" SECOND " bs=1 seek=9999 conv=notrunc")
                .status == 0);
    const outcome ran = lattask("run w.yaml --output out --json");
    json_t *report = parse_output(ran);
    CHECK(ran.status == 1);
    CHECK_TEXT(dump_at(report, "skipped"), "[\"" FIRST "\",\"" THIRD "\"]");
    CHECK_TEXT(dump_at(report, "failed"), "[\"" SECOND "\",\"short.ildg\",\"text.ildg\"]");
    CHECK_CONTAINS(text_at(report, "failures/0/message"), "wrong checksum");
    CHECK_CONTAINS(text_at(report, "failures/1/message"), "w.yaml:3: step 'a': --source-times");
    CHECK_CONTAINS(text_at(report, "failures/2/message"), "unknown format");
    CHECK_TEXT(shell("grep '^# gauge' out/results.txt").out, "# " FIRST "\n# " THIRD "\n");
}

static void a_solve_that_falls_short_is_stored_and_stays_failed(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: a, pion: {action: naive, mass: 0.01, max-iterations: 3}}\n- {name: b, info: }\n");
    for (int run = 0; run < 2; run++) {
        const outcome ran = lattask("run w.yaml --output out --json");
        CHECK(ran.status == 1);
        CHECK_CONTAINS(ran.err, "did not converge");
        CHECK_TEXT(dump_at(parse_output(ran), "failures/0/steps"), "[\"a\"]");
        CHECK((number_at(parse_output(ran), "run/tasks") == 0) == run);
    }
    CHECK(json_is_false(member(stored_result(FIRST, "a"), "correlators/0/converged")));
    CHECK(shell("grep ^a/ out/results.txt").status == 1 && shell("grep ^b/ out/results.txt").status == 0);
}

static void the_planned_memory_holds_and_is_not_much_more(void)
{
    static const char *const steps[] = {
        "smear: {method: hyp, steps: 1}",
        "smear: {method: overimproved,steps: 1,dims: 3,precision: single,output: $number,output-every: 1}",
        "flow: {action: symanzik, time: 0.02, adaptive: 1e-3}",
        "pion: {action: hisq, mass: 2}",
        "pion: {action: asqtad, mass: [2, 2.1, 2.2], source-times: [0, 1, 2, 3], precision: half}",
        "pion: {action: naive, mass: 2, source: wall, hits: 9, batch: 4, precision: double}",
        "pion: {action: clover, kappa: 0.03, tolerance: 1e-4}",
        "hadrons: {action: wilson, kappa: 0.03, tolerance: 1e-4, precision: double}",
        "hadrons: {action: clover, kappa: 0.03, source-width: 1, sink-width: 1, stout-steps: 1}",
        "hadrons: {action: wilson, kappa: [0.01, 0.02], tolerance: 1e-2, all-pairs: true}",
        "hadrons: {action: hisq, mass: [4, 5], naik-epsilon: [0, 0.1], channels: [G5-GT], batch: 3}",
        "pion: {action: hisq, mass: 2}}\n- {name: b, pion: {action: hisq, mass: 3, precision: half}",
    };
    make_ensemble("8x8x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        write_workflow(test_format("- {name: a, %s}\n", steps[i]));
        const double planned = number_at(lattask_json("run w.yaml --dry-run"), "run/estimate/least_bytes");
        const double used =
            number_at(lattask_json("run w.yaml --output out --memory %.17g", 1e-9 * (planned + 1)),
                      "run/peak_field_bytes");
        CHECK_THAT(used <= planned && planned < 1.3 * used, "%s: planned %g, used %g", steps[i], planned,
                   used);
    }
    CHECK_REFUSED(lattask("run w.yaml --output none --memory 0.001"), 1,
                  "GB on 8x8x4x4, and may take 0.001 GB");
    CHECK(!scratch_has("none"));
}

static void memory_does_not_grow_with_the_campaign(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: a, flow: {action: wilson, time: 0.04}}\n- {name: b, pion: {action: naive, mass: 2}}\n");
    REQUIRE(shell("for i in $(seq 99); do ln e/" FIRST " e/$i.ildg; done").status == 0);
    const double most = number_at(lattask_json("run w.yaml --dry-run"), "run/estimate/most_bytes");
    json_t *report = run_workflow();
    CHECK(json_array_size(member(report, "done")) == 100 &&
          number_at(report, "run/peak_field_bytes") <= most);
    CHECK_TEXT(text_at(report, "done/9"), "10.ildg");
}

static void the_examples_compose_graphs(void)
{
    make_ensemble("4x4x4x4", 2);
    const double charge =
        number_at(lattask_json("flow e/" SECOND " --action wilson --time 0.5 --every 25"), "history/1/Q");
    const double value =
        number_at(lattask_json("pion e/" SECOND " --action hisq --mass 0.05"), "correlators/0/values/1");
    CHECK_CONTAINS(shell("\"$(dirname \"$0\")/example_campaign\" e/*.ildg").out,
                   test_format(SECOND ": Q = %.17g, C(1) = %.17g\n", charge, value));

    /* A heavier quark stays nearer to its source. */
    const outcome ran = shell("\"$(dirname \"$0\")/example_own_codelet\"");
    double before = 4 * 4 * 4 * 8;
    int count = 0;
    for (const char *at = strstr(ran.out, "fills "); at; at = strstr(at + 1, "fills "), count++) {
        const double sites = strtod(at + strlen("fills "), NULL);
        CHECK(sites > 1 && sites < before);
        before = sites;
    }
    CHECK(ran.status == 0 && count == 3);
}

static void a_plan_does_not_depend_on_placement(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, " COOLED "}}\n- {name: b, from: a, pion: {action: hisq, mass: 0.5}}\n");
    json_t *one = lattask_json("run w.yaml --dry-run --threads 1 --side-by-side 1");
    json_t *two = report_of(shell(TWO_MEMORY_NODES " " RUN "--dry-run --devices cpu --tiles 2,2"));
    CHECK_TEXT(dump_results(one), dump_results(two));
    double seconds = 0;
    for (size_t i = 0; i < json_array_size(member(one, "plan/nodes")); i++)
        seconds += number_at(one, test_format("run/estimate/nodes/%zu/seconds", i));
    CHECK(seconds > 0 && seconds == number_at(one, "run/estimate/seconds"));
    CHECK(number_at(one, "run/estimate/side_by_side") == 1);
}

TEST_SUITE(TEST(a_plan_does_not_depend_on_placement), TEST(each_step_equals_its_single_command),
           TEST(shared_work_is_done_once), TEST(a_second_run_redoes_only_what_changed),
           TEST(a_recipe_holds_the_settings_in_effect), TEST(a_bad_configuration_fails_alone),
           TEST(a_solve_that_falls_short_is_stored_and_stays_failed),
           TEST(the_planned_memory_holds_and_is_not_much_more), TEST(memory_does_not_grow_with_the_campaign),
           TEST(the_examples_compose_graphs))
