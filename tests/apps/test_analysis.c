/* A campaign's exports hold its results to the bit, and its report the right errors. */
#include "tests/apps/campaign.h"

#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 5, T = 6 };

#define STEPS                                                                                                \
    "- {name: light, pion: {action: naive, mass: 0.4}}\n"                                                    \
    "- {name: scale, flow: {action: wilson, adaptive: 1e-3, time: 0.5}}\n"

static json_t *result_number(int number, const char *step)
{
    return stored_result(test_format("gauge.%04d.ildg", number), step);
}

static void run_campaign(double correlators[COUNT][T])
{
    make_ensemble("4x4x4x6", COUNT);
    write_workflow(STEPS);
    run_workflow();
    for (int i = 0; i < COUNT; i++) {
        json_t *result = result_number(i, "light");
        for (int t = 0; t < T; t++)
            correlators[i][t] = number_at(result, test_format("correlators/0/values/%d", t));
    }
}

static double *read_dataset(hid_t file, const char *name, hsize_t extents[2])
{
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    REQUIRE(H5Sget_simple_extent_dims(space, extents, NULL) == 2 && extents[0] == COUNT);
    double *values = test_alloc(extents[0] * extents[1], sizeof *values);
    REQUIRE(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Sclose(space);
    H5Dclose(dataset);
    return values;
}

static void hdf5_has_the_eigenvalues(void)
{
    make_ensemble("4x4x4x4", COUNT);
    write_workflow("- {name: modes, eigen: {action: naive, count: 2, tolerance: 1e-2}}\n");
    run_workflow();
    const hid_t file = H5Fopen(scratch_path("out/results.h5"), H5F_ACC_RDONLY, H5P_DEFAULT);
    hsize_t extents[2];
    const double *values = read_dataset(file, "modes/eigenvalues", extents);
    H5Fclose(file);
    REQUIRE(extents[1] == 2);
    for (int i = 0; i < 2 * COUNT; i++)
        CHECK(values[i] == number_at(result_number(i / 2, "modes"), test_format("eigenvalues/%d", i % 2)));
}

static void exports_hold_the_results(void)
{
    double correlators[COUNT][T], mass = 0;
    run_campaign(correlators);
    const hid_t file = H5Fopen(scratch_path("out/results.h5"), H5F_ACC_RDONLY, H5P_DEFAULT);
    hsize_t extents[2];
    const double *values = read_dataset(file, "light/m0.4", extents);
    REQUIRE(extents[1] == T);
    CHECK_SAME_BITS(values, &correlators[0][0], (size_t)COUNT * T);
    const hid_t attribute = H5Aopen_by_name(file, "light/m0.4", "mass", H5P_DEFAULT, H5P_DEFAULT);
    CHECK(H5Aread(attribute, H5T_NATIVE_DOUBLE, &mass) >= 0 && mass == 0.4);
    H5Aclose(attribute);

    const double *charges = read_dataset(file, "scale/Q", extents);
    for (int i = 0; i < COUNT; i++) {
        json_t *history = member(result_number(i, "scale"), "history");
        for (size_t k = 0; k < extents[1]; k++, charges++)
            CHECK(k < json_array_size(history) ? *charges == number_at(json_array_get(history, k), "Q")
                                               : isnan(*charges));
    }
    H5Fclose(file);

    char *rest = test_format("%s", shell("sed -n 's|^light/m0.4 ||p' out/results.txt").out);
    for (int i = 0; i < COUNT * T; i++)
        CHECK(strtod(rest, &rest) == correlators[i / T][i % T]);
    CHECK_TEXT(rest, "\n");
    CHECK_TEXT(shell("grep -c '^# scale/t0 nan$' out/results.txt").out, "5\n");
}

static void check_dataset(hid_t file, const char *name, int rank, const char *step, const char *path)
{
    const hid_t dataset = H5Dopen2(file, test_format("%s/%s", step, name), H5P_DEFAULT),
                space = H5Dget_space(dataset);
    test_context("%s", name);
    REQUIRE(H5Sget_simple_extent_ndims(space) == rank);
    const size_t count = (size_t)H5Sget_simple_extent_npoints(space);
    double *values = test_alloc(count, sizeof *values);
    REQUIRE(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    CHECK(values[count - 1] == number_at(result_number(0, step), path));
    H5Sclose(space);
    H5Dclose(dataset);
}

/* Each dataset's last number is compared, which a collision or a wrong shape would change. */
static void every_measurement_has_its_own_dataset(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, pion: {action: naive, mass: 2, source-times: [0, 1]}}\n"
                   "- {name: b, hadrons: {action: naive, mass: [2, 2], twist: [[0, 0, 0], [1, 0, 0]],\n"
                   "   channels: [pion5/G5T-G5T], source-times: [0, 1]}}\n"
                   "- {name: c, condensate: {action: naive, mass: 2, hits: 2, seed: $number}}\n"
                   "- {name: d, pion: {action: wilson, kappa: [0.02, 0.02], twist: [[0, 0, 0], [1, 0, 0]], "
                   "source: wall, seed: $number}}\n"
                   "- {name: e, loops: {r-max: 2, t-max: 3}}\n"
                   "- {name: f, fix: {gauge: landau, tolerance: 0.1}}\n");
    run_workflow();
    const hid_t file = H5Fopen(scratch_path("out/results.h5"), H5F_ACC_RDONLY, H5P_DEFAULT);
    check_dataset(file, "m2.by_source", 3, "a", "correlators/0/sources/1/values/3");
    check_dataset(file, "m2.pion5:G5T-G5T.p0_0_0", 2, "b", "correlators/0/values/3");
    check_dataset(file, "m2+m2.tw1_0_0.pion5:G5T-G5T.p0_0_0.im.by_source", 3, "b",
                  "correlators/1/imaginary_by_source/1/3");
    check_dataset(file, "m2.tw1_0_0.pion5:G5T-G5T.p0_0_0", 2, "b", "correlators/2/values/3");
    check_dataset(file, "m2.condensate", 1, "c", "condensates/0/value");
    check_dataset(file, "k0.02.pcac_mass", 1, "d", "correlators/0/pcac_mass");
    check_dataset(file, "k0.02.tw1_0_0.pcac_mass", 1, "d", "correlators/1/pcac_mass");
    check_dataset(file, "wilson_loops", 3, "e", "wilson_loops/1/2");
    check_dataset(file, "functional", 1, "f", "functional");
    CHECK(strtod(shell("sed -n 's|^e/wilson_loops.r2 ||p' out/results.txt").out, NULL) ==
          number_at(result_number(0, "e"), "wilson_loops/1/0"));
    H5Fclose(file);

    json_t *report = lattask_json("report out");
    CHECK_TEXT(dump_at(report, "steps/1/lattices/0/correlators/1/effective_mass/mean"),
               dump_at(result_number(0, "b"), "correlators/1/effective_mass"));
    CHECK(number_at(report, "steps/2/lattices/0/means/m2.condensate/mean") ==
          number_at(result_number(0, "c"), "condensates/0/value"));
}

