/* A step that gains or loses parts solves only for what is new, and ends with the bits of a fresh run. */
#include "tests/apps/campaign.h"
#include "tests/reference/field.h"

/* A step's command and options, and the vectors that it must solve after the stage before. */
struct stage {
    const char *step;
    int vectors;
};

static double solved_vectors(const char *step)
{
    return number_at(stored_result(FIRST, step), "run/solved_vectors");
}

/* In its result, the exports and any files in saved/. Those that it no longer needs are left there. */
static void check_as_fresh(void)
{
    const char *results = dump_results(stored_result(FIRST, "a"));
    const char *files = shell("cksum out/results.txt out/results.h5 saved/*").out;
    REQUIRE(shell("mv out extended; mkdir -p saved; mv saved kept; mkdir saved").status == 0);
    run_workflow();
    CHECK_TEXT(results, dump_results(stored_result(FIRST, "a")));
    REQUIRE(shell("cp -n kept/* saved; true").status == 0);
    CHECK_TEXT(files, shell("cksum out/results.txt out/results.h5 saved/*").out);
    REQUIRE(shell("rm -rf out saved; mv extended out; mv kept saved").status == 0);
}

static void go_through(const char *common, const struct stage *stages, size_t count)
{
    if (!scratch_has("e"))
        make_ensemble("4x4x4x4", 1);
    for (const struct stage *stage = stages; stage < stages + count; stage++) {
        write_workflow(test_format("- {name: a, %s, %s}}\n", common, stage->step));
        run_workflow();
        CHECK_THAT(solved_vectors("a") == stage->vectors, "%s: %g vectors", stage->step, solved_vectors("a"));
        if (stage > stages)
            check_as_fresh();
    }
}

static void staggered_pions_keep_sources_hits_and_groups(void)
{
    static const struct stage stages[] = {
        {"mass: [0.3, 0.5], source-times: 1", 2},
        {"mass: [0.5, 0.3], source-times: [3, 1], hits: 2", 6},
        {"mass: [0.5, 0.6, 0.3], naik-epsilon: [0, -0.1, 0], source-times: [3, 1], hits: 2", 4},
        {"mass: [0.5, 0.6], naik-epsilon: [0, -0.1], source-times: [1, 3], hits: 2",
         4}, /* 0.5 is now alone */
        {"mass: 0.6, naik-epsilon: -0.1, source-times: 3", 0},
    };
    go_through("pion: {action: hisq, source: wall, seed: $configuration, source-shift: 3, propagators: saved",
               stages, COUNT_OF(stages));
}

static void a_lighter_mass_takes_the_modes_from_another(void)
{
    static const struct stage stages[] = {
        {"mass: 0.2", 3},
        {"mass: [0.2, 0.5], twist: [[0, 0, 0], [1, 0, 0]]", 3},
        {"mass: [0.5, 0.2], twist: [[1, 0, 0], [0, 0, 0]]", 0},
        {"mass: [0.1, 0.2], twist: [[1, 0, 0], [0, 0, 0]]", 6},
    };
    go_through("pion: {action: naive, deflate: 2, link-reals: 18", stages, COUNT_OF(stages));
}

static void wilson_pions_keep_kappas_while_their_set_up_stays(void)
{
    static const struct stage stages[] = {
        {"kappa: 0.1, source-times: [0, 1]", 2},
        {"kappa: [0.08, 0.1], source-times: [2, 1, 0]", 4},
        {"kappa: [0.1, 0.08], source-times: [2, 0]", 0},
        {"kappa: [0.1, 0.11], source-times: [2, 0]", 4},
    };
    go_through("pion: {action: clover, solver: multigrid, source: wall, tolerance: 1e-6", stages,
               COUNT_OF(stages));
}

static void staggered_hadrons_solve_only_the_variants_that_are_needed(void)
{
    static const struct stage points[] = {
        {"mass: [0.3, 0.5], channels: [pion5, G5-G5X]", 12},
        {"mass: [0.3, 0.5], channels: [G5-G5Y, pion5, G5-G5X]", 12},
        {"mass: [0.3, 0.5], channels: [nucleon, G5-G5Y, pion5], source-times: [2, 0]", 18},
        {"mass: [0.3, 0.5], channels: [nucleon, pion5], source-times: [2, 0]", 0},
        {"mass: [0.5, 0.3], channels: [nucleon, pion5], source-times: 0, momenta: [[1, 0, 0], [0, 0, 0]]", 6},
    };
    static const struct stage walls[] = {
        {"channels: [pion5, rhox], momenta: [1, 0, 0]", 3},
        {"channels: [pion5, rhox], momenta: [[0, 1, 0], [1, 0, 0]], hits: 2", 7},
        {"channels: [rhox, pion05], momenta: [1, 0, 0], hits: 2", 4},
    };
    go_through("hadrons: {action: naive", points, COUNT_OF(points));
    go_through("hadrons: {action: naive, mass: 0.5, source: wall", walls, COUNT_OF(walls));
}

