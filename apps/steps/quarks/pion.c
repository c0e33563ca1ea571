/* `lattask pion`: the pion's correlator on a gauge file, for one or more masses and sources. */
#include "cli/command.h"
#include "cli/memory.h"
#include "multigrid.h"
#include "operators.h"
#include "parts.h"
#include "pion_options.h"
#include "solves.h"
#include "steps/gauge/files.h"
#include "turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pion_run {
    struct pion_plan plan;
    struct parts parts;
    int sources, extent;
    double *correlators;             /* [quark][source][t] */
    bool *skipped;                   /* [quark][source] */
    const lattask_mass_group *group; /* that has its turn */
};

static double *correlator_of(const struct pion_run *run, int place, int source)
{
    return run->correlators + ((ptrdiff_t)place * run->sources + source) * run->extent;
}

static bool *skipped_for(const struct pion_run *run, const lattask_mass_group *group)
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
static int64_t recall_group(struct pion_run *run, const lattask_mass_group *group)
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
    lattask_mass_group groups[MAX_LIST];
    struct tally tally = {(int64_t)quarks->count * run->sources, 0};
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
    const lattask_mass_group *const group = run->group = turn->group;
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

static json_t *run_pion(struct job *job, struct inputs *inputs)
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

static struct tally count_solves(struct job *job, const char *configuration)
{
    struct pion_run run;
    const struct tally tally = open_run(&run, job, configuration);
    close_run(&run, NULL);
    return tally;
}

static void plan_quarks(struct job *job, struct quark_plan *quarks)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    *quarks = plan.quarks;
}

static bool check_pion(struct job *job)
{
    struct pion_plan plan;
    return app_pion_plan(job, &plan) && app_handed_check(job, &plan.quarks);
}

static bool check_eigenvectors(struct job *job, const int dims[4])
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    return app_deflation_check_file(job, &plan.quarks, dims);
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    app_declare_turns(&plan.quarks, declaration);
    app_declare_multigrid(&plan.quarks, declaration);
}

static bool estimate_solves(struct job *job, const void *context, const struct planned_turn *turn,
                            lattask_cost *cost)
{
    const struct pion_plan *const plan = context;
    const lattask_solve_options *const solver = &plan->quarks.solver;
    if (plan->quarks.is_wilson)
        return app_estimate_wilson_solves(job, turn->dirac, &plan->sources, &plan->quarks, cost);
    const lattask_staggered_options *const links = &turn->dirac->key->options.staggered;
    const lattask_mass_group *const group = turn->group;
    if (turn->modes == 0)
        return app_job_try(job, lattask_staggered_pion_cost(job->lattice, links, group->count, group->masses,
                                                            &plan->sources, solver, cost));
    return app_job_try(job,
                       lattask_deflated_pion_cost(job->lattice, links, group->count, group->masses,
                                                  &plan->sources, solver, turn->modes, turn->of_modes, cost));
}

static bool estimate_pion(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    lattask_cost set_up;
    if (!app_source_check(job, &plan.quarks.sources) ||
        !app_estimate_multigrid(job, &plan.quarks, inputs, &set_up) ||
        !app_estimate_turns(job, &plan.quarks, inputs, estimate_solves, &plan, cost))
        return false;
    *cost = app_cost_with_input(set_up, *cost);
    return app_handed_estimate(job, &plan.quarks, cost);
}

static const struct step_kind pion_step = {
    .run = run_pion,
    .estimate = estimate_pion,
    .declare_inputs = declare_inputs,
    .gives = 1U << WARE_SET_UP | 1U << WARE_PROPAGATORS,
    .takes = EVERY_WARE,
    .plan_quarks = plan_quarks,
    .count_solves = count_solves,
    .check_inputs = check_eigenvectors,
    .complete_recipe = app_pion_complete_recipe,
};

static void print_correlator(const json_t *correlator)
{
    app_print_solve(correlator);
    printf("%4s  %-18s  %s\n", "t", "C(t)", "effective mass");
    const json_t *const values = json_object_get(correlator, "values"), *const masses = json_object_get(
                                                                            correlator, "effective_mass");
    for (size_t t = 0; t < json_array_size(values); t++) {
        const double mass = app_json_to_real(json_array_get(masses, t));
        printf("%4zu  %.12e  ", t, app_json_to_real(json_array_get(values, t)));
        if (isnan(mass))
            puts("-");
        else
            printf("%.6f\n", mass);
    }
}

static void print_pion(const json_t *report)
{
    app_print_quarks(report, app_member_text(report, "source"));
    putchar('\n');
    app_print_deflation(report);
    app_print_multigrid(report);

    const json_t *const correlators = json_object_get(report, "correlators");
    for (size_t i = 0; i < json_array_size(correlators); i++)
        print_correlator(json_array_get(correlators, i));
}

const struct command app_pion_command = {
    .name = "pion",
    .summary = "compute the pion correlator on a gauge file",
    .description =
        "Computes the pion's correlator C(t) for each mass or kappa, as the mean over the sources, with t\n"
        "counted from each source. Where a solve does not converge, the results are still printed, and the\n"
        "exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_quark_options, &app_solver_options, &app_deflation_options, &app_multigrid_options,
               &app_source_options, &app_reading_options},
    .check = check_pion,
    .print_table = print_pion,
    .step = &pion_step,
};
