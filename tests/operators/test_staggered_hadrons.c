/* Spin-taste operators and staggered hadrons against the reference, and the symmetries that they must have.
 */
#include "tests/reference/spin_taste.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <string.h>

enum { EXTENT = 4, MESONS = 5, MOMENTA = 2, QUARKS = 2, PAIRS = 3 };

static const int DIMS[4] = {4, 4, 4, EXTENT}, MOMENTUM_LIST[MOMENTA][3] = {{1, 0, -1}, {0, 0, 0}};
static const double MASSES[QUARKS] = {1.5, 2};

static lattask_spin_taste named(const char *name)
{
    lattask_spin_taste o;
    REQUIRE_OK(lattask_spin_taste_named(name, &o));
    return o;
}

/* An operator's signs are a product over its spin's axes, so these stand for all spins. */
static void operators_match_their_definition(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(DIMS, 1, 0.5), in = ref_noise(DIMS, 1, 2);
    lattask_field *links = upload(on, gauge), *from = upload(on, in), *out = make_vector(on, LATTASK_BOTH, 1);
    for (int shifts = 0; shifts < 16; shifts++) {
        const int spins[] = {1 << shifts % 4, 1 << shifts / 4, 15 - shifts / 2};
        for (size_t i = 0; i < COUNT_OF(spins); i++) {
            const lattask_spin_taste o = {spins[i], spins[i] ^ shifts, i == 1 ? -1 : 1};
            test_context("%s-%s", lattask_spin_taste_label(o.spin), lattask_spin_taste_label(o.taste));
            REQUIRE_OK(lattask_spin_taste_apply(out, links, from, o, NULL));
            CHECK_FIELDS_CLOSE(download(out, 1), ref_spin_taste(gauge, o, in), 1e-14);
        }
    }
    CHECK_FAILS(lattask_spin_taste_apply(out, NULL, from, named("G5-GT"), NULL), LATTASK_ERROR_ARGUMENT,
                "gauge");
    CHECK_FAILS(lattask_spin_taste_apply(out, links, out, named("rhox"), NULL), LATTASK_ERROR_ARGUMENT,
                "be in");
    CHECK_FAILS(lattask_spin_taste_apply(make_vector(on, LATTASK_ODD, 1), links, from, named("rhox"), NULL),
                LATTASK_ERROR_ARGUMENT, "out is on the odd sites, but in is on all sites");
}

static void names_give_their_operators(void)
{
    for (int k = 0; k < 256; k++) {
        const lattask_spin_taste o =
            named(test_format("%s-%s", lattask_spin_taste_label(k / 16), lattask_spin_taste_label(k % 16)));
        CHECK(o.spin == k / 16 && o.taste == k % 16 && o.sign == 1);
    }
    const lattask_spin_taste o = named("pioni5");
    CHECK(o.spin == 15 && o.taste == 11 && o.sign == -1);
    CHECK_FAILS(lattask_spin_taste_named("G5-GXZ", &(lattask_spin_taste){0}), LATTASK_ERROR_ARGUMENT,
                "the taste 'GXZ'");
}

/* With no, one and three shifts in space, one in time, and different ends. */
static lattask_staggered_hadron_options some_hadrons(lattask_source_kind source)
{
    static const char *const names[MESONS][2] = {{"rhoy0", "rhoy0"},
                                                 {"G5-G5X", "G5-G5X"},
                                                 {"G5T-GYZ", "pion05"},
                                                 {"G5-GT", "G5T-G1"},
                                                 {"G5-G5T", "G5-GZX"}};
    lattask_staggered_meson *mesons = test_alloc(MESONS, sizeof *mesons);
    for (int i = 0; i < MESONS; i++)
        mesons[i] = (lattask_staggered_meson){named(names[i][0]), named(names[i][1])};
    lattask_staggered_hadron_options options = LATTASK_STAGGERED_HADRON_OPTIONS;
    options.source = source;
    options.mesons = mesons;
    options.meson_count = MESONS;
    options.nucleon = source != LATTASK_RANDOM_WALL;
    options.momenta = MOMENTUM_LIST[0];
    options.momentum_count = MOMENTA;
    return options;
}

static lattask_staggered_spectrum spectrum_of(int count, const lattask_staggered_quark *quarks, int extent,
                                              lattask_staggered_hadron_options options)
{
    const size_t each = (size_t)extent * (size_t)(options.momentum_count * options.time_count * options.hits);
    lattask_staggered_spectrum spectrum = {
        test_alloc(each * (size_t)(PAIRS * options.meson_count), sizeof(double complex)),
        test_alloc(each * QUARKS, sizeof(double complex)),
        .reports = test_alloc(QUARKS, sizeof *spectrum.reports)};
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.tolerance = 1e-13;
    solver.precision = LATTASK_DOUBLE;
    REQUIRE_OK(lattask_staggered_hadrons(count, quarks, &options, &solver, &spectrum));
    CHECK(spectrum.reports[count - 1].converged);
    return spectrum;
}

