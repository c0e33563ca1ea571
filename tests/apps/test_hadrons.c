/* `pion` and `hadrons` with Wilson quarks: their JSON, their messages, and their place in a campaign. */
#include "tests/apps/campaign.h"

#include <math.h>

static void the_pion_of_both_commands_agrees(void)
{
    make_sample("4x4x4x8");
    const char *quarks = SAMPLE " --action clover --csw 1.4 --kappa 0.11,0.09 --source-times 1,6";
    json_t *pion = lattask_json("pion %s --propagators p", quarks),
           *all = lattask_json("hadrons %s --momenta 0,1,0,0,0,0", quarks);
    CHECK(number_at(pion, "correlators/1/kappa") == 0.09 && number_at(pion, "csw") == 1.4);
    CHECK(json_array_size(member(all, "correlators")) == (size_t)4 * LATTASK_CHANNELS);
    CHECK_TEXT(text_at(all, "correlators/69/channel"), "g5");
    CHECK_TEXT(dump_at(all, "correlators/69/momentum"), "[0,0,0]");
    for (int t = 0; t < 8; t++)
        CHECK_CLOSE(number_at(all, test_format("correlators/69/values/%d", t)) /
                        number_at(pion, test_format("correlators/1/values/%d", t)),
                    1, 1e-13);
    CHECK_CLOSE(number_at(all, "solves/1/pcac_mass"), number_at(pion, "correlators/1/pcac_mass"), 1e-13);
    CHECK(scratch_has("p/" SAMPLE ".k0.09.t6.scidac"));
    CHECK_CONTAINS(lattask("hadrons %s", quarks).out, "   t              g5            gtg5              gx");
    CHECK_TEXT(
        dump_at(lattask_json("pion " SAMPLE " --action clover --csw 0 --kappa 0.1 --no-reunitarize"),
                "correlators"),
        dump_at(lattask_json("pion " SAMPLE " --action wilson --kappa 0.1 --link-reals 18 --no-reunitarize"),
                "correlators"));
}

static void hadrons_reports_the_settings_that_it_used(void)
{
    make_sample("4x4x4x4");
    const char *words = "hadrons " SAMPLE " --action wilson --kappa 0.05 --tolerance 1e-4";
    json_t *point = lattask_json("%s", words),
           *smeared =
               lattask_json("%s --sink-width 1.1 --stout-steps 1 --stout-rho 0.05 --link-reals 18", words),
           *spelled = lattask_json(
               "%s --sink-width 1.1 --stout-steps 1 --stout-rho 0.05 --link-reals 18 --gaussian-steps 3",
               words);
    CHECK_TEXT(dump_at(point, "gaussian_steps"), "[0,0]");
    CHECK(number_at(point, "stout_steps") == 0 && !json_object_get(point, "stout_rho"));
    CHECK(number_at(point, "link_reals") == 12 && number_at(smeared, "link_reals") == 18);
    CHECK_TEXT(dump_at(smeared, "gaussian_steps"), "[0,3]");
    CHECK(number_at(smeared, "stout_steps") == 1 && number_at(smeared, "stout_rho") == 0.05);
    CHECK_TEXT(dump_results(spelled), dump_results(smeared));
}

#define HEAVY "hadrons " SAMPLE " --action wilson --tolerance 1e-6 --source-times 0,3 "

