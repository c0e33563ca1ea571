#include "wilson_blocks.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { GAMMA_T_GAMMA_5 = 7 };

/* The channels that one contraction gives. */
enum contraction { ALL_HADRONS, MESONS, AXIAL };
static const int channel_counts[] = {
    [ALL_HADRONS] = LATTASK_CHANNELS, [MESONS] = LATTASK_NUCLEON, [AXIAL] = 1};

struct block {
    enum contraction contraction;
    int first, second;
    bool has_point_sink; /* in place of the smeared one */
};

/* For free(), in the order of the report. */
static struct block *blocks_of(const struct hadron_plan *plan, int *count)
{
    const int quarks = plan->quarks.count;
    struct block *const blocks = app_new((size_t)2 * (size_t)(quarks * (quarks + 1)), sizeof *blocks);
    *count = 0;
    for (int is_point = 0; is_point <= plan->point_sink; is_point++) {
        for (int place = 0; place < quarks; place++)
            blocks[(*count)++] = (struct block){ALL_HADRONS, place, place, is_point};
        for (int first = 0; first < quarks; first++) {
            for (int second = first; second < (plan->all_pairs ? quarks : first + 1); second++) {
                if (second != first)
                    blocks[(*count)++] = (struct block){MESONS, first, second, is_point};
                if (plan->axial)
                    blocks[(*count)++] = (struct block){AXIAL, first, second, is_point};
            }
        }
    }
    return blocks;
}

static int entries_in(const struct hadron_plan *plan, const struct block *block)
{
    return plan->hadrons.momentum_count * channel_counts[block->contraction];
}

static void add_entries(struct hadron_run *run, const struct block *block, int slot)
{
    const struct quark_plan *const quarks = &run->plan.quarks;
    const int channels = channel_counts[block->contraction];
    const int places[] = {block->first, block->second, block->second};
    const double first = quarks->masses[block->first], second = quarks->masses[block->second];
    const bool is_twin = block->contraction == MESONS && first == second &&
                         app_same_twist(quarks->twists[block->first], quarks->twists[block->second]);
    for (ptrdiff_t i = 0; i < entries_in(&run->plan, block); i++) {
        const int channel = (int)(i % channels);
        const bool is_axial = block->contraction == AXIAL, is_nucleon = channel >= LATTASK_NUCLEON;
        json_t *const members = first == second ? json_pack("{s:f}", "kappa", first)
                                                : json_pack("{s:[f, f]}", "kappas", first, second);
        json_object_update_new(members,
                               json_pack("{s:s, s:o, s:s*}", "channel",
                                         is_axial ? "axial" : lattask_channel_name(channel), "momentum",
                                         app_json_integers(&run->plan.momenta[3 * (i / channels)], 3), "sink",
                                         block->has_point_sink ? "point" : NULL));
        app_note_twists(quarks, places, is_nucleon ? 3 : 2, members);
        app_entries_add(&run->entries, (struct hadron_entry){members,
                                                             block->first,
                                                             block->second,
                                                             slot,
                                                             {.is_one_sided = is_axial || is_nucleon},
                                                             is_twin});
    }
}

bool app_blocks_list(struct hadron_run *run)
{
    int count = 0;
    struct block *const blocks = blocks_of(&run->plan, &count);
    for (int slot = 0; slot < count; slot++)
        add_entries(run, &blocks[slot], slot);
    free(blocks);
    return app_entries_complete(run->parts.job, &run->entries, count);
}

bool app_blocks_need(const struct hadron_run *run, int place, int source)
{
    int count = 0;
    struct block *const blocks = blocks_of(&run->plan, &count);
    bool is_needed = false;
    for (int slot = 0; slot < count; slot++)
        is_needed |= !app_known_slots(&run->entries, source)[slot] &&
                     (blocks[slot].first == place || blocks[slot].second == place);
    free(blocks);
    return is_needed;
}

static bool contract_mesons(struct job *job, const struct block *block, lattask_field *const propagators[],
                            const lattask_hadron_options *source, double *values)
{
    static const lattask_gamma_pair axial = {.source = LATTASK_PION, .sink = GAMMA_T_GAMMA_5};
    const lattask_slice_options projection = {
        sizeof projection,
        {source->site[0], source->site[1], source->site[2], source->time},
        source->momentum_count,
        .momenta = source->momenta};
    lattask_field *densities = NULL;
    const bool done =
        app_job_try(job,
                    lattask_field_create((lattask_space){job->lattice, LATTASK_COMPLEX, LATTASK_BOTH},
                                         LATTASK_DOUBLE, channel_counts[block->contraction], &densities)) &&
        app_job_try(job,
                    lattask_meson_densities(densities, propagators[block->first], propagators[block->second],
                                            block->contraction == AXIAL ? &axial : NULL)) &&
        app_job_try(job, lattask_slice_sums(densities, &projection, values));
    lattask_field_free(densities);
    return done;
}

static bool contract(const struct hadron_run *run, const struct block *block,
                     lattask_field *const propagators[], const lattask_hadron_options *options,
                     double *values)
{
    struct job *const job = run->parts.job;
    if (block->contraction != ALL_HADRONS)
        return contract_mesons(job, block, propagators, options, values);
    return app_job_try_on(
        job, job->operands[0],
        lattask_contract(propagators[block->first], run->plan.quarks.time_boundary, options, values));
}

bool app_blocks_contract(const struct hadron_run *run, int source, lattask_field *const propagators[],
                         const lattask_hadron_options *options, bool at_point_sink)
{
    const size_t length = (size_t)2 * (size_t)run->entries.extent;
    int count = 0;
    struct block *const blocks = blocks_of(&run->plan, &count);
    double *const values =
        app_new(length * LATTASK_CHANNELS * (size_t)options->momentum_count, sizeof *values);
    bool done = true;
    for (size_t slot = 0, first_entry = 0; done && slot < (size_t)count; slot++) {
        const struct block *const block = &blocks[slot];
        const size_t entries = (size_t)entries_in(&run->plan, block);
        if (!app_known_slots(&run->entries, source)[slot] && propagators[block->first] &&
            block->has_point_sink == at_point_sink) {
            done = contract(run, block, propagators, options, values);
            for (size_t i = 0; i < entries; i++)
                memcpy(app_entry_values(&run->entries, first_entry + i, source), values + i * length,
                       length * sizeof *values);
        }
        first_entry += entries;
    }
    free(values);
    free(blocks);
    return done;
}
