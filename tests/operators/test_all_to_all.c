/* The low modes' all-to-all correlators: against their definition, which holds for any vectors, and with
 * every mode against the mean of point sources. */
#include "tests/reference/spin_taste.h"
#include "tests/support/fixtures.h"

#include <math.h>

enum { MASSES = 2, PAIRS = 3, MOMENTA = 2, MESONS = 9 };

static const double MASS_LIST[MASSES] = {0.3, 0.7};
static const int MOMENTUM_LIST[MOMENTA][3] = {{0, 0, 0}, {1, 0, -1}};

/* Each kind of sign and of shift, with ends that differ in both, and more shifts than one pass takes. */
static lattask_all_to_all_options some_mesons(void)
{
    static const char *const names[MESONS][2] = {
        {"G5-G5", "G5-G5"},   {"rhoy0", "rhoy0"},    {"GX-GX", "GZT-GZT"},
        {"G5-G5X", "G5-G5X"}, {"G5T-GYZ", "pion05"}, {"GY-GZ", "GXT-GYT"},
        {"G5-GT", "G5T-G1"},  {"G5-G5T", "G5-GZX"},  {"GX-GT", "GY-G1"}};
    lattask_staggered_meson *mesons = test_alloc(MESONS, sizeof *mesons);
    for (int i = 0; i < MESONS; i++) {
        REQUIRE_OK(lattask_spin_taste_named(names[i][0], &mesons[i].source));
        REQUIRE_OK(lattask_spin_taste_named(names[i][1], &mesons[i].sink));
    }
    lattask_all_to_all_options options = LATTASK_ALL_TO_ALL_OPTIONS;
    options.mesons = mesons;
    options.meson_count = MESONS;
    options.momenta = MOMENTUM_LIST[0];
    options.momentum_count = MOMENTA;
    return options;
}

static size_t length_of(const int dims[4], lattask_all_to_all_options options)
{
    return PAIRS * (size_t)options.momentum_count * (size_t)options.meson_count * (size_t)dims[3];
}

/* The second is a zero mode. */
static double *some_lambdas(int count)
{
    double *lambdas = test_alloc((size_t)count, sizeof *lambdas);
    for (int i = 0; i < count; i++)
        lambdas[i] = i == 1 ? LATTASK_ZERO_MODE / 2 : 0.5 + 0.1 * i;
    return lambdas;
}

static double complex *from_noise(setting on, ref_field gauge, int count, lattask_all_to_all_options options)
{
    options.gauge = upload(in_precision(on, LATTASK_DOUBLE), gauge);
    double complex *found = test_alloc(length_of(on.dims, options), sizeof *found);
    REQUIRE_OK(lattask_subspace_all_to_all(make_links(options.gauge, action_options(LATTASK_ASQTAD)),
                                           noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, count, 5),
                                           some_lambdas(count), MASSES, MASS_LIST, &options,
                                           (double *)found));
    return found;
}

static void check_correlators(const double complex *found, const double complex *expected, int extent,
                              size_t length, double tolerance)
{
    double largest = 0;
    for (size_t k = 0; k < length; k++)
        largest = fmax(largest, cabs(expected[k]));
    for (size_t k = 0; k < length; k++) {
        test_context("correlator %zu at %zu", k / (size_t)extent, k % (size_t)extent);
        CHECK_CLOSE(cabs(found[k] - expected[k]), 0, tolerance * largest);
    }
}

enum { FEW = 3, HALVES = 2 * FEW };

/* The element of the propagator between two halves, which are v_0, w_0, v_1 and so on. */
static double propagator(const double *lambdas, double mass, int a, int b)
{
    const double lambda = lambdas[a / 2], partner = lambda > LATTASK_ZERO_MODE ? 2 * mass / lambda : 0;
    const double block[2][2] = {{2 * mass, 1}, {-1, partner}};
    return block[a % 2][b % 2] / (4 * mass * mass + lambda);
}

