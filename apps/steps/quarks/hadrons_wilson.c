/* `lattask hadrons` for Wilson quarks. It holds one operator at a time, and one propagator too unless mesons
 * join different kappas. */
#include "cli/memory.h"
#include "hadron_actions.h"
#include "hadron_entries.h"
#include "multigrid.h"
#include "operators.h"
#include "propagators.h"
#include "solves.h"
#include "steps/gauge/field.h"

#include <stdlib.h>

/* Among the inputs: one for each kappa, and then any smeared field and any multigrid set-ups. */
enum { FIRST_OPERATOR = FIELD + 1 };

enum { SPINORS = 12, GAMMA_T_GAMMA_5 = 7 };

/* The channels that one contraction gives. */
enum contraction { ALL_HADRONS, MESONS, AXIAL };
static const int channel_counts[] = {
    [ALL_HADRONS] = LATTASK_CHANNELS, [MESONS] = LATTASK_NUCLEON, [AXIAL] = 1};

/* One contraction of two quarks, for all sources. */
struct block {
    enum contraction contraction;
    int first, second;
    bool has_point_sink; /* in place of the smeared one */
    double *values;      /* [source][momentum][channel][t][real, imaginary] */
};

struct run {
    struct job *job;
    const struct hadron_plan *plan;
    struct inputs *inputs;
    struct pion_plan saving;
    int block_count;
    struct block *blocks; /* in the order of the report */
    struct quark {
        lattask_field *propagator; /* of the source at hand, or NULL */
        lattask_solve_report worst;
        double pcac_mass;
        json_t *files;
    } quarks[MAX_LIST];
};

static ptrdiff_t numbers_per_source(const struct run *run, const struct block *block)
{
    return (ptrdiff_t)2 * lattask_lattice_dims(run->job->lattice)[3] * channel_counts[block->contraction] *
           run->plan->hadrons.momentum_count;
}

static bool add_block(struct run *run, struct block block)
{
    block.values = app_new_correlators(run->job, (double)run->plan->quarks.sources.time_count *
                                                     run->plan->hadrons.momentum_count *
                                                     channel_counts[block.contraction]);
    run->blocks = app_grow(run->blocks, (size_t)run->block_count, sizeof block);
    run->blocks[run->block_count++] = block;
    return block.values != NULL;
}

static bool add_blocks_for_sink(struct run *run, bool is_point)
{
    const struct hadron_plan *const plan = run->plan;
    bool fine = true;
    for (int place = 0; fine && place < plan->quarks.count; place++)
        fine = add_block(run, (struct block){ALL_HADRONS, place, place, is_point, NULL});
    for (int first = 0; first < plan->quarks.count; first++) {
        for (int second = first; second < (plan->all_pairs ? plan->quarks.count : first + 1); second++) {
            fine = fine &&
                   (second == first || add_block(run, (struct block){MESONS, first, second, is_point, NULL}));
            fine = fine &&
                   (!plan->axial || add_block(run, (struct block){AXIAL, first, second, is_point, NULL}));
        }
    }
    return fine;
}

static bool contract_mesons(const struct run *run, const struct block *block,
                            const lattask_hadron_options *source, double *values)
{
    static const lattask_gamma_pair axial = {.source = LATTASK_PION, .sink = GAMMA_T_GAMMA_5};
    struct job *const job = run->job;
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
        app_job_try(job, lattask_meson_densities(densities, run->quarks[block->first].propagator,
                                                 run->quarks[block->second].propagator,
                                                 block->contraction == AXIAL ? &axial : NULL)) &&
        app_job_try(job, lattask_slice_sums(densities, &projection, values));
    lattask_field_free(densities);
    return done;
}

/* Fills this source's part of the blocks whose propagators are at hand. */
static bool contract(const struct run *run, int source, const lattask_hadron_options *options,
                     bool at_point_sink)
{
    bool done = true;
    for (const struct block *block = run->blocks; done && block < run->blocks + run->block_count; block++) {
        lattask_field *const first = run->quarks[block->first].propagator;
        if (!first || block->has_point_sink != at_point_sink)
            continue;
        double *const values = block->values + source * numbers_per_source(run, block);
        done = block->contraction == ALL_HADRONS
                   ? app_job_try_on(run->job, run->job->operands[0],
                                    lattask_contract(first, run->plan->quarks.time_boundary, options, values))
                   : contract_mesons(run, block, options, values);
    }
    return done;
}

