#include "tests/milc/caller.h"
#include "tests/milc/calls.h"
#include "tests/reference/gauge.h"
#include "tests/reference/gauge_action.h"
#include "tests/support/dynamics.h"

static double complex sum_of_traces(ref_field gauge, const int *steps)
{
    double complex sum = 0;
    for (size_t i = 0; i < gauge.volume; i++)
        sum += ref_trace(ref_path(gauge, i, steps));
    return sum;
}

void check_observables(void)
{
    const ref_field gauge = ref_random_gauge(CALLER_DIMS, 1, 0.4);
    const double tolerance = 100 * caller_epsilon(), weights[] = {1, 0.5};
    double plaquette[2], loop[2];
    ref_plaquette(gauge, plaquette);
    ref_polyakov_loop(gauge, loop);
    int *paths[] = {(int[]){0, 3, 7, 4}, (int[]){1, 2, 3, 6, 5, 4}};
    const double complex traces[] = {3 * sum_of_traces(gauge, (const int[]){1, 4, -1, -4, 0}),
                                     1.5 * sum_of_traces(gauge, (const int[]){2, 3, 4, -2, -3, -4, 0})};

    for (int with_phases = 0; with_phases <= 1; with_phases++) {
        QudaMILCSiteArg_t sites =
            with_phases ? to_sites(phased(gauge), gauge) : (QudaMILCSiteArg_t){.link = to_array(gauge)};
        double apart[9], together[9];
        qudaPlaquettePhased(caller.precision, apart, &sites, with_phases);
        qudaPolyakovLoopPhased(caller.precision, apart + 3, 3, &sites, with_phases);
        qudaGaugeLoopTracePhased(caller.precision, apart + 5, paths, (const int[]){4, 6}, weights, 2, 6, 3,
                                 &sites, with_phases);
        qudaGaugeMeasurementsPhased(caller.precision, together, together + 3, 3, together + 5, paths,
                                    (const int[]){4, 6}, weights, 2, 6, 3, &sites, with_phases);
        const double expected[] = {(plaquette[0] + plaquette[1]) / 2,
                                   plaquette[0],
                                   plaquette[1],
                                   3 * loop[0],
                                   3 * loop[1],
                                   creal(traces[0]),
                                   cimag(traces[0]),
                                   creal(traces[1]),
                                   cimag(traces[1])};
        for (int k = 0; k < 9; k++)
            CHECK_CLOSE(apart[k], expected[k], tolerance * (k < 5 ? 1 : (double)gauge.volume));
        CHECK_SAME_BITS(together, apart, 9);
    }
}

static double kinetic_action(ref_field momenta)
{
    return ref_norm2(momenta) / 2 - 16 * (double)momenta.volume;
}

/* A kick, a move and a kick, with the fields in the caller's memory or on the device. */
static void check_leapfrog(ref_field gauge, ref_field momenta, bool on_device)
{
    const double weights[] = {1, -0.3, 0.2}, step = 0.1, tolerance = 1000 * caller_epsilon();
    QudaMILCSiteArg_t sites = to_sites(phased(gauge), momenta);
    if (on_device)
        qudaMomLoad(caller.precision, &sites);
    qudaGaugeForcePhased(caller.precision, 3, weights, step, &sites, 1);
    if (on_device)
        qudaUpdateUPhasedPipeline(caller.precision, step, &sites, 1, 1);
    else
        qudaUpdateUPhased(caller.precision, step, &sites, 1);
    qudaGaugeForcePhased(caller.precision, 1, weights, step, &sites, 1);

    momenta = ref_combine(1, momenta, step, ref_gauge_force(gauge, (lattask_loop_weights){3, -0.9, 0.6}));
    const ref_field moved = ref_moved(gauge, step, momenta);
    momenta = ref_combine(1, momenta, step, ref_gauge_force(moved, (lattask_loop_weights){3, 0, 0}));
    CHECK_ARRAY(site_links(sites), phased(moved), tolerance);
    CHECK_CLOSE(qudaMomAction(caller.precision, &sites), kinetic_action(momenta), tolerance * 1000);
    qudaMomSave(caller.precision, &sites);
    CHECK_MOMENTA(site_momenta(sites), momenta, tolerance);

    const ref_field drifted = ref_combine(1, gauge, 1e-3, ref_noise(CALLER_DIMS, 0, 5));
    set_site_links(sites, phased(drifted)); /* as after a rejection */
    qudaUnitarizeSU3Phased(caller.precision, 1e-10, &sites, 1);
    CHECK_ARRAY(site_links(sites), phased(ref_map(drifted, ref_reunitarized)), tolerance);
    CHECK(other_members_are_intact(sites));
}

