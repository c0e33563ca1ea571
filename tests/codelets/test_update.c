/* The heat bath and over-relaxation: what they keep, what they sample, and their random streams. */
#include "tests/support/fixtures.h"

#include <math.h>

static const int SAMPLED_DIMS[4] = {6, 6, 6, 6};

static double mean_plaquette(setting on, lattask_field *gauge)
{
    const double *plaquette = measure(on, lattask_plaquette, gauge, 2);
    return (plaquette[0] + plaquette[1]) / 2;
}

static size_t links_in_common(ref_field a, ref_field b)
{
    size_t count = 0;
    for (size_t i = 0; i < a.volume; i++)
        for (int mu = 0; mu < 4; mu++)
            count += ref_distance(a.links[i][mu], b.links[i][mu]) < 1e-3;
    return count;
}

static void check_in_su3(setting on, ref_field gauge)
{
    CHECK_FIELDS_CLOSE(gauge, ref_map(gauge, ref_reunitarized), 32 * on.epsilon);
}

static void heat_bath_moves_every_link_within_su3(void)
{
    const double betas[] = {6, 0, 1e-6, 0.5, 2, 20, 1e4};
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field before = ref_random_gauge(SHAPES[shape], 1, 0.4);
        for (setting on = {.dims = before.dims}; next_setting(&on);) {
            lattask_field *gauge = upload(on, before);
            REQUIRE_OK(lattask_heat_bath(gauge, betas[shape % COUNT_OF(betas)], 2, 0));
            const ref_field after = download(gauge, 0);
            check_in_su3(on, after);
            CHECK(links_in_common(after, before) == 0);
        }
    }
}

static void overrelaxation_moves_the_links_and_keeps_the_action(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field before = ref_random_gauge(SHAPES[shape], 3, 0.4);
        for (setting on = {.dims = before.dims}; next_setting(&on);) {
            lattask_field *gauge = upload(on, before);
            const double plaquette = mean_plaquette(on, gauge);
            REQUIRE_OK(lattask_overrelax(gauge));
            CHECK_CLOSE(mean_plaquette(on, gauge), plaquette, 16 * on.epsilon);
            const ref_field after = download(gauge, 0);
            check_in_su3(on, after);
            CHECK(links_in_common(after, before) == 0);
        }
    }
}

static void overrelaxation_keeps_unit_links(void)
{
    for (setting on = {.dims = SHAPES[2]}; next_setting(&on);) {
        lattask_field *gauge = make_gauge(on);
        REQUIRE_OK(lattask_overrelax(gauge));
        CHECK_FIELDS_CLOSE(download(gauge, 0), ref_random_gauge(on.dims, 0, 0), 4 * on.epsilon);
    }
}

static double sampled_plaquette(setting on, lattask_field *gauge, double beta, uint32_t discarded,
                                uint32_t kept)
{
    double sum = 0;
    for (uint32_t sweep = 0; sweep < discarded + kept; sweep++) {
        REQUIRE_OK(lattask_heat_bath(gauge, beta, 4, sweep));
        REQUIRE_OK(lattask_overrelax(gauge));
        if (sweep >= discarded)
            sum += mean_plaquette(on, gauge);
    }
    return sum / kept;
}

/* At such couplings plaquettes and sweeps are independent, and Re Tr / 3 has a variance near 1/18. The series
 * is good to 1e-4 at beta = 1, and its second term is nine standard errors. */
static void strong_coupling_follows_the_series(void)
{
    enum { KEPT = 30 };
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++)
        for (int beta = 0; beta <= 1; beta++) {
            const setting on = make_setting(SAMPLED_DIMS, 1, 2, precision);
            const double error = sqrt(1 / (18.0 * 6 * KEPT * (double)lattask_lattice_volume(on.lattice)));
            CHECK_CLOSE(sampled_plaquette(on, make_gauge(on), beta, 8, KEPT),
                        beta / 18.0 + beta * beta / 216.0, 4 * error);
        }
}

