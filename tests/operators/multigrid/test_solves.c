/* Multigrid as a solver: its plans, its answers, and what happens where it is no help. */
#include "operators/solvers/groups.h"
#include "tests/operators/multigrid/quarks.h"
#include "tests/reference/wilson.h"

#include <math.h>
#include <string.h>

static const int DIMS[4] = {4, 6, 4, 10};

static void release_multigrid(void *multigrid)
{
    lattask_multigrid_free(multigrid);
}

static lattask_solve_options by_multigrid(lattask_wilson *wilson, const lattask_multigrid_options *options)
{
    lattask_multigrid *multigrid = NULL;
    if (wilson != NULL)
        REQUIRE_OK(lattask_multigrid_create(wilson, options, &multigrid));
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.solver = LATTASK_MULTIGRID;
    solver.multigrid = defer(release_multigrid, multigrid);
    return solver;
}

static solution solved(setting on, lattask_wilson *wilson, ref_field b, lattask_solve_options options)
{
    lattask_field *x = make_spinor(on, LATTASK_BOTH, b.batch / 4);
    lattask_solve_report *reports = test_alloc((size_t)b.batch / 4, sizeof *reports);
    REQUIRE_OK(lattask_wilson_solve(wilson, x, upload_spinors(on, b, LATTASK_BOTH), &options, reports));
    return (solution){download(x, b.batch), reports};
}

static ref_field spinors_of(ref_field batch, int first, int count)
{
    const ref_field some = ref_zero(batch.dims, 4 * count);
    for (size_t i = 0; i < batch.volume; i++)
        memcpy(ref_colours(some, i, 0), ref_colours(batch, i, 4 * first),
               12 * (size_t)count * sizeof(double complex));
    return some;
}

static void check_answer(lattask_field *gauge, lattask_wilson_options quarks, solution found, ref_field b)
{
    const ref_field rest = ref_combine(1, b, -1, ref_wilson(download(gauge, 0), quarks, found.x));
    CHECK(found.reports->converged && found.reports->true_residual <= 1e-10);
    CHECK_CLOSE(sqrt(ref_norm2(rest) / ref_norm2(b)), found.reports->true_residual, 1e-14);
}

static void check_quick(solution found, int most)
{
    CHECK_THAT(found.reports->iterations <= most && !found.reports->fell_back, "%d iterations",
               found.reports->iterations);
}

static lattask_multigrid_info plan_of(const int dims[4], const lattask_multigrid_options *options)
{
    lattask_multigrid_info plan = {.size = sizeof plan};
    REQUIRE_OK(lattask_multigrid_plan(dims, options, &plan));
    return plan;
}

