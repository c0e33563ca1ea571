/* What a dry run counts is what a real run takes. */
#include "runtime/lattice/dry_run.h"
#include "tests/support/fixtures.h"

#include <lattask/cost.h>

#include <math.h>

static const int DIMS[4] = {4, 6, 4, 8};

/* On a new runtime, whose peak is still zero. */
static setting start(int z_tiles, int t_tiles)
{
    lattask_runtime_options options = test_runtime_options();
    options.trace = true;
    REQUIRE_OK(restart_test_runtime(&options));
    return make_setting(DIMS, z_tiles, t_tiles, LATTASK_DOUBLE);
}

/* In the cost model, of all the tasks since the last call. */
static double predicted_seconds(void)
{
    lattask_trace *trace = NULL;
    REQUIRE_OK(lattask_trace_take(test_runtime(), &trace));
    const bool on_gpus = lattask_runtime_describe(test_runtime())->gpus > 0;
    double seconds = 0;
    const lattask_traced_task *task = NULL;
    for (size_t i = 0; (task = lattask_trace_task(trace, i)) != NULL; i++)
        seconds += on_gpus ? task->gpu_seconds : task->cpu_seconds;
    lattask_trace_free(trace);
    return seconds;
}

static double peak_bytes(void)
{
    return (double)lattask_runtime_describe(test_runtime())->peak_bytes;
}

/* Lowers the peak to the bytes that are in use, and returns those. */
static double restart_peak(void)
{
    lattask_runtime *runtime = test_runtime();
    runtime->memory.peak_bytes = lt_live_bytes(&runtime->memory);
    runtime->info.peak_bytes = (uint64_t)runtime->memory.peak_bytes;
    return peak_bytes();
}

static void measure_and_smooth(setting on)
{
    lattask_field *gauge = make_gauge(on);
    lattask_smoother *smoother = make_smoother(gauge);
    REQUIRE_OK(lattask_smear(smoother, &(lattask_smear_options)LATTASK_SMEAR_OPTIONS(LATTASK_HYP), 2));
    REQUIRE_OK(lattask_flow(smoother, LATTASK_SYMANZIK_FLOW, 0.01, 1));
    measure(on, lattask_polyakov_loop, gauge, 2);
    measure(on, lattask_topology, gauge, 2);
}

static void build_links_and_iterate(setting on)
{
    lattask_staggered *links = make_links(make_gauge(on), action_options(LATTASK_HISQ));
    lattask_field *y = make_vector(on, LATTASK_EVEN, 2), *b = make_vector(on, LATTASK_EVEN, 2);
    REQUIRE_OK(lattask_wall_source(b, 0, 1, 0));
    REQUIRE_OK(lattask_staggered_iterate(links, 0.1, y, b, 5));
}

static void make_clover(setting on)
{
    make_wilson(make_gauge(on), wilson_options(0.1, 1));
}

static void end_dry_run(void *twin)
{
    lt_dry_run_end(twin);
}

static void a_dry_run_counts_exactly_and_submits_nothing(void)
{
    void (*const works[])(setting) = {measure_and_smooth, build_links_and_iterate, make_clover};
    for (size_t i = 0; i < 2 * COUNT_OF(works); i++) {
        const size_t mark = defer_mark();
        const bool is_cut = i % 2 == 1;
        const setting on = start(is_cut ? 2 : 1, is_cut ? 3 : 1);
        const lattask_runtime_info *real = lattask_runtime_describe(test_runtime());
        test_context("work %zu, %s", i / 2, is_cut ? "cut" : "whole");
        setting dry = on;
        dry.lattice = defer(end_dry_run, lt_dry_run_begin(on.lattice));
        REQUIRE(dry.lattice != NULL);
        works[i / 2](dry);
        const struct lt_count count = lt_dry_run_take(dry.lattice);
        CHECK(predicted_seconds() == 0 && real->tasks == 0 && real->peak_bytes == 0);

        works[i / 2](on);
        const double seconds = predicted_seconds();
        CHECK_CLOSE(count.flops / real->flops, 1, 1e-12);
        CHECK_CLOSE(count.bytes / real->bytes, 1, 1e-12);
        CHECK_CLOSE(count.peak_bytes, peak_bytes(), 0);
        CHECK_CLOSE(count.kept_bytes, lt_live_bytes(&test_runtime()->memory), 0);
        if (!is_cut) /* or several workers share the time */
            CHECK_CLOSE((count.seconds + 5 * count.seconds_per_iteration) / seconds, 1, 1e-12);
        release_to(mark);
    }
}

