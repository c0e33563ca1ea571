/* Eigenvectors in workflows: from step to step, shared by key, and from files. */
#include "tests/apps/campaign.h"

#include <string.h>

#define MODES(options) "- {name: modes, eigen: {action: naive, " options "}}\n"
#define LIGHT "- {name: light, eigenvectors: modes, pion: {action: naive, mass: 0.01}}\n"
#define OWN(name, options) "- {name: " name ", pion: {action: naive, mass: 0.01, " options "}}\n"

/* The work that is left to do. */
static const char *planned_work(const char *words)
{
    json_t *nodes = member(lattask_json("run w.yaml --dry-run --output out %s", words), "plan/nodes");
    const char *found = "";
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (number_at(json_array_get(nodes, i), "configurations") > 0)
            found = test_format("%s%s ", found, text_at(json_array_get(nodes, i), "work"));
    return found;
}

static void check_result(const char *step, const char *command)
{
    CHECK_TEXT(dump_results(stored_result(FIRST, step)), dump_results(lattask_json("%s", command)));
}

static void a_step_takes_the_vectors_of_another_on_their_field(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: light, from: cooled, eigenvectors: modes, pion: {action: hisq, mass: [0.01, 0.5], "
        "naik-epsilon: [0, -0.1]}}\n"
        "- {name: cooled, smear: {method: stout, steps: 1, output: cooled}}\n"
        "- {name: modes, from: cooled, eigen: {action: hisq, naik-epsilon: -0.1, count: 4, tolerance: "
        "1e-8}}\n");
    CHECK_TEXT(planned_work(""), "read smear links modes eigen pion ");
    run_workflow();
#define ON_COOLED " cooled --no-reunitarize --action hisq "
    check_result("modes", "eigen" ON_COOLED "--naik-epsilon -0.1 --count 4 --tolerance 1e-8");
    lattask_json("eigen" ON_COOLED "--naik-epsilon -0.1 --count 4 --tolerance 1e-8 --output saved");
    check_result("light", "pion" ON_COOLED "--mass 0.01,0.5 --naik-epsilon 0,-0.1 --eigenvectors saved");
}

static void equal_eigenpairs_are_found_once(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(OWN("a", "deflate: 4") OWN("b", "deflate: 4, source: wall") OWN("c", "deflate: 5")
                       MODES("count: 4"));
    CHECK_TEXT(planned_work(""), "read links modes pion pion pion eigen ");
    CHECK_TEXT(dump_at(lattask_json("run w.yaml --dry-run"), "plan/nodes/2/steps"),
               "[\"a\",\"b\",\"modes\"]");
    run_workflow();
    check_result("b", "pion e/" FIRST " --action naive --mass 0.01 --deflate 4 --source wall");
    check_result("c", "pion e/" FIRST " --action naive --mass 0.01 --deflate 5");
}

static void check_workflow_refused(const char *steps, const char *part)
{
    write_workflow(steps);
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, part);
}