static lattask_staggered_spectrum naive_spectrum(ref_field gauge, int t_tiles,
                                                 lattask_staggered_hadron_options options)
{
    options.gauge = upload(make_setting(DIMS, 1, t_tiles, LATTASK_DOUBLE), gauge);
    lattask_staggered *links = make_links(options.gauge, action_options(LATTASK_NAIVE));
    const lattask_staggered_quark quarks[QUARKS] = {{links, MASSES[0], NULL}, {links, MASSES[1], NULL}};
    return spectrum_of(QUARKS, quarks, EXTENT, options);
}

static void check_correlators(const double *found, ptrdiff_t first, const double complex *expected, int count,
                              double factor)
{
    for (int t = 0; t < count * EXTENT; t++)
        CHECK_CLOSE(cabs(((const double complex *)found)[first * EXTENT + t] - factor * expected[t]), 0,
                    1e-12);
}

static ref_field source_of(lattask_source_kind kind)
{
    if (kind == LATTASK_RANDOM_WALL) {
        lattask_field *wall = make_vector(make_setting(DIMS, 1, 1, LATTASK_DOUBLE), LATTASK_BOTH, 1);
        REQUIRE_OK(lattask_wall_source(wall, 0, 1, 0));
        return download(wall, 1);
    }
    ref_field b = ref_zero(DIMS, 3);
    for (int k = 0; k < (kind == LATTASK_POINT ? 1 : 8); k++)
        b = ref_combine(1, b, 1, ref_point_source(DIMS, 3, (ref_site){{k % 2 * 2, k & 2, k / 4 * 2, 0}}));
    return b;
}

/* For the pair of unequal masses, which tells the two quarks apart. */
static void correlators_match_the_reference(void)
{
    const ref_field gauge = ref_random_gauge(DIMS, 3, 0.4);
    const ref_links links = ref_make_links(gauge, action_options(LATTASK_NAIVE));
    for (lattask_source_kind kind = LATTASK_RANDOM_WALL; kind <= LATTASK_CORNER_WALL; kind++) {
        const bool is_random = kind == LATTASK_RANDOM_WALL;
        const lattask_staggered_hadron_options options = some_hadrons(kind);
        const lattask_staggered_spectrum found = naive_spectrum(gauge, 1, options);
        CHECK(found.vectors == (is_random ? MOMENTA + MESONS : 3 * 4));
        const ref_field b = source_of(kind), resting = ref_solve(links, MASSES[1], b);
        const ref_field second[MOMENTA] = {
            is_random ? ref_solve(links, MASSES[1], ref_plane_wave(b, MOMENTUM_LIST[0])) : resting, resting};
        for (int i = 0; i < MESONS; i++) {
            test_context("source %u, meson %d", kind, i);
            const lattask_staggered_meson o = options.mesons[i];
            const ref_field first = ref_spin_taste(
                gauge, o.sink, ref_solve(links, MASSES[0], ref_spin_taste(gauge, o.source, b)));
            for (int p = 0; p < MOMENTA; p++)
                check_correlators(found.mesons, (MOMENTA + p) * MESONS + i,
                                  ref_meson(first, second[p], MOMENTUM_LIST[p]), 1, is_random ? 1.0 / 64 : 1);
        }
        for (int p = 0; p < MOMENTA && !is_random; p++)
            check_correlators(found.nucleons, MOMENTA + p, ref_corner_nucleon(resting, MOMENTUM_LIST[p]), 1,
                              1);
    }
}

/* The sites are odd along each axis in turn, and the last has a shift across the time boundary. */
static void a_point_depends_on_neither_the_gauge_nor_the_origin(void)
{
    static const int sites[][4] = {{1, 2, 0, 0}, {0, 3, 1, 2}, {2, 0, 3, EXTENT - 1}};
    const ref_field gauge = ref_random_gauge(DIMS, 4, 0.4), moved = ref_zero(DIMS, 0);
    lattask_staggered_hadron_options options = some_hadrons(LATTASK_POINT);
    const lattask_staggered_spectrum expected = naive_spectrum(gauge, 1, options);
    for (int i = 0; i < MESONS; i++)
        CHECK(cabs(((const double complex *)expected.mesons)[i * EXTENT + 1]) > 1e-8);
    for (size_t k = 0; k < COUNT_OF(sites); k++) {
        for (size_t i = 0; i < gauge.volume; i++) {
            ref_site to = ref_site_at(DIMS, i);
            for (int mu = 0; mu < 4; mu++)
                to = ref_shifted(DIMS, to, mu, sites[k][mu]);
            memcpy(moved.links[ref_index(DIMS, to)], gauge.links[i], sizeof *gauge.links);
        }
        test_context("site %zu", k);
        memcpy(options.site, sites[k], sizeof options.site);
        options.times = &sites[k][3];
        const lattask_staggered_spectrum found =
            naive_spectrum(ref_transformed(moved, 5), k == 2 ? 2 : 1, options);
        check_correlators(found.mesons, 0, (const double complex *)expected.mesons, PAIRS * MOMENTA * MESONS,
                          1);
        check_correlators(found.nucleons, 0, (const double complex *)expected.nucleons, QUARKS * MOMENTA, 1);
    }
}