/* Tr[exp(i p x0) O_source^+ S1^+ O_sink^+ exp(-i p x) S2], for the three pairs of masses. */
static void add_traces(double complex *correlator, ptrdiff_t stride, const ref_field *halves,
                       const ref_field *at_source, const ref_field *at_sink, const int momentum[3])
{
    const int extent = halves->dims[3], opposite[3] = {-momentum[0], -momentum[1], -momentum[2]};
    const double *lambdas = some_lambdas(FEW);
    double complex *sinks[HALVES][HALVES], *sources[HALVES][HALVES];
    for (int k = 0; k < HALVES * HALVES; k++) {
        sinks[k / HALVES][k % HALVES] = ref_meson(at_sink[k / HALVES], halves[k % HALVES], momentum);
        sources[k / HALVES][k % HALVES] = ref_meson(halves[k / HALVES], at_source[k % HALVES], opposite);
    }
    for (int pair = 0; pair < PAIRS; pair++) {
        for (int k = 0; k < 4 * HALVES * HALVES; k++) {
            const int a = k / 4 / HALVES, b = a ^ (k & 1), c = k / 4 % HALVES, d = c ^ (k / 2 & 1);
            const double weight = propagator(lambdas, MASS_LIST[pair / 2], a, b) *
                                  propagator(lambdas, MASS_LIST[pair > 0], c, d) / (double)halves->volume;
            for (int t = 0; t < extent * extent; t++)
                correlator[pair * stride + t / extent] +=
                    weight * sinks[a][c][(t / extent + t) % extent] * sources[d][b][t % extent];
        }
    }
}

/* With one operator at both ends, which is its own adjoint but for a sign, the source's site does not matter.
 */
static double complex *by_definition(ref_field gauge, ref_field vectors, lattask_all_to_all_options options)
{
    const ref_links links = ref_make_links(gauge, action_options(LATTASK_ASQTAD));
    const ptrdiff_t extent = gauge.dims[3];
    double complex *expected = test_alloc(length_of(gauge.dims, options), sizeof *expected);
    ref_field halves[HALVES], moved[HALVES], adjoints[HALVES];
    for (int a = 0; a < HALVES; a++)
        halves[a] = a % 2 ? ref_dirac(links, 0, halves[a - 1]) : ref_member(vectors, a / 2);
    for (int meson = 0; meson < options.meson_count; meson++) {
        const lattask_spin_taste o = options.mesons[meson].sink;
        const ref_field x = ref_noise(gauge.dims, 1, 1), image = ref_spin_taste(gauge, o, x);
        const double sign = creal(ref_dot(x, ref_spin_taste(gauge, o, image))) > 0 ? 1 : -1;
        for (int a = 0; a < HALVES; a++) {
            moved[a] = ref_spin_taste(gauge, o, halves[a]);
            adjoints[a] = ref_by_parity(moved[a], sign, sign);
        }
        for (ptrdiff_t p = 0; p < MOMENTA; p++)
            add_traces(expected + (p * options.meson_count + meson) * extent,
                       MOMENTA * extent * options.meson_count, halves, adjoints, moved, MOMENTUM_LIST[p]);
    }
    return expected;
}

/* Planes that fill no block, whose corners fill no stage of the product. */
static void any_vectors_match_the_definition(void)
{
    static const int dims[4] = {6, 6, 4, 6};
    lattask_all_to_all_options options = some_mesons();
    lattask_staggered_meson *mesons = test_alloc(MESONS, sizeof *mesons);
    for (int i = 0; i < MESONS; i++)
        mesons[i] = (lattask_staggered_meson){options.mesons[i].source, options.mesons[i].source};
    options.mesons = mesons;
    const ref_field gauge = ref_random_gauge(dims, 1, 0.4);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting(dims, 1, 1, precision);
        lattask_field *vectors = make_vector(on, LATTASK_EVEN, FEW);
        REQUIRE_OK(
            lattask_subspace_get(noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, FEW, 5), 0, vectors));
        check_correlators(from_noise(on, gauge, FEW, options),
                          by_definition(gauge, download(vectors, FEW), options), dims[3],
                          length_of(dims, options), 10 * on.epsilon);
    }
}

/* All that a point's correlator depends on is then the parity of its coordinates. */
static ref_field with_period_two(ref_field gauge)
{
    for (size_t index = 0; index < gauge.volume; index++) {
        ref_site site = ref_site_at(gauge.dims, index);
        for (int mu = 0; mu < 4; mu++)
            site.x[mu] %= 2;
        for (int mu = 0; mu < 4; mu++)
            gauge.links[index][mu] = gauge.links[ref_index(gauge.dims, site)][mu];
    }
    return gauge;
}

