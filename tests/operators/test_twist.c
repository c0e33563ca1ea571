/* Twisted boundaries, for every action. */
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <string.h>

/* The second turns the phase of three steps beyond half a turn. */
static const double TWIST[3] = {0.3, -2.9, 1};
static const double SMALL_TWIST[3] = {0.3, -0.2, 0.1};

static ref_field with_phases(ref_field gauge, const double twist[3])
{
    const ref_field twisted = ref_copy(gauge);
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < 3; mu++)
            twisted.links[i][mu] =
                ref_scaled(cexp(I * M_PI * twist[mu] / gauge.dims[mu]), gauge.links[i][mu]);
    return twisted;
}

static lattask_staggered_options staggered(lattask_staggered_action action, const double twist[3])
{
    lattask_staggered_options options = action_options(action);
    memcpy(options.twist, twist, sizeof options.twist);
    return options;
}

static lattask_wilson_options wilson(double csw, const double twist[3])
{
    lattask_wilson_options options = wilson_options(0.11, csw);
    memcpy(options.twist, twist, sizeof options.twist);
    return options;
}

static ref_field solve_wilson(setting on, lattask_field *gauge, lattask_wilson_options options, ref_field b)
{
    lattask_field *x = make_spinor(on, LATTASK_BOTH, 1);
    lattask_solve_report report;
    REQUIRE_OK(lattask_wilson_solve(make_wilson(gauge, options), x, upload_spinors(on, b, LATTASK_BOTH), NULL,
                                    &report));
    CHECK(report.converged);
    return download(x, 4);
}

static void staggered_quarks_see_phases_on_the_links(void)
{
    const setting cut = make_setting((const int[]){4, 6, 4, 4}, 2, 1, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(cut.dims, 1, 0.4), in = ref_noise(cut.dims, 1, 2);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        const ref_field expected =
            ref_dirac(ref_make_links(with_phases(gauge, TWIST), action_options(action)), 0, in);
        lattask_staggered_options options = staggered(action, TWIST);
        for (options.link_reals = 13; options.link_reals <= 18; options.link_reals += 5) {
            lattask_staggered *links = make_links(upload(cut, gauge), options);
            for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
                const setting on = in_precision(cut, precision);
                lattask_field *out = make_vector(on, LATTASK_BOTH, 1);
                test_context("action %d, %d reals, precision %d", action, options.link_reals, precision);
                REQUIRE_OK(lattask_staggered_apply(links, out, 1, upload(on, in), 0, NULL));
                CHECK_FIELDS_CLOSE(download(out, 1), expected, 128 * on.epsilon);
            }
        }
    }
}