static double mass_without(double correlators[COUNT][T], int first, int end, int t)
{
    double mean[T] = {0};
    for (int i = 0; i < COUNT * T; i++)
        mean[i % T] += i / T < first || i / T >= end ? correlators[i / T][i % T] / (COUNT - end + first) : 0;
    return lattask_effective_mass(mean, T, t);
}

static void the_report_gives_jackknife_errors(void)
{
    double correlators[COUNT][T];
    run_campaign(correlators);
    json_t *report = lattask_json("report out"),
           *masses = member(report, "steps/0/lattices/0/correlators/0/effective_mass");
    double sum = 0, squares = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += mass_without(correlators, i, i + 1, 1);
        squares += pow(mass_without(correlators, i, i + 1, 1), 2);
    }
    CHECK_CLOSE(number_at(masses, "mean/1"), mass_without(correlators, 0, 0, 1), 1e-12);
    CHECK_CLOSE(number_at(masses, "error/1"), sqrt((squares - sum * sum / COUNT) * (COUNT - 1) / COUNT),
                1e-9);
    CHECK_CLOSE(number_at(lattask_json("report out --bin 2"),
                          "steps/0/lattices/0/correlators/0/effective_mass/error/1"),
                fabs(mass_without(correlators, 0, 2, 1) - mass_without(correlators, 2, COUNT, 1)) / 2, 1e-12);

    json_t *flow = member(report, "steps/1/lattices/0"), *curve = member(flow, "flow/t2E/mean");
    double t2e = 0;
    for (int i = 0; i < COUNT; i++) {
        json_t *history = member(result_number(i, "scale"), "history");
        json_t *last = json_array_get(history, json_array_size(history) - 1);
        CHECK(number_at(flow, test_format("charge/history/%d", i)) == number_at(last, "Q"));
        t2e += number_at(last, "t2E") / COUNT;
    }
    CHECK_CLOSE(json_real_value(json_array_get(curve, json_array_size(curve) - 1)), t2e, 1e-14);
    CHECK_TEXT(
        shell("grep -c '<svg' out/report.html; grep -c 'nan\\|inf\\|src=\\|href=' out/report.html").out,
        "6\n0\n");
}

