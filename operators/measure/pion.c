#include "operators/measure/pion.h"

#include "operators/algebra/combine.h"
#include "operators/fields/source.h"
#include "operators/fields/space.h"
#include "operators/measure/solutions.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"

#include <stdlib.h>

struct measurement {
    const struct lt_quarks *quarks;
    lattask_pion_options options;
    lattask_solve_options solver;
    int sources, vectors_each;
    double *correlators;
    lattask_solve_report *reports;
};

/* Sources that are solved together. */
struct batch {
    int count, sources[LATTASK_MAX_BATCH];
    lattask_field *b;
};

static int time_of(const struct measurement *m, int source)
{
    return m->options.times != NULL ? m->options.times[source / m->options.hits] : 0;
}

static void make_sources(const struct measurement *m, struct batch *batch)
{
    const int *site = m->options.site;
    struct lt_point point = {.x = site[LT_X], .y = site[LT_Y], .z = site[LT_Z]};
    struct lt_wall wall = {.seed = m->options.seed};
    batch->b = lt_field_of((lattask_space){m->quarks->lattice, m->quarks->kind, LATTASK_BOTH}, LATTASK_DOUBLE,
                           batch->count * m->vectors_each);
    for (int k = 0; k < batch->count * m->vectors_each; k++) {
        const int source = batch->sources[k / m->vectors_each];
        point.times[k] = wall.times[k] = time_of(m, source);
        wall.hits[k] = (uint32_t)(source % m->options.hits);
    }
    if (m->options.source == LATTASK_POINT)
        lt_point_source(batch->b, point);
    else
        lt_wall_source(batch->b, wall);
}

static void contract(const struct measurement *m, const struct batch *batch, int mass, lattask_field *x)
{
    const int *dims = x->lattice->dims;
    const ptrdiff_t extent = dims[LT_T], members = x->shape.batch;
    const double divisor =
        m->options.source == LATTASK_POINT ? 1 : (double)dims[LT_X] * dims[LT_Y] * dims[LT_Z];
    lattask_result *norms = lt_result_new(x->lattice, x->shape.batch);
    lt_combine((struct lt_pass){.terms = {lt_just(x)}, .sums = norms});
    const double *sums = lt_result_wait(norms);
    for (int i = 0; sums != NULL && i < batch->count; i++) {
        double *correlator = m->correlators + ((ptrdiff_t)mass * m->sources + batch->sources[i]) * extent;
        for (int t = 0; t < extent; t++) {
            const double *slice = sums + members * (1 + (time_of(m, batch->sources[i]) + t) % extent);
            double sum = 0;
            for (int k = 0; k < m->vectors_each; k++)
                sum += slice[i * m->vectors_each + k];
            correlator[t] = sum / divisor;
        }
    }
    lattask_result_free(norms);
}

/* `reports` is NULL for solutions that are recalled. */
static void hand_over(const struct measurement *m, const struct batch *batch, int mass, lattask_field *x,
                      const lattask_solve_report *reports)
{
    for (int i = 0; i < batch->count && lt_ok(); i++) {
        const lattask_propagator propagator = {batch->b, x, i * m->vectors_each, m->vectors_each};
        const lattask_solve_report worst = lt_worst_of(reports, propagator.first, propagator.count);
        lattask_solve_report_merge(&m->reports[mass], &worst);
        if (m->quarks->inspect != NULL)
            m->quarks->inspect(m->quarks->context, &propagator, time_of(m, batch->sources[i]));
        if (m->options.keep != NULL && lt_ok())
            lt_try(m->options.keep(m->options.keep_context, mass, batch->sources[i], &propagator,
                                   reports != NULL ? &worst : NULL));
    }
}

/* Leaves the batch empty. */
static void measure_batch(const struct measurement *m, struct batch *batch)
{
    const int members = batch->count * m->vectors_each;
    lattask_field *x[LATTASK_MAX_MASSES] = {0};
    lattask_solve_report *reports =
        lt_allocate((size_t)m->quarks->mass_count * (size_t)members, sizeof *reports, "reports");
    make_sources(m, batch);
    for (int mass = 0; mass < m->quarks->mass_count; mass++)
        x[mass] = lt_field_like(batch->b);
    if (lt_ok())
        m->quarks->solve(m->quarks->context, x, batch->b, &m->solver, reports);
    for (int mass = 0; mass < m->quarks->mass_count && lt_ok(); mass++) {
        contract(m, batch, mass, x[mass]);
        hand_over(m, batch, mass, x[mass], &reports[(ptrdiff_t)mass * members]);
    }
    for (int mass = 0; mass < m->quarks->mass_count; mass++)
        lattask_field_free(x[mass]);
    lattask_field_free(batch->b);
    free(reports);
    batch->count = 0;
}