static void wilson_quarks_see_phases_on_the_links(void)
{
    const setting cut = make_setting((const int[]){4, 6, 8, 4}, 2, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(cut.dims, 1, 0.4), in = ref_noise(cut.dims, 4, 2);
    for (int clover = 0; clover < 2; clover++) {
        lattask_wilson_options options = wilson(1.3 * clover, TWIST);
        options.link_reals = clover ? 12 : 18;
        const ref_field expected = ref_wilson(with_phases(gauge, TWIST), options, in);
        lattask_wilson *m = make_wilson(upload(cut, gauge), options);
        for (int k = 0; k < 6; k++) {
            const setting on = in_precision(cut, (lattask_precision)(k / 2));
            const bool dagger = k % 2;
            const ref_spin turn = ref_gamma(dagger ? 15 : 0);
            lattask_field *out = make_spinor(on, LATTASK_BOTH, 1);
            test_context("clover %d, precision %d, dagger %d", clover, on.precision, dagger);
            REQUIRE_OK(lattask_wilson_apply(
                m, out, upload_spinors(on, ref_spin_times(turn, in), LATTASK_BOTH), dagger));
            CHECK_FIELDS_CLOSE(ref_spin_times(turn, download(out, 4)), expected, 16 * on.epsilon);
        }
    }
}

/* The field times exp(i p x), with one wave along x and minus one along y. */
static ref_field boosted(ref_field field)
{
    const ref_field out = ref_copy(field);
    for (size_t i = 0; i < field.volume; i++) {
        const ref_site site = ref_site_at(field.dims, i);
        for (int k = 0; k < 3 * field.batch; k++)
            ref_colours(out, i, k / 3)[k % 3] *=
                cexp(2 * M_PI * I * ((double)site.x[0] / field.dims[0] - (double)site.x[1] / field.dims[1]));
    }
    return out;
}

static void a_twist_of_two_is_a_momentum_of_one(void)
{
    const double whole[3] = {2, -2, 0}, none[3] = {0};
    const setting on = make_setting((const int[]){4, 6, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = upload(on, ref_random_gauge(on.dims, 3, 0.4));
    const ref_field vector = ref_noise(on.dims, 1, 4), spinor = ref_noise(on.dims, 4, 5);
    CHECK_FIELDS_CLOSE(
        boosted(solve(on, make_links(gauge, staggered(LATTASK_HISQ, whole)), 0.5, vector, NULL).x),
        solve(on, make_links(gauge, staggered(LATTASK_HISQ, none)), 0.5, boosted(vector), NULL).x, 1e-9);
    CHECK_FIELDS_CLOSE(boosted(solve_wilson(on, gauge, wilson(1, whole), spinor)),
                       solve_wilson(on, gauge, wilson(1, none), boosted(spinor)), 1e-8);
}

/* One component of every site at t = 0, so that the twist is the quark's whole momentum. */
static ref_field flat_wall(const int dims[4], int batch)
{
    const ref_field wall = ref_zero(dims, batch);
    for (size_t i = 0; i < wall.volume / (size_t)dims[3]; i++)
        ref_colours(wall, i, 0)[0] = 1;
    return wall;
}

/* The E for which a periodic propagator goes as exp(-+ E t) about the middle, from slices so far apart. */
static double energy_of(ref_field x, int step)
{
    double complex at[3];
    for (int k = 0; k < 3; k++)
        at[k] = *ref_colours(x, ref_index(x.dims, (ref_site){{0, 0, 0, x.dims[3] / 2 + (k - 1) * step}}), 0);
    return acosh(creal((at[0] + at[2]) / (2 * at[1]))) / step;
}

/* The Naik term has further poles, which have died away to 1e-7 by the middle. */
static void free_staggered_quarks_have_their_dispersion(void)
{
    const double mass = 0.1;
    const setting on = make_setting((const int[]){4, 6, 4, 32}, 1, 1, LATTASK_DOUBLE);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        lattask_staggered_options options = staggered(action, SMALL_TWIST);
        options.time_boundary = LATTASK_PERIODIC;
        const double c3 = action == LATTASK_NAIVE ? 0 : -1.0 / 24, c1 = 1 - 3 * c3,
                     energy = energy_of(
                         solve(on, make_links(make_gauge(on), options), mass, flat_wall(on.dims, 1), NULL).x,
                         2);
        double square = mass * mass;
        for (int mu = 0; mu < 3; mu++) {
            const double p = M_PI * SMALL_TWIST[mu] / on.dims[mu];
            square += pow(c1 * sin(p) + c3 * sin(3 * p), 2);
        }
        test_context("action %d", action);
        CHECK_CLOSE(c1 * sinh(energy) + c3 * sinh(3 * energy), sqrt(square), 1e-6);
    }
}

static void free_wilson_quarks_have_their_dispersion(void)
{
    const setting on = make_setting((const int[]){4, 6, 4, 6}, 1, 1, LATTASK_DOUBLE);
    for (int csw = 0; csw < 2; csw++) {
        lattask_wilson_options options = wilson(csw, SMALL_TWIST);
        options.time_boundary = LATTASK_PERIODIC;
        double diagonal = 0.5 / options.kappa, sines2 = 0;
        for (int mu = 0; mu < 3; mu++) {
            const double p = M_PI * SMALL_TWIST[mu] / on.dims[mu];
            diagonal -= cos(p);
            sines2 += sin(p) * sin(p);
        }
        CHECK_CLOSE(cosh(energy_of(solve_wilson(on, make_gauge(on), options, flat_wall(on.dims, 4)), 1)),
                    (1 + diagonal * diagonal + sines2) / (2 * diagonal), 1e-8);
    }
}

static void bad_twists_are_refused(void)
{
    lattask_field *gauge = make_gauge(make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE));
    lattask_staggered *links = NULL;
    lattask_staggered_options options = staggered(LATTASK_ASQTAD, TWIST);
    options.link_reals = 12;
    CHECK_FAILS(lattask_staggered_create(gauge, &options, &links), LATTASK_ERROR_ARGUMENT,
                "twisted staggered links are in U(3)");
    options.twist[2] = NAN;
    CHECK_FAILS(lattask_staggered_create(gauge, &options, &links), LATTASK_ERROR_ARGUMENT, "twist is nan");
    lattask_wilson *m = NULL;
    const lattask_wilson_options endless = wilson(0, (const double[]){INFINITY, 0, 0});
    CHECK_FAILS(lattask_wilson_create(gauge, &endless, &m), LATTASK_ERROR_ARGUMENT, "twist is inf");
}

TEST_SUITE(TEST(staggered_quarks_see_phases_on_the_links), TEST(wilson_quarks_see_phases_on_the_links),
           TEST(a_twist_of_two_is_a_momentum_of_one), TEST(free_staggered_quarks_have_their_dispersion),
           TEST(free_wilson_quarks_have_their_dispersion), TEST(bad_twists_are_refused))