static void more_correlators_follow_the_usual_ones(void)
{
    enum { BASIC = 2 * LATTASK_CHANNELS, AXIAL = BASIC, MIXED = AXIAL + 1, EACH_SINK = BASIC + 16 + 3 };
    make_sample("4x4x4x4");
    json_t *point = lattask_json(HEAVY "--kappa 0.04,0.02");
    json_t *all =
        lattask_json(HEAVY "--kappa 0.04,0.02 --sink-width 0.7 --stout-steps 0 --point-sink --all-pairs "
                           "--axial --propagators p");
    REQUIRE(json_array_size(member(all, "correlators")) == (size_t)2 * EACH_SINK);
    for (int i = 0; i < BASIC; i++) {
        json_t *extra = member(all, test_format("correlators/%d", EACH_SINK + i));
        CHECK_TEXT(text_at(extra, "sink"), "point");
        json_object_del(extra, "sink");
        CHECK(json_equal(extra, member(point, test_format("correlators/%d", i))));
    }
    CHECK(number_at(all, "correlators/15/values/1") != number_at(point, "correlators/15/values/1"));
    json_t *mixed = member(all, test_format("correlators/%d", MIXED + LATTASK_PION));
    CHECK(number_at(mixed, "kappas/1") == 0.02 && !json_object_get(mixed, "kappa"));
    CHECK(number_at(mixed, "values/1") < number_at(all, "correlators/15/values/1") &&
          number_at(mixed, "values/1") > number_at(all, "correlators/33/values/1"));
    CHECK(scratch_has(text_at(all, "solves/1/files/1")) && scratch_has("p/" SAMPLE ".k0.02.t3.scidac"));

    json_t *axial = member(all, test_format("correlators/%d", EACH_SINK + AXIAL));
    double pcac_mass = 0;
    for (int source = 0; source < 2; source++)
        pcac_mass += (number_at(axial, test_format("by_source/%d/1", source)) -
                      number_at(axial, test_format("by_source/%d/3", source))) /
                     (8 * number_at(point, test_format("correlators/15/by_source/%d/2", source)));
    CHECK_TEXT(text_at(axial, "channel"), "axial");
    CHECK_CLOSE(pcac_mass / number_at(all, "solves/0/pcac_mass"), 1, 1e-12);
}

/* A twist of 2 on one quark is a whole momentum. */
static void a_pair_may_differ_in_twist_alone(void)
{
    make_sample("4x4x4x4");
    json_t *all = lattask_json("hadrons " SAMPLE " --action wilson --kappa 0.03,0.03 --twist 0,0,0:0,2,0 "
                               "--all-pairs --momenta 0,0,0:0,1,0");
    json_t *mixed = member(all, test_format("correlators/%d", 4 * LATTASK_CHANNELS + 1));
    CHECK_TEXT(dump_at(mixed, "twists"), "[[0.0,0.0,0.0],[0.0,2.0,0.0]]");
    CHECK(number_at(mixed, "kappa") == 0.03);
    CHECK_CLOSE(number_at(mixed, "values/1"), number_at(all, "correlators/19/values/1"), 1e-11);
}

static void a_kappa_may_repeat_as_a_mass_may(void)
{
    make_sample("4x4x4x4");
    json_t *pion = lattask_json("pion " SAMPLE " --action wilson --kappa 0.05,0.05 --source wall");
    CHECK_TEXT(dump_at(pion, "correlators/1"), dump_at(pion, "correlators/0"));
}

static void a_kappa_past_the_critical_one_is_named(void)
{
    make_sample("4x4x4x8");
    const outcome solved = lattask("pion " SAMPLE " --action wilson --kappa 0.24 --source wall");
    CHECK(solved.status == 0);
    CHECK_CONTAINS(solved.err, "past the critical value");
    const outcome cut =
        lattask("hadrons " SAMPLE " --action wilson --kappa 0.24 --max-iterations 100 --json");
    CHECK(cut.status == 1 && json_is_false(member(parse_output(cut), "solves/0/converged")));
    CHECK_CONTAINS(cut.err, "kappa 0.24 did not converge");
    CHECK_CONTAINS(cut.err, "past its critical value");
}

static void a_failure_names_its_likely_cause(void)
{
    make_sample("4x4x4x4");
    const char *pion = "pion " SAMPLE " --action wilson --kappa 0.1234567 --source wall";
    const outcome cut = lattask("%s --solver cg --max-iterations 2", pion);
    CHECK_CONTAINS(cut.err, "kappa 0.1234567 did not converge");
    CHECK_CONTAINS(cut.err, "--max-iterations 2\n");
    CHECK_CONTAINS(lattask("%s --tolerance 1e-17", pion).err, "double precision reaches no further");
    CHECK_REFUSED(lattask("hadrons " SAMPLE " --action wilson --kappa 0.1 --stout-steps 0 --source-width 30"),
                  1, "a source width of 30 leaves next to nothing");
}