/* False where the source must be solved. */
static bool measure_recalled(const struct measurement *m, int source)
{
    lattask_field *x[LATTASK_MAX_MASSES] = {0};
    for (int mass = 0; mass < m->quarks->mass_count; mass++) {
        x[mass] = m->options.recall != NULL ? m->options.recall(m->options.keep_context, mass, source) : NULL;
        if (x[mass] == NULL)
            return false;
    }
    struct batch batch = {1, .sources = {source}};
    make_sources(m, &batch);
    for (int mass = 0; mass < m->quarks->mass_count && lt_ok() && lt_check_recalled(x[mass], batch.b);
         mass++) {
        contract(m, &batch, mass, x[mass]);
        hand_over(m, &batch, mass, x[mass], NULL);
    }
    lattask_field_free(batch.b);
    return true;
}

bool lt_check_source_counts(const lattask_pion_options *options, const lattask_lattice *lattice)
{
    const int extent = lattice->dims[LT_T], *site = options->site;
    return LT_REQUIRE(options->source != LATTASK_CORNER_WALL,
                      "the pion takes no corner wall; lattask_staggered_hadrons() does") &&
           LT_REQUIRE(options->source <= LATTASK_RANDOM_WALL, "unknown kind of source %u", options->source) &&
           LT_REQUIRE(options->time_count >= 1 && options->time_count <= extent,
                      "there are %d source times, but must be from 1 to %d", options->time_count, extent) &&
           LT_REQUIRE(options->hits >= 1 && options->hits <= LATTASK_MAX_HITS,
                      "hits is %d, but must be from 1 to %d", options->hits, LATTASK_MAX_HITS) &&
           LT_REQUIRE(options->hits == 1 || options->source != LATTASK_POINT,
                      "hits is %d, but a point source has no noise", options->hits) &&
           LT_REQUIRE(options->source == LATTASK_POINT || (site[LT_X] | site[LT_Y] | site[LT_Z]) == 0,
                      "a random wall has no site") &&
           lt_require_source_site(lattice, (const int[]){site[LT_X], site[LT_Y], site[LT_Z], 0}) &&
           LT_REQUIRE(options->batch >= 1 && options->batch <= LATTASK_MAX_BATCH,
                      "the batch size is %d, but must be from 1 to %d", options->batch, LATTASK_MAX_BATCH);
}

bool lt_check_sources(const lattask_pion_options *options, const lattask_lattice *lattice)
{
    if (!lt_check_source_counts(options, lattice) ||
        !LT_REQUIRE(options->times != NULL || options->time_count == 1, "the list of source times is NULL"))
        return false;
    for (int i = 0; options->times != NULL && i < options->time_count && lt_ok(); i++) {
        lt_require_source_coordinate(lattice, LT_T, options->times[i]);
        for (int earlier = 0; earlier < i; earlier++)
            LT_REQUIRE(options->times[earlier] != options->times[i], "the source time %d is given twice",
                       options->times[i]);
    }
    return lt_ok();
}

static int vectors_per_source(const lattask_pion_options *options, lattask_kind kind)
{
    return options->source == LATTASK_POINT ? LT_COLOURS * (kind == LATTASK_SPINOR ? LT_SPINS : 1) : 1;
}

int lt_sources_per_batch(const lattask_pion_options *options, lattask_kind kind)
{
    const int each = vectors_per_source(options, kind);
    return options->batch > each ? options->batch / each : 1;
}

void lt_measure_pion(const struct lt_quarks *quarks, const lattask_pion_options *options,
                     const lattask_solve_options *solver, double *correlators, lattask_solve_report *reports)
{
    struct measurement m = {
        .quarks = quarks, .options = LATTASK_PION_OPTIONS, .solver = LATTASK_SOLVE_OPTIONS};
    if (!lt_take_options(&m.options, options) || !lt_take_options(&m.solver, solver) ||
        !lt_check_sources(&m.options, quarks->lattice) || !lt_check_solve_options(&m.solver))
        return;
    m.solver.use_guess = false;
    m.sources = m.options.time_count * m.options.hits;
    m.vectors_each = vectors_per_source(&m.options, quarks->kind);
    m.correlators = correlators;
    m.reports = reports;
    for (int mass = 0; mass < quarks->mass_count; mass++)
        reports[mass] = (lattask_solve_report){.converged = true};

    const int most = lt_sources_per_batch(&m.options, quarks->kind);
    struct batch batch = {0};
    for (int source = 0; source < m.sources && lt_ok(); source++) {
        if ((m.options.skipped == NULL || !m.options.skipped[source]) && !measure_recalled(&m, source))
            batch.sources[batch.count++] = source;
        if (batch.count == most)
            measure_batch(&m, &batch);
    }
    if (batch.count > 0 && lt_ok())
        measure_batch(&m, &batch);
}