static void smoothing_costs_what_it_takes(void)
{
    enum { STEPS = 3, FLOWS = 2 };
    for (int i = 0; i <= LATTASK_HYP + FLOWS; i++) {
        const size_t mark = defer_mark();
        const setting on = start(1, 1);
        const lattask_smear_options options = LATTASK_SMEAR_OPTIONS((lattask_smearing)i);
        const lattask_flow_action action = (lattask_flow_action)(i - LATTASK_HYP - 1);
        lattask_smoother *smoother = make_smoother(make_gauge(on));
        const double given = restart_peak();
        predicted_seconds();
        lattask_cost cost;
        test_context("method %d", i);
        REQUIRE_OK(i <= LATTASK_HYP
                       ? lattask_smear_cost(on.lattice, on.precision, &options, STEPS, &cost)
                       : lattask_flow_cost(on.lattice, on.precision, action, false, STEPS, &cost));
        REQUIRE_OK(i <= LATTASK_HYP ? lattask_smear(smoother, &options, STEPS)
                                    : lattask_flow(smoother, action, 0.01, STEPS));
        CHECK_CLOSE(cost.bytes, peak_bytes() - given, 0);
        CHECK_CLOSE(cost.kept_bytes, cost.bytes, 0);
        CHECK_CLOSE(cost.seconds / predicted_seconds(), 1, 1e-12);
        release_to(mark);
    }
}

struct pion {
    int mass_count; /* 0 for clover quarks */
    lattask_source_kind source;
    lattask_solver solver;
    lattask_precision precision;
    bool is_exact; /* no room is left for another method, or for a source on other parities */
};

/* The guess is the limit on iterations, since no solve can meet this tolerance. */
static void check_pion(setting on, struct pion pion)
{
    const double masses[] = {0.01, 0.02, 0.05};
    const bool is_staggered = pion.mass_count > 0, is_point = pion.source == LATTASK_POINT;
    const lattask_staggered_options hisq = action_options(LATTASK_HISQ);
    const lattask_wilson_options clover = wilson_options(0.14, 1);
    lattask_pion_options sources = LATTASK_PION_OPTIONS;
    sources.source = pion.source;
    sources.hits = is_point ? 1 : 4;
    sources.batch = 2;
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.solver = pion.solver;
    solver.precision = pion.precision;
    solver.tolerance = 1e-14;
    solver.max_iterations = 64;

    lattask_cost cost, links = {0};
    REQUIRE_OK(is_staggered ? lattask_staggered_pion_cost(on.lattice, &hisq, pion.mass_count, masses,
                                                          &sources, &solver, &cost)
                            : lattask_wilson_pion_cost(on.lattice, &clover, &sources, &solver, &cost));
    lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 1, 0.5));
    const double given = restart_peak();
    double *correlators = test_alloc(COUNT_OF(masses) * 4 * (size_t)DIMS[3], sizeof(double));
    lattask_solve_report reports[COUNT_OF(masses)];
    if (is_staggered) {
        REQUIRE_OK(lattask_staggered_cost(on.lattice, &hisq, &links));
        lattask_staggered *made = make_links(gauge, hisq);
        CHECK_CLOSE(links.bytes, peak_bytes() - given, 0);
        CHECK_CLOSE(links.kept_bytes, restart_peak() - given, 0);
        predicted_seconds();
        REQUIRE_OK(
            lattask_staggered_pion(made, pion.mass_count, masses, &sources, &solver, correlators, reports));
    } else {
        REQUIRE_OK(
            lattask_wilson_pion(make_wilson(gauge, clover), &sources, &solver, correlators, reports, NULL));
    }
    const double used = peak_bytes() - given - links.kept_bytes, seconds = predicted_seconds();
    CHECK_THAT(cost.bytes >= used && cost.bytes <= (pion.is_exact ? 1 : 2) * used,
               "%.0f bytes counted, and %.0f used", cost.bytes, used);
    if (pion.is_exact &&
        lattask_lattice_tiles(on.lattice)[1] == 1) /* A real solve submits up to two runs past its end. */
        CHECK_THAT(cost.seconds > seconds / 2 && cost.seconds < 1.1 * seconds,
                   "%g s counted, and %g submitted", cost.seconds, seconds);
}

