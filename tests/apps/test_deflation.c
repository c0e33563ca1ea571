/* `lattask pion` with --deflate and --eigenvectors. */
#include "tests/apps/campaign.h"

#include <math.h>

#define PION "pion e/" FIRST " "
#define EIGEN "eigen e/" FIRST " "

static void check_agreement(json_t *deflated, json_t *plain)
{
    for (size_t i = 0; i < json_array_size(member(plain, "correlators")); i++) {
        json_t *own = json_array_get(member(deflated, "correlators"), i);
        json_t *expected = member(json_array_get(member(plain, "correlators"), i), "values");
        CHECK(number_at(own, "true_residual") <= 1e-10);
        for (size_t t = 0; t < json_array_size(expected); t++) {
            const double value = json_real_value(json_array_get(expected, t));
            CHECK_CLOSE(number_at(own, test_format("values/%zu", t)), value, 1e-8 * fabs(value));
        }
    }
}

static void deflated_correlators_agree_and_take_fewer_iterations(void)
{
    static const char *const cases[] = {
        "--action hisq --mass 0.05,0.002",
        "--action asqtad --u0 0.9 --mass 0.002 --source wall --hits 2 --precision double",
        "--action naive --mass 0.002 --time-boundary periodic --precision half",
    };
    make_ensemble("4x4x4x4", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *plain = lattask_json(PION "%s", cases[i]);
        json_t *deflated = lattask_json(PION "%s --deflate 24", cases[i]);
        check_agreement(deflated, plain);
        const char *lightest =
            test_format("correlators/%zu/iterations", json_array_size(member(plain, "correlators")) - 1);
        CHECK(number_at(deflated, lightest) < 0.8 * number_at(plain, lightest));
        CHECK(number_at(deflated, "deflation/count") == 24 &&
              number_at(deflated, "deflation/converged_count") == 24);
        CHECK(json_object_size(deflated) == json_object_size(plain) + 1);
    }
}

static void saved_vectors_give_the_bits_of_found_ones_on_any_tiling(void)
{
    make_ensemble("4x4x4x8", 1);
    json_t *modes = lattask_json(EIGEN "--action naive --count 14 --output modes --tiles 1,3");
    json_t *found = lattask_json(PION "--action naive --mass 0.01 --deflate 14 --tiles 1,1");
    CHECK_TEXT(dump_at(found, "deflation/lowest"), dump_at(modes, "eigenvalues/0"));
    CHECK_TEXT(dump_at(found, "deflation/highest"), dump_at(modes, "eigenvalues/13"));
    CHECK_TEXT(dump_results(lattask_json(PION "--action naive --mass 0.01 --eigenvectors modes --tiles 2,2")),
               dump_results(found));
    CHECK_CONTAINS(lattask(PION "--action naive --mass 0.01,1 --eigenvectors modes").out,
                   test_format("14 modes from %.3g to %.3g, for mass 0.01, 1\n",
                               number_at(modes, "eigenvalues/0"), number_at(modes, "eigenvalues/13")));
}

#define THREE_EPSILONS PION "--action hisq --mass 0.9,0.02,0.01,0.5 --naik-epsilon -0.3,0,0,-0.1"

static void only_the_masses_of_the_modes_links_are_deflated(void)
{
    make_ensemble("4x4x4x4", 1);
    json_t *plain = lattask_json(THREE_EPSILONS), *found = lattask_json(THREE_EPSILONS " --deflate 4");
    check_agreement(found, plain);
    CHECK_TEXT(dump_at(found, "deflation/masses"), test_format("[%.17g,%.17g]", 0.02, 0.01));
    CHECK_TEXT(dump_at(found, "correlators/0"), dump_at(plain, "correlators/0"));
    CHECK_TEXT(dump_at(found, "correlators/3"), dump_at(plain, "correlators/3"));

    lattask_json(EIGEN "--action hisq --naik-epsilon -0.1 --count 4 --precision double --output modes");
    json_t *read = lattask_json(THREE_EPSILONS " --eigenvectors modes");
    check_agreement(read, plain);
    CHECK_TEXT(dump_at(read, "deflation/masses"), "[0.5]");
    CHECK_TEXT(dump_at(read, "correlators/2"), dump_at(plain, "correlators/2"));
    CHECK_TEXT(
        dump_at(lattask_json(
                    PION
                    "--action hisq --mass 1,2,3 --naik-epsilon -0.1,0,-0.100000000001 --eigenvectors modes"),
                "deflation/masses"),
        "[1.0,3.0]");
}

static void wrong_usage_is_refused(void)
{
    make_ensemble("4x4x4x4", 1);
    CHECK_REFUSED(lattask(PION "--action wilson --kappa 0.1 --deflate 4"), 2,
                  "--deflate applies only to staggered");
    CHECK_REFUSED(lattask(PION "--action clover --kappa 0.1 --eigenvectors x"), 2,
                  "--eigenvectors applies only to staggered");
    CHECK_REFUSED(lattask(PION "--action hisq --mass 1 --deflate 4 --eigenvectors x"), 2,
                  "exclude each other");
    CHECK_REFUSED(lattask(PION "--action hisq --mass 1 --deflate 4097"), 2, "from 1 to 4096");
    CHECK_REFUSED(lattask(PION "--action hisq --mass 1 --deflate 385"), 2, "have only 384");
}

/* A solve would leave a propagator. */
static void check_file_refused(const char *words, const char *part)
{
    CHECK_REFUSED(lattask("%s --propagators solved", words), 1, part);
    CHECK(!scratch_has("solved"));
}

static void other_vectors_are_refused_before_any_solve(void)
{
    make_ensemble("4x4x4x4", 2);
    make_sample("4x4x4x6");
    lattask_json(EIGEN "--action hisq --naik-epsilon -0.1 --count 2 --output modes");
    REQUIRE(shell("head -c -500 modes >short && cp modes damaged && printf xy | "
                  "dd of=damaged bs=1 seek=$(($(stat -c %%s modes) - 1500)) conv=notrunc")
                .status == 0);
#define RIGHT "--action hisq --mass 0.1,1 --naik-epsilon 0,-0.1 --eigenvectors "
    check_file_refused("pion e/" SECOND " " RIGHT "modes", "from " FIRST);
    check_file_refused("pion " SAMPLE " " RIGHT "modes", "are on 4x4x4x4, and the field is on 4x4x4x6");
    check_file_refused(PION RIGHT "modes --time-boundary periodic",
                       "needed for hisq with Naik epsilon 0, periodic");
    check_file_refused(PION "--action naive --mass 1 --eigenvectors modes",
                       "hisq with Naik epsilon -0.1, antiperiodic");
    check_file_refused(PION "--action hisq --mass 1,2 --naik-epsilon 0,-0.2 --eigenvectors modes",
                       "another operator");
    check_file_refused(PION RIGHT "damaged", "checksum");
    check_file_refused(PION RIGHT "short", "short: ");
    check_file_refused(PION RIGHT "missing", "missing: cannot open");
    check_file_refused(PION RIGHT "e/" SECOND, SECOND ": ");
}

TEST_SUITE(TEST(deflated_correlators_agree_and_take_fewer_iterations),
           TEST(saved_vectors_give_the_bits_of_found_ones_on_any_tiling),
           TEST(only_the_masses_of_the_modes_links_are_deflated), TEST(wrong_usage_is_refused),
           TEST(other_vectors_are_refused_before_any_solve))