void check_gauge_dynamics(void)
{
    const ref_field gauge = ref_random_gauge(CALLER_DIMS, 1, 0.4), momenta = some_momenta(CALLER_DIMS, 2);
    check_leapfrog(gauge, momenta, false);
    check_leapfrog(gauge, momenta, true);
}

enum { TERMS = 3, WITH_EPSILON = 2 };
static const double RESIDUES[TERMS] = {0.7, -0.4, 0.2}, EPSILONS[TERMS] = {0, -0.3, -0.3}, FILTER = 0.2;

/* The library's, which its own suite holds to the reference. `vectors` get x and D x. */
static ref_field library_force(ref_field gauge, ref_field *vectors)
{
    const setting on = make_setting(CALLER_DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_hisq_options options = LATTASK_HISQ_OPTIONS;
    options.filter = FILTER;
    lattask_hisq *hisq = make_hisq(upload(on, gauge), options);
    lattask_field *momenta = zero_momenta(on);
    for (int i = 0; i < TERMS; i++) {
        const ref_field x = restricted(ref_noise(CALLER_DIMS, 1, 3 + (uint64_t)i), LATTASK_EVEN);
        lattask_staggered *links = NULL;
        REQUIRE_OK(lattask_hisq_links(hisq, EPSILONS[i], &links));
        vectors[i] = ref_dirac(download_links(on, links), 0.5, x);
        const lattask_hisq_term term = {upload_parity(on, x, LATTASK_EVEN), -RESIDUES[i], EPSILONS[i], NULL};
        REQUIRE_OK(lattask_hisq_force(hisq, 1, &term, 1, momenta));
    }
    return download_momenta(momenta);
}

static void kick_by_quarks(ref_field gauge, const ref_field *vectors, double step, void *momenta)
{
    double storage[TERMS + WITH_EPSILON][2], *weights[TERMS + WITH_EPSILON];
    void *arrays[TERMS];
    for (int row = 0; row < TERMS + WITH_EPSILON; row++) {
        const int i = row < TERMS ? row : row - WITH_EPSILON;
        weights[row] = storage[row];
        weights[row][0] = 2 * RESIDUES[i] * (row < TERMS ? 1 : EPSILONS[i] / 8);
        weights[row][1] = -2 * RESIDUES[i] * (row < TERMS ? 1 : EPSILONS[i]) / 24;
        arrays[i] = to_array(vectors[i]);
    }
    qudaHisqParamsInit((QudaHisqParams_t){.force_filter = FILTER});
    qudaHisqForce(caller.precision, TERMS, WITH_EPSILON, step, weights, arrays, SECOND_LEVEL, FIRST_LEVEL,
                  NULL, NULL, to_array(phased(gauge)), momenta);
}

void check_hisq_force(void)
{
    const ref_field gauge = ref_random_gauge(CALLER_DIMS, 1, 0.4), momenta = some_momenta(CALLER_DIMS, 2);
    ref_field vectors[TERMS];
    const ref_field force = library_force(gauge, vectors);
    const double step = 0.01, tolerance = 100 * caller_epsilon();
    CHECK(ref_norm2(force) > 1e3);
    void *kick = to_momenta(momenta);
    kick_by_quarks(gauge, vectors, step, kick);
    CHECK_MOMENTA(kick, ref_combine(0, momenta, step, force), tolerance);

    QudaMILCSiteArg_t sites = to_sites(phased(gauge), momenta);
    qudaMomLoad(caller.precision, &sites);
    kick_by_quarks(gauge, vectors, step, kick);
    qudaMomSave(caller.precision, &sites);
    CHECK_MOMENTA(kick, ref_zero(CALLER_DIMS, 0), 0);
    CHECK_MOMENTA(site_momenta(sites), ref_combine(1, momenta, step, force), tolerance);
}
