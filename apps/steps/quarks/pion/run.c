#include "run.h"

#include "base/memory.h"
#include "options.h"
#include "steps/quarks/multigrid/multigrid.h"
#include "steps/quarks/reuse/parts.h"
#include "steps/quarks/solves.h"
#include "steps/quarks/turns.h"

#include <stdlib.h>
#include <string.h>

struct pion_run {
    struct pion_plan plan;
    struct parts parts;
    int sources, extent;
    double *correlators;            /* [quark][source][t] */
    bool *skipped;                  /* [quark][source] */
    const struct mass_group *group; /* that has its turn */
};

static double *correlator_of(const struct pion_run *run, int place, int source)
{
    return run->correlators + ((ptrdiff_t)place * run->sources + source) * run->extent;
}

static bool *skipped_for(const struct pion_run *run, const struct mass_group *group)
{
    return run->skipped + (ptrdiff_t)group->places[0] * run->sources;
}

static bool recall_correlator(const struct pion_run *run, int place, int source)
{
    const int theirs = app_parts_kept(&run->parts, place, source);
    const json_t *const sources = json_object_get(app_earlier_quark(&run->parts.earlier, place), "sources");
    return theirs != UNMATCHED &&
           app_earlier_numbers(json_object_get(json_array_get(sources, (size_t)theirs), "values"),
                               run->extent, 1, correlator_of(run, place, source));
}

/* A source is solved for all of a group's masses, or for none. Returns the number of solves that are left. */
static int64_t recall_group(struct pion_run *run, const struct mass_group *group)
{
    bool *const skipped = skipped_for(run, group);
    int left = 0;
    for (int source = 0; source < run->sources; source++) {
        skipped[source] = true;
        for (int i = 0; i < group->count; i++)
            skipped[source] = skipped[source] && recall_correlator(run, group->places[i], source);
        left += !skipped[source];
    }
    run->plan.quarks.is_kept[group->places[0]] = left == 0;
    return (int64_t)left * group->count;
}

/* Zeroed room for the correlators of so many quarks, for free(); NULL after a failure. */
static double *new_correlators(const struct pion_run *run, int quarks)
{
    const size_t count = (size_t)quarks * (size_t)run->sources * (size_t)run->extent;
    double *const room = calloc(count, sizeof *room);
    if (!room)
        app_failure_set(&run->parts.job->failure, STATUS_FAILED,
                        "out of memory: the correlators need %zu bytes", count * sizeof *room);
    return room;
}

/* Takes what the job's `earlier` has. close_run() follows, and the correlators are NULL after a failure. */
static struct tally open_run(struct pion_run *run, struct job *job, const char *configuration)
{
    const struct quark_plan *const quarks = &run->plan.quarks;
    app_pion_plan(job, &run->plan);
    run->parts = app_parts_open(job, &run->plan.quarks, configuration);
    run->sources = app_source_count(&quarks->sources);
    run->extent = lattask_lattice_dims(job->lattice)[3];
    run->correlators = new_correlators(run, quarks->count);
    run->skipped = app_new((size_t)quarks->count * (size_t)run->sources, sizeof *run->skipped);
    struct mass_group groups[MAX_LIST];
    struct tally tally = {(int64_t)quarks->count * run->sources, 0, app_parts_are_saved(&run->parts)};
    for (int i = 0, count = app_quark_groups(quarks, groups); run->correlators && i < count; i++)
        tally.left += recall_group(run, &groups[i]);
    return tally;
}

static void close_run(const struct pion_run *run, const json_t *solves)
{
    app_parts_close(&run->parts, solves);
    free(run->correlators);
    free(run->skipped);
}

static lattask_field *borrow(void *context, int mass, int source)
{
    const struct pion_run *const run = context;
    return app_parts_borrow(&run->parts, (struct solve_id){run->group->places[mass], .source = source});
}

static lattask_status note(void *context, int mass, int source, const lattask_propagator *propagator,
                           const lattask_solve_report *worst)
{
    const struct pion_run *const run = context;
    return app_parts_note(&run->parts, (struct solve_id){run->group->places[mass], .source = source},
                          propagator, worst);
}