/* The plaquette at beta = 6 is 0.5937 on large lattices, and about 0.001 more on 6^4. Means of a hundred
 * sweeps scatter by 0.0008. At beta = 5.7 the chain takes hundreds of sweeps to forget its start. */
static void weak_coupling_gives_the_known_plaquette(void)
{
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting(SAMPLED_DIMS, 1, 2, precision);
        lattask_field *gauge = make_gauge(on);
        CHECK_CLOSE(sampled_plaquette(on, gauge, 6, 60, 100), 0.5937, 0.001 + 4 * 0.0008);
        check_in_su3(on, download(gauge, 0));
    }
}

/* Under the Haar measure of SU(3), Tr U, |Tr U|^2 and (Tr U)^3 have means 0, 1 and 1, and their real parts
 * have variances 1/2, 1 and 9/2. */
static void beta_zero_gives_the_haar_measure(void)
{
    const setting on = make_setting(SHAPES[0], 2, 2, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on);
    for (uint32_t sweep = 0; sweep < 6; sweep++)
        REQUIRE_OK(lattask_heat_bath(gauge, 0, 5, sweep));
    const ref_field host = download(gauge, 0);
    const double links = 4 * (double)host.volume;
    double moments[3] = {0, 0, 0};
    for (size_t i = 0; i < host.volume; i++)
        for (int mu = 0; mu < 4; mu++) {
            const double complex trace = ref_trace(host.links[i][mu]);
            moments[0] += creal(trace) / links;
            moments[1] += creal(trace * conj(trace)) / links;
            moments[2] += creal(trace * trace * trace) / links;
        }
    CHECK_CLOSE(moments[0], 0, 4 * sqrt(0.5 / links));
    CHECK_CLOSE(moments[1], 1, 4 * sqrt(1 / links));
    CHECK_CLOSE(moments[2], 1, 4 * sqrt(4.5 / links));
}

/* From unit links at beta = 0, equal random numbers would give equal links. */
static ref_field first_sweep(setting on, uint64_t seed, uint32_t sweep)
{
    lattask_field *gauge = make_gauge(on);
    REQUIRE_OK(lattask_heat_bath(gauge, 0, seed, sweep));
    return download(gauge, 0);
}

static void seeds_and_sweeps_have_their_own_streams(void)
{
    const setting on = make_setting(SHAPES[2], 2, 3, LATTASK_DOUBLE);
    const ref_field fields[] = {first_sweep(on, 0, 0),
                                first_sweep(on, 1, 0),
                                first_sweep(on, 0, 1),
                                first_sweep(on, 1, 1),
                                first_sweep(on, UINT64_C(1) << 32, 0),
                                first_sweep(on, UINT64_C(1) << 63, 0),
                                first_sweep(on, 0, UINT32_C(1) << 31)};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (size_t j = 0; j < i; j++)
            CHECK_THAT(links_in_common(fields[i], fields[j]) == 0, "streams %zu and %zu overlap", i, j);
    CHECK_FIELDS_SAME(first_sweep(on, 1, 1), fields[3]);
}

static void links_have_their_own_streams(void)
{
    const ref_field gauge = first_sweep(make_setting(SHAPES[2], 2, 3, LATTASK_DOUBLE), 6, 0);
    size_t twins = 0;
    for (size_t i = 0; i < 4 * gauge.volume; i++)
        for (size_t j = 0; j < i; j++)
            twins += gauge.values[18 * i] == gauge.values[18 * j];
    CHECK(twins == 0);
}

TEST_SUITE(TEST(heat_bath_moves_every_link_within_su3),
           TEST(overrelaxation_moves_the_links_and_keeps_the_action), TEST(overrelaxation_keeps_unit_links),
           TEST(strong_coupling_follows_the_series), TEST(weak_coupling_gives_the_known_plaquette),
           TEST(beta_zero_gives_the_haar_measure), TEST(seeds_and_sweeps_have_their_own_streams),
           TEST(links_have_their_own_streams))
