/* Mesons and nucleons from the Wilson propagator of a point source. */
#include <lattask/hadrons.h>

#include "codelets/wilson/contract.h"
#include "operators/algebra/combine.h"
#include "operators/dirac/wilson/fields.h"
#include "operators/fields/source.h"
#include "operators/fields/space.h"
#include "operators/measure/gaussian.h"
#include "operators/measure/pcac.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"

enum { POINT_SOURCES = LT_SPINS * LT_COLOURS };

_Static_assert(LATTASK_CHANNELS == LT_MESONS + LT_NUCLEONS, "each channel is a part of a codelet");

const char *lattask_channel_name(int channel)
{
    static const char *const names[LATTASK_CHANNELS] = {
        "1",    "gx",   "gy",   "gxgy", "gz",   "gxgz", "gygz", "gtg5",    "gt",
        "gxgt", "gygt", "gzg5", "gzgt", "gyg5", "gxg5", "g5",   "nucleon", "nucleon-minus"};
    return channel >= 0 && channel < LATTASK_CHANNELS ? names[channel] : NULL;
}

/* Three quarks that have crossed an antiperiodic boundary have its sign. */
static void project(lattask_field *densities, const int *momentum, int time, bool antiperiodic,
                    double *correlators)
{
    const int *dims = densities->lattice->dims, extent = dims[LT_T], count = 2 * LATTASK_CHANNELS;
    struct lt_fourier op = {.in = lattask_read(densities)};
    for (int mu = LT_X; momentum != NULL && mu < LT_T; mu++)
        op.momentum[mu] = (momentum[mu] % dims[mu] + dims[mu]) % dims[mu];
    lattask_result *scalars = lt_result_new(densities->lattice, count);
    lt_submit((struct lt_call){&lt_fourier_codelet, .parts = LATTASK_CHANNELS, .sums = scalars}, &op);
    const double *sums = lt_result_wait(scalars);
    for (int k = 0; sums != NULL && k < count; k++) {
        for (int t = 0; t < extent; t++) {
            const double sum = sums[count * (1 + (time + t) % extent) + k];
            correlators[2 * (k / 2 * extent + t) + k % 2] =
                antiperiodic && k / 2 >= LATTASK_NUCLEON && time + t >= extent ? -sum : sum;
        }
    }
    lattask_result_free(scalars);
}

static bool check_options(const lattask_lattice *lattice, const lattask_hadron_options *options)
{
    return lt_require_source_coordinate(lattice, LT_T, options->time) &&
           lt_require_range("momentum_count", options->momentum_count, 1, LATTASK_MAX_MOMENTA) &&
           LT_REQUIRE(options->momenta != NULL || options->momentum_count == 1,
                      "the list of momenta is NULL");
}

lattask_status lattask_contract(lattask_field *propagator, lattask_boundary time_boundary,
                                const lattask_hadron_options *options, double *correlators)
{
    lattask_hadron_options chosen = LATTASK_HADRON_OPTIONS;
    if (!lt_require_kind(propagator, "the propagator", LATTASK_SPINOR) || !LT_GIVEN(correlators) ||
        !lt_take_options(&chosen, options) || !check_options(propagator->lattice, &chosen) ||
        !LT_REQUIRE(time_boundary <= LATTASK_PERIODIC, "unknown time boundary %u", time_boundary) ||
        !LT_REQUIRE(propagator->shape.batch == POINT_SOURCES && propagator->shape.parity == LATTASK_BOTH &&
                        propagator->shape.precision == LATTASK_DOUBLE,
                    "a propagator has 12 members, on both parities and in double precision"))
        return lt_finish();
    lattask_lattice *lattice = propagator->lattice;
    lattask_field *densities = lt_field_of((lattask_space){lattice, LATTASK_COMPLEX, LATTASK_BOTH},
                                           LATTASK_DOUBLE, LATTASK_CHANNELS);
    const struct lt_contract op = {lattask_update(densities), lattask_read(propagator)};
    lt_submit((struct lt_call){&lt_mesons_codelet, .parts = LT_MESONS}, &op);
    lt_submit((struct lt_call){&lt_nucleons_codelet, .parts = LT_NUCLEONS}, &op);
    for (ptrdiff_t i = 0; i < chosen.momentum_count && lt_ok(); i++)
        project(densities, chosen.momenta != NULL ? chosen.momenta + 3 * i : NULL, chosen.time,
                time_boundary == LATTASK_ANTIPERIODIC,
                correlators + i * 2 * LATTASK_CHANNELS * lattice->dims[LT_T]);
    lattask_field_free(densities);
    return lt_finish();
}