static void names_stay_text_and_lattices_stay_apart(void)
{
    make_ensemble("4x4x4x4", 1);
    make_sample("4x4x4x6");
    REQUIRE(shell("mv " SAMPLE " 'e/<img src=x>\".ildg' && echo bad >'e/<script>.ildg'").status == 0);
    write_workflow("- {name: '# <i>&', info: }\n");
    CHECK(lattask("run w.yaml --output '<u>'").status == 1);
    json_t *report = lattask_json("report '<u>' --output page.html");
    CHECK(json_array_size(member(report, "steps/0/lattices")) == 2);
    const char *page = shell("cat page.html").out;
    CHECK(!strstr(page, "<img") && !strstr(page, "<script") && !strstr(page, "<i>") && !strstr(page, "<u>"));
    CHECK_CONTAINS(page, "<h2># &#60;i&#62;&#38;</h2>");
    CHECK_CONTAINS(page, "&#60;img src=x&#62;&#34;.ildg");
    CHECK_TEXT(shell("grep -c '^%%23%%20<i>&/Q ' '<u>/results.txt'").out, "2\n");
    CHECK_REFUSED(lattask("report e"), 1, "e has no campaign.json");
    CHECK_REFUSED(lattask("report e/" FIRST), 1, "is a file: give the folder");
    CHECK_REFUSED(lattask("report absent"), 1, "absent: No such file");
}

static void results_of_other_parameters_are_left_out(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, smear: {method: ape, steps: 1}}\n");
    run_workflow();
    REQUIRE(shell("cp out/" FIRST "/a.json old && sed -i 's/steps: 1/steps: 2/' w.yaml").status == 0);
    run_workflow();
    REQUIRE(shell("cp old out/" FIRST "/a.json").status == 0);
    CHECK_CONTAINS(lattask("report out").err, "leave out 1 result ('" FIRST "/a') of other parameters");
    CHECK_TEXT(dump_at(lattask_json("report out"), "steps/0/lattices/0/configurations"), "[\"" SECOND "\"]");

    /* Nor does a run that stops at once pass off the result of a file that has been replaced. */
    run_workflow();
    REQUIRE(shell("cp e/" FIRST " e/" SECOND).status == 0);
    CHECK(lattask("run w.yaml --output out --time-limit 1e-6").status == 1);
    CHECK_TEXT(shell("grep '^# gauge' out/results.txt").out, "# " FIRST "\n");
    CHECK_REFUSED(lattask("report out --output w.yaml"), 1, "is another kind of file");
}

static void an_ensembles_scales_are_those_of_its_mean_curve(void)
{
    enum { ENTRIES = 11 };
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, flow: {action: wilson, dt: 0.02, time: 0.2, reference: 0.02}}\n");
    run_workflow();
    json_t *results[] = {result_number(0, "a"), result_number(1, "a")};
    double times[ENTRIES], energies[ENTRIES] = {0}, t0 = 0, w0 = 0;
    for (int i = 0; i < 2 * ENTRIES; i++) {
        times[i / 2] = number_at(results[0], test_format("history/%d/t", i / 2));
        energies[i / 2] += number_at(results[i % 2], test_format("history/%d/E_clover", i / 2)) / 2;
    }
    REQUIRE_OK(lattask_flow_scales(times, energies, ENTRIES, 0.02, &t0, &w0));
    json_t *flow = member(lattask_json("report out"), "steps/0/lattices/0/flow");
    CHECK_CLOSE(number_at(flow, "individual_t2E/1/10"), number_at(results[1], "history/10/t2E"), 0);
    CHECK_CLOSE(number_at(flow, "t0/mean"), t0, 1e-12);
    CHECK_CLOSE(number_at(flow, "w0/mean"), w0, 1e-12);
    CHECK_CLOSE(number_at(flow, "t0/error"),
                fabs(number_at(results[0], "t0") - number_at(results[1], "t0")) / 2, 1e-12);
    CHECK(strtod(shell("sed -n 's|^a/last_Q ||p' out/results.txt").out, NULL) ==
          number_at(results[0], "history/10/Q"));
    CHECK_CONTAINS(lattask("report out --bin 2").err, "fewer than two bins");
}

static void the_mean_curves_scales_lead(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, flow: {action: wilson, time: 0.1}}\n");
    run_workflow();
    const double ends[] = {number_at(result_number(0, "a"), "history/5/t2E"),
                           number_at(result_number(1, "a"), "history/5/t2E")};
    const double reference = 0.75 * fmin(ends[0], ends[1]) + 0.25 * fmax(ends[0], ends[1]);
    write_workflow(test_format("- {name: a, flow: {action: wilson, time: 0.1, reference: %.17g}}\n"
                               "- {name: b, flow: {action: wilson, time: 0.1, every: 2}}\n",
                               reference));
    run_workflow();
    const double t0 = number_at(lattask_json("report out"), "steps/0/lattices/0/flow/t0/mean");
    const char *page = shell("cat out/report.html").out;
    CHECK_CONTAINS(page, test_format("<th>Mean\n<tr><td><b>t0 of the mean curve</b><td>%.6g<", t0));
    CHECK_CONTAINS(page,
                   "t0 of each configuration <span class=\"quiet\">(reached on 1 of 2, and so biased low)");
    CHECK_CONTAINS(page, "<th>Mean\n<tr><td><b>t0 of the mean curve</b><td>needs <code>every: 1</code>");
}

