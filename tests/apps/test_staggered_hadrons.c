/* `hadrons` with staggered quarks: its JSON, its messages, and its place in a campaign. */
#include "tests/apps/campaign.h"

#include <math.h>

#define NAIVE SAMPLE " --action naive --mass 2 --tolerance 1e-6 "

static void pion5_is_the_pion(void)
{
    make_sample("4x4x4x4");
    const char *words =
        SAMPLE " --action hisq --mass 2,1 --naik-epsilon -0.2,0 --source wall --hits 2 --seed 5 "
               "--source-times 3,0";
    json_t *pion = lattask_json("pion %s", words), *all = lattask_json("hadrons %s --channels pion5", words);
    CHECK_TEXT(dump_at(all, "correlators/1/masses"), "[2.0,1.0]");
    CHECK(number_at(all, "correlators/1/naik_epsilons/0") == -0.2);
    CHECK(number_at(all, "solves/1/vectors") == 4 && number_at(all, "run/solving_seconds") > 0);
    for (int k = 0; k < 2 * 4 * 4; k++) {
        const int mass = k / 16, source = k / 4 % 4, t = k % 4;
        CHECK_CLOSE(number_at(all, test_format("correlators/%d/by_source/%d/%d", 2 * mass, source, t)) /
                        number_at(pion, test_format("correlators/%d/sources/%d/values/%d", mass, source, t)),
                    1, 1e-13);
    }
    CHECK_CLOSE(number_at(all, "correlators/2/effective_mass/0"),
                number_at(pion, "correlators/1/effective_mass/0"), 1e-12);
}

static const char *particles_at(json_t *report, int entry)
{
    json_t *found = member(report, test_format("correlators/%d", entry));
    const char *words = "";
    for (const char *const *key = (const char *const[]){"channel", "particle", "partner", "taste", NULL};
         *key; key++)
        words = test_format("%s %s", words, json_is_null(member(found, *key)) ? "-" : text_at(found, *key));
    return words;
}

static void channels_share_their_solves_and_name_their_particles(void)
{
    make_sample("4x4x4x4");
    json_t *all = lattask_json("hadrons " NAIVE "--channels nucleon,all-pions,pions,rhox,rhoz0,pion5/G5-G5X");
    CHECK(json_array_size(member(all, "correlators")) == 21 && number_at(all, "solves/0/vectors") == 24);
    CHECK_TEXT(particles_at(all, 0), " G5-G5 pion - G5");
    CHECK_TEXT(particles_at(all, 15), " G5T-G1 pion a0 G1");
    CHECK_TEXT(particles_at(all, 16), " pions a0 pion G1");
    CHECK_TEXT(particles_at(all, 17), " rhox rho b1 GX");
    CHECK_TEXT(particles_at(all, 18), " rhoz0 rho a1 GZT");
    CHECK_TEXT(particles_at(all, 19), " pion5/G5-G5X pion - -");
    CHECK_TEXT(particles_at(all, 20), " nucleon nucleon nucleon-minus -");
    CHECK_TEXT(dump_at(all, "correlators/20/masses"), "[2.0,2.0,2.0]");
    CHECK(!json_object_get(member(all, "correlators/0"), "by_source"));
}

/* A correlator of two operators may be odd in time, which no cosh describes. */
static void effective_masses_suit_moving_pions_and_mixed_channels(void)
{
    make_sample("4x4x4x8");
    json_t *all = lattask_json("hadrons " NAIVE "--channels pion5,pion5/G5T-G5 --momenta 0,0,0:1,0,0");
    CHECK_TEXT(particles_at(all, 0), " pion5 pion - G5");
    CHECK_TEXT(particles_at(all, 2), " pion5 pion a0 G5");
    CHECK_CLOSE(number_at(all, "correlators/1/effective_mass/1"),
                log(number_at(all, "correlators/1/values/1") / number_at(all, "correlators/1/values/3")) / 2,
                1e-12);
    const double mass = number_at(all, "correlators/2/effective_mass/1");
    CHECK_CLOSE(cosh(mass) / cosh(3 * mass) * number_at(all, "correlators/2/values/1") /
                    number_at(all, "correlators/2/values/3"),
                1, 1e-12);
}

static void a_corner_wall_wants_a_fixed_gauge(void)
{
    make_sample("4x4x4x4");
    const outcome rough = lattask("hadrons " NAIVE "--channels rhox --source corner-wall --momenta 1,0,0");
    CHECK(rough.status == 0);
    CHECK_CONTAINS(rough.err, "neither Coulomb nor Landau gauge");
    CHECK_CONTAINS(rough.err, "makes hadrons at rest");
    CHECK_CONTAINS(rough.out, "C(t) at momentum 1,0,0, masses 2,2");
    REQUIRE(lattask("fix " SAMPLE " --gauge coulomb --tolerance 1e-4 --output fixed.ildg").status == 0);
    CHECK_TEXT(lattask("hadrons fixed.ildg --action naive --mass 2 --channels rhox --source corner-wall").err,
               "");
}

static void a_step_takes_the_modes_of_another(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(
        "- {name: modes, eigen: {action: naive, count: 2, twist: [1, 0, 0]}}\n"
        "- {name: h, eigenvectors: modes, hadrons: {action: naive, mass: [1, 1], channels: [pion5, "
        "G5-G5X], twist: [[1, 0, 0], [0, 0, 0]]}}\n");
    run_workflow();
    json_t *deflated = stored_result(FIRST, "h");
    json_t *plain = lattask_json("hadrons e/" FIRST " --action naive --mass 1,1 --channels pion5,G5-G5X "
                                 "--twist 1,0,0:0,0,0");
    CHECK_TEXT(dump_at(deflated, "deflation/masses"), "[1.0]");
    CHECK_TEXT(dump_at(deflated, "correlators/3/twists"), "[[1.0,0.0,0.0],[0.0,0.0,0.0]]");
    CHECK(!json_object_get(member(deflated, "correlators/5"), "twists"));
    for (int i = 0; i < 6; i++) {
        const char *path = test_format("correlators/%d/values/1", i);
        CHECK_CLOSE(number_at(deflated, path), number_at(plain, path), 1e-10);
    }
}

static void wrong_usage_is_refused(void)
{
    static const char *const cases[][2] = {
        {"", "--channels is required"},
        {"--channels kaon", "'kaon' is neither a label"},
        {"--channels G6-G5", "the spin 'G6' is none of"},
        {"--channels pion5/G5-GXZ", "the taste 'GXZ' is none of"},
        {"--channels pion5,", "has an empty name"},
        {"--channels all-pions,G5-GT", "G5-GT is given twice"},
        {"--channels nucleon --source wall", "the nucleon needs --source point or corner-wall"},
        {"--channels pion5 --source wall --source-site 1,0,0",
         "applies only with --source point|corner-wall"},
        {"--channels pion5 --sink-width 1", "applies only with --action wilson|clover"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_REFUSED(lattask("hadrons " NAIVE "%s", cases[i][0]), 2, cases[i][1]);
    make_sample("4x4x4x4");
    CHECK_REFUSED(lattask("hadrons " NAIVE "--channels pion5 --source-site 0,4,0"), 2, "y = 4 is outside");
}

TEST_SUITE(TEST(pion5_is_the_pion), TEST(channels_share_their_solves_and_name_their_particles),
           TEST(effective_masses_suit_moving_pions_and_mixed_channels),
           TEST(a_corner_wall_wants_a_fixed_gauge), TEST(a_step_takes_the_modes_of_another),
           TEST(wrong_usage_is_refused))
