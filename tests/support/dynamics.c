#include "tests/support/dynamics.h"

#include <math.h>

const lattask_loop_weights ALL_LOOPS = {1.5, -0.7, 0.4};

static void release_momenta(void *momenta)
{
    lattask_field_free(momenta);
}

static void release_action(void *action)
{
    lattask_action_free(action);
}

lattask_field *zero_momenta(setting on)
{
    lattask_field *momenta = NULL;
    REQUIRE_OK(lattask_momenta_create(on.lattice, &momenta));
    return defer(release_momenta, momenta);
}

lattask_field *random_momenta(setting on, uint64_t seed)
{
    lattask_field *momenta = zero_momenta(on);
    REQUIRE_OK(lattask_momenta_refresh(momenta, seed));
    return momenta;
}

ref_field download_momenta(lattask_field *momenta)
{
    const ref_field host = ref_zero(lattask_lattice_dims(lattask_field_lattice(momenta)), 0);
    double complex(*stored)[4] = test_alloc(4 * host.volume, sizeof *stored);
    REQUIRE_OK(lattask_field_export(momenta, stored, 4 * host.volume * sizeof *stored, NULL));
    for (size_t link = 0; link < 4 * host.volume; link++) {
        const double complex *x = stored[link];
        const double first = creal(x[3]), second = cimag(x[3]);
        host.links[link / 4][link % 4] =
            (ref_matrix){{{CMPLX(0, first), x[2], x[1]},
                          {-conj(x[2]), CMPLX(0, second), x[0]},
                          {-conj(x[1]), -conj(x[0]), CMPLX(0, -first - second)}}};
    }
    return host;
}

lattask_action *keep_action(lattask_action *action)
{
    return defer(release_action, action);
}

lattask_action *make_gauge_action(setting on, lattask_loop_weights weights)
{
    lattask_action *action = NULL;
    REQUIRE_OK(lattask_gauge_action(on.lattice, &weights, &action));
    return keep_action(action);
}

static void release_hisq(void *hisq)
{
    lattask_hisq_free(hisq);
}

lattask_hisq *make_hisq(lattask_field *gauge, lattask_hisq_options options)
{
    lattask_hisq *hisq = NULL;
    REQUIRE_OK(lattask_hisq_create(gauge, &options, &hisq));
    return defer(release_hisq, hisq);
}

void kick_by_hisq(setting on, lattask_field *gauge, lattask_field *momenta)
{
    lattask_hisq_options options = LATTASK_HISQ_OPTIONS;
    options.filter = 0.2;
    const lattask_hisq_term terms[] = {
        {upload_parity(on, ref_noise(on.dims, 2, 1), LATTASK_EVEN), 0.7, 0, NULL},
        {upload_parity(on, ref_noise(on.dims, 1, 2), LATTASK_EVEN), -0.4, -0.3, NULL}};
    REQUIRE_OK(lattask_hisq_force(make_hisq(gauge, options), COUNT_OF(terms), terms, 0.1, momenta));
}

double action_energy(lattask_action *action, lattask_field *gauge)
{
    double energy = NAN;
    REQUIRE_OK(lattask_action_energy(action, gauge, &energy));
    return energy;
}

ref_field action_force(setting on, lattask_action *action, lattask_field *gauge)
{
    lattask_field *momenta = zero_momenta(on);
    REQUIRE_OK(lattask_action_force(action, gauge, 1, momenta));
    return download_momenta(momenta);
}