static bool measure_turn(void *context, const struct turn *turn)
{
    struct pion_run *const run = context;
    struct job *const job = run->parts.job;
    const struct mass_group *const group = run->group = turn->group;
    struct solve_watch watch;
    lattask_solve_options solver =
        app_watched_solver(&watch, job, &run->plan.quarks, group->places[0], group->count);
    solver.deflation = turn->modes;
    lattask_pion_options sources = run->plan.sources;
    sources.skipped = skipped_for(run, group);
    sources.recall = borrow;
    sources.keep = note;
    sources.keep_context = run;

    double *const found = new_correlators(run, group->count);
    lattask_solve_report reports[MAX_LIST];
    const bool done =
        found &&
        app_job_try_on(job, job->operands[0],
                       run->plan.quarks.is_wilson
                           ? lattask_wilson_pion(turn->dirac, &sources, &solver, found, reports, NULL)
                           : lattask_staggered_pion(turn->dirac, group->count, group->masses, &sources,
                                                    &solver, found, reports));
    for (int i = 0; done && i < group->count * run->sources; i++)
        if (!sources.skipped[i % run->sources])
            memcpy(correlator_of(run, group->places[i / run->sources], i % run->sources),
                   found + (ptrdiff_t)i * run->extent, (size_t)run->extent * sizeof *found);
    free(found);
    return done;
}

static json_t *describe_sources(const struct pion_run *run, int place)
{
    const struct source_plan *const plan = &run->plan.quarks.sources;
    json_t *const sources = json_array();
    for (int i = 0; i < run->sources; i++) {
        char path[PATH_MAX];
        json_array_append_new(
            sources,
            json_pack("{s:i, s:i, s:o, s:o*}", "time", app_source_time(plan, i), "hit", i % plan->hits,
                      "values", app_json_reals(correlator_of(run, place, i), run->extent), "file",
                      app_parts_file(&run->parts, place, i, path) ? app_json_text(path) : NULL));
    }
    return sources;
}

static json_t *describe_mass(const struct pion_run *run, int place)
{
    const struct quark_plan *const quarks = &run->plan.quarks;
    const int extent = run->extent;
    double mean[LATTASK_MAX_EXTENT] = {0}, effective_masses[LATTASK_MAX_EXTENT];
    for (int t = 0; t < extent; t++) {
        for (int source = 0; source < run->sources; source++)
            mean[t] += correlator_of(run, place, source)[t];
        mean[t] /= run->sources;
    }
    for (int t = 0; t < extent; t++)
        effective_masses[t] = lattask_effective_mass(mean, extent, t);

    json_t *const described = app_parts_describe(&run->parts, place);
    if (!quarks->is_wilson && quarks->links.action == LATTASK_HISQ)
        json_object_set_new(described, "naik_epsilon", json_real(quarks->naik_epsilons[place]));
    app_note_twists(quarks, (const int[]){place, place}, 2, described);
    json_object_update_new(described, json_pack("{s:o, s:o, s:o}", "values", app_json_reals(mean, extent),
                                                "effective_mass", app_json_reals(effective_masses, extent),
                                                "sources", describe_sources(run, place)));
    return described;
}

json_t *app_pion_run(struct job *job, struct inputs *inputs)
{
    struct pion_run run;
    struct quark_plan *const quarks = &run.plan.quarks;
    open_run(&run, job, inputs->configuration);
    json_t *const report = app_pion_describe(job, &run.plan), *const correlators = json_array();
    const bool done = run.correlators &&
                      app_quark_bound_kappa(job, quarks, inputs->each[FIELD].product->value) &&
                      app_parts_begin(&run.parts, inputs, json_copy(report)) &&
                      app_take_multigrid(job, quarks, inputs, report) &&
                      app_take_turns(job, quarks, inputs, measure_turn, &run, report);
    for (int place = 0; done && place < quarks->count; place++)
        json_array_append_new(correlators, describe_mass(&run, place));
    json_object_set_new(report, "correlators", correlators);
    close_run(&run, done ? correlators : NULL);
    if (!done)
        json_decref(report);
    return done ? report : NULL;
}

struct tally app_pion_count_solves(struct job *job, const char *configuration)
{
    struct pion_run run;
    const struct tally tally = open_run(&run, job, configuration);
    close_run(&run, NULL);
    return tally;
}