static void plans_follow_from_the_extents(void)
{
    static const int cases[][LATTASK_MAX_LEVELS][4] = {
        {{32, 32, 32, 32}, {8, 8, 8, 8}, {4, 4, 4, 4}},
        {{24, 24, 24, 48}, {6, 6, 6, 12}, {2, 2, 2, 6}},
        {{40, 40, 40, 48}, {10, 10, 10, 12}, {4, 4, 4, 6}},
        {{10, 14, 10, 14}, {2, 4, 2, 4}},
        {{8, 8, 8, 256}, {2, 2, 2, 64}},
        {{4, 4, 4, 14}, {2, 2, 2, 2}},
        {{4, 4, 4, 4}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lattask_multigrid_info plan = plan_of(cases[i][0], NULL);
        CHECK_THAT(memcmp(plan.extents, cases[i], sizeof plan.extents) == 0, "case %zu", i);
        CHECK(plan.levels == 1 + (cases[i][1][0] > 0) + (cases[i][2][0] > 0));
    }
    for (int extent = LATTASK_MIN_EXTENT; extent <= LATTASK_MAX_EXTENT; extent += 2) {
        const lattask_multigrid_info plan = plan_of((const int[]){extent, 32, 32, 32}, NULL);
        for (int level = 1; level < plan.levels; level++) {
            const int fine = plan.extents[level - 1][0], coarse = plan.extents[level][0];
            CHECK_THAT(coarse % 2 == 0 && coarse >= 2 && 2 * coarse <= fine && fine <= 5 * coarse, "%d to %d",
                       fine, coarse);
        }
        CHECK(plan.levels == (extent < 12 ? 2 : 3));
        CHECK((plan_of((const int[]){4, 4, 4, extent}, NULL).levels > 1) == (extent > 6));
    }
}

static void bad_options_are_refused(void)
{
    static const struct {
        lattask_multigrid_level first, second;
        int levels;
        const char *message;
    } cases[] = {
        {.levels = 4, .message = "number of multigrid levels is 4"},
        {.levels = 3, .message = "level 1 is 2x2x2x2, which is too small"},
        {.first = {.blocks = {4, 1, 4, 4}}, .message = "size of a multigrid block is 1"},
        {.first = {.vectors = 20}, .message = "multiple of 8"},
        {.first = {.vectors = 56}, .message = "up to 48"},
        {.first = {.smoothing = 17}, .message = "degree is 17"},
        {.second = {.tolerance = NAN}, .message = "coarse tolerance is nan"},
        {.second = {.vectors = 8}, .levels = 2, .message = "level 1 is the last"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lattask_multigrid_options options = {
            sizeof options, {cases[i].first, cases[i].second}, .levels = cases[i].levels};
        CHECK_FAILS(lattask_multigrid_plan(DIMS, &options,
                                           &(lattask_multigrid_info){.size = sizeof(lattask_multigrid_info)}),
                    LATTASK_ERROR_ARGUMENT, cases[i].message);
    }
}

static void one_set_up_serves_every_kappa_and_precision(void)
{
    static const double kappas[] = {0.1348, 0.135, 0.13, 0.05, 1e-6};
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = thermal_gauge(on);
    const ref_field b = ref_noise(DIMS, 4, 1);
    lattask_solve_options solver = by_multigrid(make_wilson(gauge, wilson_options(kappas[0], CSW)), NULL);
    CHECK(lattask_multigrid_describe(solver.multigrid)->levels == 2);
    for (size_t i = 0; i < COUNT_OF(kappas); i++) {
        test_context("kappa %g", kappas[i]);
        const lattask_wilson_options quarks = wilson_options(kappas[i], CSW);
        solver.precision = (lattask_precision)((i + 1) % 3);
        const solution found = solved(on, make_wilson(gauge, quarks), b, solver);
        check_answer(gauge, quarks, found, b);
        check_quick(found, 12);
    }
}

/* The Wilson operator makes its own set-up. */
static void a_lattice_too_small_to_coarsen_is_solved(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = thermal_gauge(on);
    const ref_field b = ref_noise(on.dims, 4, 1);
    for (int clover = 0; clover < 2; clover++) {
        const lattask_wilson_options quarks = clover ? wilson_options(0.1348, CSW) : wilson_options(0.155, 0);
        const solution found = solved(on, make_wilson(gauge, quarks), b, by_multigrid(NULL, NULL));
        check_answer(gauge, quarks, found, b);
        check_quick(found, 30);
    }
}

/* The members stop at different iterations, and each batch size has kernels of its own. */
static void a_member_does_not_feel_its_batch(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 6}, 1, 1, LATTASK_DOUBLE);
    lattask_wilson *wilson = make_wilson(thermal_gauge(on), wilson_options(0.13, CSW));
    const lattask_multigrid_options options = small_multigrid(2);
    const lattask_solve_options solver = by_multigrid(wilson, &options);
    const ref_field b = ref_noise(on.dims, 48, 2);
    for (size_t i = 0; i < b.count; i++)
        b.values[i] *= i % 288 / 24 < 2 ? 0 : 1e-30;
    ref_colours(b, 5, 4)[1] = 1;
    const solution all = solved(on, wilson, b, solver);
    CHECK(all.reports[0].converged && ref_norm2(spinors_of(all.x, 0, 1)) == 0);
    for (int count = 1; count <= 4; count++)
        CHECK_FIELDS_SAME(solved(on, wilson, spinors_of(b, 1, count), solver).x, spinors_of(all.x, 1, count));
}

