/* Landau and Coulomb gauge, judged by the definitions on the host. */
#include "tests/reference/gauge.h"
#include "tests/support/fixtures.h"

#include <math.h>

static const int DIMS[4] = {4, 4, 4, 6};

typedef struct condition {
    double functional, theta, worst_slice_theta;
} condition;

static condition condition_of(ref_field gauge, lattask_gauge_condition which)
{
    const int directions = which == LATTASK_LANDAU ? 4 : 3;
    const size_t slice = gauge.volume / (size_t)gauge.dims[3];
    condition found = {0};
    double of_slice = 0;
    for (size_t i = 0; i < gauge.volume; i++) {
        ref_matrix sum = {0};
        for (int mu = 0; mu < directions; mu++) {
            const size_t behind =
                ref_index(gauge.dims, ref_shifted(gauge.dims, ref_site_at(gauge.dims, i), mu, -1));
            found.functional +=
                creal(ref_trace(gauge.links[i][mu])) / (3.0 * directions * (double)gauge.volume);
            for (int k = 0; k < 9; k++)
                sum.at[k / 3][k % 3] +=
                    gauge.links[i][mu].at[k / 3][k % 3] - gauge.links[behind][mu].at[k / 3][k % 3];
        }
        for (int k = 0; k < 9; k++) {
            const double complex delta = sum.at[k / 3][k % 3] - conj(sum.at[k % 3][k / 3]) -
                                         (k % 4 == 0 ? CMPLX(0, 2 * cimag(ref_trace(sum)) / 3) : 0);
            of_slice += creal(delta * conj(delta)) / (3.0 * (double)slice);
        }
        if ((i + 1) % slice == 0) {
            found.theta += of_slice / gauge.dims[3];
            found.worst_slice_theta = fmax(found.worst_slice_theta, of_slice);
            of_slice = 0;
        }
    }
    return found;
}

static lattask_fix_report fixed(lattask_field *gauge, lattask_gauge_condition which, double tolerance,
                                lattask_field *g)
{
    lattask_fix_options options = LATTASK_FIX_OPTIONS;
    options.condition = which;
    options.tolerance = tolerance;
    lattask_fix_report report;
    REQUIRE_OK(lattask_gauge_fix(gauge, &options, g, &report));
    return report;
}

/* One slice is far rougher than the others, so a test on the mean would end too soon. */
static void the_tolerance_holds_on_every_slice(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 1, 0.1), rough = ref_random_gauge(DIMS, 2, 10);
    for (size_t k = 0; k < host.count / (size_t)DIMS[3]; k++)
        host.values[k] = rough.values[k];
    for (lattask_gauge_condition which = LATTASK_LANDAU; which <= LATTASK_COULOMB; which++) {
        lattask_field *gauge = upload(on, host), *again = upload(on, host),
                      *g = make_field(on, LATTASK_MATRIX, LATTASK_BOTH, 1);
        const lattask_fix_report report = fixed(gauge, which, 1e-16, g);
        const condition found = condition_of(download(gauge, 0), which);
        CHECK(report.converged && report.worst_slice_theta <= 1e-16);
        CHECK_CLOSE(report.worst_slice_theta, found.worst_slice_theta, 1e-22);
        CHECK_CLOSE(report.theta, found.theta, 1e-22);
        CHECK_CLOSE(report.functional, found.functional, 1e-13);
        CHECK_CLOSE(report.theta_start, condition_of(host, which).theta, 1e-13);
        CHECK_CLOSE(measure(on, lattask_plaquette, gauge, 2)[1], measure(on, lattask_plaquette, again, 2)[1],
                    1e-14);

        lattask_result *result = make_result(on);
        REQUIRE_OK(lattask_su3_distance(gauge, 1e-13, result));
        CHECK(wait_for(result, 2)[1] == -1);
        REQUIRE_OK(lattask_gauge_theta(gauge, which, result));
        CHECK_CLOSE(wait_for(result, 3)[2], found.worst_slice_theta, 1e-22);
        REQUIRE_OK(lattask_gauge_transform(again, g));
        CHECK_FIELDS_SAME(download(again, 0), download(gauge, 0));
    }
}

static void a_pure_gauge_comes_back_to_unit_links(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    const ref_field unit = ref_random_gauge(DIMS, 1, 0);
    lattask_field *gauge = upload(on, unit), *g = make_field(on, LATTASK_MATRIX, LATTASK_BOTH, 1);
    const lattask_fix_report at_once = fixed(gauge, LATTASK_LANDAU, 1e-20, NULL);
    CHECK(at_once.converged && at_once.iterations == 0 && at_once.functional == 1);
    REQUIRE_OK(lattask_transport(g, upload(on, ref_random_gauge(DIMS, 2, 0.3)), NULL, 1,
                                 (const int[]){LATTASK_X}, LATTASK_PERIODIC));
    REQUIRE_OK(lattask_gauge_transform(gauge, g));
    CHECK(fixed(gauge, LATTASK_LANDAU, 1e-24, NULL).iterations > 0);
    CHECK_FIELDS_CLOSE(download(gauge, 0), unit, 1e-11);
}

static void it_ends_at_the_iteration_limit_with_the_same_bits_on_any_tiling(void)
{
    const ref_field host = ref_random_gauge(DIMS, 1, 10);
    lattask_fix_options options = LATTASK_FIX_OPTIONS;
    options.max_iterations = 23;
    ref_field found[2];
    for (int cut = 0; cut < 2; cut++) {
        lattask_field *gauge = upload(make_setting(DIMS, 1 + cut, 1 + 2 * cut, LATTASK_DOUBLE), host);
        lattask_fix_report report;
        REQUIRE_OK(lattask_gauge_fix(gauge, &options, NULL, &report));
        CHECK(!report.converged && report.iterations == 23 && report.theta < report.theta_start);
        found[cut] = download(gauge, 0);
    }
    CHECK_FIELDS_SAME(found[1], found[0]);
}

static void bad_links_and_options_are_errors(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 1, 0.3);
    lattask_fix_report report;
    host.links[100][0].at[0][0] = NAN;
    CHECK_FAILS(lattask_gauge_fix(upload(on, host), NULL, NULL, &report), LATTASK_ERROR_NUMERIC,
                "not finite");
    CHECK_FAILS(lattask_gauge_fix(make_gauge(in_precision(on, LATTASK_SINGLE)), NULL, NULL, &report),
                LATTASK_ERROR_ARGUMENT, "double precision");
    lattask_fix_options options = LATTASK_FIX_OPTIONS;
    options.omega = 2;
    CHECK_FAILS(lattask_gauge_fix(make_gauge(on), &options, NULL, &report), LATTASK_ERROR_ARGUMENT,
                "omega is 2");
}

TEST_SUITE(TEST(the_tolerance_holds_on_every_slice), TEST(a_pure_gauge_comes_back_to_unit_links),
           TEST(it_ends_at_the_iteration_limit_with_the_same_bits_on_any_tiling),
           TEST(bad_links_and_options_are_errors))
