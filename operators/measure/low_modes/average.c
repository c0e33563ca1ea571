/* C(source) and C_low(source) come from the same code, with M^-1 or with its low modes' part. */
#include "operators/measure/low_modes/average.h"

#include "operators/measure/staggered/arguments.h"
#include "operators/measure/staggered/hadrons.h"
#include "runtime/base/error.h"

#include <lattask/low_mode_average.h>

#include <stdlib.h>
#include <string.h>

bool lt_check_averaging(const lattask_staggered_hadron_options *options)
{
    return LT_REQUIRE(!options->nucleon, "only mesons are averaged over low modes, and not the nucleon") &&
           LT_REQUIRE(
               options->source != LATTASK_CORNER_WALL,
               "a corner wall does not estimate the all-to-all correlator: take points or random walls");
}

struct lt_low_propagator lt_low_propagator_of(int count, const lattask_staggered_quark *quarks)
{
    for (const lattask_staggered_quark *quark = quarks; quark < quarks + count; quark++)
        if (quark->deflation != NULL)
            return (struct lt_low_propagator){quark->links, quark->deflation,
                                              lt_shift_of_modes(quark->links, quark->deflation)};
    lt_fail(LATTASK_ERROR_ARGUMENT, "low-mode averaging needs modes, and no quark has a deflation");
    return (struct lt_low_propagator){0};
}

/* The numbers of one correlator, and the correlators of one pair and source. */
static size_t length_of(const struct lt_spectrum_run *m)
{
    return 2 * (size_t)m->lattice->dims[LT_T];
}

static size_t channels_of(const struct lt_spectrum_run *m)
{
    return (size_t)m->options.momentum_count * (size_t)m->options.meson_count;
}

static int sources_of(const struct lt_spectrum_run *m)
{
    return m->options.time_count * m->options.hits;
}

static size_t pairs_of(int quarks)
{
    return (size_t)(quarks * (quarks + 1) / 2);
}

static double *new_correlators(const struct lt_spectrum_run *m, int sources)
{
    return lt_allocate(pairs_of(m->quark_count) * channels_of(m) * (size_t)sources,
                       length_of(m) * sizeof(double), "correlators");
}

/* The run, with its mesons in a new array. */
static double *mesons_of(struct lt_spectrum_run m, lattask_staggered_spectrum *spectrum)
{
    m.spectrum = spectrum;
    spectrum->mesons = new_correlators(&m, sources_of(&m));
    if (lt_ok())
        lt_measure_spectrum(&m);
    return spectrum->mesons;
}

double *lt_low_part_by_source(struct lt_spectrum_run m, const struct lt_low_propagator *low)
{
    lattask_solve_report unread[LATTASK_MAX_MASSES];
    m.low = low;
    m.options.recall = NULL;
    return mesons_of(m, &(lattask_staggered_spectrum){.reports = unread});
}

double *lt_low_part_of_all(const struct lt_spectrum_run *m, const struct lt_low_propagator *low)
{
    const struct lt_mass_group group = lt_quarks_on(low->links, m->quark_count, m->quarks);
    const lattask_staggered_hadron_options *given = &m->options;
    const lattask_all_to_all_options options = {sizeof options,       given->source, given->momentum_count,
                                                given->momenta,       given->mesons, given->meson_count,
                                                .gauge = given->gauge};
    double *of_group = new_correlators(m, 1), *of_all = new_correlators(m, 1);
    if (lt_ok())
        lt_try(lattask_all_to_all(low->links, low->pairs, group.count, group.masses, &options, of_group));
    const size_t each = channels_of(m) * length_of(m);
    for (int i = 0; i < group.count && lt_ok(); i++)
        for (int k = i; k < group.count; k++)
            memcpy(of_all + each * (size_t)lt_pair_number(m->quark_count, group.places[i], group.places[k]),
                   of_group + each * (size_t)lt_pair_number(group.count, i, k), each * sizeof *of_all);
    free(of_group);
    return of_all;
}

/* Correlators are numbered [pair][momentum][meson]. */
static bool is_wanted(const struct lt_spectrum_run *m, size_t correlator, int source)
{
    const int channel = (int)(correlator % channels_of(m)), mesons = m->options.meson_count;
    return lt_wants_correlator(&m->options, source, channel / mesons, channel % mesons);
}

static bool wants_any(const struct lt_spectrum_run *m)
{
    for (int source = 0; source < sources_of(m); source++)
        for (size_t channel = 0; channel < channels_of(m); channel++)
            if (is_wanted(m, channel, source))
                return true;
    return false;
}

struct terms {
    double *exact, *low_by_source, *low_of_all;
};

static void add_terms(const struct lt_spectrum_run *m, struct terms terms, double *low)
{
    const size_t length = length_of(m), sources = (size_t)sources_of(m);
    for (size_t i = 0; i < pairs_of(m->quark_count) * channels_of(m) * sources; i++) {
        if (!is_wanted(m, i / sources, (int)(i % sources)))
            continue;
        for (size_t own = i * length, shared = i / sources * length; own < (i + 1) * length;
             own++, shared++) {
            low[shared] = terms.low_of_all[shared];
            m->spectrum->mesons[own] = low[shared] + (terms.exact[own] - terms.low_by_source[own]);
        }
    }
}

/* The low parts go first, so that modes of other links are refused before any solve. */
static void average(const struct lt_spectrum_run *m, double *low)
{
    const struct lt_low_propagator modes = lt_low_propagator_of(m->quark_count, m->quarks);
    lattask_staggered_spectrum solved = *m->spectrum;
    struct terms terms = {.low_of_all = lt_low_part_of_all(m, &modes)};
    terms.low_by_source = lt_low_part_by_source(*m, &modes);
    terms.exact = mesons_of(*m, &solved);
    if (lt_ok())
        add_terms(m, terms, low);
    m->spectrum->vectors = solved.vectors;
    m->spectrum->solving_seconds = solved.solving_seconds;
    free(terms.exact);
    free(terms.low_by_source);
    free(terms.low_of_all);
}

lattask_status lattask_low_mode_average(int count, const lattask_staggered_quark *quarks,
                                        const lattask_staggered_hadron_options *options,
                                        const lattask_solve_options *solver,
                                        lattask_staggered_spectrum *spectrum, double *low)
{
    struct lt_spectrum_run m = {.quark_count = count, quarks, .spectrum = spectrum};
    if (!lt_complete_spectrum_run(&m, options, solver) || !lt_check_averaging(&m.options) || !LT_GIVEN(low))
        return lt_finish();
    if (wants_any(&m))
        average(&m, low);
    else
        lt_measure_spectrum(&m); /* which needs no modes to say that nothing was solved */
    return lt_finish();
}
