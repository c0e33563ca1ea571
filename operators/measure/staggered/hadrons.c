/* Staggered mesons and nucleons. The variants of all sources (variants.h) are solved in one sequence, a batch
 * at a time. */
#include "operators/measure/staggered/hadrons.h"

#include "operators/measure/solutions.h"
#include "operators/measure/staggered/arguments.h"
#include "runtime/base/clock.h"
#include "runtime/base/error.h"

#include <lattask/sources.h>

#include <stdlib.h>

static struct lt_item item_at(const struct lt_spectrum_run *m, int64_t number)
{
    const int source = (int)(number / m->variants.count), *site = m->options.site;
    const int time = m->options.times != NULL ? m->options.times[source / m->options.hits] : 0;
    return (struct lt_item){
        source, {site[LT_X], site[LT_Y], site[LT_Z], time}, &m->variants.each[number % m->variants.count]};
}

static lattask_status make_plain_source(const struct lt_spectrum_run *m, struct lt_item item,
                                        lattask_field *b)
{
    if (m->options.source == LATTASK_RANDOM_WALL)
        return lattask_wall_source(b, item.origin[LT_T], m->options.seed,
                                   (uint32_t)(item.source % m->options.hits));
    return (m->options.source == LATTASK_POINT ? lattask_point_source
                                               : lattask_corner_wall_source)(b, item.origin);
}

static void make_source(const struct lt_spectrum_run *m, struct lt_item item, int quark, struct lt_members b)
{
    lattask_field *plain = lt_item_vectors(m, 1), *varied = lt_item_vectors(m, 1);
    if (lt_ok() && lt_try(make_plain_source(m, item, plain)) &&
        (item.variant->momentum == NULL || lt_try(lattask_plane_wave(plain, item.variant->momentum)))) {
        lt_shift_quark(m, item, quark, item.variant->o, varied, plain);
        lt_copy_members(b, (struct lt_members){varied, 0}, m->variants.vectors);
    }
    lattask_field_free(plain);
    lattask_field_free(varied);
}

/* Items that are solved together. */
struct batch {
    int count;
    struct lt_item items[LATTASK_MAX_BATCH];
    lattask_field *x[LATTASK_MAX_MASSES]; /* for each quark */
};

/* Of one item and quark. `b` and `reports` go with the members of `x`; the latter is NULL for what is
 * recalled. */
static void hand_over(const struct lt_spectrum_run *m, struct lt_item item, int quark, lattask_field *b,
                      struct lt_members x, const lattask_solve_report *reports)
{
    const lattask_propagator propagator = {b, x.field, x.first, m->variants.vectors};
    const lattask_source_variant variant = lt_describe_variant(item.variant);
    const lattask_solve_report worst = lt_worst_of(reports, propagator.first, propagator.count);
    lattask_solve_report_merge(&m->spectrum->reports[quark], &worst);
    if (m->options.keep != NULL)
        lt_try(m->options.keep(m->options.keep_context, quark, item.source, &variant, &propagator,
                               reports != NULL ? &worst : NULL));
}

static void solve_group(const struct lt_spectrum_run *m, const struct batch *batch,
                        const struct lt_mass_group *group, lattask_field *const *x, lattask_field *b)
{
    const lattask_staggered_quark *leader = &m->quarks[group->places[0]];
    const int members = batch->count * m->variants.vectors;
    lattask_solve_report *reports =
        lt_allocate((size_t)group->count * (size_t)members, sizeof *reports, "reports");
    lattask_solve_options solver = m->solver;
    solver.deflation = leader->deflation;
    if (lt_ok() && lt_try(lattask_field_wait(b))) { /* so that only the solve is timed */
        const double began = lt_seconds_now();
        lt_try(lattask_staggered_solve_masses(leader->links, group->count, group->masses, x, b, &solver,
                                              reports));
        m->spectrum->solving_seconds += lt_seconds_now() - began;
    }
    for (int k = 0; k < group->count; k++)
        for (int i = 0; i < batch->count && lt_ok(); i++)
            hand_over(m, batch->items[i], group->places[k], b,
                      (struct lt_members){x[k], i * m->variants.vectors}, &reports[(ptrdiff_t)k * members]);
    free(reports);
}

/* For a quark, and all later ones on its links. */
static void propagate(const struct lt_spectrum_run *m, struct batch *batch, int leader, lattask_field *b)
{
    const struct lt_mass_group group = lt_quarks_on(m->quarks[leader].links, m->quark_count, m->quarks);
    lattask_field *x[LATTASK_MAX_MASSES];
    for (int k = 0; k < group.count; k++)
        x[k] = batch->x[group.places[k]] = lt_item_vectors(m, batch->count);
    if (m->low != NULL)
        lt_apply_low_propagator(m->low, m->quarks[leader].links, group.count, group.masses, x, b);
    else
        solve_group(m, batch, &group, x, b);
}