/* Only a GPU's memory asks for that. The guess is half of the source. */
static void solving_in_groups_changes_no_bit(void)
{
    enum { BATCH = 5 };
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.use_guess = true;
    lattask_operator *solver =
        make_solver(wilson_operator(make_wilson(thermal_gauge(on), wilson_options(0.1, CSW)), LATTASK_BOTH),
                    NULL, options);
    const ref_field b = ref_noise(on.dims, 4 * BATCH, 1), guess = ref_combine(0.5, b, 0, b);
    lattask_field *source = upload_spinors(on, b, LATTASK_BOTH),
                  *whole = upload_spinors(on, guess, LATTASK_BOTH),
                  *grouped = upload_spinors(on, guess, LATTASK_BOTH);
    lattask_solve_report expected[BATCH], reports[BATCH] = {{0}};
    REQUIRE_OK(lattask_solve(solver, whole, source, expected));
    lt_solve_in_groups(solver, grouped, source, reports, 2);
    CHECK_FIELDS_SAME(download(grouped, b.batch), download(whole, b.batch));
    for (int k = 0; k < BATCH; k++)
        CHECK(reports[k].converged && reports[k].true_residual == expected[k].true_residual);
}

static void far_sites_are_reached_by_multigrid_too(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 16}, 1, 1, LATTASK_DOUBLE);
    lattask_wilson *wilson = make_wilson(make_gauge(on), wilson_options(0.05, 0));
    const lattask_multigrid_options options = small_multigrid(2);
    lattask_solve_options solver = by_multigrid(wilson, &options);
    solver.relative_tolerance = 1e-9;
    const ref_field b = ref_zero(on.dims, 4);
    b.values[0] = 1;
    const solution found = solved(on, wilson, b, solver);
    CHECK(found.reports->converged && found.reports->relative_residual <= 1e-9);
    check_quick(found, 12);
}

static void a_cycle_keeps_its_set_up(void)
{
    const setting on =
        in_precision(make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE), LATTASK_SINGLE);
    lattask_wilson *wilson =
        make_wilson(make_gauge(in_precision(on, LATTASK_DOUBLE)), wilson_options(0.1, 0));
    const lattask_multigrid_options options = small_multigrid(2);
    lattask_multigrid *multigrid = NULL;
    lattask_operator *cycle = NULL;
    REQUIRE_OK(lattask_multigrid_create(wilson, &options, &multigrid));
    REQUIRE_OK(lattask_multigrid_operator(multigrid, wilson, &cycle));
    lattask_field *in = upload_spinors(on, ref_noise(on.dims, 4, 1), LATTASK_EVEN),
                  *out = make_spinor(on, LATTASK_EVEN, 1);
    REQUIRE_OK(lattask_operator_apply(keep_operator(cycle), out, in, false));
    const ref_field before = download(out, 4);
    lattask_multigrid_free(multigrid);
    REQUIRE_OK(lattask_operator_apply(cycle, out, in, false));
    CHECK_FIELDS_SAME(download(out, 4), before);
}

