/* Tr M^-1 is that of its hermitian part, 2m (M^dagger M)^-1, so a hit's estimate is 2m |M^-1 noise|^2. Noise
 * on all sites takes one even-odd solve, as noise on the even sites would, and has half its variance. */
#include <lattask/condensate.h>

#include "operators/algebra/combine.h"
#include "operators/dirac/staggered/links.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/fields/source.h"
#include "operators/measure/low_modes/trace.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"

#include <lattask/statistics.h>

#include <stdlib.h>
#include <string.h>

struct measurement {
    lattask_staggered *links;
    int count;
    const double *masses;
    lattask_condensate_options options;
    lattask_solve_options solver;
    struct lt_low_modes low; /* where the solver deflates */
    double *traces;          /* [mass][hit] */
    lattask_condensate *condensates;
};

/* Member k of the noise is hit `first` + k. */
static void solve_hits(const struct measurement *m, lattask_field *noise, int first)
{
    const ptrdiff_t members = noise->shape.batch, hits = m->options.hits;
    lattask_field *x[LATTASK_MAX_MASSES] = {0};
    lattask_solve_report *reports = lt_allocate((size_t)(m->count * members), sizeof *reports, "reports");
    for (int mass = 0; mass < m->count; mass++)
        x[mass] = lt_field_like(noise);
    if (lt_ok())
        lt_try(lattask_staggered_solve_masses(m->links, m->count, m->masses, x, noise, &m->solver, reports));
    for (int mass = 0; mass < m->count && lt_ok(); mass++) {
        double norms[LATTASK_MAX_BATCH];
        lt_wait_for_norms(1, x[mass], norms);
        for (int k = 0; k < members; k++) {
            m->traces[mass * hits + first + k] = 2 * m->masses[mass] * norms[k];
            lattask_solve_report_merge(&m->condensates[mass].worst, &reports[mass * members + k]);
            if (m->options.reports != NULL)
                m->options.reports[mass * hits + first + k] = reports[mass * members + k];
        }
    }
    for (int mass = 0; mass < m->count; mass++)
        lattask_field_free(x[mass]);
    free(reports);
}

static void measure_hits(const struct measurement *m, int first, int count)
{
    lattask_field *noise =
        lt_field_of((lattask_space){m->links->lattice, LATTASK_VECTOR, LATTASK_BOTH}, LATTASK_DOUBLE, count);
    lt_noise(noise, LATTASK_Z2, m->options.seed, (uint32_t)(m->options.first_hit + first));
    if (lt_ok())
        solve_hits(m, noise, first);
    if (m->solver.deflation != NULL)
        lt_add_low_modes(&m->low, noise, m->count, m->masses, m->traces + first, m->options.hits);
    lattask_field_free(noise);
}

/* Leaves the traces divided by the volume. */
static void average(const struct measurement *m)
{
    const size_t hits = (size_t)m->options.hits;
    for (int mass = 0; mass < m->count && lt_ok(); mass++) {
        double *estimates = m->traces + (size_t)mass * hits;
        for (size_t hit = 0; hit < hits; hit++)
            estimates[hit] /= (double)lattask_lattice_volume(m->links->lattice);
        lt_try(lattask_jackknife(estimates, hits, 1, NULL, &m->condensates[mass].value,
                                 &m->condensates[mass].error));
    }
}

static void measure(struct measurement *m)
{
    const int hits = m->options.hits, batch = hits < m->options.batch ? hits : m->options.batch;
    for (int mass = 0; mass < m->count; mass++)
        m->condensates[mass] = (lattask_condensate){.worst.converged = true};
    if (m->solver.deflation != NULL)
        m->low = lt_low_modes_of(m->links, m->solver.deflation, batch);
    for (int first = 0; first < hits && lt_ok(); first += batch)
        measure_hits(m, first, hits - first < batch ? hits - first : batch);
    average(m);
    free(m->low.modes);
}

lattask_status lattask_staggered_condensate(lattask_staggered *links, int count, const double *masses,
                                            const lattask_condensate_options *options,
                                            const lattask_solve_options *solver,
                                            lattask_condensate *condensates, double *by_hit)
{
    struct measurement m = {
        links, count, masses, LATTASK_CONDENSATE_OPTIONS, LATTASK_SOLVE_OPTIONS, .condensates = condensates};
    if (!LT_GIVEN(links) || !LT_GIVEN(condensates) || !lt_check_solvable(links) ||
        !lt_check_masses(count, masses) || !lt_take_options(&m.options, options) ||
        !lt_require_range("hits", m.options.hits, 1, LATTASK_MAX_HITS) ||
        !lt_require_range("the first hit", m.options.first_hit, 0, LATTASK_MAX_HITS - 1) ||
        !lt_require_range("the batch size", m.options.batch, 1, LATTASK_MAX_BATCH) ||
        !lt_take_options(&m.solver, solver) || !lt_check_solve_options(&m.solver))
        return lt_finish();
    m.solver.use_guess = false;
    const size_t estimates = (size_t)count * (size_t)m.options.hits;
    m.traces = lt_allocate(estimates, sizeof *m.traces, "the estimates");
    if (m.traces != NULL)
        measure(&m);
    if (m.traces != NULL && by_hit != NULL && lt_ok())
        memcpy(by_hit, m.traces, estimates * sizeof *by_hit);
    free(m.traces);
    return lt_finish();
}