static void the_batch_changes_no_bit(void)
{
    const ref_field gauge = ref_random_gauge(DIMS, 6, 0.4);
    lattask_staggered_hadron_options options = some_hadrons(LATTASK_RANDOM_WALL);
    options.meson_count = options.hits = 2;
    const lattask_staggered_spectrum whole = naive_spectrum(gauge, 1, options);
    options.batch = 3;
    const lattask_staggered_spectrum cut = naive_spectrum(gauge, 1, options);
    for (int k = 0; k < PAIRS * MOMENTA * 4 * EXTENT * 2; k++)
        CHECK(cut.mesons[k] == whole.mesons[k]);
}

/* A twist of 2 is a whole momentum, which the shifts of a twisted quark must know. */
static void a_whole_twist_is_a_momentum(void)
{
    lattask_staggered_hadron_options options = some_hadrons(LATTASK_POINT);
    options.gauge = upload(make_setting(DIMS, 1, 1, LATTASK_DOUBLE), ref_random_gauge(DIMS, 7, 0.4));
    options.momentum_count = 1;
    lattask_staggered_options action = action_options(LATTASK_NAIVE);
    lattask_staggered *plain = make_links(options.gauge, action);
    lattask_staggered_quark quarks[QUARKS] = {{plain, MASSES[0], NULL}, {plain, MASSES[1], NULL}};
    const lattask_staggered_spectrum expected = spectrum_of(QUARKS, quarks, EXTENT, options);
    for (int mu = 0; mu < 3; mu++)
        action.twist[mu] = -2 * MOMENTUM_LIST[0][mu];
    quarks[0].links = make_links(options.gauge, action);
    options.momenta = NULL;
    check_correlators(spectrum_of(QUARKS, quarks, EXTENT, options).mesons, MESONS,
                      (const double complex *)expected.mesons + (ptrdiff_t)MESONS * EXTENT, MESONS, 1);
}

/* A corner wall makes free quarks with no momentum but the twist's, and sinh^2 E = m^2 + sin^2 p. */
static void a_twist_gives_the_free_dispersion(void)
{
    enum { LONG = 20, AT = 2 };
    const double mass = 2, angle = 0.7, sine = sin(M_PI * angle / 4);
    const double resting = asinh(mass), moving = asinh(sqrt(mass * mass + sine * sine));
    lattask_field *unit = make_gauge(make_setting((const int[]){4, 4, 4, LONG}, 1, 1, LATTASK_DOUBLE));
    lattask_staggered_options action = action_options(LATTASK_NAIVE), twisted = action;
    twisted.twist[1] = angle;
    const lattask_staggered_quark quarks[QUARKS] = {{make_links(unit, action), mass, NULL},
                                                    {make_links(unit, twisted), mass, NULL}};
    lattask_staggered_hadron_options options = LATTASK_STAGGERED_HADRON_OPTIONS;
    options.source = LATTASK_CORNER_WALL;
    options.mesons = &(lattask_staggered_meson){named("pion5"), named("pion5")};
    options.meson_count = 1;
    const double *mesons = spectrum_of(QUARKS, quarks, LONG, options).mesons;
    const double energies[PAIRS] = {2 * resting, resting + moving, 2 * moving};
    for (ptrdiff_t pair = 0; pair < PAIRS; pair++) {
        double values[LONG];
        for (ptrdiff_t t = 0; t < LONG; t++)
            values[t] = mesons[2 * (pair * LONG + t)];
        CHECK_CLOSE(lattask_staggered_effective_mass(false, values, LONG, AT), energies[pair], 1e-6);
    }
}

static void the_effective_mass_passes_over_an_oscillation(void)
{
    enum { LONG = 12 };
    double meson[LONG], nucleon[LONG];
    for (int t = 0; t < LONG; t++) {
        meson[t] = (t % 2 ? -1 : 3) * cosh(0.4 * (t - LONG / 2.0));
        nucleon[t] = (t % 2 ? -1 : 3) * exp(-0.7 * t);
    }
    for (int t = 0; t < LONG; t++) {
        const double mass = lattask_staggered_effective_mass(false, meson, LONG, t);
        CHECK(t == LONG / 2 - 1 || t == LONG - 1 ? isnan(mass) : fabs(mass - 0.4) < 1e-12);
    }
    CHECK_CLOSE(lattask_staggered_effective_mass(true, nucleon, LONG, 3), 0.7, 1e-12);
}

TEST_SUITE(TEST(operators_match_their_definition), TEST(names_give_their_operators),
           TEST(correlators_match_the_reference), TEST(a_point_depends_on_neither_the_gauge_nor_the_origin),
           TEST(the_batch_changes_no_bit), TEST(a_whole_twist_is_a_momentum),
           TEST(a_twist_gives_the_free_dispersion), TEST(the_effective_mass_passes_over_an_oscillation))