static void a_pion_costs_what_it_takes(void)
{
    const struct pion pions[] = {
        {1, LATTASK_POINT, LATTASK_CG, LATTASK_SINGLE, true},
        {1, LATTASK_RANDOM_WALL, LATTASK_CG, LATTASK_DOUBLE, true},
        {1, LATTASK_POINT, LATTASK_CG, LATTASK_HALF, false},
        {3, LATTASK_POINT, LATTASK_CG, LATTASK_SINGLE, true},
        {3, LATTASK_RANDOM_WALL, LATTASK_CG, LATTASK_DOUBLE, false},
        {0, LATTASK_RANDOM_WALL, LATTASK_CG, LATTASK_SINGLE, true},
        {0, LATTASK_RANDOM_WALL, LATTASK_BICGSTAB, LATTASK_SINGLE, false},
        {0, LATTASK_POINT, LATTASK_GCR, LATTASK_DOUBLE, true},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(pions); i++) {
        const size_t mark = defer_mark();
        const setting on = start(1, 1 + (int)(i % 2));
        test_context("pion %zu, %zu tiles", i / 2, 1 + i % 2);
        check_pion(on, pions[i / 2]);
        release_to(mark);
    }
}

static void modes_cost_what_they_take(void)
{
    enum { MODES = 20 };
    const setting on = start(1, 1);
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    lattask_staggered *links = make_links(upload(on, ref_random_gauge(DIMS, 1, 0.5)), naive);
    lattask_cost search, pion;
    double pairs_bytes = 0;
    REQUIRE_OK(lattask_staggered_eigen_cost(on.lattice, &naive, MODES, NULL, &search, &pairs_bytes));
    const double given = restart_peak();
    predicted_seconds();
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    lattask_eigenpairs *pairs = NULL;
    lattask_operator *a = NULL;
    REQUIRE_OK(lattask_staggered_operator(links, 0, LATTASK_EVEN, &a));
    REQUIRE_OK(lattask_eigensolve(a, MODES, NULL, &pairs));
    lattask_operator_free(a);
    const double used = peak_bytes() - given, kept = restart_peak() - given, seconds = predicted_seconds();
    CHECK_THAT(search.bytes >= used && search.bytes < 1.3 * used, "%.0f bytes counted, and %.0f used",
               search.bytes, used);
    CHECK_THAT(search.seconds > seconds / 4 && search.seconds < 4 * seconds, "%g s counted, and %g submitted",
               search.seconds, seconds);
    CHECK(search.kept_bytes == kept && pairs_bytes > 0 && pairs_bytes < kept);

    solver.deflation = pairs;
    lattask_solve_report report;
    REQUIRE_OK(lattask_staggered_pion_cost(on.lattice, &naive, 1, &(double){0.01}, NULL, &solver, &pion));
    REQUIRE_OK(lattask_staggered_pion(links, 1, &(double){0.01}, NULL, &solver,
                                      test_alloc((size_t)DIMS[3], sizeof(double)), &report));
    CHECK_THAT(pion.bytes >= peak_bytes() - given - pairs_bytes, "%.0f bytes counted, and %.0f used",
               pion.bytes, peak_bytes() - given - pairs_bytes);
    lattask_eigenpairs_free(pairs);
}

static void all_to_all_costs_what_it_takes(void)
{
    enum { MODES = 100 };
    const setting on = start(1, 2);
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    lattask_all_to_all_options options = LATTASK_ALL_TO_ALL_OPTIONS;
    options.mesons = &(lattask_staggered_meson){{1, 1, 1}, {15, 14, 1}};
    options.meson_count = options.slices = 1;
    lattask_cost cost;
    REQUIRE_OK(lattask_all_to_all_cost(on.lattice, &naive, MODES, LATTASK_SINGLE, 1, &options, &cost));
    options.gauge = make_gauge(on);
    lattask_staggered *links = make_links(options.gauge, naive);
    const lattask_subspace *modes =
        noise_subspace(in_precision(on, LATTASK_SINGLE), LATTASK_VECTOR, LATTASK_EVEN, MODES, 1);
    const double given = restart_peak();
    predicted_seconds();
    REQUIRE_OK(lattask_subspace_all_to_all(links, modes, test_alloc(MODES, sizeof(double)), 1, &(double){0.1},
                                           &options, test_alloc((size_t)DIMS[3], 2 * sizeof(double))));
    const double used = peak_bytes() - given, seconds = predicted_seconds();
    CHECK_THAT(cost.bytes >= used && cost.bytes < 1.1 * used, "%.0f bytes counted, and %.0f used", cost.bytes,
               used);
    CHECK_THAT(cost.seconds > seconds / 4 && cost.seconds < 2 * seconds, "%g s counted, and %g submitted",
               cost.seconds, seconds);
}

