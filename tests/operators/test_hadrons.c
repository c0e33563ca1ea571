/* Contractions and Gaussian smearing against naive ones, and what the correlators must obey. */
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <math.h>

enum { EXTENT = 6, VALUES = 2 * LATTASK_CHANNELS * EXTENT };

static const int DIMS[4] = {6, 4, 4, EXTENT};

static double complex *naive_correlators(ref_field propagator, lattask_hadron_options options)
{
    double complex *sums = test_alloc((size_t)options.momentum_count * VALUES / 2, sizeof *sums);
    for (size_t i = 0; i < propagator.volume; i++) {
        const ref_site at = ref_site_at(DIMS, i);
        for (int channel = 0; channel < LATTASK_CHANNELS; channel++) {
            const double complex density = ref_hadron(propagator, i, channel) *
                                           (channel >= LATTASK_NUCLEON && at.x[3] < options.time ? -1 : 1);
            for (int p = 0; p < options.momentum_count; p++) {
                double turns = 0;
                for (int mu = 0; mu < 3; mu++)
                    turns += (double)options.momenta[3 * p + mu] * at.x[mu] / DIMS[mu];
                sums[(p * LATTASK_CHANNELS + channel) * EXTENT +
                     (at.x[3] - options.time + EXTENT) % EXTENT] += cexp(-2 * M_PI * I * turns) * density;
            }
        }
    }
    return sums;
}

static void each_contraction_matches_a_naive_one(void)
{
    lattask_hadron_options options = LATTASK_HADRON_OPTIONS;
    options.time = 4;
    options.momentum_count = 3;
    options.momenta = (const int[]){0, 0, 0, 1, -1, 0, -8, 2, 1};
    const ref_field propagator = ref_noise(DIMS, 48, 1);
    const double *expected = (const double *)naive_correlators(propagator, options);
    for (int tiles = 1; tiles <= 2; tiles++) {
        double found[3 * VALUES];
        REQUIRE_OK(lattask_contract(
            upload_spinors(make_setting(DIMS, tiles, tiles, LATTASK_DOUBLE), propagator, LATTASK_BOTH),
            LATTASK_ANTIPERIODIC, &options, found));
        for (int k = 0; k < 3 * VALUES; k++) {
            test_context("%s, momentum %d", lattask_channel_name(k % VALUES / (2 * EXTENT)), k / VALUES);
            CHECK_CLOSE(found[k], expected[k], 1e-10);
        }
    }
}

/* Tr(G second H^dagger gamma_5 first^dagger gamma_5), with the sign of G's commuting with gamma_t. */
static double complex naive_density(ref_field first, ref_field second, lattask_gamma_pair gammas, size_t site)
{
    const ref_spin g = ref_gamma(gammas.sink), h = ref_gamma(gammas.source), g5 = ref_gamma(15);
    double complex sum = 0;
    for (int k = 0; k < 256; k++) {
        const int i = k % 4, j = k / 4 % 4, l = k / 16 % 4, m = k / 64;
        const double complex factor = g.at[i][j] * conj(h.at[m][l]) * g5.at[m][m] * g5.at[i][i];
        for (int c = 0; c < 9 && factor != 0; c++)
            sum += factor * ref_colours(second, site, 4 * (3 * l + c % 3) + j)[c / 3] *
                   conj(ref_colours(first, site, 4 * (3 * m + c % 3) + i)[c / 3]);
    }
    return __builtin_parity((unsigned)gammas.sink & 7) ? sum : -sum;
}

