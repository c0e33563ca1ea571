/* Low-mode averaging against the mean of the point's correlators over all sites of a 4^4 field. */
#include "tests/operators/problem.h"

#include <math.h>
#include <string.h>

enum { EXTENT = 4, SLICE = 64, ALL_MODES = 384, MESONS = 3, MOMENTA = 2, QUARKS = 2, PAIRS = 3 };
enum { CHANNELS = MOMENTA * MESONS, CORRELATORS = PAIRS * CHANNELS, NUMBERS = CORRELATORS * EXTENT };
enum { MIXED = 2 }; /* the meson whose ends differ, by the sign (-1)^x */

static const int DIMS[4] = {4, 4, 4, EXTENT}, TIMES[EXTENT] = {0, 1, 2, 3};
static const int MOMENTUM_LIST[MOMENTA][3] = {{0, 0, 0}, {1, 0, -1}};

typedef struct study {
    lattask_staggered_quark quarks[QUARKS];
    lattask_staggered_hadron_options options; /* with a source on each slice */
} study;

static study make_study(int z_tiles, int t_tiles)
{
    static const char *const names[MESONS][2] = {{"rhoy", "rhoy"}, {"G5-GXT", "G5-GXT"}, {"pion5", "rhox"}};
    lattask_staggered_meson *mesons = test_alloc(MESONS, sizeof *mesons);
    for (int i = 0; i < MESONS; i++) {
        REQUIRE_OK(lattask_spin_taste_named(names[i][0], &mesons[i].source));
        REQUIRE_OK(lattask_spin_taste_named(names[i][1], &mesons[i].sink));
    }
    lattask_staggered_hadron_options options = LATTASK_STAGGERED_HADRON_OPTIONS;
    options.gauge =
        upload(make_setting(DIMS, z_tiles, t_tiles, LATTASK_DOUBLE), ref_random_gauge(DIMS, 3, 0.4));
    options.mesons = mesons;
    options.meson_count = MESONS;
    options.momenta = MOMENTUM_LIST[0];
    options.momentum_count = MOMENTA;
    options.times = TIMES;
    options.time_count = EXTENT;
    options.batch = 24;
    lattask_staggered *links = make_links(options.gauge, action_options(LATTASK_NAIVE));
    return (study){{{links, 4, NULL}, {links, 6, NULL}}, options};
}

static void free_modes(void *modes)
{
    lattask_eigenpairs_free(modes);
}

static const lattask_eigenpairs *find_modes(lattask_staggered *links, int count, lattask_precision precision,
                                            double tolerance)
{
    lattask_eigen_options options = LATTASK_EIGEN_OPTIONS;
    options.precision = precision;
    options.tolerance = tolerance;
    lattask_operator *squared = NULL;
    lattask_eigenpairs *modes = NULL;
    REQUIRE_OK(lattask_staggered_operator(links, 0, LATTASK_EVEN, &squared));
    REQUIRE_OK(lattask_eigensolve(squared, count, &options, &modes));
    lattask_operator_free(squared);
    return defer(free_modes, modes);
}

typedef struct found {
    double complex by_source[CORRELATORS][EXTENT][EXTENT], low[CORRELATORS][EXTENT];
} found;

static lattask_status try_averaging(const study *s, found *into)
{
    const lattask_solve_options solver = solve_options(LATTASK_DOUBLE, 1e-12);
    lattask_solve_report reports[QUARKS];
    double *mesons = (double *)into->by_source;
    return lattask_low_mode_average(QUARKS, s->quarks, &s->options, &solver,
                                    &(lattask_staggered_spectrum){mesons, mesons, .reports = reports},
                                    (double *)into->low);
}

static found averaged(const study *s)
{
    found result = {0};
    REQUIRE_OK(try_averaging(s, &result));
    return result;
}

static found plain(const study *s)
{
    const lattask_solve_options solver = solve_options(LATTASK_DOUBLE, 1e-12);
    lattask_solve_report reports[QUARKS];
    found result = {0};
    REQUIRE_OK(lattask_staggered_hadrons(
        QUARKS, s->quarks, &s->options, &solver,
        &(lattask_staggered_spectrum){(double *)result.by_source, .reports = reports}));
    return result;
}

/* Over all sites. Walls count their signs from x = 0, which only the mixed meson notices. */
typedef struct means {
    double complex of_points[CORRELATORS][EXTENT], of_walls[CORRELATORS][EXTENT];
} means;

static means mean_over_sites(study s, found (*estimate)(const study *))
{
    means mean = {0};
    for (int site = 0; site < SLICE; site++) {
        memcpy(s.options.site, (const int[]){site % 4, site / 4 % 4, site / 16}, sizeof s.options.site);
        const found there = estimate(&s);
        for (int k = 0; k < NUMBERS * EXTENT; k++) {
            const int i = k / (EXTENT * EXTENT), t = k % EXTENT;
            const double complex share = there.by_source[i][k / EXTENT % EXTENT][t] / (SLICE * EXTENT);
            mean.of_points[i][t] += share;
            mean.of_walls[i][t] += i % MESONS == MIXED && site % 2 ? -share : share;
        }
    }
    return mean;
}