/* 1024 modes of 32^3 x 96 take 39 GB, and the meson fields of eight tastes would take 26 more. */
static void all_to_all_takes_less_memory_than_its_modes(void)
{
    static const int dims[4] = {32, 32, 32, 96};
    lattask_staggered_meson tastes[8];
    for (int i = 0; i < 8; i++)
        tastes[i].source = tastes[i].sink =
            (lattask_spin_taste){i % 2 ? 7 : 15, (i % 2 ? 7 : 15) ^ ((1 << i / 2) - 1), 1};
    lattask_all_to_all_options options = LATTASK_ALL_TO_ALL_OPTIONS;
    options.mesons = tastes;
    options.meson_count = 8;
    lattask_cost cost;
    start(1, 1);
    REQUIRE_OK(lattask_all_to_all_cost(make_setting(dims, 1, 1, LATTASK_DOUBLE).lattice, NULL, 1024,
                                       LATTASK_SINGLE, 1, &options, &cost));
    CHECK_THAT(cost.bytes < 1.25 * 39e9, "%g bytes", cost.bytes);
}

static double bytes_per_site_for_most_modes(int extent)
{
    lattask_lattice *lattice =
        make_setting((const int[]){extent, extent, extent, extent}, 1, 1, LATTASK_DOUBLE).lattice;
    lattask_cost cost;
    REQUIRE_OK(lattask_staggered_eigen_cost(lattice, NULL, LATTASK_MAX_EIGENPAIRS, NULL, &cost, NULL));
    return cost.bytes / (double)lattask_lattice_volume(lattice);
}

static void a_cost_may_exceed_64_bits(void)
{
    start(1, 1);
    const double expected = bytes_per_site_for_most_modes(LATTASK_MAX_EXTENT / 4);
    CHECK(expected * pow(LATTASK_MAX_EXTENT, 4) > 0x1p64);
    CHECK_CLOSE(bytes_per_site_for_most_modes(LATTASK_MAX_EXTENT) / expected, 1, 1e-4);
}

static void free_multigrid(void *multigrid)
{
    lattask_multigrid_free(multigrid);
}

static void check_solves_with(setting on, lattask_field *gauge, const lattask_multigrid *multigrid)
{
    const lattask_wilson_options clover = wilson_options(0.1, 1);
    lattask_pion_options wall = LATTASK_PION_OPTIONS;
    wall.source = LATTASK_RANDOM_WALL;
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.solver = LATTASK_MULTIGRID;
    solver.multigrid = multigrid;
    lattask_cost cost;
    lattask_solve_report report;
    REQUIRE_OK(lattask_wilson_pion_cost(on.lattice, &clover, &wall, &solver, &cost));
    const double given = restart_peak();
    REQUIRE_OK(lattask_wilson_pion(make_wilson(gauge, clover), &wall, &solver,
                                   test_alloc((size_t)lattask_lattice_dims(on.lattice)[3], sizeof(double)),
                                   &report, NULL));
    const double used = peak_bytes() - given;
    CHECK_THAT(cost.bytes >= used && cost.bytes < 1.1 * used, "%.0f bytes counted, and %.0f used", cost.bytes,
               used);
}

