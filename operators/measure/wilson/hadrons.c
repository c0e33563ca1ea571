/* Mesons and nucleons from the Wilson propagator of a point source. */
#include <lattask/hadrons.h>

#include "codelets/contraction/spins.h"
#include "operators/algebra/combine.h"
#include "operators/dirac/wilson/fields.h"
#include "operators/fields/space.h"
#include "operators/measure/contraction.h"
#include "operators/measure/solutions.h"
#include "operators/measure/wilson/gaussian.h"
#include "operators/measure/wilson/pcac.h"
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

static lattask_slice_options projection_of(const lattask_hadron_options *options)
{
    return (lattask_slice_options){
        sizeof(lattask_slice_options),
        {options->site[LT_X], options->site[LT_Y], options->site[LT_Z], options->time},
        options->momentum_count,
        .momenta = options->momenta};
}

static bool check_options(const lattask_lattice *lattice, const lattask_hadron_options *options)
{
    const lattask_slice_options projection = projection_of(options);
    return lt_check_slice_options(lattice, &projection);
}

static bool check_propagator(const lattask_field *propagator)
{
    return lt_require_kind(propagator, "the propagator", LATTASK_SPINOR) &&
           LT_REQUIRE(propagator->shape.batch == POINT_SOURCES && propagator->shape.parity == LATTASK_BOTH &&
                          propagator->shape.precision == LATTASK_DOUBLE,
                      "a propagator has 12 members, on both parities and in double precision");
}

lattask_status lattask_contract(lattask_field *propagator, lattask_boundary time_boundary,
                                const lattask_hadron_options *options, double *correlators)
{
    lattask_hadron_options chosen = LATTASK_HADRON_OPTIONS;
    if (!check_propagator(propagator) || !LT_GIVEN(correlators) || !lt_take_options(&chosen, options) ||
        !check_options(propagator->lattice, &chosen) || !lt_check_boundary(time_boundary))
        return lt_finish();
    const lattask_slice_options projection = projection_of(&chosen);
    const int extent = propagator->lattice->dims[LT_T];
    lattask_field *densities = lt_densities_new(propagator, LATTASK_CHANNELS);
    lt_submit_mesons(densities, LT_MESONS, propagator, propagator, NULL);
    lt_submit((struct lt_call){&lt_nucleons_codelet, .parts = LT_NUCLEONS},
              &(struct lt_nucleons){lattask_update(densities), lattask_read(propagator)});
    if (lt_ok() && lt_try(lattask_slice_sums(densities, &projection, correlators)))
        for (ptrdiff_t i = 0; i < (ptrdiff_t)chosen.momentum_count * LATTASK_CHANNELS; i++)
            if (i % LATTASK_CHANNELS >= LATTASK_NUCLEON)
                lt_sign_baryon(correlators + 2 * i * extent, extent, chosen.time, time_boundary);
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

static bool check_smearing(const lattask_lattice *lattice, const lattask_hadron_options *options)
{
    return lt_check_gaussian(lattice, options->gauge, options->source_width, options->steps) &&
           lt_check_gaussian(lattice, options->gauge, options->sink_width, options->steps) &&
           LT_REQUIRE(options->gauge == NULL || options->gauge->shape.precision == LATTASK_DOUBLE,
                      "the gauge field is not in double precision");
}

lattask_status lattask_smear_sink(lattask_field *propagator, const lattask_hadron_options *options)
{
    lattask_hadron_options chosen = LATTASK_HADRON_OPTIONS;
    if (check_propagator(propagator) && lt_take_options(&chosen, options) &&
        check_smearing(propagator->lattice, &chosen))
        smear(propagator, &chosen, chosen.sink_width, "sink");
    return lt_finish();
}

/* Its fields are NULL after a failure. */
static lattask_propagator find_propagator(lattask_wilson *wilson, const lattask_hadron_options *options,
                                          const lattask_solve_options *solver, lattask_solve_report *worst,
                                          double *pcac_mass)
{
    lattask_field *b = lt_field_of((lattask_space){wilson->lattice, LATTASK_SPINOR, LATTASK_BOTH},
                                   LATTASK_DOUBLE, POINT_SOURCES);
    const lattask_slice_options source = projection_of(options);
    lattask_solve_report reports[POINT_SOURCES];
    const bool made = lt_ok() && lt_try(lattask_point_source(b, source.origin)) &&
                      smear(b, options, options->source_width, "source");
    lattask_field *x = lt_field_like(b);
    const bool solved = made && lt_ok() && lt_try(lattask_wilson_solve(wilson, x, b, solver, reports));
    *worst = lt_worst_of(solved ? reports : NULL, 0, POINT_SOURCES);
    if (lt_ok() && pcac_mass != NULL)
        *pcac_mass =
            lt_pcac_mass(&(lattask_propagator){.solution = x, .count = POINT_SOURCES}, options->time);
    return (lattask_propagator){lt_field_if_ok(b), lt_field_if_ok(x), 0, POINT_SOURCES};
}

lattask_status lattask_wilson_propagator(lattask_wilson *wilson, const lattask_hadron_options *options,
                                         const lattask_solve_options *solver, lattask_propagator *propagator,
                                         lattask_solve_report *report, double *pcac_mass)
{
    lattask_hadron_options chosen = LATTASK_HADRON_OPTIONS;
    lattask_solve_options solving = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(propagator))
        return lt_finish();
    *propagator = (lattask_propagator){0};
    if (!LT_GIVEN(wilson) || !LT_GIVEN(report) || !lt_take_options(&chosen, options) ||
        !lt_take_options(&solving, solver) || !check_options(wilson->lattice, &chosen) ||
        !check_smearing(wilson->lattice, &chosen))
        return lt_finish();
    solving.use_guess = false;
    *propagator = find_propagator(wilson, &chosen, &solving, report, pcac_mass);
    return lt_finish();
}

lattask_status lattask_hadrons(lattask_wilson *wilson, const lattask_hadron_options *options,
                               const lattask_solve_options *solver, double *correlators,
                               lattask_solve_report *report, double *pcac_mass)
{
    lattask_propagator s;
    if (!LT_GIVEN(wilson) || !LT_GIVEN(correlators) || !LT_GIVEN(report) ||
        !lt_try(lattask_wilson_propagator(wilson, options, solver, &s, report, pcac_mass)))
        return lt_finish();
    lattask_field_free(s.source);
    if (s.solution != NULL && lt_try(lattask_smear_sink(s.solution, options)))
        lt_try(lattask_contract(s.solution, wilson->options.time_boundary, options, correlators));
    lattask_field_free(s.solution);
    return lt_finish();
}