static void staggered_hadrons_read_their_files_for_new_channels(void)
{
    static const struct stage stages[] = {
        {"channels: pion5", 6},
        {"channels: [rhox, pion5, nucleon]", 0},
        {"channels: [G5-G5X, pion5], source-times: [1, 0]", 18},
        {"channels: [pion05, G5-G5X], source-times: [1, 0]", 0},
    };
    go_through("hadrons: {action: naive, mass: [0.5, 0.7], source: corner-wall, propagators: saved", stages,
               COUNT_OF(stages));
    lattask_json("pion e/" FIRST " --action naive --mass 0.5 --propagators p");
    lattask_json("hadrons e/" FIRST " --action naive --mass 0.5 --channels G5-G5X --propagators h");
    CHECK_TEXT(shell("tail -c 12288 h/* | cksum").out, shell("tail -c 12288 p/* | cksum").out);
    CHECK_REFUSED(lattask("hadrons e/" FIRST " --action naive --mass 0.5 --source wall --channels rhox "
                          "--momenta 1,0,0 --propagators h"),
                  2, "--propagators saves those of the plain wall: give the momentum 0,0,0 too");
}

static void wilson_hadrons_read_their_files_for_new_channels(void)
{
    static const struct stage saved[] = {
        {"kappa: 0.08", 12},
        {"kappa: [0.08, 0.06], all-pairs: true, momenta: [[1, 0, 0], [0, 0, 0]]", 12},
        {"kappa: [0.06, 0.08], all-pairs: true, axial: true, point-sink: true", 0},
    };
    static const struct stage unsaved[] = {
        {"kappa: 0.08, source-times: 1", 12},
        {"kappa: 0.08, source-times: [0, 1]", 12},
        {"kappa: 0.08, source-times: 1, axial: true", 12},
    };
    go_through("hadrons: {action: wilson, tolerance: 1e-5, sink-width: 1, stout-steps: 1, propagators: saved",
               saved, COUNT_OF(saved));
    go_through("hadrons: {action: wilson, tolerance: 1e-5", unsaved, COUNT_OF(unsaved));
}

static void the_pair_of_a_repeated_kappa_does_not_pass_for_that_kappa(void)
{
    static const struct stage stages[] = {
        {"all-pairs: true", 24}, {"all-pairs: false", 0}, {"all-pairs: true", 24}};
    go_through("hadrons: {action: wilson, kappa: [0.1, 0.1], momenta: [1, 0, 0], tolerance: 1e-4", stages,
               COUNT_OF(stages));
}

static void condensates_keep_their_hits(void)
{
    static const struct stage stages[] = {{"hits: 2", 4}, {"hits: 5", 6}, {"hits: 3", 0}};
    go_through("condensate: {action: naive, mass: [0.2, 0.5], deflate: 2", stages, COUNT_OF(stages));
}

static void low_mode_averages_keep_their_sources_and_channels(void)
{
    static const struct stage stages[] = {{"channels: pion5", 2},
                                          {"channels: pion5, source-times: [1, 0]", 2},
                                          {"channels: [G5-G5X, pion5], source-times: [1, 0]", 8},
                                          {"channels: G5-G5X, source-times: 1", 0}};
    go_through("lma: {action: naive, mass: [0.5, 1], deflate: 2, source: wall", stages, COUNT_OF(stages));
}

static void random_changes_end_as_a_fresh_run_does(void)
{
    static const char *const choices[][3] = {
        {"mass: 0.5", "mass: [0.5, 0.7]", "mass: [0.7, 0.5], twist: [[0, 0, 1], [0, 0, 0]]"},
        {"source-times: 3", "source-times: [0, 3]", "source-times: [3, 1]"},
        {"hits: 1", "hits: 2", "hits: 1, batch: 1"},
        {"channels: pion5", "channels: [G5-G5X, pion5]", "channels: [rhox, G5-G5X/pion5]"},
        {"momenta: [0, 0, 0]", "momenta: [[1, 0, 0], [0, 0, 0]]", "momenta: [1, 0, 0]"},
    };
    uint64_t state = 5;
    make_ensemble("4x4x4x4", 1);
    for (int round = 0; round < 6; round++) {
        const char *options = "action: naive, link-reals: 18, source: wall, source-seed: 9";
        for (size_t i = 0; i < COUNT_OF(choices); i++)
            options = test_format("%s, %s", options, choices[i][(int)((ref_random(&state) + 1) * 1.5)]);
        write_workflow(test_format("- {name: a, hadrons: {%s}}\n", options));
        run_workflow();
        check_as_fresh();
    }
}