static void warnings_are_stored_and_shown(void)
{
    make_ensemble("4x4x4x4", 2);
    REQUIRE(shell("printf x | dd of=e/" SECOND " bs=1 seek=9999 conv=notrunc").status == 0);
    write_workflow("- {name: a, flow: {action: symanzik, dt: 0.2, time: 0.4, ignore-checksum: true}}\n"
                   "- {name: b, from: a, pion: {action: naive, mass: 2, source: wall}}\n"
                   "- {name: c, smear: {method: hyp, steps: 1, alpha: [1, 1, 1], ignore-checksum: true}}\n"
                   "- {name: d, smear: {method: stout, steps: 1, ignore-checksum: true}}\n");
    run_workflow();
    CHECK_CONTAINS(text_at(result_number(0, "a"), "run/provenance/warnings/0"), "unstable; lower --dt");
    CHECK_CONTAINS(text_at(result_number(0, "c"), "run/provenance/warnings/0"), "unstable; lower --alpha");
    CHECK_TEXT(dump_at(result_number(0, "d"), "run/provenance/warnings"), "[]");

    const outcome ran = lattask("report out --json");
    CHECK_CONTAINS(ran.err, "warning: a: each step multiplies");
    json_t *warnings = member(report_of(ran), "steps/1/lattices/0/warnings");
    CHECK_CONTAINS(text_at(warnings, "0/message"),
                   "in the flow step that has made its field, each step multiplies");
    CHECK_TEXT(dump_at(warnings, "0/configurations"), "[\"" FIRST "\",\"" SECOND "\"]");
    CHECK_CONTAINS(text_at(warnings, "1/message"), "the same noise");
    CHECK_CONTAINS(text_at(warnings, "2/message"), "checksum");
    CHECK_TEXT(dump_at(warnings, "2/configurations"), "[\"" SECOND "\"]");
    CHECK_TEXT(shell("grep -c 'Warning:.*lower --dt' out/report.html; grep -c 'Warning:.*On " SECOND
                     "' out/report.html")
                   .out,
               "2\n4\n");
}

static void momenta_are_stored_as_triples(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, hadrons: {action: wilson, kappa: 0.05, momenta: [[0, 2, 0], [-1, 0, 1]]}}\n");
    run_workflow();
    CHECK_TEXT(dump_at(stored_result(FIRST, "a"), "run/provenance/recipe/parameters/momenta"),
               "[[0,2,0],[-1,0,1]]");

    const hid_t file = H5Fopen(scratch_path("out/results.h5"), H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t attribute = H5Aopen_by_name(file, "a", "momenta", H5P_DEFAULT, H5P_DEFAULT),
                space = H5Aget_space(attribute);
    hsize_t extents[H5S_MAX_RANK];
    int momenta[6];
    REQUIRE(H5Sget_simple_extent_dims(space, extents, NULL) == 2 && extents[0] == 2 && extents[1] == 3);
    REQUIRE(H5Aread(attribute, H5T_NATIVE_INT, momenta) >= 0);
    CHECK(memcmp(momenta, (const int[]){0, 2, 0, -1, 0, 1}, sizeof momenta) == 0);
    H5Sclose(space);
    H5Aclose(attribute);
    H5Fclose(file);
}

static void mixed_lattices_get_a_warning(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, info: }\n");
    CHECK(!strstr(lattask("run w.yaml --output out").err, "different extents"));
    make_sample("4x4x4x6");
    REQUIRE(shell("mv " SAMPLE " e/long.ildg").status == 0);
    for (int dry = 0; dry < 2; dry++) {
        const outcome ran = lattask("run w.yaml --output out %s", dry ? "--dry-run" : "");
        CHECK(ran.status == 0);
        CHECK_CONTAINS(ran.err, "different extents, such as 4x4x4x4 and 4x4x4x6");
    }
}

TEST_SUITE(TEST(the_mean_curves_scales_lead), TEST(warnings_are_stored_and_shown),
           TEST(mixed_lattices_get_a_warning), TEST(momenta_are_stored_as_triples),
           TEST(an_ensembles_scales_are_those_of_its_mean_curve), TEST(exports_hold_the_results),
           TEST(hdf5_has_the_eigenvalues), TEST(every_measurement_has_its_own_dataset),
           TEST(the_report_gives_jackknife_errors), TEST(names_stay_text_and_lattices_stay_apart),
           TEST(results_of_other_parameters_are_left_out))
