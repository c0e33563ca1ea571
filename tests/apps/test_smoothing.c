/* smear and flow. */
#include "tests/apps/command.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <string.h>

static const int DIMS[4] = {4, 4, 4, 6};

/* The members of that name in the history, with spaces between. */
static const char *column(json_t *report, const char *key)
{
    const char *text = "";
    for (size_t i = 0; i < json_array_size(member(report, "history")); i++)
        text = test_format("%s %g", text, number_at(report, test_format("history/%zu/%s", i, key)));
    return text + 1;
}

static json_t *last_entry(json_t *report)
{
    return member(report, test_format("history/%zu", json_array_size(member(report, "history")) - 1));
}

static void check_entry_is_of_file(json_t *entry, const char *file)
{
    static const char *const keys[] = {"plaq_spatial", "plaq_temporal", "link_trace",
                                       "E_clover",     "E_plaq",        "Q"};
    json_t *info = lattask_json("info %s --no-reunitarize", file);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        CHECK_CLOSE(number_at(entry, keys[i]), number_at(info, keys[i]), 0);
}

static void smear_passes_its_options_on(void)
{
    const size_t size = sizeof(lattask_smear_options);
    const struct {
        const char *words;
        lattask_smear_options options;
    } cases[] = {
        {"stout", LATTASK_SMEAR_OPTIONS(LATTASK_STOUT)},
        {"hyp", LATTASK_SMEAR_OPTIONS(LATTASK_HYP)},
        {"overimproved --rho 0.05 --epsilon -0.5", {size, LATTASK_OVERIMPROVED, 4, 0.05, .epsilon = -0.5}},
        {"ape --dims 3 --alpha 0.4 --project maxtrace",
         {size, LATTASK_APE, 3, 0, 0, {0.4}, .projection = LATTASK_MAX_TRACE}},
        {"hyp --dims 3 --alpha 0.5,0.2", {size, LATTASK_HYP, 3, .alpha = {0, 0.5, 0.2}}},
        {"hyp --alpha 0.7,0.5,0.2", {size, LATTASK_HYP, 4, .alpha = {0.7, 0.5, 0.2}}},
    };
    make_sample("4x4x4x6");
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *report = lattask_json("smear " SAMPLE " --steps 2 --method %s", cases[i].words);
        lattask_field *gauge = read_sample(on.lattice);
        REQUIRE_OK(lattask_smear(make_smoother(gauge), &cases[i].options, 2));
        CHECK_CLOSE(number_at(report, "history/2/Q"), measure(on, lattask_topology, gauge, 2)[1], 0);
    }
}

static void smear_measures_and_writes_along_the_way(void)
{
    make_sample("4x4x4x6");
    json_t *report = lattask_json("smear " SAMPLE " --method stout --steps 45 --every 20 --output out "
                                  "--output-every 20 --format nersc --five-loop --slices");
    CHECK_TEXT(column(report, "step"), "0 20 40 45");
    CHECK_TEXT(dump_at(report, "files"), "[\"out.step20\",\"out.step40\",\"out\"]");
    for (int i = 0; i < 3; i++)
        check_entry_is_of_file(member(report, test_format("history/%d", i + 1)),
                               text_at(report, test_format("files/%d", i)));
    double charge = 0;
    for (int t = 0; t < DIMS[3]; t++)
        charge += number_at(report, test_format("history/0/slices/Q_5loop/%d", t));
    CHECK_CLOSE(charge, number_at(report, "history/0/Q_5loop"), 1e-14);

    json_t *dense = lattask_json("smear " SAMPLE " --method stout --steps 45 --five-loop --slices");
    CHECK_TEXT(dump_at(dense, "history/40"), dump_at(report, "history/2"));
    CHECK_TEXT(column(lattask_json("smear " SAMPLE " --method ape --steps 0"), "step"), "0");
    CHECK_CONTAINS(lattask("smear " SAMPLE " --method stout --steps 20").out,
                   test_format("%.9f", number_at(report, "history/1/E_clover")));
}

/* A NERSC file ends with its links, of which each fourth is in time. */
static void smearing_in_space_writes_the_time_links_as_they_were(void)
{
    enum { LINK = 18 * sizeof(double), BYTES = 4 * 4 * 4 * 4 * 4 * LINK };
    static const char *const methods[] = {"stout", "overimproved", "ape", "hyp"};
    make_sample("4x4x4x4");
    lattask_json("convert " SAMPLE " before --format nersc");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        lattask_json("smear " SAMPLE " --method %s --dims 3 --steps 2 --output after --format nersc",
                     methods[i]);
        const outcome changed = shell("tail -c %d before >a; tail -c %d after | cmp -l a - | awk '{ print "
                                      "int(($1 - 1) / %d) %% 4 }' | sort -u",
                                      BYTES, BYTES, LINK);
        CHECK_THAT(strcmp(changed.out, "0\n1\n2\n") == 0, "%s changed the directions %s", methods[i],
                   changed.out);
    }
}

#define FLOW "flow " SAMPLE " --action wilson --reference 0.02 "

static void flow_ends_at_its_time(void)
{
    make_sample("4x4x4x6");
    json_t *report = lattask_json(FLOW "--dt 0.02 --time 0.09 --every 2 --output out");
    CHECK_TEXT(column(report, "t"), "0 0.04 0.08 0.09");
    check_entry_is_of_file(last_entry(report), "out");
    CHECK(json_is_null(json_object_get(report, "t0")));

    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = read_sample(on.lattice);
    lattask_smoother *smoother = make_smoother(gauge);
    REQUIRE_OK(lattask_flow(smoother, LATTASK_WILSON_FLOW, 0.02, 4));
    REQUIRE_OK(lattask_flow(smoother, LATTASK_WILSON_FLOW, 0.01, 1));
    CHECK_CLOSE(number_at(report, "history/3/Q"), measure(on, lattask_topology, gauge, 2)[1], 1e-14);

    CHECK_TEXT(column(lattask_json(FLOW "--dt 0.1 --time 0.3"), "step"), "0 1 2 3");
    CHECK_TEXT(column(lattask_json(FLOW "--time 0"), "t"), "0");
}

