/* pion: that each option reaches the library, and what is printed. */
#include "tests/apps/command.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLICES = 6 };

static void options_reach_the_library(void)
{
    static const struct {
        const char *words;
        double u0, naik_epsilon, tolerance;
        lattask_staggered_action action;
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
        lattask_staggered_options quarks = action_options(cases[i].action);
        quarks.u0 = cases[i].u0;
        quarks.naik_epsilon = cases[i].naik_epsilon;
        quarks.link_reals = cases[i].action == LATTASK_HISQ ? 13 : 12;
        quarks.time_boundary = cases[i].boundary;
        lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
        solver.tolerance = cases[i].tolerance;
        solver.precision = cases[i].precision;
        double expected[SLICES];
        lattask_solve_report solved;
        REQUIRE_OK(lattask_staggered_pion(make_links(gauge, quarks), 1, &(double){0.3}, NULL, &solver,
                                          expected, &solved));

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

static void masses_keep_their_order(void)
{
    make_sample("4x4x4x6");
    json_t *three = lattask_json("pion " SAMPLE " --action hisq --mass 0.5,0.2,0.5");
    json_t *one = lattask_json("pion " SAMPLE " --action hisq --mass 0.2");
    CHECK(json_array_size(member(three, "correlators")) == 3);
    CHECK(number_at(three, "correlators/0/mass") == 0.5 && number_at(three, "correlators/1/mass") == 0.2);
    CHECK_TEXT(dump_at(three, "correlators/2"), dump_at(three, "correlators/0"));

    const outcome table = lattask("pion " SAMPLE " --action hisq --mass 0.5,0.2");
    CHECK(table.status == 0);
    CHECK_CONTAINS(table.out, "mass 0.2: converged");
    double values[SLICES];
    for (int t = 0; t < SLICES; t++)
        values[t] = number_at(three, test_format("correlators/1/values/%d", t));
    CHECK(lattask_effective_mass(values, SLICES, 1) > 0);
    for (int t = 0; t < SLICES; t++) {
        const double mass = lattask_effective_mass(values, SLICES, t);
        CHECK_CLOSE(values[t] / number_at(one, test_format("correlators/0/values/%d", t)), 1, 1e-9);
        json_t *shown = member(three, test_format("correlators/1/effective_mass/%d", t));
        CHECK(isnan(mass) ? json_is_null(shown) : json_real_value(shown) == mass);
        CHECK_CONTAINS(table.out, test_format("%d  %.12e  %s\n", t, values[t],
                                              isnan(mass) ? "-" : test_format("%.6f", mass)));
    }
}

static void each_mass_has_its_naik_epsilon(void)
{
    make_sample("4x4x4x6");
    json_t *mixed = lattask_json("pion " SAMPLE " --action hisq --mass 0.3,0.6,0.2 --naik-epsilon 0,-0.2,0");
    json_t *light = lattask_json("pion " SAMPLE " --action hisq --mass 0.3,0.2");
    json_t *charm = lattask_json("pion " SAMPLE " --action hisq --mass 0.6 --naik-epsilon -0.2");
    CHECK(number_at(mixed, "correlators/1/naik_epsilon") == -0.2);
    CHECK_TEXT(dump_at(mixed, "correlators/0"), dump_at(light, "correlators/0"));
    CHECK_TEXT(dump_at(mixed, "correlators/1"), dump_at(charm, "correlators/0"));
    CHECK_TEXT(dump_at(mixed, "correlators/2"), dump_at(light, "correlators/1"));
}

static void links_are_compressed_only_where_that_loses_nothing(void)
{
    make_sample("4x4x4x6");
    REQUIRE(lattask("convert " SAMPLE " narrow --bits 32").status == 0);
    const char *const words = "pion narrow --action asqtad --mass 0.5";
    json_t *fewest = lattask_json("%s", words), *full = lattask_json("%s --link-reals 18", words);
    CHECK(number_at(fewest, "link_reals") == 12 && number_at(full, "link_reals") == 18);
    CHECK_CLOSE(number_at(fewest, "correlators/0/values/3") / number_at(full, "correlators/0/values/3"), 1,
                1e-9);
    CHECK(number_at(lattask_json("%s --no-reunitarize", words), "link_reals") == 18);
    CHECK_REFUSED(lattask("%s --no-reunitarize --link-reals 12", words), 1, "cannot compress");
}

#define WALLS                                                                                                \
    "pion " SAMPLE                                                                                           \
    " --action hisq --mass 0.3,0.6 --naik-epsilon 0,-0.2 --source wall --source-times 4,1 --hits 2 --seed 7"

static void saved_propagators_solve_their_sources_and_give_the_correlators(void)
{
    make_sample("4x4x4x6");
    json_t *report = lattask_json(WALLS " --propagators 'new folder/q' --batch 3");
    CHECK_TEXT(text_at(report, "correlators/1/sources/3/file"),
               "new folder/q/" SAMPLE ".m0.6.eps-0.2.t1.hit1.scidac");
    CHECK_TEXT(shell("ls 'new folder/q' | wc -l").out, "8\n");

    const setting on = make_setting((const int[]){4, 4, 4, SLICES}, 1, 1, LATTASK_DOUBLE);
    lattask_staggered_options quarks = action_options(LATTASK_HISQ);
    quarks.naik_epsilon = -0.2;
    const ref_links links = ref_make_links(download(read_sample(on.lattice), 0), quarks);
    double mean = 0;
    for (int i = 0; i < 4; i++) {
        json_t *source = member(report, test_format("correlators/1/sources/%d", i));
        const int time = i < 2 ? 4 : 1;
        CHECK(number_at(source, "time") == time && number_at(source, "hit") == i % 2);
        lattask_field *wall = make_vector(on, LATTASK_BOTH, 1);
        REQUIRE_OK(lattask_wall_source(wall, time, 7, (uint32_t)i % 2));
        const lattask_propagator read = read_propagator(on, scratch_path(text_at(source, "file")));
        const ref_field x = download(read.solution, 1), b = download(read.source, 1);
        CHECK_FIELDS_SAME(b, download(wall, 1));
        CHECK_CLOSE(ref_residual(links, 0.6, x, b), 0, 1e-10);
        CHECK_CLOSE(number_at(source, "values/3") * 64 / ref_slice_norms2(x)[(time + 3) % SLICES], 1, 1e-13);
        mean += number_at(source, "values/3") / 4;
    }
    CHECK_CLOSE(number_at(report, "correlators/1/values/3") / mean, 1, 1e-15);
}

static void propagators_replace_nothing_unasked(void)
{
    make_sample("4x4x4x6");
    REQUIRE(shell("mkdir q && echo old >q/" SAMPLE ".m0.6.eps-0.2.t1.hit0.scidac").status == 0);
    CHECK_REFUSED(lattask(WALLS " --propagators q"), 1, "--overwrite");
    CHECK_TEXT(shell("cat q/*").out, "old\n");
    CHECK(lattask(WALLS " --propagators q --overwrite --bits 32").status == 0);
    CHECK_TEXT(shell("grep -l USQCD_F3_ColorVector q/* | wc -l").out, "8\n");
    CHECK_REFUSED(lattask(WALLS " --propagators " SAMPLE "/q"), 1, "cannot make the directory");
    CHECK_REFUSED(lattask(WALLS " --propagators r --source-times 6"), 2, "--source-times: 6");
    CHECK(!scratch_has("r"));

    json_t *report = parse_output(
        lattask("pion " SAMPLE " --action hisq --mass 0.01,50 --max-iterations 9 --propagators r --json"));
    CHECK(!json_object_get(member(report, "correlators/0/sources/0"), "file"));
    CHECK_TEXT(shell("ls r").out, SAMPLE ".m50.t0.scidac\n");
}

/* The free propagator at the origin, summed over momenta. */
static void the_example_solves_in_milcs_order(void)
{
    double expected = 0;
    for (int n = 0; n < 8 * 8 * 8 * 16; n++) {
        const int steps[4] = {2 * (n % 8), 2 * (n / 8 % 8), 2 * (n / 64 % 8), n / 512};
        double d2 = 0;
        for (int mu = 0; mu < 4; mu++) {
            const double p = (steps[mu] + (mu == 3) / 2.0) * M_PI / 8;
            d2 += pow(2 * (9.0 / 8 * sin(p) - sin(3 * p) / 24), 2);
        }
        expected += 0.1 / (0.01 + d2) / (8 * 8 * 8 * 16);
    }
    const outcome ran = shell("\"$(dirname \"$0\")/example_host_solve\"");
    CHECK(ran.status == 0);
    CHECK_CONTAINS(ran.out, test_format("x(0) = %.7f ", expected));
}

/* The current is constant between the source and the sink, and again behind the sink. */
static void the_example_finds_the_pions_charge(void)
{
    make_sample("4x4x4x6");
    const outcome ran = shell("\"$(dirname \"$0\")/example_three_point\" " SAMPLE " 0.1 | sed 's/.* //'");
    double printed[7];
    char *next = test_format("%s", ran.out);
    for (size_t i = 0; i < COUNT_OF(printed); i++)
        printed[i] = strtod(next, &next);
    CHECK_CLOSE(printed[6], 1, 1e-9);
    for (int t = 0; t < 3; t++)
        CHECK_CLOSE(printed[t] - printed[3 + (t + 1) % 3], 1, 1e-9);
    CHECK(printed[0] > 0.1 && printed[3] < -0.1);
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

/* Memory that is freed is still held by the tasks queued before. */
static void memory_near_the_limit_never_hangs(void)
{
    make_sample("4x6x8x10");
    for (int limit = 18; limit <= 23; limit++) {
        const outcome ran = shell("STARPU_LIMIT_CPU_MEM=%d timeout 30 \"$0\" pion " SAMPLE
                                  " --action hisq --mass 2,3 --naik-epsilon 0,-0.3 --devices cpu --threads 1",
                                  limit);
        if (ran.status != 0 || limit == 18)
            CHECK_REFUSED(ran, 1, "out of host memory");
    }
}

TEST_SUITE(TEST(memory_near_the_limit_never_hangs), TEST(options_reach_the_library),
           TEST(masses_keep_their_order), TEST(each_mass_has_its_naik_epsilon),
           TEST(links_are_compressed_only_where_that_loses_nothing),
           TEST(saved_propagators_solve_their_sources_and_give_the_correlators),
           TEST(propagators_replace_nothing_unasked), TEST(the_example_solves_in_milcs_order),
           TEST(the_example_finds_the_pions_charge), TEST(too_few_iterations_still_print),
           TEST(an_unreachable_tolerance_is_not_converged), TEST(a_heavy_quark_is_warned_of_and_mended),
           TEST(tight_memory_gives_the_answer_or_a_message))