static void a_cycle_preconditions_a_solver_of_ones_own(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = thermal_gauge(on), *x = make_spinor(on, LATTASK_BOTH, 1);
    lattask_wilson *wilson = make_wilson(gauge, wilson_options(0.13, CSW));
    const lattask_multigrid_options options = small_multigrid(2);
    lattask_solve_options solver = by_multigrid(wilson, &options);
    const ref_field b = ref_noise(on.dims, 4, 1), expected = solved(on, wilson, b, solver).x;
    lattask_operator *m = wilson_operator(wilson, LATTASK_BOTH), *cycle = NULL, *refused = NULL;
    REQUIRE_OK(lattask_multigrid_operator(solver.multigrid, wilson, &cycle));
    CHECK_FAILS(lattask_solver_create(m, keep_operator(cycle), &solver, &refused), LATTASK_ERROR_ARGUMENT,
                "lattask_multigrid_operator");
    solver.solver = LATTASK_GCR;
    lattask_solve_report report;
    REQUIRE_OK(lattask_solve(make_solver(m, cycle, solver), x, upload_spinors(on, b, LATTASK_BOTH), &report));
    CHECK_FIELDS_SAME(download(x, 4), expected);
    CHECK_FAILS(lattask_wilson_solve(wilson, x, make_spinor(on, LATTASK_BOTH, 1), &solver, &report),
                LATTASK_ERROR_ARGUMENT, "not LATTASK_MULTIGRID");

    lattask_wilson_options other = wilson_options(0.13, 1);
    CHECK_FAILS(lattask_multigrid_operator(solver.multigrid, make_wilson(gauge, other), &refused),
                LATTASK_ERROR_ARGUMENT, "csw");
    other.csw = CSW;
    other.time_boundary = LATTASK_PERIODIC;
    CHECK_FAILS(lattask_multigrid_operator(solver.multigrid, make_wilson(gauge, other), &refused),
                LATTASK_ERROR_ARGUMENT, "time boundary");
}

static void a_twist_needs_a_set_up_of_its_own(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = thermal_gauge(on);
    lattask_wilson_options quarks = wilson_options(0.125, CSW);
    quarks.twist[1] = 0.7;
    lattask_wilson *wilson = make_wilson(gauge, quarks);
    const lattask_multigrid_options options = small_multigrid(2);
    const lattask_solve_options solver = by_multigrid(wilson, &options);
    const ref_field b = ref_noise(on.dims, 4, 1);
    const solution found = solved(on, wilson, b, solver),
                   plain = solved(on, wilson, b, (lattask_solve_options)LATTASK_SOLVE_OPTIONS);
    CHECK_FIELDS_CLOSE(found.x, plain.x, 1e-8);
    check_quick(found, plain.reports->iterations / 2);

    lattask_operator *refused = NULL;
    quarks.twist[1] = 0;
    CHECK_FAILS(lattask_multigrid_operator(solver.multigrid, make_wilson(gauge, quarks), &refused),
                LATTASK_ERROR_ARGUMENT, "along y, but the operator has 0");
}

/* Far beyond the critical kappa the spectrum surrounds zero, where GCR needs its directions. */
static void a_stalled_solve_gets_stronger_and_then_falls_back(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = thermal_gauge(on);
    const lattask_wilson_options quarks = wilson_options(0.25, 0);
    lattask_wilson *wilson = make_wilson(gauge, quarks);
    lattask_multigrid_options options = small_multigrid(2);
    options.level[0].smoothing = 4;
    options.level[1] = (lattask_multigrid_level){.smoothing = 2, .iterations = 1};
    lattask_solve_options solver = by_multigrid(wilson, &options);
    const ref_field b = ref_noise(on.dims, 4, 1);
    const solution stronger = solved(on, wilson, b, solver);
    check_answer(gauge, quarks, stronger, b);
    CHECK(!stronger.reports->fell_back);

    solver.directions = 1;
    const solution by_cg = solved(on, wilson, b, solver);
    check_answer(gauge, quarks, by_cg, b);
    CHECK(by_cg.reports->fell_back);
    solver.max_iterations = 100;
    const lattask_solve_report cut_short = *solved(on, wilson, b, solver).reports;
    CHECK(!cut_short.converged && cut_short.fell_back && cut_short.iterations == 100);
}

TEST_SUITE(TEST(plans_follow_from_the_extents), TEST(bad_options_are_refused),
           TEST(one_set_up_serves_every_kappa_and_precision), TEST(a_lattice_too_small_to_coarsen_is_solved),
           TEST(a_member_does_not_feel_its_batch), TEST(solving_in_groups_changes_no_bit),
           TEST(far_sites_are_reached_by_multigrid_too), TEST(a_cycle_keeps_its_set_up),
           TEST(a_cycle_preconditions_a_solver_of_ones_own), TEST(a_twist_needs_a_set_up_of_its_own),
           TEST(a_stalled_solve_gets_stronger_and_then_falls_back))