static void scales_do_not_depend_on_the_steps(void)
{
    make_sample("4x4x4x6");
    json_t *fixed = lattask_json(FLOW "--dt 0.01 --time 0.5");
    const double t0 = number_at(fixed, "t0"), w0 = number_at(fixed, "w0");
    const int before = (int)(t0 / 0.01);
    CHECK(number_at(fixed, test_format("history/%d/t2E", before)) < 0.02);
    CHECK(number_at(fixed, test_format("history/%d/t2E", before + 1)) > 0.02);
    CHECK_CLOSE(number_at(lattask_json(FLOW "--dt 0.01 --time 0.5 --every 50"), "t0"), t0, 0);
    CHECK_CONTAINS(lattask(FLOW "--dt 0.01 --time 0.5").out, test_format("%.8f", w0));

    json_t *adaptive = lattask_json(FLOW "--adaptive 1e-3 --time 0.5");
    CHECK(number_at(last_entry(adaptive), "t") == 0.5 && number_at(last_entry(adaptive), "step") < 25);
    CHECK_CLOSE(number_at(adaptive, "t0"), t0, 1e-3 * t0);
    CHECK_CLOSE(number_at(adaptive, "w0"), w0, 1e-3 * w0);

    for (int every = 1; every <= 100; every += 99) {
        json_t *stopped =
            lattask_json(FLOW "--dt 0.01 --time 50 --stop-at 0.02 --output out --every %d", every);
        CHECK(json_equal(last_entry(stopped), member(fixed, test_format("history/%d", before + 1))));
        check_entry_is_of_file(last_entry(stopped), "out");
        CHECK_CLOSE(number_at(stopped, "t0"), t0, 1e-5);
    }
}

static void unstable_steps_get_a_warning(void)
{
    static const struct {
        const char *words, *option;
    } cases[] = {
        {"smear " SAMPLE " --steps 1 --method stout --rho 0.125", NULL},
        {"smear " SAMPLE " --steps 1 --method stout --rho 0.13", "--rho"},
        {"smear " SAMPLE " --steps 1 --method stout --rho 0.13 --dims 3", NULL},
        {"smear " SAMPLE " --steps 1 --method overimproved --epsilon -1", "--epsilon"},
        {"smear " SAMPLE " --steps 1 --method ape --alpha 0.8", "--alpha"},
        {"flow " SAMPLE " --time 0.1 --action wilson --dt 0.1", NULL},
        {"flow " SAMPLE " --time 0.1 --action wilson --adaptive 0.5", "--adaptive"},
        {"flow " SAMPLE " --time 0.1 --action symanzik --dt 0.1", "--dt"},
    };
    make_sample("4x4x4x4");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome ran = lattask("%s", cases[i].words);
        CHECK(ran.status == 0 && !strstr(ran.err, "unstable") == !cases[i].option);
        if (cases[i].option)
            CHECK_CONTAINS(ran.err, cases[i].option);
    }
}

static void the_input_is_never_written_over(void)
{
    make_sample("4x4x4x4");
    REQUIRE(shell("cp " SAMPLE " out.step2").status == 0);
    CHECK_REFUSED(lattask(FLOW "--time 1 --output ./" SAMPLE), 1, "same file");
    CHECK_REFUSED(lattask(FLOW "--time 1 --output absent/out"), 1, "absent/out: cannot write");
    CHECK_REFUSED(lattask("smear out.step2 --method ape --steps 3 --output out --output-every 2"), 1,
                  "same file");
    /* Starting the runtime would refuse the scheduler, with status 2. */
    CHECK_REFUSED(lattask(FLOW "--time 1 --output /dev/null --scheduler none"), 1, "it is a device");
    CHECK_REFUSED(lattask(FLOW "--time 1 --output %0300d --scheduler none", 0), 1, "too long");
    CHECK(shell("cmp " SAMPLE " out.step2").status == 0);
}

static void hyp_in_space_has_two_alphas(void)
{
    const char *const words = "smear " SAMPLE " --method hyp --dims 3 --steps 1 --json";
    make_sample("4x4x4x4");
    const outcome two = lattask("%s --alpha 0.5,0.25", words),
                  three = lattask("%s --alpha 0.9,0.5,0.25", words);
    CHECK_TEXT(dump_at(report_of(two), "alpha"), "[0.5,0.25]");
    CHECK_TEXT(dump_results(report_of(three)), dump_results(report_of(two)));
    CHECK(!strstr(two.err, "warning"));
    CHECK_CONTAINS(three.err, "the first of three alphas is not used");
    CHECK_REFUSED(lattask("%s --alpha 0.5", words), 2, "takes two numbers");
    CHECK_REFUSED(lattask("%s --alpha 0.5,0.25 --dims 4", words), 2, "takes three numbers");
}

TEST_SUITE(TEST(hyp_in_space_has_two_alphas), TEST(smear_passes_its_options_on),
           TEST(smear_measures_and_writes_along_the_way),
           TEST(smearing_in_space_writes_the_time_links_as_they_were), TEST(flow_ends_at_its_time),
           TEST(scales_do_not_depend_on_the_steps), TEST(unstable_steps_get_a_warning),
           TEST(the_input_is_never_written_over))