static double distance(const void *left, const void *right, int count)
{
    double largest = 0;
    for (int k = 0; k < count; k++)
        largest = fmax(largest, cabs(((const double complex *)left)[k] - ((const double complex *)right)[k]));
    return largest;
}

static void check_without_correction(const study *s, const void *exact)
{
    const found all = averaged(s);
    CHECK_CLOSE(distance(all.low, exact, NUMBERS), 0, 1e-13);
    for (int i = 0; i < CORRELATORS; i++)
        for (int source = 0; source < EXTENT; source++)
            CHECK_CLOSE(distance(all.by_source[i][source], all.low[i], EXTENT), 0, 1e-13);
}

/* One test, since both halves need the exact mean. */
static void all_modes_are_exact_and_a_few_rough_ones_have_no_bias(void)
{
    study s = make_study(1, 1);
    const means exact = mean_over_sites(s, plain);
    for (int i = 0; i < CORRELATORS; i++)
        CHECK(cabs(exact.of_points[i][1]) > 1e-9 && cabs(exact.of_walls[i][1]) > 1e-9);

    s.quarks[0].deflation = find_modes(s.quarks[0].links, 5, LATTASK_DOUBLE, 0.5);
    CHECK(lattask_eigenpairs_describe(s.quarks[0].deflation)->residuals[4] > 1e-4);
    CHECK(distance(averaged(&s).by_source, plain(&s).by_source, NUMBERS * EXTENT) > 1e-6);
    CHECK_CLOSE(distance(mean_over_sites(s, averaged).of_points, exact.of_points, NUMBERS), 0, 1e-13);

    s.quarks[0].deflation = find_modes(s.quarks[0].links, ALL_MODES, LATTASK_DOUBLE, 0);
    memcpy(s.options.site, (const int[]){1, 3, 2}, sizeof s.options.site);
    check_without_correction(&s, exact.of_points);
    memset(s.options.site, 0, sizeof s.options.site);
    s.options.source = LATTASK_RANDOM_WALL;
    check_without_correction(&s, exact.of_walls);
}

static void the_tiling_and_the_batch_change_no_bit(void)
{
    found results[2];
    for (int i = 0; i < 2; i++) {
        study s = make_study(1 + i, 1 + i);
        s.quarks[1].deflation = find_modes(s.quarks[0].links, 14, LATTASK_SINGLE, 0);
        s.options.source = LATTASK_RANDOM_WALL;
        s.options.batch = i == 0 ? 12 : 5;
        results[i] = averaged(&s);
    }
    CHECK(distance(&results[0], &results[1], NUMBERS * (EXTENT + 1)) == 0 && cabs(results[0].low[0][0]) > 0);
}

static void a_quark_on_other_links_has_no_low_part(void)
{
    study s = make_study(1, 1);
    s.quarks[1].deflation = find_modes(s.quarks[1].links, 3, LATTASK_SINGLE, 0);
    const found together = averaged(&s);
    s.quarks[0].links = make_links(s.options.gauge, action_options(LATTASK_ASQTAD));
    const found apart = averaged(&s), unaveraged = plain(&s), zero = {0};
    const int others = (PAIRS - 1) * CHANNELS;
    CHECK(distance(apart.low, zero.low, others * EXTENT) == 0);
    CHECK(distance(apart.by_source, unaveraged.by_source, others * EXTENT * EXTENT) == 0);
    CHECK(distance(apart.low[others], together.low[others], CHANNELS * EXTENT) == 0);
    CHECK_CLOSE(distance(apart.by_source[others], together.by_source[others], CHANNELS * EXTENT * EXTENT), 0,
                1e-13);
}

static void what_cannot_be_averaged_is_refused(void)
{
    study s = make_study(1, 1);
    found unread;
    CHECK_FAILS(try_averaging(&s, &unread), LATTASK_ERROR_ARGUMENT, "needs modes");
    s.quarks[0].deflation =
        find_modes(make_links(s.options.gauge, action_options(LATTASK_ASQTAD)), 1, LATTASK_SINGLE, 0);
    CHECK_FAILS(try_averaging(&s, &unread), LATTASK_ERROR_ARGUMENT, "another");
    s.options.source = LATTASK_CORNER_WALL;
    CHECK_FAILS(try_averaging(&s, &unread), LATTASK_ERROR_ARGUMENT, "corner wall");
    s.options.nucleon = true;
    CHECK_FAILS(try_averaging(&s, &unread), LATTASK_ERROR_ARGUMENT, "nucleon");
}

TEST_SUITE(TEST(all_modes_are_exact_and_a_few_rough_ones_have_no_bias),
           TEST(the_tiling_and_the_batch_change_no_bit), TEST(a_quark_on_other_links_has_no_low_part),
           TEST(what_cannot_be_averaged_is_refused))
