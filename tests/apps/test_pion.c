/* pion: that each option reaches the library, and what is printed. */
#include "tests/apps/command.h"
#include "tests/support/fixtures.h"

#include <string.h>

enum { SLICES = 6 };

static void options_reach_the_library(void)
{
    static const struct {
        const char *words;
        double u0, naik_epsilon, tolerance;
        lattask_action action;
        lattask_boundary boundary;
        lattask_precision precision;
    } cases[] = {
        {"naive --precision double", 1, 0, 1e-10, LATTASK_NAIVE, LATTASK_ANTIPERIODIC, LATTASK_DOUBLE},
        {"asqtad --tolerance 1e-6", 1, 0, 1e-6, LATTASK_ASQTAD, LATTASK_ANTIPERIODIC, LATTASK_SINGLE},
        {"asqtad --u0 0.86 --time-boundary periodic --precision half", 0.86, 0, 1e-10, LATTASK_ASQTAD,
         LATTASK_PERIODIC, LATTASK_HALF},
        {"hisq", 1, 0, 1e-10, LATTASK_HISQ, LATTASK_ANTIPERIODIC, LATTASK_SINGLE},
        {"hisq --naik-epsilon -0.2 --precision single", 1, -0.2, 1e-10, LATTASK_HISQ, LATTASK_ANTIPERIODIC,
         LATTASK_SINGLE},
    };
    make_sample("4x4x4x6");
    json_t *reports[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        reports[i] = lattask_json("pion " SAMPLE " --mass 0.3 --action %s", cases[i].words);

    lattask_field *gauge =
        read_sample(make_setting((const int[]){4, 4, 4, SLICES}, 1, 1, LATTASK_DOUBLE).lattice);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("%s", cases[i].words);
        lattask_links_options quarks = action_options(cases[i].action);
        quarks.u0 = cases[i].u0;
        quarks.naik_epsilon = cases[i].naik_epsilon;
        quarks.time_boundary = cases[i].boundary;
        lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
        solver.tolerance = cases[i].tolerance;
        solver.precision = cases[i].precision;
        double expected[SLICES];
        lattask_solve_report solved;
        REQUIRE_OK(lattask_pion(make_links(gauge, quarks), 0.3, &solver, expected, &solved));

        json_t *correlator = member(reports[i], "correlators/0");
        CHECK(json_array_size(member(correlator, "values")) == SLICES);
        for (int t = 0; t < SLICES; t++)
            CHECK_CLOSE(number_at(correlator, test_format("values/%d", t)), expected[t], 0);
        CHECK_CLOSE(number_at(correlator, "true_residual"), solved.true_residual, 0);
        CHECK_CLOSE(number_at(correlator, "relative_residual"), solved.relative_residual, 0);
        CHECK(number_at(correlator, "iterations") == solved.iterations);
        CHECK(json_is_true(member(correlator, "converged")));
    }
}

static void masses_keep_their_order_and_their_bits(void)
{
    make_sample("4x4x4x6");
    json_t *three = lattask_json("pion " SAMPLE " --action hisq --mass 0.5,0.2,0.5");
    json_t *one = lattask_json("pion " SAMPLE " --action hisq --mass 0.2");
    CHECK(json_array_size(member(three, "correlators")) == 3);
    CHECK(number_at(three, "correlators/0/mass") == 0.5 && number_at(three, "correlators/1/mass") == 0.2);
    CHECK_TEXT(dump_at(three, "correlators/1"), dump_at(one, "correlators/0"));
    CHECK_TEXT(dump_at(three, "correlators/2"), dump_at(three, "correlators/0"));

    const outcome table = lattask("pion " SAMPLE " --action hisq --mass 0.5,0.2");
    CHECK(table.status == 0);
    CHECK_CONTAINS(table.out, "mass 0.2: converged");
    for (int t = 0; t < SLICES; t++)
        CHECK_CONTAINS(table.out, test_format("%d  %.12e\n", t,
                                              number_at(one, test_format("correlators/0/values/%d", t))));
}

static void too_few_iterations_still_print(void)
{
    make_sample("4x4x4x6");
    const outcome ran = lattask("pion " SAMPLE " --action hisq --mass 0.01,100 --max-iterations 10 --json");
    CHECK(ran.status == 1);
    CHECK_CONTAINS(ran.err, "mass 0.01 did not converge");
    json_t *report = parse_output(ran);
    CHECK(json_is_false(member(report, "correlators/0/converged")));
    CHECK(number_at(report, "correlators/0/iterations") == 10);
    CHECK(number_at(report, "correlators/0/true_residual") > 1e-10);
    CHECK(json_is_true(member(report, "correlators/1/converged")));

    const outcome table = lattask("pion " SAMPLE " --action hisq --mass 0.01 --max-iterations 10");
    CHECK(table.status == 1);
    CHECK_CONTAINS(table.out, "NOT CONVERGED");
}

static void an_unreachable_tolerance_is_not_converged(void)
{
    make_sample("4x4x4x4");
    const outcome ran = lattask("pion " SAMPLE " --action naive --mass 0.5 --tolerance 1e-30 --json");
    CHECK(ran.status == 1);
    json_t *report = parse_output(ran);
    CHECK(json_is_false(member(report, "correlators/0/converged")));
    const double residual = number_at(report, "correlators/0/true_residual");
    CHECK(residual > 1e-30 && residual < 1e-13);
}

static void a_heavy_quark_is_warned_of_and_mended(void)
{
    make_sample("4x4x4x48");
    const outcome plain = lattask("pion " SAMPLE " --action hisq --mass 0.8 --json");
    CHECK_CONTAINS(plain.err, "mass 0.8: ");
    CHECK_CONTAINS(plain.err, "--relative-tolerance");
    CHECK(number_at(report_of(plain), "relative_tolerance") == 0);
    CHECK(number_at(report_of(plain), "correlators/0/relative_residual") > 1e-3);

    const outcome mended =
        lattask("pion " SAMPLE " --action hisq --mass 0.8 --relative-tolerance 1e-6 --json");
    CHECK(!strstr(mended.err, "--relative-tolerance"));
    CHECK(number_at(report_of(mended), "relative_tolerance") == 1e-6);
    CHECK(number_at(report_of(mended), "correlators/0/relative_residual") <= 1e-6);
}

/* The limits are megabytes per node: too few, about as many as the links need, and plenty. */
static void tight_memory_gives_the_answer_or_a_message(void)
{
    const int limits[] = {8, 13, 14, 32};
    make_sample("8x8x8x8");
    const char *words = "pion " SAMPLE " --action hisq --mass 2 --devices cpu";
    const char *expected = dump_results(lattask_json("%s", words));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const outcome ran = shell(
            TWO_MEMORY_NODES " STARPU_LIMIT_CPU_NUMA_MEM=%d timeout 60 \"$0\" %s --json", limits[i], words);
        if (i > 0 && (ran.status == 0 || i + 1 == COUNT_OF(limits)))
            CHECK_TEXT(dump_results(report_of(ran)), expected);
        else
            CHECK_REFUSED(ran, 1, "out of host memory");
    }
}

TEST_SUITE(TEST(options_reach_the_library), TEST(masses_keep_their_order_and_their_bits),
           TEST(too_few_iterations_still_print), TEST(an_unreachable_tolerance_is_not_converged),
           TEST(a_heavy_quark_is_warned_of_and_mended), TEST(tight_memory_gives_the_answer_or_a_message))
