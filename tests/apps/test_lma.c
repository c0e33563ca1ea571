/* `lattask lma`, as a command and as a step. */
#include "tests/apps/campaign.h"

#include <math.h>

#define QUARKS " e/" FIRST " --action hisq --mass 1,2 --channels pion5,G5-G5X "

enum { EXTENT = 4 };

static double value_of(json_t *report, int entry, const char *key, int t)
{
    return number_at(report, test_format("correlators/%d/%s/%d", entry, key, t));
}

static void every_mode_gives_the_mean_over_all_sites(void)
{
    enum { SLICE = 64, CHANNELS = 2 };
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: at$x$y$z, scan: {x: [0, 1, 2, 3], y: [0, 1, 2, 3], z: [0, 1, 2, 3]}, hadrons: "
                   "{action: hisq, mass: 4, channels: [rhox, G5-G5X], source-site: [$x, $y, $z], "
                   "source-times: [0, 1, 2, 3], tolerance: 1e-12, precision: double}}\n");
    run_workflow();
    double exact[CHANNELS * EXTENT] = {0};
    for (int site = 0; site < SLICE; site++) {
        json_t *there = stored_result(FIRST, test_format("at%d%d%d", site / 16, site / 4 % 4, site % 4));
        for (int k = 0; k < CHANNELS * EXTENT; k++)
            exact[k] += value_of(there, k / EXTENT, "values", k % EXTENT) / SLICE;
    }
    lattask_json("eigen e/" FIRST " --action hisq --count 384 --precision double --output all");
    json_t *averaged = lattask_json("lma e/" FIRST " --action hisq --mass 4 --channels rhox,G5-G5X "
                                    "--eigenvectors all --source-site 1,2,3 --tolerance 1e-12");
    for (int k = 0; k < CHANNELS * EXTENT; k++) {
        CHECK(fabs(exact[k]) > 1e-9);
        CHECK_CLOSE(value_of(averaged, k / EXTENT, "low", k % EXTENT), exact[k], 1e-13);
        CHECK_CLOSE(value_of(averaged, k / EXTENT, "correction", k % EXTENT), 0, 1e-13);
        CHECK_CLOSE(value_of(averaged, k / EXTENT, "imaginary_correction", k % EXTENT), 0, 1e-13);
    }
}

static void a_step_shares_modes_and_propagators_and_gives_the_commands_bits(void)
{
    make_ensemble("4x4x4x4", 1);
    check_planned_memory("- {name: modes, eigen: {action: hisq, count: 14}}\n"
                         "- {name: a, eigenvectors: modes, lma: &q {action: hisq, mass: [1, 2], "
                         "channels: [pion5, G5-G5X], source-times: [0, 3]}}\n"
                         "- {name: b, eigenvectors: modes, hadrons: *q}\n"
                         "- {name: c, eigenvectors: modes, propagators: b, lma: *q}\n");
    json_t *report = lattask_json("lma" QUARKS "--source-times 0,3 --deflate 14 --batch 3 --tiles 2,2");
    CHECK_TEXT(dump_results(stored_result(FIRST, "a")), dump_results(report));
    CHECK_TEXT(dump_results(stored_result(FIRST, "c")), dump_results(report));
    CHECK(number_at(stored_result(FIRST, "c"), "run/solved_vectors") == 0);
    CHECK(fabs(value_of(report, 0, "low", 1)) > 0 && fabs(value_of(report, 0, "correction", 1)) > 0);
    const char *exported = shell("cat out/results.txt").out;
    CHECK_CONTAINS(exported, "m1+m2.G5-G5X.p0_0_0.low");
    CHECK_CONTAINS(exported, "m1.pion5.p0_0_0.correction");

    const outcome cut_short = lattask("lma" QUARKS "--deflate 1 --max-iterations 2");
    CHECK(cut_short.status == 1);
    CHECK_CONTAINS(cut_short.err, "mass 1 did not converge");
    CHECK_CONTAINS(cut_short.out, "its low modes' part at momentum 0,0,0, masses 1,2");
}

static void what_cannot_be_averaged_is_refused(void)
{
    make_ensemble("4x4x4x4", 2);
    lattask_json("eigen e/" SECOND " --action hisq --count 1 --output other");
    CHECK_REFUSED(lattask("lma" QUARKS), 2, "lma needs low modes");
    CHECK_REFUSED(lattask("lma" QUARKS "--deflate 1 --source corner-wall"), 2, "corner-wall");
    CHECK_REFUSED(lattask("lma e/" FIRST " --action hisq --mass 1 --channels nucleon --deflate 1"), 2,
                  "only mesons");
    CHECK_REFUSED(lattask("lma" QUARKS "--eigenvectors other"), 1, "another");
    CHECK_REFUSED(lattask("lma" QUARKS "--eigenvectors other --naik-epsilon -0.1"), 1, "another operator");
    write_workflow("- {name: a, lma: {action: hisq, mass: 1, channels: pion5}}\n");
    CHECK_REFUSED(lattask("run w.yaml --output out"), 1, "`eigenvectors: STEP`");
}

TEST_SUITE(TEST(every_mode_gives_the_mean_over_all_sites),
           TEST(a_step_shares_modes_and_propagators_and_gives_the_commands_bits),
           TEST(what_cannot_be_averaged_is_refused))
