/* `lattask eigen`: its values, its choice of precision, its failures and its file. */
#include "tests/apps/campaign.h"
#include "tests/support/fixtures.h"

#include <string.h>

#define EIGEN "eigen " SAMPLE " "

static double value_at(json_t *report, const char *list, int i)
{
    return number_at(report, test_format("%s/%d", list, i));
}

/* Naive quarks on unit links have 4 times the sum of sin^2 p. On 4^4 only the time's antiperiodic momenta add
 * to the lowest, which has 3 colours of 8 spatial and 4 temporal momenta, and half of those on the even
 * sites. */
static void the_free_field_has_its_multiplicities(void)
{
    enum { LOWEST = 3 * 8 * 4 / 2 };
    lattask_json("generate --lattice 4x4x4x4 --beta 6 --count 1 --seed 1 --thermalization 0 --output .");
    json_t *report = lattask_json(EIGEN "--action naive --count %d --tolerance 1e-9", LOWEST + 2);
    REQUIRE(json_array_size(member(report, "eigenvalues")) == LOWEST + 2);
    for (int i = 0; i < LOWEST + 2; i++)
        CHECK_CLOSE(value_at(report, "eigenvalues", i), i < LOWEST ? 2 : 6, 1e-9);
    CHECK_CLOSE(
        value_at(lattask_json(EIGEN "--action naive --count 1 --time-boundary periodic"), "eigenvalues", 0),
        0, 1e-5);
}

static void every_option_of_the_links_reaches_the_library(void)
{
    static const struct {
        const char *words;
        lattask_staggered_options links;
    } cases[] = {
        {"--action hisq --naik-epsilon -0.2",
         {.action = LATTASK_HISQ, .u0 = 1, .naik_epsilon = -0.2, .link_reals = 13}},
        {"--action asqtad --u0 0.9 --time-boundary periodic --link-reals 18",
         {.action = LATTASK_ASQTAD, .time_boundary = LATTASK_PERIODIC, .u0 = 0.9, .link_reals = 18}},
    };
    make_sample("4x4x4x4");
    lattask_field *gauge = read_sample(make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE).lattice);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *report = lattask_json(EIGEN "--count 3 %s", cases[i].words);
        lattask_staggered_options options = cases[i].links;
        options.size = sizeof options;
        lattask_staggered *links = NULL;
        lattask_operator *squared = NULL;
        lattask_eigenpairs *pairs = NULL;
        REQUIRE_OK(lattask_staggered_create(gauge, &options, &links));
        REQUIRE_OK(lattask_staggered_operator(links, 0, LATTASK_EVEN, &squared));
        REQUIRE_OK(
            lattask_eigensolve(squared, 3, &(const lattask_eigen_options)LATTASK_EIGEN_OPTIONS, &pairs));
        const lattask_eigen_info *found = lattask_eigenpairs_describe(pairs);
        for (int k = 0; k < 3; k++)
            CHECK(value_at(report, "eigenvalues", k) == found->values[k] &&
                  value_at(report, "residuals", k) == found->residuals[k]);
        CHECK(number_at(report, "tolerance") == found->tolerance &&
              number_at(report, "upper_bound") == found->largest);
        CHECK(number_at(report, "products") == (double)found->products);
        CHECK(json_is_true(member(report, "converged")) && number_at(report, "converged_count") == 3);
        lattask_eigenpairs_free(pairs);
        lattask_operator_free(squared);
        lattask_staggered_free(links);
    }
}

static void the_tolerance_chooses_the_precision(void)
{
    make_sample("4x4x4x4");
    json_t *rough = lattask_json(EIGEN "--action hisq --count 4 --tolerance 5e-6");
    json_t *exact = lattask_json(EIGEN "--action hisq --count 4 --tolerance 1e-10");
    CHECK_TEXT(text_at(rough, "precision"), "single");
    CHECK_TEXT(text_at(exact, "precision"), "double");
    for (int i = 0; i < 4; i++) {
        CHECK(value_at(rough, "residuals", i) <= 5e-6 && value_at(exact, "residuals", i) <= 1e-10);
        CHECK_CLOSE(value_at(rough, "eigenvalues", i), value_at(exact, "eigenvalues", i), 5e-6);
    }
    CHECK_REFUSED(lattask(EIGEN "--action hisq --count 4 --tolerance 1e-6 --precision single"), 2,
                  "single precision reaches no further than 5e-06; --precision double does");
}

static void the_table_has_the_values(void)
{
    make_sample("4x4x4x4");
    const outcome ran = lattask(EIGEN "--action hisq --naik-epsilon -0.1 --count 2 --output modes");
    json_t *report = lattask_json(EIGEN "--action hisq --naik-epsilon -0.1 --count 2");
    CHECK(ran.status == 0);
    CHECK_CONTAINS(ran.out, "hisq, Naik epsilon -0.1, antiperiodic in time\n");
    CHECK_CONTAINS(ran.out, " 2 of 2, to ");
    CHECK_CONTAINS(ran.out, " modes\n");
    CHECK_CONTAINS(ran.out, test_format("\n   1   %.12e  %.2e\n", value_at(report, "eigenvalues", 1),
                                        value_at(report, "residuals", 1)));
}

