/* Propagators and multigrid set-ups that one step takes from another. */
#include "tests/apps/campaign.h"

static double solved_vectors(const char *step)
{
    return number_at(stored_result(FIRST, step), "run/solved_vectors");
}

static void write_pair(const char *giver, const char *taker)
{
    write_workflow(test_format("- {name: b, propagators: a, %s}\n- {name: a, %s}\n", taker, giver));
}

static void a_taker_has_the_bits_of_its_own_solves(void)
{
#define HISQ "action: hisq, naik-epsilon: [0, 0, -0.1], source-seed: $configuration, "
#define WALL "action: naive, mass: 0.3, deflate: 2, source: wall, seed: $configuration, "
#define CLOVER "action: clover, tolerance: 1e-5, "
    static const struct {
        const char *giver, *taker;
        int vectors; /* that the taker solves */
    } cases[] = {
        {"pion: {" HISQ "mass: [0.3, 0.5, 0.6], source-times: [0, 2]}",
         "hadrons: {" HISQ "mass: [0.5, 0.3, 0.6], source-times: 2, channels: [rhox, nucleon, G5-G5X]}", 9},
        {"hadrons: {" WALL "hits: 2, channels: [pion5, G5-G5X], momenta: [[1, 0, 0], [0, 0, 0]]}",
         "hadrons: {" WALL "hits: 2, channels: G5-G5X/pion5, momenta: [1, 0, 0]}", 0},
        {"hadrons: {" WALL "hits: 2, channels: rhox}", "pion: {" WALL "hits: 3, propagators: saved}", 1},
        {"pion: {" CLOVER "kappa: [0.08, 0.1], source-site: [1, 0, 0]}",
         "hadrons: {" CLOVER "kappa: 0.1, source-site: [1, 0, 0], sink-width: 1, stout-steps: 1}", 0},
        {"hadrons: {" CLOVER "kappa: 0.1, sink-width: 1}", "pion: {" CLOVER "kappa: 0.1}", 0},
        {"hadrons: {" CLOVER "kappa: 0.1, source-width: 1, stout-steps: 1}",
         "hadrons: {" CLOVER "kappa: 0.1, source-width: 1, stout-steps: 1, axial: true, propagators: saved}",
         0},
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_pair(cases[i].giver, cases[i].taker);
        run_workflow();
        CHECK_THAT(solved_vectors("b") == cases[i].vectors, "case %zu: %g", i, solved_vectors("b"));
        const char *taken = dump_results(stored_result(FIRST, "b"));
        const char *files = shell("cksum saved/*; rm -rf out saved").out;
        write_workflow(test_format("- {name: b, %s}\n", cases[i].taker));
        run_workflow();
        CHECK_TEXT(taken, dump_results(stored_result(FIRST, "b")));
        CHECK_TEXT(files, shell("cksum saved/*; rm -rf out saved").out);
    }
}

#define GIVER(times) "pion: {action: naive, mass: 0.3, propagators: saved, source-times: " times "}"
#define TAKER(times) "hadrons: {action: naive, mass: 0.3, channels: rhox, source-times: " times "}"

static void a_later_taker_has_them_made_again_and_both_grow_together(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, " GIVER("0") "}\n");
    run_workflow();
    const char *before = list_files("saved/* out/*/a.json");
    write_pair(GIVER("0"), TAKER("0"));
    CHECK(number_at(lattask_json("run w.yaml --output out --dry-run"), "run/estimate/nodes/3/seconds") == 0);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" FIRST "\"]");
    CHECK(solved_vectors("b") == 0);
    CHECK_TEXT(list_files("saved/* out/*/a.json"), before);

    write_pair(GIVER("[0, 1, 2]"), TAKER("[0, 2]"));
    run_workflow();
    CHECK(solved_vectors("a") == 6 && solved_vectors("b") == 0);
    write_pair(GIVER("[0, 1, 2]"), TAKER("[0, 1, 2]"));
    run_workflow();
    CHECK(solved_vectors("b") == 0);
    CHECK_TEXT(dump_results(stored_result(FIRST, "b")),
               dump_results(lattask_json("hadrons e/" FIRST
                                         " --action naive --mass 0.3 --channels rhox --source-times 0,1,2")));
}