static void solve_batch(const struct lt_spectrum_run *m, struct batch *batch)
{
    lattask_field *b = lt_item_vectors(m, batch->count);
    lt_zero(b);
    for (int quark = 0; quark < m->quark_count && lt_ok(); quark++) {
        if (batch->x[quark] != NULL)
            continue;
        for (int i = 0; i < batch->count; i++)
            make_source(m, batch->items[i], quark, (struct lt_members){b, i * m->variants.vectors});
        propagate(m, batch, quark, b);
    }
    lattask_field_free(b);
    m->spectrum->vectors += (int64_t)batch->count * m->variants.vectors;
}

static void contract_batch(const struct lt_spectrum_run *m, const struct batch *batch)
{
    for (int i = 0; i < batch->count && lt_ok(); i++) {
        const struct lt_item item = batch->items[i];
        const int member = i * m->variants.vectors;
        for (int quark = 0; quark < m->quark_count && item.variant->kept_as != LT_NOT_KEPT; quark++)
            lt_keep_second_quark(m, item, quark, (struct lt_members){batch->x[quark], member});
        for (int quark = 0; quark < m->quark_count && item.variant->momentum == NULL; quark++)
            lt_contract_first_quark(m, item, quark, (struct lt_members){batch->x[quark], member});
    }
}

/* Leaves the batch empty. */
static void measure_batch(const struct lt_spectrum_run *m, struct batch *batch)
{
    if (batch->count == 0 || !lt_ok())
        return;
    solve_batch(m, batch);
    contract_batch(m, batch);
    for (int quark = 0; quark < m->quark_count; quark++)
        lattask_field_free(batch->x[quark]);
    *batch = (struct batch){0};
}

/* Makes a batch of the item and the solutions that are lent for it. False where it must be solved. */
static bool recall(const struct lt_spectrum_run *m, struct lt_item item, struct batch *batch)
{
    if (m->options.recall == NULL)
        return false;
    const lattask_source_variant variant = lt_describe_variant(item.variant);
    *batch = (struct batch){1, .items = {item}};
    for (int quark = 0; quark < m->quark_count; quark++) {
        batch->x[quark] = m->options.recall(m->options.keep_context, quark, item.source, &variant);
        if (batch->x[quark] == NULL)
            return false;
    }
    return true;
}

static void measure_recalled(const struct lt_spectrum_run *m, struct lt_item item, const struct batch *batch)
{
    lattask_field *b = lt_item_vectors(m, 1);
    for (int quark = 0; quark < m->quark_count && lt_ok() && lt_check_recalled(batch->x[quark], b); quark++) {
        make_source(m, item, quark, (struct lt_members){b, 0});
        hand_over(m, item, quark, b, (struct lt_members){batch->x[quark], 0}, NULL);
    }
    lattask_field_free(b);
    contract_batch(m, batch);
}

/* The items are contracted in their order, so a batch ends where one is recalled. */
static void measure_items(const struct lt_spectrum_run *m)
{
    const int most = lt_variants_per_batch(&m->variants, m->options.batch);
    struct batch batch = {0}, recalled;
    for (int64_t number = 0; number < (int64_t)m->sources * m->variants.count && lt_ok(); number++) {
        const struct lt_item item = item_at(m, number);
        if (!lt_wants_variant(&m->options, item.source, item.variant))
            continue;
        const bool is_recalled = recall(m, item, &recalled);
        if (!is_recalled)
            batch.items[batch.count++] = item;
        if (is_recalled || batch.count == most)
            measure_batch(m, &batch);
        if (is_recalled)
            measure_recalled(m, item, &recalled);
    }
    measure_batch(m, &batch);
}

void lt_measure_spectrum(struct lt_spectrum_run *m)
{
    m->sources = m->options.time_count * m->options.hits;
    m->variants = lt_variants_of(&m->options);
    const size_t kept_count = (size_t)m->quark_count * (size_t)m->variants.kept_count;
    m->kept = (lattask_field **)lt_allocate(kept_count, sizeof(lattask_field *), "the list of propagators");
    /* Now, so that the most memory does not depend on which solves are skipped or recalled. */
    for (size_t i = 0; lt_ok() && i < kept_count; i++)
        m->kept[i] = lt_item_vectors(m, 1);
    m->sums = lt_allocate((size_t)m->options.momentum_count * (size_t)m->lattice->dims[LT_T],
                          2 * sizeof *m->sums, "correlators");
    m->spectrum->vectors = 0;
    m->spectrum->solving_seconds = 0;
    for (int quark = 0; quark < m->quark_count; quark++)
        m->spectrum->reports[quark] = (lattask_solve_report){.converged = true};
    measure_items(m);
    for (size_t i = 0; m->kept != NULL && i < kept_count; i++)
        lattask_field_free(m->kept[i]);
    free((void *)m->kept);
    free(m->sums);
    free(m->variants.each);
}

lattask_status lattask_staggered_hadrons(int count, const lattask_staggered_quark *quarks,
                                         const lattask_staggered_hadron_options *options,
                                         const lattask_solve_options *solver,
                                         lattask_staggered_spectrum *spectrum)
{
    struct lt_spectrum_run m = {.quark_count = count, quarks, .spectrum = spectrum};
    if (lt_complete_spectrum_run(&m, options, solver))
        lt_measure_spectrum(&m);
    return lt_finish();
}
