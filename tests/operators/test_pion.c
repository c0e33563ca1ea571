/* The pion, its sources and its effective mass. */
#include "tests/operators/problem.h"

#include <math.h>

static void the_pion_matches_the_reference(void)
{
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        const problem p = make_problem(SHAPES[1 + action], 2, 3 - (int)action, action);
        const double *expected = ref_pion(p.host_links, MASS);
        double *correlator = test_alloc((size_t)p.on.dims[3], sizeof *correlator);
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
            const lattask_solve_options options = solve_options(precision, 1e-12);
            lattask_solve_report report;
            REQUIRE_OK(lattask_staggered_pion(p.links, 1, &MASS, NULL, &options, correlator, &report));
            CHECK(report.converged && report.true_residual > 0 && report.true_residual <= 1e-12);
            for (int t = 0; t < p.on.dims[3]; t++)
                CHECK_CLOSE(correlator[t] / expected[t], 1, 1e-10);
        }
    }
}

static void the_pion_is_gauge_invariant(void)
{
    const setting on = make_setting(SHAPES[3], 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(on.dims, 3, 0.4), gauges[] = {gauge, ref_transformed(gauge, 4)};
    const lattask_solve_options options = solve_options(LATTASK_DOUBLE, 1e-12);
    double *correlators[2];
    for (int i = 0; i < 2; i++) {
        lattask_staggered *links = make_links(upload(on, gauges[i]), action_options(LATTASK_HISQ));
        lattask_solve_report report;
        correlators[i] = test_alloc((size_t)on.dims[3], sizeof(double));
        REQUIRE_OK(lattask_staggered_pion(links, 1, &MASS, NULL, &options, correlators[i], &report));
    }
    for (int t = 0; t < on.dims[3]; t++)
        CHECK_CLOSE(correlators[1][t] / correlators[0][t], 1, 1e-10);
}

static ref_field wall(setting on, int batch, int t, uint64_t seed, uint32_t first_hit)
{
    lattask_field *vector = upload(on, ref_noise(on.dims, batch, 1));
    REQUIRE_OK(lattask_wall_source(vector, t, seed, first_hit));
    return download(vector, batch);
}

/* Means of n independent phases lie within 4 / sqrt(n) of zero, but for a chance of 1e-7. */
static void a_wall_is_independent_phases_on_one_slice(void)
{
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const setting on = make_setting(SHAPES[5], 2, 2, precision);
        const ref_field walls = wall(on, 48, 3, 5, 0);
        enum { MEANS = 5 };
        double complex sums[MEANS] = {0};
        double count = 0, worst = 0;
        for (size_t site = 0; site < walls.volume; site++)
            for (int k = 0; k < walls.batch; k++) {
                const double complex *z = ref_colours(walls, site, k);
                const bool on_slice = ref_site_at(on.dims, site).x[3] == 3;
                const double complex terms[MEANS] = {z[2], z[0] * z[0], z[0] * conj(z[1]),
                                                     z[1] * conj(ref_colours(walls, site ^ 1, k)[1]),
                                                     z[2] * conj(ref_colours(walls, site, k ^ 1)[2])};
                for (int i = 0; i < MEANS; i++) {
                    worst = fmax(worst, fabs(cabs(z[i % 3]) - on_slice));
                    sums[i] += terms[i];
                }
                count += on_slice;
            }
        CHECK_CLOSE(worst, 0, 8 * on.epsilon);
        for (int i = 0; i < MEANS; i++)
            CHECK_CLOSE(cabs(sums[i]) / count, 0,
                        4 * sqrt(2 / count)); /* the last two count each pair twice */
        CHECK_FIELDS_SAME(wall(on, 1, 3, 5, 7), ref_member(walls, 7));
        CHECK(ref_norm2(ref_combine(1, wall(on, 1, 3, 6, 7), -1, ref_member(walls, 7))) > 1);
    }
}

enum { MASSES = 2, TIMES = 2, HITS = 3 };
static const double TWO_MASSES[MASSES] = {0.5, 0.2};
static const int SOURCE_TIMES[TIMES] = {5, 2};