static double complex *mean_over_points(lattask_staggered *links, lattask_all_to_all_options wanted,
                                        size_t length)
{
    const lattask_staggered_quark quarks[MASSES] = {{links, MASS_LIST[0], NULL}, {links, MASS_LIST[1], NULL}};
    double complex *mean = test_alloc(length, sizeof *mean), *one = test_alloc(length, sizeof *one);
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.tolerance = 1e-13;
    for (int corner = 0; corner < 16; corner++) {
        const int time = corner / 8;
        const lattask_staggered_hadron_options options = {sizeof options,
                                                          LATTASK_POINT,
                                                          {corner & 1, corner / 2 & 1, corner / 4 & 1},
                                                          1,
                                                          1,
                                                          &time,
                                                          .batch = 12,
                                                          wanted.momentum_count,
                                                          wanted.momenta,
                                                          wanted.mesons,
                                                          wanted.meson_count,
                                                          .gauge = wanted.gauge};
        lattask_staggered_spectrum spectrum = {(double *)one,
                                               .reports = test_alloc(MASSES, sizeof *spectrum.reports)};
        REQUIRE_OK(lattask_staggered_hadrons(MASSES, quarks, &options, &solver, &spectrum));
        for (size_t k = 0; k < length; k++)
            mean[k] += one[k] / 16;
    }
    return mean;
}

/* They fill four bundles, and are of an operator with a mass. */
static void every_mode_gives_the_mean_over_points(void)
{
    static const int dims[4] = {4, 4, 4, 4};
    lattask_all_to_all_options options = some_mesons();
    options.gauge =
        upload(make_setting(dims, 1, 1, LATTASK_DOUBLE), with_period_two(ref_random_gauge(dims, 2, 0.6)));
    lattask_staggered_options twisted = action_options(LATTASK_NAIVE);
    twisted.twist[1] = 0.3;
    lattask_staggered *links = make_links(options.gauge, twisted);
    const lattask_eigenpairs *pairs =
        find_pairs(staggered_operator(links, 0.1, LATTASK_EVEN), 384, LATTASK_DOUBLE, 0);
    const size_t length = length_of(dims, options);
    double complex *found = test_alloc(length, sizeof *found);
    REQUIRE_OK(lattask_all_to_all(links, pairs, MASSES, MASS_LIST, &options, (double *)found));
    check_correlators(found, mean_over_points(links, options, length), dims[3], length, 1e-10);
}

/* Two bundles, of which the second is not full. Windows fall short of tiles, and straddle them. */
static void neither_tiles_nor_windows_change_a_bit(void)
{
    enum { COUNT = 100 };
    static const int dims[4] = {4, 4, 4, 10}, cuts[][3] = {{1, 1, 3}, {2, 1, 0}, {1, 5, 1}, {2, 3, 2}};
    const ref_field gauge = ref_random_gauge(dims, 3, 0.4);
    lattask_all_to_all_options options = some_mesons();
    options.mesons += MESONS - 3;
    options.meson_count = 3;
    options.momentum_count = 1;
    const double complex *whole = from_noise(make_setting(dims, 1, 1, LATTASK_SINGLE), gauge, COUNT, options);
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        test_context("%d x %d tiles, %d slices at a time", cuts[i][0], cuts[i][1], cuts[i][2]);
        options.slices = cuts[i][2];
        const setting on = make_setting(dims, cuts[i][0], cuts[i][1], LATTASK_SINGLE);
        CHECK_SAME_BITS((double *)from_noise(on, gauge, COUNT, options), (const double *)whole,
                        2 * length_of(dims, options));
    }
}

static void bad_arguments_are_refused(void)
{
    static const int dims[4] = {4, 4, 4, 4};
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    lattask_staggered *links = make_links(make_gauge(on), action_options(LATTASK_NAIVE));
    const lattask_subspace *even = noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, 1, 1),
                           *odd = noise_subspace(on, LATTASK_VECTOR, LATTASK_ODD, 1, 1);
    lattask_all_to_all_options options = some_mesons();
    double *out = test_alloc(2 * length_of(dims, options), sizeof *out);
    const double one = 1, negative = -1;
#define REFUSES(vectors, lambda, mass, given, text)                                                          \
    CHECK_FAILS(lattask_subspace_all_to_all(links, vectors, lambda, 1, mass, given, out),                    \
                LATTASK_ERROR_ARGUMENT, text)
    REFUSES(even, &one, &one, &options, "gauge");
    options.meson_count = 1;
    REFUSES(odd, &one, &one, &options, "even sites");
    REFUSES(even, &negative, &one, &options, "an eigenvalue is -1");
    REFUSES(even, &one, &negative, &options, "the mass is -1");
    REFUSES(even, &one, &one, NULL, "0 mesons");
    options.source = LATTASK_CORNER_WALL;
    REFUSES(even, &one, &one, &options, "random walls");
}

TEST_SUITE(TEST(any_vectors_match_the_definition), TEST(every_mode_gives_the_mean_over_points),
           TEST(neither_tiles_nor_windows_change_a_bit), TEST(bad_arguments_are_refused))
