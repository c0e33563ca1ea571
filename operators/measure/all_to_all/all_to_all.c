#include <lattask/all_to_all.h>

#include "operators/algebra/elementary.h"
#include "operators/dirac/staggered/links.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/eigen/pairs.h"
#include "operators/fields/source.h"
#include "operators/measure/all_to_all/pass.h"
#include "operators/measure/low_modes/propagator.h"
#include "operators/measure/staggered/arguments.h"
#include "operators/measure/staggered/spin_taste.h"
#include "operators/subspaces/dense.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Of v v^+, v w^+ and w w^+. The vectors that fill up the last bundle have none. */
static lattask_result *weights_for(const struct lt_all_to_all *all, const double *lambdas,
                                   const double *masses)
{
    const ptrdiff_t modes = (ptrdiff_t)all->bundles * LT_BUNDLE;
    const size_t count = (size_t)(3 * modes * all->masses);
    double *weights = lt_allocate(count, sizeof *weights, "the modes' weights");
    for (int mass = 0; weights != NULL && mass < all->masses; mass++) {
        double *own = weights + 3 * modes * mass;
        for (int i = 0; i < all->modes->count; i++) {
            const double m = masses[mass], inverse = 1 / (4 * m * m + lambdas[i]);
            own[i] = 2 * m * inverse;
            own[modes + i] = inverse;
            own[2 * modes + i] = lambdas[i] > LATTASK_ZERO_MODE ? own[i] / lambdas[i] : 0;
        }
    }
    lattask_result *result = lt_result_holding(all->lattice, weights, count * sizeof *weights);
    free(weights);
    return result;
}

struct request {
    struct lt_all_to_all all;
    lattask_all_to_all_options options;
    const lt_complex *phases;
    lt_complex *correlators;
};

static lt_complex at_time(const struct request *request, const lt_complex *spectrum, int t)
{
    const lattask_lattice *lattice = request->all.lattice;
    const int extent = lattice->dims[LT_T];
    lt_complex sum = {0, 0};
    for (int n = 0; n < extent; n++)
        sum += lt_product(request->phases[n * t % extent], spectrum[n]);
    return sum / (extent * (double)lattask_lattice_volume(lattice));
}

/* The blocks below the diagonal give the conjugate of what those above give with the masses exchanged. */
static void write_channel(const struct request *request, const struct lt_pass_plan *plan, int momentum,
                          const struct lt_channel *channel, const lt_complex *spectra)
{
    const ptrdiff_t extent = request->all.lattice->dims[LT_T], masses = request->all.masses,
                    mesons = request->options.meson_count;
    lt_complex *correlator = request->correlators + (momentum * mesons + channel->meson) * extent;
    for (ptrdiff_t first = 0; first < masses; first++) {
        for (ptrdiff_t second = first; second < masses; second++) {
            for (int t = 0; t < extent; t++) {
                correlator[t] = at_time(request, spectra + (first * masses + second) * extent, t);
                if (plan->is_hermitian)
                    correlator[t] +=
                        (double)channel->mirror *
                        lt_conjugate(at_time(request, spectra + (second * masses + first) * extent, t));
            }
            correlator += request->options.momentum_count * mesons * extent;
        }
    }
}

static void measure_momentum(const struct request *request, int momentum)
{
    const lattask_all_to_all_options *options = &request->options;
    const ptrdiff_t length = lt_spectrum_length(&request->all);
    bool *done = lt_allocate((size_t)options->meson_count, sizeof *done, "a list of mesons");
    struct lt_pass_plan plan = {
        .channels = lt_allocate((size_t)options->meson_count, sizeof *plan.channels, "a list of mesons")};
    if (options->momenta != NULL)
        lt_reduce_momentum(request->all.lattice, options->momenta + (ptrdiff_t)3 * momentum, plan.momentum);
    for (int left = options->meson_count; left > 0 && lt_ok(); left -= plan.channel_count) {
        lt_plan_pass(&plan, options, done);
        double *spectra = lt_allocate((size_t)(plan.channel_count * length), sizeof *spectra, "correlators");
        lt_run_pass(&request->all, &plan, spectra);
        for (int k = 0; k < plan.channel_count && lt_ok() && !lt_is_dry(request->all.lattice); k++)
            write_channel(request, &plan, momentum, &plan.channels[k],
                          (const lt_complex *)(spectra + k * length));
        free(spectra);
    }
    free(plan.channels);
    free(done);
}

