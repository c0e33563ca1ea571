#include "operators/measure/staggered/arguments.h"

#include "operators/dirac/staggered/links.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/measure/contraction.h"
#include "operators/measure/pion.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"

static bool check_sources(const lattask_lattice *lattice, const lattask_staggered_hadron_options *options)
{
    const int *site = options->site;
    const bool is_random = options->source == LATTASK_RANDOM_WALL;
    lattask_pion_options sources = LATTASK_PION_OPTIONS;
    sources.source = options->source == LATTASK_CORNER_WALL ? LATTASK_RANDOM_WALL : options->source;
    sources.time_count = options->time_count;
    sources.times = options->times;
    sources.hits = options->hits;
    sources.batch = options->batch;
    const lattask_slice_options projection = {sizeof projection,
                                              {site[LT_X], site[LT_Y], site[LT_Z]},
                                              options->momentum_count,
                                              .momenta = options->momenta};
    return lt_check_sources(&sources, lattice) && lt_check_slice_options(lattice, &projection) &&
           LT_REQUIRE(is_random || options->hits == 1, "hits is %d, but a corner wall has no noise",
                      options->hits) &&
           LT_REQUIRE(!is_random || (site[LT_X] | site[LT_Y] | site[LT_Z]) == 0, "a random wall has no site");
}

bool lt_check_staggered_hadrons(const lattask_lattice *lattice,
                                const lattask_staggered_hadron_options *options)
{
    return check_sources(lattice, options) && lt_check_channels(options);
}

static bool check_quarks(int count, const lattask_staggered_quark *quarks)
{
    if (!lt_require_range("the number of quarks", count, 1, LATTASK_MAX_MASSES))
        return false;
    double masses[LATTASK_MAX_MASSES];
    for (int i = 0; i < count; i++) {
        masses[i] = quarks[i].mass;
        if (!LT_REQUIRE(quarks[i].links != NULL, "quark %d has no links", i) ||
            !LT_REQUIRE(quarks[i].links->lattice == quarks->links->lattice, "quark %d is on another lattice",
                        i) ||
            !lt_check_solvable(quarks[i].links))
            return false;
    }
    return lt_check_masses(count, masses);
}

bool lt_complete_spectrum_run(struct lt_spectrum_run *m, const lattask_staggered_hadron_options *options,
                              const lattask_solve_options *solver)
{
    const lattask_staggered_quark *quarks = m->quarks;
    const lattask_staggered_spectrum *spectrum = m->spectrum;
    if (!LT_GIVEN(quarks) || !check_quarks(m->quark_count, quarks) || !LT_GIVEN(spectrum) ||
        !LT_GIVEN(spectrum->reports))
        return false;
    m->lattice = quarks->links->lattice;
    m->options = (lattask_staggered_hadron_options)LATTASK_STAGGERED_HADRON_OPTIONS;
    m->solver = (lattask_solve_options)LATTASK_SOLVE_OPTIONS;
    if (!lt_take_options(&m->options, options) || !lt_take_options(&m->solver, solver))
        return false;
    m->solver.use_guess = false;
    return lt_check_solve_options(&m->solver) && lt_check_staggered_hadrons(m->lattice, &m->options) &&
           lt_check_shifting_gauge(m->lattice, &m->options) &&
           (m->options.meson_count == 0 || LT_GIVEN(spectrum->mesons)) &&
           (!m->options.nucleon || LT_GIVEN(spectrum->nucleons));
}

struct lt_mass_group lt_quarks_on(const lattask_staggered *links, int count,
                                  const lattask_staggered_quark *quarks)
{
    struct lt_mass_group group = {0};
    for (int quark = 0; quark < count; quark++) {
        if (quarks[quark].links != links)
            continue;
        group.places[group.count] = quark;
        group.masses[group.count++] = quarks[quark].mass;
    }
    return group;
}