static bool save(struct run *run, int place, int source, const lattask_propagator *propagator)
{
    char path[PATH_MAX];
    json_t *const settings = app_hadron_describe(run->job, run->plan);
    json_object_del(settings, "sink_width"); /* it is saved before that smearing */
    if (app_propagator_save_with(run->job, &run->saving, place, source, propagator, settings) != LATTASK_OK)
        return false;
    app_propagator_path(path, &run->saving, place, source);
    json_array_append_new(run->quarks[place].files, app_json_text(path));
    return true;
}

/* Nothing in its file would keep another program from using a propagator that has not converged. */
static bool solve(struct run *run, int place, int source, const lattask_hadron_options *options)
{
    struct job *const job = run->job;
    struct quark *const quark = &run->quarks[place];
    lattask_wilson *const wilson = app_input_get(job, &run->inputs->each[FIRST_OPERATOR + place]);
    if (!wilson)
        return false;
    struct solve_watch watch;
    const lattask_solve_options solver = app_watched_solver(&watch, job, &run->plan->quarks, place, 1);
    lattask_propagator found = {0};
    lattask_solve_report report = {0};
    double pcac_mass = 0;
    const double began = app_wall_seconds();
    bool done =
        app_job_try_on(job, job->operands[0],
                       lattask_wilson_propagator(wilson, options, &solver, &found, &report, &pcac_mass));
    job->solving_seconds += app_wall_seconds() - began;
    lattask_solve_report_merge(&quark->worst, &report);
    quark->pcac_mass += pcac_mass / run->plan->quarks.sources.time_count;
    quark->propagator = found.solution;
    done = done && (!run->saving.folder || !report.converged || save(run, place, source, &found));
    lattask_field_free(found.source);
    return done;
}

/* For the kappas from `first` to before `end`. */
static bool measure_source(struct run *run, int first, int end, int source, lattask_hadron_options options)
{
    options.time = run->plan->quarks.sources.times[source];
    bool done = true;
    for (int place = first; done && place < end; place++) {
        done = solve(run, place, source, &options);
        if (run->plan->all_pairs)
            app_input_set_aside(&run->inputs->each[FIRST_OPERATOR + place]);
    }
    done = done && contract(run, source, &options, true);
    for (int place = first; done && place < end; place++)
        done = app_job_try_on(run->job, run->job->operands[0],
                              lattask_smear_sink(run->quarks[place].propagator, &options));
    done = done && contract(run, source, &options, false);
    for (int place = first; place < end; place++) {
        lattask_field_free(run->quarks[place].propagator);
        run->quarks[place].propagator = NULL;
    }
    return done;
}

static int kappas_at_once(const struct hadron_plan *plan)
{
    return plan->all_pairs ? plan->quarks.count : 1;
}

static struct input *links_for_sources(const struct hadron_plan *plan, struct inputs *inputs)
{
    return &inputs->each[plan->stout_steps > 0 ? FIRST_OPERATOR + plan->quarks.count : FIELD];
}

static bool measure_all(struct run *run)
{
    const struct hadron_plan *const plan = run->plan;
    lattask_hadron_options options = plan->hadrons;
    options.gauge = app_input_get(run->job, links_for_sources(plan, run->inputs));
    bool done = options.gauge != NULL;
    for (int first = 0; done && first < plan->quarks.count; first += kappas_at_once(plan)) {
        for (int source = 0; done && source < plan->quarks.sources.time_count; source++)
            done = measure_source(run, first, first + kappas_at_once(plan), source, options);
        app_input_drop(&run->inputs->each[FIRST_OPERATOR + first]);
    }
    return done;
}