static void steps_that_do_not_agree_are_refused_with_their_line(void)
{
#define TAKER(keys) MODES("count: 4") "- {name: a, eigenvectors: modes, " keys "}\n"
    static const char *const cases[][2] = {
        {TAKER("pion: {action: hisq, mass: 1}"),
         "w.yaml:4: step 'a': the eigenvectors of 'modes' are for naive, "
         "antiperiodic in time; this step needs them for hisq with Naik epsilon 0"},
        {TAKER("pion: {action: naive, mass: 1, time-boundary: periodic}"), "needs them for naive, periodic"},
        {"- {name: modes, eigen: {action: hisq, count: 4}}\n"
         "- {name: a, eigenvectors: modes, pion: {action: hisq, mass: [1, 2], naik-epsilon: [-0.1, -0.2]}}\n",
         "needs them for hisq with Naik epsilon -0.1, antiperiodic in time (or another"},
        {TAKER("pion: {action: naive, mass: 1, link-reals: 18}"), "give both the same link-reals"},
        {TAKER("pion: {action: naive, mass: 1, no-reunitarize: true}"), "are of another field"},
        {TAKER("from: s, pion: {action: naive, mass: 1}") "- {name: s, smear: {method: stout, steps: 1}}\n",
         "w.yaml:4: eigenvectors: those of 'modes' are of another field"},
        {TAKER("pion: {action: wilson, kappa: 0.1}"), "apply only to staggered quarks"},
        {TAKER("pion: {action: naive, mass: 1, deflate: 4}"),
         "--deflate cannot go with the eigenvectors of 'modes'"},
        {TAKER("eigen: {action: naive, count: 1}"), "a step of eigen takes none"},
        {LIGHT, "w.yaml:3: eigenvectors: there is no step named 'modes'"},
        {LIGHT "- {name: modes, info: }\n", "'modes' is a step of info, and not of eigen"},
        {MODES("count: 4") "- {name: a, from: modes, info: }\n", "leaves no field"},
        {MODES("count: 4") OWN("a", "eigenvectors: modes"), "for the step 'modes' put it beside name"},
        {MODES("count: 4, output: m/$number") OWN("a", "eigenvectors: ./m/$number"),
         "the step 'modes' writes"},
        {OWN("a", "eigenvectors: one"), "several configurations would read one"},
        {MODES("count: 385") LIGHT, "w.yaml:3: step 'modes': 385 eigenpairs are asked for"},
        {OWN("a", "deflate: 385"), "w.yaml:3: step 'a': 385 eigenpairs are asked for"},
    };
    make_ensemble("4x4x4x4", 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_workflow_refused(cases[i][0], cases[i][1]);
}

static void a_second_run_finds_the_vectors_again_and_keeps_the_finished_step(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(MODES("count: 4, output: m/$configuration"));
    run_workflow();
    const char *before = list_files("m/* out/*/modes.json");
    write_workflow(MODES("count: 4, output: m/$configuration") LIGHT);
    CHECK_TEXT(planned_work(""), "read links modes pion ");
    run_workflow();
    CHECK_TEXT(list_files("m/* out/*/modes.json"), before);
    check_result("light", "pion e/" FIRST " --action naive --mass 0.01 --eigenvectors m/" FIRST);
    CHECK_TEXT(planned_work(""), "");
}

static void a_changed_eigen_step_redoes_those_that_take_its_vectors(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(MODES("count: 4") LIGHT OWN("plain", ""));
    run_workflow();
    CHECK(!strstr(dump_at(stored_result(FIRST, "plain"), "run/provenance/recipe"), "deflate"));
    write_workflow(MODES("count: 4, output: m") LIGHT OWN("plain", ""));
    CHECK_TEXT(planned_work(""), "read links modes eigen ");
    run_workflow();

    write_workflow(MODES("count: 5, output: m") LIGHT OWN("plain", ""));
    json_t *replaced = member(run_workflow(), "replaced");
    CHECK(json_array_size(replaced) == 2);
    CHECK_TEXT(dump_at(replaced, "1/changes"), "[\"the eigenvectors' count goes from 4 to 5\"]");
    CHECK(number_at(stored_result(FIRST, "light"), "deflation/count") == 5);

    write_workflow(OWN("light", "") OWN("plain", "deflate: 2"));
    CHECK(json_array_size(member(lattask_json("run w.yaml --output out --dry-run"), "replaced")) == 2);
    write_text("m", "another's");
    write_workflow(MODES("count: 5, output: m"));
    CHECK_CONTAINS(lattask("run w.yaml --output out").err, "m exists");
}

static void vectors_that_fall_short_fail_only_their_own_step(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(MODES("count: 2, tolerance: 1e-20, max-restarts: 2") LIGHT);
    json_t *failures = member(parse_output(lattask("run w.yaml --output out --json")), "failures");
    CHECK(json_array_size(failures) == 1);
    CHECK_TEXT(dump_at(failures, "0/steps"), "[\"modes\"]");
    CHECK_CONTAINS(text_at(stored_result(FIRST, "light"), "run/provenance/warnings/0"), "only 0 of the 2");
}

static void a_bad_file_fails_its_step_on_its_configuration(void)
{
    make_ensemble("4x4x4x4", 4);
    REQUIRE(shell("mkdir m sub").status == 0);
    lattask_json("eigen e/" FIRST " --action naive --count 2 --output m/0000");
    lattask_json("eigen e/" SECOND " --action naive --time-boundary periodic --count 2 --output m/0001");
    REQUIRE(shell("cp m/0000 m/0002").status == 0);
    write_text("sub/w.yaml", "configurations: ../e/*.ildg\nsteps:\n- {name: i, info: }\n" OWN(
                                 "a", "eigenvectors: ../m/$number"));
    json_t *dry = parse_output(lattask("run sub/w.yaml --dry-run --json"));
    CHECK_TEXT(dump_at(dry, "pending"), "[\"" FIRST "\",\"" THIRD "\"]");
    CHECK_CONTAINS(text_at(dry, "failures/0/message"), "another operator");
    CHECK_CONTAINS(text_at(dry, "failures/1/message"), "m/0003: cannot open");

    json_t *ran = parse_output(lattask("run sub/w.yaml --output out --json"));
    CHECK_TEXT(dump_at(ran, "done"), "[\"" FIRST "\"]");
    CHECK_CONTAINS(text_at(ran, "failures/1/message"), "from " FIRST);
    CHECK_TEXT(shell("ls out/*/i.json out/*/a.json | wc -l").out, "5\n");
    check_result("a", "pion e/" FIRST " --action naive --mass 0.01 --eigenvectors m/0000");
    CHECK_TEXT(text_at(stored_result(FIRST, "a"), "run/provenance/recipe/parameters/eigenvectors"),
               "../m/$number");

    REQUIRE(shell("rm -r m").status == 0);
    CHECK_TEXT(dump_at(parse_output(lattask("run sub/w.yaml --output out --json")), "skipped"),
               "[\"" FIRST "\"]");
}

static void memory_is_planned_for_the_vectors(void)
{
    make_ensemble("4x4x4x4", 2);
    check_planned_memory(MODES("count: 24, output: m/$number"));
    check_planned_memory(MODES("count: 24") LIGHT);
    check_planned_memory(OWN("a", "deflate: 24, precision: double"));
#define TOO_HEAVY "action: naive, mass: [2, 1, 0.9], source-times: [0, 1, 2, 3], deflate: 2, tolerance: 1e-4"
    check_planned_memory("- {name: a, pion: {" TOO_HEAVY "}}\n");
    check_planned_memory("- {name: a, hadrons: {" TOO_HEAVY ", channels: pion5}}\n");
    lattask_json(
        "eigen e/" SECOND
        " --action naive --count 48 --precision double --tolerance 1e-3 --output m/0001 --overwrite");
    check_planned_memory(OWN("a", "eigenvectors: m/$number"));
    CHECK_REFUSED(
        lattask("run w.yaml --dry-run --memory %.17g", 1e-9 * least_bytes(OWN("a", "deflate: 24")) / 2), 1,
        "out of memory");
}

static void eigenpairs_stay_shared_where_operators_cannot(void)
{
#define KAPPAS(name)                                                                                         \
    "- {name: " name ", pion: {action: clover, kappa: [0.05, 0.06, 0.07, 0.08, 0.09, 0.1], source: wall}}\n"
    make_ensemble("4x4x4x4", 1);
    const double budget = 1.001 * least_bytes(MODES("count: 4") LIGHT KAPPAS("a"));
    write_workflow(MODES("count: 4") LIGHT KAPPAS("a") KAPPAS("b"));
    CHECK_CONTAINS(planned_work(""), "wilson");
    CHECK_TEXT(planned_work(test_format("--memory %.17g", 1e-9 * budget)),
               "read links modes eigen pion pion pion ");
}

static void eigenvalues_are_exported_and_reported(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow(MODES("count: 2") LIGHT);
    run_workflow();
    json_t *first = member(stored_result(FIRST, "modes"), "eigenvalues");
    json_t *second = member(stored_result(SECOND, "modes"), "eigenvalues");
    CHECK_CONTAINS(shell("cat out/results.txt").out,
                   test_format("# " SECOND "\nmodes/eigenvalues %.16e %.16e\n", number_at(second, "0"),
                               number_at(second, "1")));
    json_t *summary = member(lattask_json("report out"), "steps/0/lattices/0");
    CHECK_CLOSE(number_at(summary, "eigenvalues/mean/1"),
                (number_at(first, "1") + number_at(second, "1")) / 2, 1e-15);
    CHECK(number_at(summary, "eigenvalues/error/1") > 0 && json_object_size(member(summary, "means")) == 0);
    const char *page = shell("cat out/report.html").out;
    CHECK_CONTAINS(page, "The lowest eigenvalues");
    CHECK_CONTAINS(page, "with the vectors of <b>eigen</b> action naive, count 2");
}

TEST_SUITE(TEST(a_step_takes_the_vectors_of_another_on_their_field), TEST(equal_eigenpairs_are_found_once),
           TEST(steps_that_do_not_agree_are_refused_with_their_line),
           TEST(a_second_run_finds_the_vectors_again_and_keeps_the_finished_step),
           TEST(a_changed_eigen_step_redoes_those_that_take_its_vectors),
           TEST(vectors_that_fall_short_fail_only_their_own_step),
           TEST(a_bad_file_fails_its_step_on_its_configuration), TEST(memory_is_planned_for_the_vectors),
           TEST(eigenpairs_stay_shared_where_operators_cannot), TEST(eigenvalues_are_exported_and_reported))