static void two_propagators_contract_with_any_gammas(void)
{
    static const lattask_gamma_pair gammas[] = {{15, 7}, {2, 2}, {1, 10}, {0, 13}, {12, 3}};
    enum { COUNT = COUNT_OF(gammas) };
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    const ref_field first = ref_noise(DIMS, 48, 8), second = ref_noise(DIMS, 48, 9);
    lattask_field *densities = make_field(on, LATTASK_COMPLEX, LATTASK_BOTH, COUNT);
    REQUIRE_OK(lattask_meson_densities(densities, upload_spinors(on, first, LATTASK_BOTH),
                                       upload_spinors(on, second, LATTASK_BOTH), gammas));
    lattask_slice_options slices = LATTASK_SLICE_OPTIONS;
    slices.origin[0] = 5;
    slices.origin[3] = 1;
    slices.momenta = (const int[]){-1, 0, 0};
    double complex found[COUNT][EXTENT], expected[COUNT][EXTENT] = {0};
    REQUIRE_OK(lattask_slice_sums(densities, &slices, (double *)found));
    for (size_t i = 0; i < COUNT * first.volume; i++) {
        const ref_site at = ref_site_at(DIMS, i / COUNT);
        expected[i % COUNT][(at.x[3] + EXTENT - 1) % EXTENT] +=
            cexp(2 * M_PI * I * (at.x[0] - 5) / DIMS[0]) *
            naive_density(first, second, gammas[i % COUNT], i / COUNT);
    }
    for (int k = 0; k < COUNT * EXTENT; k++)
        CHECK_CLOSE(cabs(found[k / EXTENT][k % EXTENT] - expected[k / EXTENT][k % EXTENT]), 0, 1e-11);
    CHECK_FAILS(lattask_dot_density(densities, densities, densities), LATTASK_ERROR_ARGUMENT, "first");
    lattask_field *all = make_vector(on, LATTASK_BOTH, 1), *even = make_vector(on, LATTASK_EVEN, 1);
    CHECK_FAILS(lattask_dot_density(densities, even, even), LATTASK_ERROR_ARGUMENT,
                "first is on the even sites, but the density is on all sites");
    CHECK_FAILS(lattask_dot_density(densities, all, even), LATTASK_ERROR_ARGUMENT,
                "second is on the even sites, but first is on all sites");
}

/* Free quarks from a constant wall have cosh E = 1 + (M^2 + sin^2 p) / 2 (1 + M), with M = m + 1 - cos p. */
static void a_twist_gives_the_free_dispersion(void)
{
    enum { LONG = 24, AT = 2 };
    const double kappa = 0.08, angle = 0.6;
    const setting on = make_setting((const int[]){4, 4, 4, LONG}, 1, 1, LATTASK_DOUBLE);
    const ref_field wall = ref_zero(on.dims, 4);
    for (size_t i = 0; i < wall.volume / LONG; i++)
        ref_colours(wall, i, 0)[0] = 1;
    lattask_field *x[2], *density = make_field(on, LATTASK_COMPLEX, LATTASK_BOTH, 1);
    double energy = 0, sums[LONG][2], values[LONG];
    for (int quark = 0; quark < 2; quark++) {
        lattask_wilson_options options = wilson_options(kappa, 0);
        options.twist[2] = quark * angle;
        const double p = M_PI * options.twist[2] / 4, m = 0.5 / kappa - 3 - cos(p);
        energy += acosh(1 + (m * m + sin(p) * sin(p)) / (2 * (1 + m)));
        x[quark] = make_spinor(on, LATTASK_BOTH, 1);
        REQUIRE_OK(lattask_wilson_solve(make_wilson(make_gauge(on), options), x[quark],
                                        upload_spinors(on, wall, LATTASK_BOTH), NULL,
                                        &(lattask_solve_report){0}));
    }
    REQUIRE_OK(lattask_dot_density(density, x[0], x[1]));
    REQUIRE_OK(lattask_slice_sums(density, NULL, sums[0]));
    for (int t = 0; t < LONG; t++)
        values[t] = sums[t][0];
    CHECK_CLOSE(lattask_effective_mass(values, LONG, AT), energy, 1e-6);
}

static void gaussian_smearing_matches_the_reference(void)
{
    const ref_field gauge = ref_random_gauge(DIMS, 2, 0.5), in = ref_noise(DIMS, 8, 3),
                    expected = ref_gaussian(gauge, 1.2, 3, in);
    for (setting on = {.dims = DIMS}; next_setting(&on);) {
        lattask_field *field = on.turn % 3 ? upload_spinors(on, in, LATTASK_BOTH) : upload(on, in);
        REQUIRE_OK(lattask_gaussian_smear(field, upload(on, gauge), 1.2, 0));
        CHECK_FIELDS_CLOSE(download(field, 8), expected, 4 * on.epsilon);
        CHECK_FAILS(lattask_gaussian_smear(field, upload(on, gauge), 2, 5), LATTASK_ERROR_ARGUMENT,
                    "needs 6 steps");
    }
}

static double *correlators_of(setting on, ref_field gauge, lattask_hadron_options options, double *pcac_mass)
{
    double *values = test_alloc(VALUES, sizeof *values);
    lattask_solve_report report;
    options.gauge = upload(on, gauge);
    REQUIRE_OK(lattask_hadrons(make_wilson(options.gauge, wilson_options(0.1, 1)), &options, NULL, values,
                               &report, pcac_mass));
    CHECK(report.converged);
    return values;
}