static void saved_ones_are_read_and_not_solved_again(void)
{
#define SAVES "pion: {action: naive, mass: [0.3, 0.5], propagators: saved, source-times: [0, 2]"
#define READS(channels)                                                                                      \
    "hadrons: {action: naive, mass: [0.3, 0.5], source-times: [0, 2], channels: " channels "}"
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, " SAVES "}}\n");
    run_workflow();
    write_pair(SAVES "}", READS("rhox"));
    CHECK_TEXT(count_openings("saved/.*scidac"), "4\n");
    write_pair(SAVES "}", READS("[rhox, nucleon, G5-G5X]"));
    REQUIRE(shell("rm saved/*m0.5.t2*").status == 0);
    run_workflow();
    CHECK(solved_vectors("a") == 6 && solved_vectors("b") == 12);
    write_pair(SAVES "}", READS("[rhox, nucleon, pion5]"));
    run_workflow();
    CHECK(solved_vectors("b") == 0);
    CHECK_TEXT(
        dump_results(stored_result(FIRST, "b")),
        dump_results(lattask_json("hadrons e/" FIRST " --action naive --mass 0.3,0.5 --source-times 0,2 "
                                  "--channels rhox,nucleon,pion5")));
    write_pair(SAVES ", bits: 32}", READS("[rhox, nucleon, pion5]"));
    run_workflow();
    write_pair(SAVES ", bits: 32}", READS("[rhox, pion05]"));
    run_workflow();
    CHECK(solved_vectors("b") == 12);
}

static void reading_them_needs_no_eigenvectors(void)
{
#define DEFLATED(channels)                                                                                   \
    "- {name: e, eigen: {action: naive, count: 2}}\n"                                                        \
    "- {name: a, eigenvectors: e, hadrons: {action: naive, mass: 0.3, propagators: saved, "                  \
    "channels: " channels "}}\n"
    make_ensemble("4x4x4x4", 1);
    write_workflow(DEFLATED("pion5"));
    run_workflow();
    write_workflow(DEFLATED("[rhox, pion5]"));
    json_t *plan = lattask_json("run w.yaml --output out --dry-run");
    CHECK_TEXT(text_at(plan, "plan/nodes/2/work"), "modes");
    CHECK(number_at(plan, "plan/nodes/2/configurations") == 0);
    run_workflow();
    CHECK_TEXT(
        dump_results(stored_result(FIRST, "a")),
        dump_results(lattask_json(
            "hadrons e/" FIRST
            " --action naive --mass 0.3 --channels rhox,pion5 --deflate 2 --propagators saved --overwrite")));
}

static void their_memory_is_planned(void)
{
#define MANY "action: naive, mass: [0.5, 0.7], source: wall, hits: 24, batch: 2, tolerance: 1e-4"
    make_ensemble("4x4x4x4", 2);
    check_planned_memory("- {name: a, pion: {" MANY "}}\n"
                         "- {name: b, propagators: a, hadrons: {" MANY ", channels: pion5}}\n");
#define FEW "action: naive, mass: [0.5, 0.7], tolerance: 1e-4"
    check_planned_memory("- {name: a, pion: {" FEW "}}\n"
                         "- {name: b, propagators: a, hadrons: {" FEW
                         ", source-times: [0, 1, 2], channels: [pion5, G5-G5T]}}\n");
}

static void a_plug_in_is_given_them_with_their_sources(void)
{
#define OWN(times)                                                                                           \
    "load: mine.so\nconfigurations: e/*.ildg\nsteps:\n- {name: own, propagators: a, moving_pion: {}}\n"      \
    "- {name: a, hadrons: {action: naive, mass: 0.3, channels: pion5, momenta: [0, 0, 1], source-shift: 1, " \
    "source-stride: [0, 0, 1, 1], source-times: " times "}}\n"
    make_ensemble("4x4x4x4", 1);
    REQUIRE(shell("cp \"$(dirname \"$0\")/example_moving_pion.so\" mine.so").status == 0);
    write_text("w.yaml", OWN("0"));
    lattask_json("run w.yaml --output out --allow-code");
    write_text("w.yaml", OWN("[0, 2]"));
    CHECK_CONTAINS(dump_at(lattask_json("run w.yaml --output out --allow-code"), "replaced/0/changes"),
                   "the propagators' source_times goes from [0] to [0, 2]");
    json_t *own = stored_result(FIRST, "own"), *given = stored_result(FIRST, "a");
    CHECK(number_at(own, "values/m0.3.propagator0/1/0") == number_at(given, "correlators/0/by_source/0/1"));
    CHECK(number_at(own, "values/m0.3.propagator1/2/1") ==
          number_at(given, "correlators/0/imaginary_by_source/1/2"));

    REQUIRE(shell("sed -i 's/channels:/max-iterations: 2, &/' w.yaml").status == 0);
    CHECK_CONTAINS(lattask("run w.yaml --output out --allow-code").err,
                   "the propagators of 'a' have not converged for mass 0.3");
}

#define SET_UP(kappas)                                                                                       \
    "- {name: a, pion: {action: clover, kappa: " kappas ", source: wall, seed: $number, tolerance: 1e-5, "   \
    "solver: multigrid, multigrid-smoothing: 3}}\n"