static void describe_block(const struct run *run, const struct block *block, json_t *correlators)
{
    const struct quark_plan *const quarks = &run->plan->quarks;
    const int extent = lattask_lattice_dims(run->job->lattice)[3],
              channels = channel_counts[block->contraction];
    const int places[] = {block->first, block->second, block->second};
    const double first = quarks->masses[block->first], second = quarks->masses[block->second];
    for (ptrdiff_t i = 0; i < (ptrdiff_t)run->plan->hadrons.momentum_count * channels; i++) {
        const int channel = (int)(i % channels);
        const bool is_axial = block->contraction == AXIAL, is_nucleon = channel >= LATTASK_NUCLEON;
        json_t *const entry = first == second ? json_pack("{s:f}", "kappa", first)
                                              : json_pack("{s:[f, f]}", "kappas", first, second);
        json_object_update_new(entry,
                               json_pack("{s:s, s:o, s:s*}", "channel",
                                         is_axial ? "axial" : lattask_channel_name(channel), "momentum",
                                         app_json_integers(&run->plan->momenta[3 * (i / channels)], 3),
                                         "sink", block->has_point_sink ? "point" : NULL));
        app_note_twists(quarks, places, is_nucleon ? 3 : 2, entry);
        app_enter_values(entry,
                         (struct by_source){block->values + 2 * i * extent, numbers_per_source(run, block),
                                            quarks->sources.time_count, extent},
                         (struct decay){.is_one_sided = is_axial || is_nucleon});
        json_array_append_new(correlators, entry);
    }
}

static void describe(const struct run *run, json_t *report)
{
    for (int place = 0; place < run->plan->quarks.count; place++) {
        const struct quark *const quark = &run->quarks[place];
        json_t *const solve = app_describe_solve(&run->plan->quarks, place, quark->worst, quark->pcac_mass);
        if (run->saving.folder)
            json_object_set(solve, "files", quark->files);
        json_array_append_new(json_object_get(report, "solves"), solve);
    }
    for (int i = 0; i < run->block_count; i++)
        describe_block(run, &run->blocks[i], json_object_get(report, "correlators"));
}

static bool measure(struct job *job, struct hadron_plan *plan, struct inputs *inputs, json_t *report)
{
    struct run run = {
        job, plan, inputs,
        .saving = {plan->quarks, LATTASK_PION_OPTIONS, plan->folder, inputs->configuration, plan->bits}};
    run.saving.sources.time_count = plan->quarks.sources.time_count;
    for (int place = 0; place < plan->quarks.count; place++)
        run.quarks[place] = (struct quark){.worst = {.converged = true}, .files = json_array()};
    const bool done = app_quark_bound_kappa(job, &plan->quarks, inputs->each[FIELD].product->value) &&
                      (!plan->folder || app_propagators_prepare(job, &run.saving)) &&
                      add_blocks_for_sink(&run, false) &&
                      (!plan->point_sink || add_blocks_for_sink(&run, true)) &&
                      app_take_multigrid(job, &plan->quarks, inputs, report) && measure_all(&run);
    if (done)
        describe(&run, report);
    for (int place = 0; place < plan->quarks.count; place++)
        json_decref(run.quarks[place].files);
    for (int i = 0; i < run.block_count; i++)
        free(run.blocks[i].values);
    free(run.blocks);
    return done;
}

static bool estimate(struct job *job, const struct hadron_plan *plan, struct inputs *inputs,
                     lattask_cost *cost)
{
    lattask_cost set_up, links, propagator;
    if (!app_estimate_multigrid(job, &plan->quarks, inputs, &set_up) ||
        !app_input_estimate(job, links_for_sources(plan, inputs), &links) ||
        !app_job_try(job, lattask_field_cost((lattask_space){job->lattice, LATTASK_SPINOR, LATTASK_BOTH},
                                             LATTASK_DOUBLE, SPINORS, &propagator)))
        return false;
    *cost = (lattask_cost){0};
    for (int place = 0; place < plan->quarks.count; place++) {
        struct input *const dirac = &inputs->each[FIRST_OPERATOR + place];
        lattask_cost solves;
        if (!app_estimate_wilson_solves(job, dirac, NULL, &plan->quarks, &solves))
            return false;
        solves.seconds *= plan->quarks.sources.time_count;
        if (!app_estimate_turn(job, dirac, 0, solves, cost))
            return false;
    }
    cost->bytes += (kappas_at_once(plan) - 1) * propagator.bytes;
    *cost = app_cost_with_input(set_up, app_cost_with_input(links, *cost));
    return true;
}

static void declare_inputs(const struct hadron_plan *plan, struct declaration *declaration)
{
    for (int place = 0; place < plan->quarks.count; place++)
        declaration->inputs[declaration->count++] =
            app_wilson_operator(app_wilson_options(&plan->quarks, place));
    if (plan->stout_steps > 0)
        declaration->inputs[declaration->count++] =
            app_smeared_field(plan->links, LATTASK_DOUBLE, plan->stout_steps);
    app_declare_multigrid(&plan->quarks, declaration);
}

const struct hadron_action app_wilson_hadrons = {declare_inputs, estimate, measure};