static void measure(struct request *request, const double *lambdas, const double *masses)
{
    struct lt_all_to_all *all = &request->all;
    const lattask_precision precision = all->modes->precision;
    const int extent = all->lattice->dims[LT_T];
    lt_complex *phases = lt_allocate((size_t)extent, sizeof *phases, "phases");
    for (int n = 0; phases != NULL && n < extent; n++)
        lt_phase_of_quarters(4.0 * n / extent, (double *)&phases[n]);
    request->phases = phases;
    all->phases = lt_result_holding(all->lattice, phases, (size_t)extent * sizeof *phases);
    all->weights = weights_for(all, lambdas, masses);
    (void)lt_links_in(all->links, precision); /* now, while operations still take all slices */
    if (lt_have_shifts(request->options.meson_count, request->options.mesons)) {
        all->gauge = lt_field_in(request->options.gauge, precision);
        lt_copy(all->gauge, request->options.gauge);
    }
    for (int momentum = 0; momentum < request->options.momentum_count && lt_ok(); momentum++)
        measure_momentum(request, momentum);
    lattask_field_free(all->gauge);
    lattask_result_free(all->weights);
    lattask_result_free(all->phases);
    free(phases);
}

static bool check_options(const lattask_lattice *lattice, const lattask_all_to_all_options *options)
{
    lattask_staggered_hadron_options hadrons = LATTASK_STAGGERED_HADRON_OPTIONS;
    hadrons.momentum_count = options->momentum_count;
    hadrons.momenta = options->momenta;
    hadrons.mesons = options->mesons;
    hadrons.meson_count = options->meson_count;
    hadrons.gauge = options->gauge;
    return LT_REQUIRE(options->source == LATTASK_POINT || options->source == LATTASK_RANDOM_WALL,
                      "an all-to-all correlator is the mean over points or over random walls") &&
           LT_REQUIRE(options->meson_count > 0, "there are %d mesons", options->meson_count) &&
           lt_require_range("the number of slices at a time", options->slices, 0, LATTASK_MAX_EXTENT) &&
           lt_check_staggered_hadrons(lattice, &hadrons) && lt_check_shifting_gauge(lattice, &hadrons);
}

static bool check_modes(const lattask_staggered *links, const lattask_subspace *vectors,
                        const double *lambdas)
{
    if (LT_REQUIRE(
            lt_same_space(vectors->space, (lattask_space){links->lattice, LATTASK_VECTOR, LATTASK_EVEN}),
            "the modes must be colour vectors on the even sites of the links' lattice") &&
        LT_REQUIRE(vectors->precision >= links->precision,
                   "the modes have a higher precision than the links"))
        lt_require_range("the number of modes", vectors->count, 1, LATTASK_MAX_EIGENPAIRS);
    for (int i = 0; i < vectors->count && lt_ok(); i++)
        lt_require_range("an eigenvalue", lambdas[i], 0, DBL_MAX);
    return lt_ok();
}

lattask_status lattask_subspace_all_to_all(lattask_staggered *links, const lattask_subspace *vectors,
                                           const double *lambdas, int count, const double *masses,
                                           const lattask_all_to_all_options *options, double *correlators)
{
    if (!LT_GIVEN(links) || !LT_GIVEN(vectors) || !LT_GIVEN(lambdas) || !LT_GIVEN(correlators))
        return lt_finish();
    struct request request = {{links->lattice, links, vectors, .masses = count,
                               .bundles = (vectors->count + LT_BUNDLE - 1) / LT_BUNDLE},
                              .options = LATTASK_ALL_TO_ALL_OPTIONS};
    request.correlators = (lt_complex *)correlators;
    if (check_modes(links, vectors, lambdas) && lt_check_masses(count, masses) &&
        lt_take_options(&request.options, options) && check_options(links->lattice, &request.options)) {
        request.all.slices = request.options.slices;
        measure(&request, lambdas, masses);
    }
    return lt_finish();
}

lattask_status lattask_all_to_all(lattask_staggered *links, const lattask_eigenpairs *pairs, int count,
                                  const double *masses, const lattask_all_to_all_options *options,
                                  double *correlators)
{
    if (!LT_GIVEN(links) || !LT_GIVEN(pairs) || !lt_check_solvable(links))
        return lt_finish();
    const double shift = lt_shift_of_modes(links, pairs);
    double *lambdas = lt_allocate((size_t)pairs->info.count, sizeof *lambdas, "eigenvalues");
    for (int i = 0; lambdas != NULL && i < pairs->info.count; i++)
        lambdas[i] = fmax(0, pairs->values[i] + shift);
    if (lt_ok())
        lt_try(
            lattask_subspace_all_to_all(links, pairs->vectors, lambdas, count, masses, options, correlators));
    free(lambdas);
    return lt_finish();
}