#define WALLS(options)                                                                                       \
    "- {name: a, pion: {action: naive, mass: 0.5, source: wall, seed: $number, " options "}}\n"

static void the_dry_run_says_what_is_kept(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow(WALLS("source-times: [0, 1, 2]"));
    run_workflow();
    write_workflow(WALLS("source-times: [0, 1, 2, 3]"));
    CHECK_CONTAINS(lattask("run w.yaml --output out --dry-run").out,
                   "source_times goes from [0, 1, 2] to [0, 1, 2, 3]. Solves kept: 6, new: 2.");
    CHECK_CLOSE(number_at(lattask_json("run w.yaml --output out --dry-run"), "run/estimate/nodes/1/seconds"),
                number_at(lattask_json("run w.yaml --dry-run"), "run/estimate/nodes/1/seconds") / 4, 1e-12);
    CHECK(number_at(run_workflow(), "replaced/0/kept_solves") == 6);

    write_workflow(WALLS("source-times: [0, 1], tolerance: 1e-9"));
    CHECK(!json_object_get(member(run_workflow(), "replaced/0"), "kept_solves"));
    CHECK(solved_vectors("a") == 2);
}

/* A kill leaves the old result, the mark, and some of the new files. */
static void kills_and_lost_files_cost_only_their_own_solves(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(WALLS("propagators: saved, hits: 3"));
    run_workflow();
    const char *kept = list_files("saved/*hit[02].scidac");
    REQUIRE(shell("rm saved/*hit1.*").status == 0);
    run_workflow();
    CHECK(solved_vectors("a") == 1);
    write_workflow(WALLS("propagators: saved, hits: 40, batch: 1"));
    shell(RUN "--output out & until [ -e saved/*hit4.scidac ] || ! kill -0 $!; do :; done; "
              "kill -KILL $!; wait");
    run_workflow();
    CHECK(solved_vectors("a") == 37);
    CHECK_TEXT(list_files("saved/*hit[02].scidac"), kept);
    CHECK(json_array_size(member(stored_result(FIRST, "a"), "run/provenance/files")) == 40);
    check_as_fresh();
}

/* As release 0.1 would have stored it. */
static void forget_outcomes(void)
{
    json_t *result = stored_result(FIRST, "a");
    json_object_del(member(result, "run/provenance"), "solves");
    REQUIRE(json_dump_file(result, scratch_path("out/" FIRST "/a.json"), JSON_REAL_PRECISION(17)) == 0);
}

static void a_result_without_outcomes_is_kept_as_far_as_it_tells(void)
{
    static const struct {
        const char *quarks, *before, *after;
        int vectors;
    } cases[] = {
        {"naive, mass: 0.5", "[0, 1]", "[2, 1, 0]", 1},
        {"naive, mass: 0.5", "[0, 1]", "[1]", 1},
        {"wilson, kappa: 0.1", "[0]", "[1, 0]", 1},
        {"wilson, kappa: 0.1", "[0, 1]", "[0, 1, 2]", 3},
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
#define OLD_STEP "- {name: a, pion: {action: %s, source: wall, source-times: %s}}\n"
        write_workflow(test_format(OLD_STEP, cases[i].quarks, cases[i].before));
        run_workflow();
        forget_outcomes();
        write_workflow(test_format(OLD_STEP, cases[i].quarks, cases[i].after));
        run_workflow();
        CHECK(solved_vectors("a") == cases[i].vectors);
        check_as_fresh();
    }
}

TEST_SUITE(TEST(staggered_pions_keep_sources_hits_and_groups),
           TEST(a_lighter_mass_takes_the_modes_from_another),
           TEST(wilson_pions_keep_kappas_while_their_set_up_stays),
           TEST(staggered_hadrons_solve_only_the_variants_that_are_needed),
           TEST(staggered_hadrons_read_their_files_for_new_channels),
           TEST(wilson_hadrons_read_their_files_for_new_channels),
           TEST(the_pair_of_a_repeated_kappa_does_not_pass_for_that_kappa), TEST(condensates_keep_their_hits),
           TEST(low_mode_averages_keep_their_sources_and_channels),
           TEST(random_changes_end_as_a_fresh_run_does), TEST(the_dry_run_says_what_is_kept),
           TEST(kills_and_lost_files_cost_only_their_own_solves),
           TEST(a_result_without_outcomes_is_kept_as_far_as_it_tells))