/* On rough links a wide smearing shrinks a field so far that the nucleon's products would underflow. */
static bool smear(lattask_field *field, const lattask_hadron_options *options, double width, const char *end)
{
    const double least_share = 1e-100;
    double before[LATTASK_MAX_BATCH], after[LATTASK_MAX_BATCH];
    if (width == 0)
        return true;
    lt_wait_for_norms(1, field, before);
    if (!lt_ok() || !lt_try(lattask_gaussian_smear(field, options->gauge, width, options->steps)))
        return false;
    lt_wait_for_norms(1, field, after);
    for (int k = 0; k < POINT_SOURCES; k++)
        if (after[k] < least_share * before[k])
            lt_fail(LATTASK_ERROR_NUMERIC,
                    "a %s width of %g leaves next to nothing on these links: narrow it, or smooth them more",
                    end, width);
    return lt_ok();
}

/* A new field, or NULL after a failure. */
static lattask_field *find_propagator(lattask_wilson *wilson, const lattask_hadron_options *options,
                                      const lattask_solve_options *solver, lattask_solve_report *worst)
{
    lattask_field *b = lt_field_of((lattask_space){wilson->lattice, LATTASK_SPINOR, LATTASK_BOTH},
                                   LATTASK_DOUBLE, POINT_SOURCES);
    lattask_solve_report reports[POINT_SOURCES];
    const bool made = lt_ok() && lt_try(lattask_point_source(b, (const int[]){0, 0, 0, options->time})) &&
                      smear(b, options, options->source_width, "source");
    lattask_field *x = lt_field_like(b);
    *worst = (lattask_solve_report){.converged = true};
    if (made && lt_ok() && lt_try(lattask_wilson_solve(wilson, x, b, solver, reports)))
        for (int k = 0; k < POINT_SOURCES; k++)
            lattask_solve_report_merge(worst, &reports[k]);
    lattask_field_free(b);
    return lt_field_if_ok(x);
}

lattask_status lattask_hadrons(lattask_wilson *wilson, const lattask_hadron_options *options,
                               const lattask_solve_options *solver, double *correlators,
                               lattask_solve_report *report, double *pcac_mass)
{
    lattask_hadron_options chosen = LATTASK_HADRON_OPTIONS;
    lattask_solve_options solving = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(wilson) || !LT_GIVEN(correlators) || !LT_GIVEN(report) ||
        !lt_take_options(&chosen, options) || !lt_take_options(&solving, solver) ||
        !check_options(wilson->lattice, &chosen) ||
        !lt_check_gaussian(wilson->lattice, chosen.gauge, chosen.source_width, chosen.steps) ||
        !lt_check_gaussian(wilson->lattice, chosen.gauge, chosen.sink_width, chosen.steps) ||
        !LT_REQUIRE(chosen.gauge == NULL || chosen.gauge->shape.precision == LATTASK_DOUBLE,
                    "the gauge field is not in double precision"))
        return lt_finish();
    solving.use_guess = false;
    lattask_field *x = find_propagator(wilson, &chosen, &solving, report);
    if (x != NULL && pcac_mass != NULL)
        *pcac_mass = lt_pcac_mass(&(lattask_propagator){.solution = x, .count = POINT_SOURCES}, chosen.time);
    if (x != NULL && lt_ok() && smear(x, &chosen, chosen.sink_width, "sink"))
        lt_try(lattask_contract(x, wilson->options.time_boundary, &chosen, correlators));
    lattask_field_free(x);
    return lt_finish();
}
