/* On unit links, D acts on a plane wave as i sum_mu eta_mu s(p_mu), with s(p) = 2 (c1 sin p + c3 sin 3p),
 * and M^dagger M as 4 m^2 + sum_mu s(p_mu)^2. */
#include "tests/support/fixtures.h"

#include <math.h>

static const double MASS = 0.15;

static const lattask_staggered_options ACTIONS[] = {
    {sizeof(lattask_staggered_options), LATTASK_NAIVE, LATTASK_ANTIPERIODIC, 1, 0, .link_reals = 0},
    {sizeof(lattask_staggered_options), LATTASK_ASQTAD, LATTASK_PERIODIC, 1, 0, .link_reals = 0},
    {sizeof(lattask_staggered_options), LATTASK_HISQ, LATTASK_ANTIPERIODIC, 1, -0.1, .link_reals = 0},
};

typedef struct plane_wave {
    double p[4];
    double s[4];
    double eigenvalue; /* of M^dagger M */
} plane_wave;

static plane_wave wave_of(const int dims[4], ref_site mode, lattask_staggered_options options)
{
    const double c3 = options.action == LATTASK_NAIVE ? 0 : -(1 + options.naik_epsilon) / 24, c1 = 1 - 3 * c3;
    plane_wave wave = {.eigenvalue = 4 * MASS * MASS};
    for (int mu = 0; mu < 4; mu++) {
        const bool twisted = mu == 3 && options.time_boundary == LATTASK_ANTIPERIODIC;
        wave.p[mu] = M_PI * (2 * mode.x[mu] + twisted) / dims[mu];
        wave.s[mu] = 2 * (c1 * sin(wave.p[mu]) + c3 * sin(3 * wave.p[mu]));
        wave.eigenvalue += wave.s[mu] * wave.s[mu];
    }
    return wave;
}

/* (a + b D) times the wave. */
static ref_field wave_field(const int dims[4], plane_wave wave, double a, double b)
{
    const ref_field field = ref_zero(dims, 1);
    for (size_t i = 0; i < field.volume; i++) {
        const ref_site site = ref_site_at(dims, i);
        double complex value = 1, factor = a;
        for (int mu = 0; mu < 4; mu++) {
            value *= cexp(I * wave.p[mu] * site.x[mu]);
            factor += b * I * ref_phase(site, mu) * wave.s[mu];
        }
        for (int colour = 0; colour < 3; colour++)
            ref_colours(field, i, 0)[colour] = factor * value / (1 + colour);
    }
    return field;
}

static void plane_waves_follow_the_formula(void)
{
    /* A wave is an eigenvector, which CG in double precision solves to rounding, whatever the tolerance. */
    lattask_solve_options in_double = LATTASK_SOLVE_OPTIONS;
    in_double.precision = LATTASK_DOUBLE;
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++)
        for (setting on = {.dims = SHAPES[0]}; next_setting(&on);) {
            const plane_wave wave = wave_of(on.dims, (ref_site){{1, 2, 1, 3}}, ACTIONS[i]);
            const ref_field source = wave_field(on.dims, wave, 1, 0);
            lattask_staggered *links = make_links(make_gauge(on), ACTIONS[i]);
            lattask_field *out = make_vector(on, LATTASK_BOTH, 1);
            REQUIRE_OK(lattask_staggered_apply(links, out, 1, upload(on, source), 0, NULL));
            CHECK_FIELDS_CLOSE(download(out, 1), wave_field(on.dims, wave, 0, 1), 128 * on.epsilon);
            if (on.precision == LATTASK_DOUBLE)
                CHECK_FIELDS_CLOSE(
                    solve(on, links, MASS, source, &in_double).x,
                    wave_field(on.dims, wave, 2 * MASS / wave.eigenvalue, -1 / wave.eigenvalue), 1e-12);
        }
}

static void the_summed_pion_is_the_trace_over_momenta(void)
{
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++) {
        const setting on = make_setting(SHAPES[0], 2, 2, LATTASK_DOUBLE);
        const size_t volume = (size_t)lattask_lattice_volume(on.lattice);
        double expected = 0, sum = 0;
        for (size_t mode = 0; mode < volume; mode++)
            expected +=
                3 / wave_of(on.dims, ref_site_at(on.dims, mode), ACTIONS[i]).eigenvalue / (double)volume;

        const int slices = on.dims[3];
        double *correlator = test_alloc((size_t)slices, sizeof *correlator);
        lattask_solve_report report;
        REQUIRE_OK(lattask_staggered_pion(make_links(make_gauge(on), ACTIONS[i]), 1, &MASS, NULL, NULL,
                                          correlator, &report));
        for (int t = 0; t < slices; t++) {
            sum += correlator[t];
            CHECK_CLOSE(correlator[t], correlator[(slices - t) % slices], 1e-10);
        }
        CHECK_CLOSE(sum, expected, 1e-10);
    }
}

TEST_SUITE(TEST(plane_waves_follow_the_formula), TEST(the_summed_pion_is_the_trace_over_momenta))