static lattask_pion_options source_options(lattask_source_kind kind)
{
    lattask_pion_options options = LATTASK_PION_OPTIONS;
    options.source = kind;
    options.time_count = TIMES;
    options.times = SOURCE_TIMES;
    options.hits = kind == LATTASK_POINT ? 1 : HITS;
    options.seed = 9;
    return options;
}

static const double *correlators_of(problem p, lattask_pion_options options)
{
    double *correlators =
        test_alloc((size_t)MASSES * TIMES * HITS * (size_t)p.on.dims[3], sizeof *correlators);
    const lattask_solve_options solver = solve_options(LATTASK_SINGLE, 1e-12);
    lattask_solve_report reports[MASSES];
    REQUIRE_OK(lattask_staggered_pion(p.links, MASSES, TWO_MASSES, &options, &solver, correlators, reports));
    CHECK(reports[0].converged && reports[1].converged && reports[0].iterations < reports[1].iterations);
    return correlators;
}

static void each_source_matches_the_reference_in_any_batch(void)
{
    const problem p = make_problem(SHAPES[3], 1, 2, LATTASK_NAIVE);
    const int extent = p.on.dims[3];
    for (lattask_source_kind kind = LATTASK_POINT; kind <= LATTASK_RANDOM_WALL; kind++) {
        lattask_pion_options options = source_options(kind);
        const double *found = correlators_of(p, options);
        for (int i = 0; i < MASSES * TIMES * options.hits; i++) {
            const int hit = i % options.hits, time = SOURCE_TIMES[i / options.hits % TIMES];
            const ref_field b = kind == LATTASK_POINT
                                    ? ref_point_source(p.on.dims, 3, (ref_site){{0, 0, 0, time}})
                                    : wall(p.on, 1, time, options.seed, (uint32_t)hit);
            const double *slices =
                ref_slice_norms2(ref_solve(p.host_links, TWO_MASSES[i / options.hits / TIMES], b));
            const double divisor = kind == LATTASK_POINT ? 1 : (double)b.volume / extent;
            for (int t = 0; t < extent; t++)
                CHECK_CLOSE(found[i * extent + t] * divisor / slices[(time + t) % extent], 1, 1e-10);
        }
        for (options.batch = 1; options.batch <= 4; options.batch += 3)
            CHECK_SAME_BITS(correlators_of(p, options), found,
                            (size_t)(MASSES * TIMES * options.hits * extent));
    }
}

/* On unit links every point gives the same correlator. */
static void the_mean_of_many_walls_is_the_point_source(void)
{
    enum { EXTENT = 6, MANY = 240 };
    const setting on = make_setting((const int[]){4, 4, 4, EXTENT}, 1, 1, LATTASK_DOUBLE);
    lattask_staggered *links = make_links(make_gauge(on), action_options(LATTASK_NAIVE));
    lattask_pion_options options = LATTASK_PION_OPTIONS;
    options.source = LATTASK_RANDOM_WALL;
    options.hits = MANY;
    double point[EXTENT], walls[MANY][EXTENT];
    lattask_solve_report report;
    REQUIRE_OK(lattask_staggered_pion(links, 1, &MASS, NULL, NULL, point, &report));
    REQUIRE_OK(lattask_staggered_pion(links, 1, &MASS, &options, NULL, walls[0], &report));
    for (int t = 0; t < EXTENT; t++) {
        double mean = 0, variance = 0;
        for (int hit = 0; hit < MANY; hit++) {
            mean += walls[hit][t] / point[t] / MANY;
            variance += pow(walls[hit][t] / point[t] - 1, 2) / MANY;
        }
        CHECK(variance < 0.1);
        CHECK_CLOSE(mean, 1, 4 * sqrt(variance / MANY));
    }
}

static lattask_status refuse_the_second(void *context, int mass, int source,
                                        const lattask_propagator *propagator,
                                        const lattask_solve_report *worst)
{
    int *calls = context;
    CHECK(worst->converged && worst->iterations > 0);
    CHECK(mass == 0 && source == *calls && propagator->first == 3 * source && propagator->count == 3);
    return ++*calls == 2 ? LATTASK_ERROR_FILE : LATTASK_OK;
}

