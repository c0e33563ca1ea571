/* The back end on one rank, in both of MILC's precisions. */
#include "tests/milc/caller.h"
#include "tests/milc/calls.h"
#include "tests/support/fixtures.h"

#include <math.h>

static void in_both_precisions(void (*check)(void))
{
    (void)test_runtime(); /* on the tests' devices, which the back end then shares */
    for (caller.precision = 1; caller.precision <= 2; caller.precision++) {
        const size_t mark = defer_mark();
        test_context("precision %d", caller.precision);
        start_back_end(CALLER_DIMS);
        check();
        release_to(mark);
    }
    caller.precision = 2;
}

static void fat_links_are_the_sums_of_their_paths(void)
{
    in_both_precisions(check_fat_links);
}

static void dslash_takes_any_links(void)
{
    in_both_precisions(check_dslash);
}

static void links_stay_until_they_are_new(void)
{
    in_both_precisions(check_renewal);
}

static void solves_start_from_the_guess(void)
{
    in_both_precisions(check_solves);
}

static void each_shift_has_its_tolerance(void)
{
    in_both_precisions(check_shifts);
}

static void observables_ignore_the_phases(void)
{
    in_both_precisions(check_observables);
}

static void links_and_momenta_move(void)
{
    in_both_precisions(check_gauge_dynamics);
}

static void the_quarks_force_is_the_librarys(void)
{
    in_both_precisions(check_hisq_force);
}

static int iterations_of_a_light_solve(ref_field fat, QudaParity parity)
{
    double residual = 1, relative = 1;
    int iterations = -1;
    qudaInvert(2, 2, 0.002, solve_arguments(parity, 1), 1e-8, 0, to_array(fat), NULL,
               to_array(ref_noise(CALLER_DIMS, 1, 3)), to_array(ref_zero(CALLER_DIMS, 1)), &residual,
               &relative, &iterations);
    CHECK(residual <= 1e-8);
    return iterations;
}

static void modes_follow_the_links_and_the_parity(void)
{
    const ref_field first = phased(ref_random_gauge(CALLER_DIMS, 1, 10)),
                    second = phased(ref_random_gauge(CALLER_DIMS, 2, 10));
    (void)test_runtime();
    start_back_end(CALLER_DIMS);
    const int plain = iterations_of_a_light_solve(first, QUDA_EVEN_PARITY);
    qudaFinalize();
    set_variable("LATTASK_MILC_MODES", "24");
    start_back_end(CALLER_DIMS);
    CHECK(iterations_of_a_light_solve(first, QUDA_EVEN_PARITY) < plain / 2);
    CHECK(iterations_of_a_light_solve(first, QUDA_ODD_PARITY) < plain / 2);
    CHECK(iterations_of_a_light_solve(second, QUDA_EVEN_PARITY) < plain / 2);
}

/* They iterate in single precision there. A solve from the result confirms its residual. */
static void shifts_on_a_large_lattice_reach_double_precision(void)
{
    const int dims[4] = {16, 16, 16, 8};
    const double shifts[] = {20, 50};
    (void)test_runtime();
    start_back_end(dims);
    const ref_field zero = ref_zero(dims, 1), b = restricted(ref_noise(dims, 1, 3), LATTASK_EVEN);
    void *fat = to_array(ref_noise(dims, 0, 1)), *source = to_array(b),
         *x[] = {to_array(zero), to_array(zero)};
    double residuals[2], relative[2];
    int iterations = -1;
    qudaMultishiftInvert(2, 2, 2, shifts, solve_arguments(QUDA_EVEN_PARITY, 1), (const double[]){1e-4, 1e-10},
                         (const double[2]){0}, fat, NULL, source, x, residuals, relative, &iterations);
    CHECK(residuals[0] <= 1e-4 && residuals[1] <= 1e-10);
    qudaInvert(2, 2, sqrt(shifts[1]) / 2, solve_arguments(QUDA_EVEN_PARITY, 0), 2e-10, 0, fat, NULL, source,
               x[1], residuals, relative, &iterations);
    CHECK(iterations == 0 && residuals[0] > 0);
}

TEST_SUITE(TEST(fat_links_are_the_sums_of_their_paths), TEST(dslash_takes_any_links),
           TEST(links_stay_until_they_are_new), TEST(solves_start_from_the_guess),
           TEST(each_shift_has_its_tolerance), TEST(observables_ignore_the_phases),
           TEST(links_and_momenta_move), TEST(the_quarks_force_is_the_librarys),
           TEST(modes_follow_the_links_and_the_parity),
           TEST(shifts_on_a_large_lattice_reach_double_precision))