#define ON_SET_UP                                                                                            \
    "- {name: b, multigrid: a, pion: {action: clover, kappa: 0.08, source: wall, tolerance: 1e-5}}\n"

static void a_set_up_is_taken_whatever_its_kappa(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(ON_SET_UP SET_UP("0.1"));
    json_t *plan = lattask_json("run w.yaml --dry-run");
    CHECK_TEXT(text_at(plan, "plan/nodes/1/work"), "multigrid");
    CHECK_TEXT(dump_at(plan, "plan/nodes/1/steps"), "[\"b\",\"a\"]");
    run_workflow();
    CHECK_TEXT(
        dump_results(stored_result(FIRST, "b")),
        dump_results(lattask_json("pion e/" FIRST " --action clover --kappa 0.08 --source wall --tolerance "
                                  "1e-5 --solver multigrid --multigrid-smoothing 3 --multigrid-kappa 0.1")));
    const char *before = list_files("out/*/b.json");
    write_workflow(ON_SET_UP SET_UP("[0.09, 0.1]"));
    run_workflow();
    CHECK_TEXT(list_files("out/*/b.json"), before);
    write_workflow(ON_SET_UP SET_UP("0.11"));
    CHECK_TEXT(text_at(run_workflow(), "replaced/0/changes/0"), "multigrid_kappa goes from 0.1 to 0.11");
}

static void steps_that_do_not_agree_are_refused(void)
{
#define BOTH "- {name: a, pion: {action: naive, mass: [0.3, 0.5]}}\n"
#define TAKES(options) BOTH "- {name: b, propagators: a, pion: {action: naive, " options "}}\n"
#define SOLVES(options) SET_UP("0.1") "- {name: b, multigrid: a, pion: {" options "}}\n"
    static const char *const cases[][2] = {
        {TAKES("mass: [0.3, 0.5], tolerance: 1e-8"),
         "w.yaml:4: step 'b': the propagators of 'a' are for tolerance 1e-10, and this step needs 1e-8"},
        {TAKES("mass: 0.5"), "are for the masses solved together [0.3, 0.5], and this step needs [0.5]"},
        {TAKES("mass: 0.4"), "are for mass 0.3, and this step needs 0.4"},
        {TAKES("mass: [0.3, 0.5], deflate: 2"), "are for the eigenvectors \"none\""},
        {TAKES("mass: [0.3, 0.5], source: wall"), "are for the source \"point\""},
        {TAKES("mass: [0.3, 0.5], source-times: 1"), "are for source-times [0], and this step needs [1]"},
        {TAKES("mass: [0.3, 0.5], no-reunitarize: true"), "are of another field"},
        {TAKES("mass: [0.3, 0.5]") "- {name: c, propagators: b, pion: {action: naive, mass: 1}}\n",
         "w.yaml:5: propagators: 'b' has `propagators: a` itself"},
        {BOTH "- {name: b, propagators: a, condensate: {action: naive, mass: 1}}\n",
         "a step of condensate takes none"},
        {"- {name: a, propagators: saved, pion: {action: naive, mass: 1}}\n",
         "a folder goes among the options of pion"},
        {"- {name: a, multigrid: a, pion: {action: wilson, kappa: 0.1}}\n", "a step cannot take its own"},
        {"- {name: a, pion: {action: wilson, kappa: 0.1}}\n" ON_SET_UP, "'a' has no multigrid set-up"},
        {"- {name: a, info: }\n" ON_SET_UP, "'a' is a step of info, and not of pion or hadrons"},
        {SOLVES("action: wilson, kappa: 0.1"), "give both steps the same action and csw"},
        {SOLVES("action: clover, kappa: 0.1, twist: [1, 0, 0]"), "give both steps the same twist"},
        {SOLVES("action: clover, kappa: 0.1, solver: cg"), "whose solver is multigrid"},
        {SOLVES("action: naive, mass: 0.1"), "applies only to Wilson quarks"},
        {SOLVES("action: clover, kappa: 0.1, multigrid-kappa: 0.1"), "cannot go with the set-up of 'a'"},
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_workflow(cases[i][0]);
        CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, cases[i][1]);
    }
}

TEST_SUITE(TEST(a_taker_has_the_bits_of_its_own_solves),
           TEST(a_later_taker_has_them_made_again_and_both_grow_together),
           TEST(saved_ones_are_read_and_not_solved_again), TEST(reading_them_needs_no_eigenvectors),
           TEST(their_memory_is_planned), TEST(a_plug_in_is_given_them_with_their_sources),
           TEST(a_set_up_is_taken_whatever_its_kappa), TEST(steps_that_do_not_agree_are_refused))