/* The field is turned by a gauge transformation, and moved so that the source crosses the boundary in time.
 */
static void correlators_depend_on_neither_the_gauge_nor_the_origin(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(DIMS, 4, 0.3), moved = ref_zero(DIMS, 0);
    for (size_t i = 0; i < 4 * gauge.volume; i++)
        moved.links[ref_index(DIMS, ref_shifted(DIMS, ref_shifted(DIMS, ref_site_at(DIMS, i / 4), 0, 1), 3,
                                                5))][i % 4] = gauge.links[i / 4][i % 4];
    lattask_hadron_options options = LATTASK_HADRON_OPTIONS;
    options.source_width = 1.5;
    options.sink_width = 1;
    options.momenta = (const int[]){1, 0, 0};
    double masses[2];
    const double *expected = correlators_of(on, gauge, options, &masses[0]);
    options.time = 5;
    options.site[0] = 1;
    const double *found = correlators_of(on, ref_transformed(moved, 5), options, &masses[1]);
    for (int k = 0; k < VALUES; k++)
        CHECK_CLOSE(found[k], expected[k], 1e-10);
    CHECK(expected[2 * (LATTASK_NUCLEON * EXTENT + 1)] > 1e-6);
    CHECK_CLOSE(masses[1], masses[0], 1e-7);
}

/* A very wide source on unit links makes quarks at rest, of energy log(1 + m). Their PCAC mass is sinh of
 * twice that, over 2. */
static void free_quarks_have_their_masses(void)
{
    enum { LONG = 32 };
    const setting on = make_setting((const int[]){4, 4, 4, LONG}, 1, 1, LATTASK_DOUBLE);
    const double kappa = 0.1, energy = log(1 + 0.5 / kappa - 4);
    lattask_hadron_options options = LATTASK_HADRON_OPTIONS;
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    options.gauge = make_gauge(on);
    options.source_width = 8;
    solver.tolerance = 1e-13;
    double values[LATTASK_CHANNELS][LONG][2], real_parts[LONG], pcac_mass = 0;
    lattask_solve_report report;
    REQUIRE_OK(lattask_hadrons(make_wilson(options.gauge, wilson_options(kappa, 0)), &options, &solver,
                               values[0][0], &report, &pcac_mass));
    CHECK_CLOSE(pcac_mass, sinh(2 * energy) / 2, 1e-4);
    const int channels[] = {LATTASK_PION, 1, 2, 4, LATTASK_NUCLEON};
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        for (int t = 0; t < LONG; t++)
            real_parts[t] = values[channels[i]][t][0];
        CHECK(real_parts[5] > 0);
        CHECK_CLOSE(lattask_hadron_effective_mass(channels[i], real_parts, LONG, 5),
                    (channels[i] == LATTASK_NUCLEON ? 3 : 2) * energy, 1e-6);
    }
    for (int t = 0; t < LONG; t++)
        real_parts[t] = values[LATTASK_NUCLEON + 1][t][0];
    CHECK(real_parts[LONG - 6] < 0);
    CHECK_CLOSE(lattask_hadron_effective_mass(LATTASK_NUCLEON + 1, real_parts, LONG, LONG - 6), 3 * energy,
                1e-6);
}

static void the_pion_is_the_gamma_5_channel(void)
{
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(DIMS, 6, 0.3);
    double pion[EXTENT], masses[2];
    const double *all = correlators_of(on, gauge, (lattask_hadron_options)LATTASK_HADRON_OPTIONS, &masses[0]);
    lattask_solve_report report;
    REQUIRE_OK(lattask_wilson_pion(make_wilson(upload(on, gauge), wilson_options(0.1, 1)), NULL, NULL, pion,
                                   &report, &masses[1]));
    const double *channel = all + (ptrdiff_t)2 * LATTASK_PION * EXTENT;
    for (ptrdiff_t t = 0; t < EXTENT; t++)
        CHECK_CLOSE(channel[2 * t] / pion[t], 1, 1e-13);
    CHECK(masses[0] == masses[1] && masses[0] > 0);
}

TEST_SUITE(TEST(each_contraction_matches_a_naive_one), TEST(two_propagators_contract_with_any_gammas),
           TEST(a_twist_gives_the_free_dispersion), TEST(gaussian_smearing_matches_the_reference),
           TEST(correlators_depend_on_neither_the_gauge_nor_the_origin), TEST(free_quarks_have_their_masses),
           TEST(the_pion_is_the_gamma_5_channel))