static void wrong_usage_is_refused(void)
{
    static const char *const cases[][2] = {
        {"pion --action wilson", "--kappa is required"},
        {"pion --action wilson --kappa 0.1 --mass 0.1",
         "--mass applies only with --action naive|asqtad|hisq"},
        {"pion --action hisq --kappa 0.1 --mass 0.1", "--kappa applies only with --action wilson|clover"},
        {"pion --action wilson --kappa 0.1 --csw 1", "--csw applies only with --action clover"},
        {"pion --action wilson --kappa 0.1 --link-reals 13", "12 or 18"},
        {"hadrons --action wilson --kappa 0.3", "--kappa: 0.3 must be"},
        {"hadrons --action wilson --kappa 0.1 --link-reals 13", "12 or 18"},
        {"hadrons --action wilson --kappa 0.1 --momenta 1,0:0,1,0,0", "--momenta takes X,Y,Z"},
        {"hadrons --action wilson --kappa 0.1 --momenta 1,0,0,1", "--momenta takes X,Y,Z"},
        {"hadrons --action wilson --kappa 0.1 --momenta 1,0,0:1,0,0", "1,0,0 is given twice"},
        {"hadrons --action wilson --kappa 0.1 --all-pairs", "applies only with two kappas"},
        {"hadrons --action wilson --kappa 0.1 --point-sink", "applies only with a --sink-width"},
        {"hadrons --action wilson --kappa 0.1 --channels pion5", "applies only with --action naive"},
        {"hadrons --action wilson --kappa 0.1 --stout-steps 3", "applies only with a --source-width"},
        {"hadrons --action wilson --kappa 0.1 --sink-width 1 --stout-steps 0 --stout-rho 0.1",
         "--stout-steps above 0"},
        {"hadrons --action wilson --kappa 0.1 --sink-width 4 --gaussian-steps 20", "needs 24 at least"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_REFUSED(lattask("%s none", cases[i][0]), 2, cases[i][1]);
}

static void a_campaign_exports_and_plots_each_channel(void)
{
    make_ensemble("4x4x4x8", 2);
    write_workflow("- {name: h, hadrons: {action: wilson, kappa: 0.1, momenta: [1, 0, -1]}}\n"
                   "- {name: p, pion: {action: wilson, kappa: [0.1, 0.25], solver: cg, source: wall}}\n");
    run_workflow();
    const char *rows = shell("cat out/results.txt").out;
    json_t *nucleon = member(stored_result(SECOND, "h"), "correlators/16");
    CHECK_CONTAINS(rows, test_format("\nh/k0.1.nucleon.p1_0_-1 %.16e ", number_at(nucleon, "values/0")));
    CHECK_CONTAINS(rows,
                   test_format("\nh/k0.1.nucleon.p1_0_-1.im %.16e ", number_at(nucleon, "imaginary/0")));
    CHECK_CONTAINS(rows, "\np/k0.1 ");
    CHECK_CONTAINS(rows, test_format("\nh/k0.1.pcac_mass %.16e\n",
                                     number_at(stored_result(SECOND, "h"), "solves/0/pcac_mass")));
    CHECK_CONTAINS(rows, test_format("\np/k0.1.pcac_mass %.16e\n",
                                     number_at(stored_result(SECOND, "p"), "correlators/0/pcac_mass")));
    CHECK(shell("grep -q k0.25.pcac_mass out/results.h5").status == 0);
    json_t *steps = member(lattask_json("report out"), "steps"),
           *summary = member(steps, "0/lattices/0/correlators/16");
    CHECK_CLOSE(number_at(summary, "effective_mass/mean/1"),
                log(number_at(summary, "values/mean/1") / number_at(summary, "values/mean/2")), 1e-12);
    CHECK_TEXT(dump_at(steps, "0/lattices/0/doubts"), "[]");
    CHECK(json_array_size(member(steps, "1/lattices/0/doubts")) == 2);
    CHECK(number_at(steps, "1/lattices/0/doubts/1/kappa") == 0.25);
    CHECK_TEXT(shell("grep -c '<td>past it' out/report.html").out, "2\n");
    /* A plot for each of the 19 channels, and two for each of the 20 correlators' fits. */
    CHECK_TEXT(shell("grep -o '<svg' out/report.html | wc -l").out, "59\n");
}

TEST_SUITE(TEST(the_pion_of_both_commands_agrees), TEST(hadrons_reports_the_settings_that_it_used),
           TEST(more_correlators_follow_the_usual_ones), TEST(a_pair_may_differ_in_twist_alone),
           TEST(a_kappa_may_repeat_as_a_mass_may), TEST(a_kappa_past_the_critical_one_is_named),
           TEST(a_failure_names_its_likely_cause), TEST(wrong_usage_is_refused),
           TEST(a_campaign_exports_and_plots_each_channel))