static void pairs_that_fall_short_are_printed_and_saved_and_fail(void)
{
    make_sample("4x4x4x4");
#define HOPELESS EIGEN "--action naive --count 2 --tolerance 1e-20 --max-restarts 2"
    const outcome ran = lattask(HOPELESS " --output modes --json");
    json_t *report = parse_output(ran);
    CHECK(ran.status == 1 && json_is_false(member(report, "converged")) &&
          number_at(report, "converged_count") == 0);
    CHECK(value_at(report, "residuals", 1) > 1e-20);
    CHECK_CONTAINS(ran.err, "only 0 of 2 eigenpairs converged");
    CHECK_CONTAINS(lattask(HOPELESS).out, "ONLY 0 of 2");

    const outcome deflated = lattask("pion " SAMPLE " --action naive --mass 0.1 --eigenvectors modes");
    CHECK(deflated.status == 0);
    CHECK_CONTAINS(deflated.err, "only 0 of the 2 eigenpairs converged");
}

static void counts_that_cannot_fit_are_refused(void)
{
    make_sample("4x4x4x4");
    CHECK_REFUSED(lattask(EIGEN "--action naive"), 2, "--count is required");
    CHECK_REFUSED(lattask(EIGEN "--action naive --count 0"), 2, "from 1 to 4096");
    CHECK_REFUSED(lattask(EIGEN "--action naive --count 4097"), 2, "from 1 to 4096");
    CHECK_REFUSED(lattask(EIGEN "--action naive --count 385"), 2, "the even sites of 4x4x4x4 have only 384");
    CHECK_REFUSED(lattask(EIGEN "--action wilson --count 1"), 2, "takes naive|asqtad|hisq");
    CHECK_REFUSED(lattask(EIGEN "--action hisq --count 1 --naik-epsilon 0,1"), 2, "is not a number");
}

/* The file has a header and a hole, and is never read. */
static void a_count_beyond_the_memory_is_refused_before_reading(void)
{
    write_text("large",
               "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE\nFLOATING_POINT = IEEE32BIG\nDIMENSION_1 = 64\n"
               "DIMENSION_2 = 64\nDIMENSION_3 = 64\nDIMENSION_4 = 128\nCHECKSUM = 0\nPLAQUETTE = "
               "1\nLINK_TRACE = 1\nEND_HEADER\n");
    REQUIRE(shell("truncate -s +$((64 * 64 * 64 * 128 * 192)) large").status == 0);
    CHECK_REFUSED(lattask("eigen large --action naive --count 4096 --precision double"), 1,
                  "memory: the job needs about");
    CHECK_REFUSED(lattask("pion large --action naive --mass 1 --deflate 4096"), 1,
                  "memory: the job needs about");
}

static void the_file_says_what_it_is_and_replaces_nothing_unasked(void)
{
    make_sample("4x4x4x4");
#define SAVE EIGEN "--action asqtad --u0 0.9 --count 2 --output "
    const outcome ran = lattask(SAVE "modes.nersc --json");
    CHECK_TEXT(text_at(report_of(ran), "file"), "modes.nersc");
    CHECK(!strstr(ran.err, "warning"));
    lattask_eigen_header header = {.size = sizeof header};
    REQUIRE_OK(lattask_eigenpairs_inspect(scratch_path("modes.nersc"), &header));
    CHECK(header.count == 2 && header.precision == LATTASK_SINGLE);
    CHECK_TEXT(header.info,
               test_format("-D^2 of staggered quarks: asqtad with u0 0.9, antiperiodic in time; a field with "
                           "the plaquette %.12g, from " SAMPLE,
                           mean_plaquette(lattask_json("info " SAMPLE))));

    const char *before = list_files("modes.nersc " SAMPLE);
    CHECK_REFUSED(lattask(SAVE "modes.nersc"), 1, "modes.nersc exists (--overwrite replaces it)");
    CHECK_REFUSED(lattask("convert " SAMPLE " modes.nersc"), 1, "is another kind of file");
    CHECK_REFUSED(lattask(SAVE SAMPLE " --overwrite"), 1, "the same file as the input");
    CHECK_REFUSED(lattask(SAVE "nowhere/modes"), 1, "nowhere/modes");
    CHECK_TEXT(list_files("modes.nersc " SAMPLE), before);
    lattask_json(SAVE "modes.nersc --overwrite --precision double");
    REQUIRE_OK(lattask_eigenpairs_inspect(scratch_path("modes.nersc"), &header));
    CHECK(header.precision == LATTASK_DOUBLE);
}

TEST_SUITE(TEST(the_free_field_has_its_multiplicities), TEST(every_option_of_the_links_reaches_the_library),
           TEST(the_tolerance_chooses_the_precision), TEST(the_table_has_the_values),
           TEST(pairs_that_fall_short_are_printed_and_saved_and_fail),
           TEST(counts_that_cannot_fit_are_refused),
           TEST(a_count_beyond_the_memory_is_refused_before_reading),
           TEST(the_file_says_what_it_is_and_replaces_nothing_unasked))