static void a_keeper_can_end_the_measurement(void)
{
    const problem p = make_problem(SHAPES[3], 1, 1, LATTASK_NAIVE);
    int calls = 0;
    lattask_pion_options options = source_options(LATTASK_POINT);
    options.keep = refuse_the_second;
    options.keep_context = &calls;
    double correlators[MASSES * TIMES * 6];
    lattask_solve_report reports[MASSES];
    CHECK(lattask_staggered_pion(p.links, MASSES, TWO_MASSES, &options, NULL, correlators, reports) ==
          LATTASK_ERROR_FILE);
    CHECK(calls == 2);
}

static void bad_sources_are_refused(void)
{
    const problem p = small_problem();
    const size_t size = sizeof(lattask_pion_options);
    const struct {
        lattask_pion_options options;
        const char *cause;
    } cases[] = {
        {{size, (lattask_source_kind)7, 1, NULL, 1, .batch = 1}, "kind of source"},
        {{size, LATTASK_POINT, 0, NULL, 1, .batch = 1}, "source times"},
        {{size, LATTASK_POINT, 2, NULL, 1, .batch = 1}, "NULL"},
        {{size, LATTASK_POINT, 2, (const int[]){0, 4}, 1, .batch = 1}, "t = 4"},
        {{size, LATTASK_POINT, 2, (const int[]){1, 1}, 1, .batch = 1}, "twice"},
        {{size, LATTASK_POINT, 1, NULL, 2, .batch = 1}, "no noise"},
        {{size, LATTASK_RANDOM_WALL, 1, NULL, 0, .batch = 1}, "hits"},
        {{size, LATTASK_RANDOM_WALL, 1, NULL, 1, .batch = 97}, "batch"},
    };
    double correlator[4];
    lattask_solve_report report;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_FAILS(lattask_staggered_pion(p.links, 1, &MASS, &cases[i].options, NULL, correlator, &report),
                    LATTASK_ERROR_ARGUMENT, cases[i].cause);
    CHECK_FAILS(lattask_staggered_pion(p.links, 65, &MASS, NULL, NULL, correlator, &report),
                LATTASK_ERROR_ARGUMENT, "65 masses");
    CHECK_FAILS(lattask_wall_source(make_vector(p.on, LATTASK_BOTH, 1), -1, 0, 0), LATTASK_ERROR_ARGUMENT,
                "t = -1");
    CHECK_FAILS(lattask_wall_source(make_gauge(p.on), 0, 0, 0), LATTASK_ERROR_ARGUMENT, "vector");
}

static void the_effective_mass_of_a_cosh_is_its_mass(void)
{
    enum { EXTENT = 48 };
    const double masses[] = {0.01, 0.3, 2.5, 20};
    double correlator[EXTENT];
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        for (int t = 0; t < EXTENT; t++)
            correlator[t] = 3 * cosh(masses[i] * (t - EXTENT / 2.0));
        for (int t = 0; t < EXTENT; t++)
            CHECK_CLOSE(lattask_effective_mass(correlator, EXTENT, t), masses[i], 1e-12);
    }
    const double wrong[] = {2 * correlator[3], 0, -1, NAN};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        correlator[4] = wrong[i];
        CHECK(isnan(lattask_effective_mass(correlator, EXTENT, 3)));
    }
    CHECK(isnan(lattask_effective_mass(correlator, EXTENT, EXTENT)));
}

TEST_SUITE(TEST(the_pion_matches_the_reference), TEST(the_pion_is_gauge_invariant),
           TEST(a_wall_is_independent_phases_on_one_slice),
           TEST(each_source_matches_the_reference_in_any_batch),
           TEST(the_mean_of_many_walls_is_the_point_source), TEST(a_keeper_can_end_the_measurement),
           TEST(bad_sources_are_refused), TEST(the_effective_mass_of_a_cosh_is_its_mass))