static void multigrid_costs_what_it_takes(void)
{
    const lattask_wilson_options clover = wilson_options(0.12, 1);
    lattask_multigrid_options options = LATTASK_MULTIGRID_OPTIONS;
    options.level[0].vectors = 8;
    options.level[0].setup_iterations = 6;
    for (int tiles = 1; tiles <= 3; tiles += 2) {
        const size_t mark = defer_mark();
        const setting on = start(1, tiles);
        test_context("%d tiles", tiles);
        lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 1, 0.5));
        const double given = restart_peak();
        predicted_seconds();
        lattask_cost cost;
        REQUIRE_OK(lattask_multigrid_cost(on.lattice, &clover, &options, &cost));
        const size_t before_operator = defer_mark();
        lattask_multigrid *multigrid = NULL;
        REQUIRE_OK(lattask_multigrid_create(make_wilson(gauge, clover), &options, &multigrid));
        release_to(before_operator);
        defer(free_multigrid, multigrid);
        CHECK_CLOSE(cost.bytes, peak_bytes() - given, 0);
        const double kept = restart_peak() - given;
        CHECK(cost.kept_bytes >= kept && cost.kept_bytes < 1.001 * kept);
        if (tiles == 1)
            CHECK_CLOSE(cost.seconds / predicted_seconds(), 1, 0.1);
        check_solves_with(on, gauge, multigrid);
        if (tiles == 1)
            check_solves_with(on, gauge, NULL);
        release_to(mark);
    }
}

static void bad_arguments_are_refused_as_the_work_would(void)
{
    const lattask_lattice *lattice = start(1, 1).lattice;
    lattask_cost cost = {0};
    lattask_pion_options sources = LATTASK_PION_OPTIONS;
    sources.batch = 0;
    const lattask_wilson_options wilson = wilson_options(-1, 0);
    CHECK_FAILS(lattask_gauge_cost(NULL, LATTASK_DOUBLE, 1, &cost), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_gauge_cost(lattice, LATTASK_HALF, 1, &cost), LATTASK_ERROR_ARGUMENT, "precision");
    CHECK_FAILS(lattask_flow_cost(lattice, LATTASK_DOUBLE, (lattask_flow_action)7, true, 1, &cost),
                LATTASK_ERROR_ARGUMENT, "unknown flow action");
    CHECK_FAILS(lattask_staggered_pion_cost(lattice, NULL, 1, &(double){0.1}, &sources, NULL, &cost),
                LATTASK_ERROR_ARGUMENT, "batch size is 0");
    CHECK_FAILS(lattask_wilson_pion_cost(lattice, &wilson, NULL, NULL, &cost), LATTASK_ERROR_ARGUMENT,
                "kappa");
    lattask_multigrid_options multigrid = LATTASK_MULTIGRID_OPTIONS;
    multigrid.level[0].vectors = 9;
    CHECK_FAILS(lattask_multigrid_cost(lattice, NULL, &multigrid, &cost), LATTASK_ERROR_ARGUMENT,
                "vectors is 9");
    CHECK_FAILS(lattask_multigrid_pion_cost(lattice, NULL, NULL, NULL, NULL, -1, &cost),
                LATTASK_ERROR_ARGUMENT, "kappa");
    lattask_dynamics dynamics = LATTASK_DYNAMICS;
    dynamics.scheme = (lattask_scheme)7;
    CHECK_FAILS(lattask_hmc_cost(lattice, NULL, NULL, 1, &cost), LATTASK_ERROR_ARGUMENT, "dynamics");
    CHECK_FAILS(lattask_hmc_cost(lattice, &dynamics, NULL, 1, &cost), LATTASK_ERROR_ARGUMENT, "scheme");
    dynamics = (lattask_dynamics){.gauge_steps = 1, .count = 1};
    CHECK_FAILS(lattask_hmc_cost(lattice, &dynamics, NULL, 1, &cost), LATTASK_ERROR_ARGUMENT, "initialiser");
    dynamics.size = sizeof dynamics;
    CHECK_FAILS(lattask_hmc_cost(lattice, &dynamics, NULL, 1, &cost), LATTASK_ERROR_ARGUMENT,
                "pseudofermions");
    CHECK(cost.bytes == 0 && cost.seconds == 0);
}

TEST_SUITE(TEST(a_dry_run_counts_exactly_and_submits_nothing), TEST(smoothing_costs_what_it_takes),
           TEST(a_pion_costs_what_it_takes), TEST(modes_cost_what_they_take),
           TEST(all_to_all_costs_what_it_takes), TEST(all_to_all_takes_less_memory_than_its_modes),
           TEST(a_cost_may_exceed_64_bits), TEST(multigrid_costs_what_it_takes),
           TEST(bad_arguments_are_refused_as_the_work_would))
