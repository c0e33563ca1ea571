/* `lattask condensate`: Tr M^-1 / V of staggered quarks on a gauge file, for one or more masses. */
#include "base/memory.h"
#include "command/command.h"
#include "options.h"
#include "steps/gauge/files.h"
#include "steps/quarks/reuse/parts.h"
#include "steps/quarks/solves.h"
#include "steps/quarks/turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct condensate_run {
    struct condensate_plan plan;
    struct parts parts;
    int kept_hits[MAX_LIST]; /* the first so many, for a group's first mass */
    double *by_hit;          /* [mass][hit] */
};

static double *hits_of(const struct condensate_run *run, int place)
{
    return run->by_hit + (ptrdiff_t)place * run->plan.noise.hits;
}

static bool recall_hit(const struct condensate_run *run, const struct mass_group *group, int hit)
{
    for (const int *place = group->places; place < group->places + group->count; place++) {
        const json_t *const earlier = app_earlier_quark(&run->parts.earlier, *place);
        const json_t *const value = json_array_get(json_object_get(earlier, "by_hit"), (size_t)hit);
        if (!value || app_parts_kept(&run->parts, *place, hit) == UNMATCHED)
            return false;
        hits_of(run, *place)[hit] = app_json_to_real(value);
    }
    return true;
}

/* Takes what the job's `earlier` has. close_run() follows. */
static struct tally open_run(struct condensate_run *run, struct job *job)
{
    struct quark_plan *const quarks = &run->plan.quarks;
    app_condensate_plan(job, &run->plan);
    const int hits = run->plan.noise.hits;
    run->parts = app_parts_open(job, quarks, NULL);
    run->by_hit = app_new((size_t)quarks->count * (size_t)hits, sizeof *run->by_hit);
    struct mass_group groups[MAX_LIST];
    struct tally tally = {(int64_t)quarks->count * hits, .left = 0};
    const int count = app_quark_groups(quarks, groups);
    for (const struct mass_group *group = groups; group < groups + count; group++) {
        int kept = 0;
        while (kept < hits && recall_hit(run, group, kept))
            kept++;
        run->kept_hits[group->places[0]] = kept;
        quarks->is_kept[group->places[0]] = kept == hits;
        tally.left += (int64_t)group->count * (hits - kept);
    }
    return tally;
}

static void close_run(const struct condensate_run *run, const json_t *solves)
{
    app_parts_close(&run->parts, solves);
    free(run->by_hit);
}

static bool measure_turn(void *context, const struct turn *turn)
{
    const struct condensate_run *const run = context;
    struct job *const job = run->parts.job;
    const struct mass_group *const group = turn->group;
    struct solve_watch watch;
    lattask_solve_options solver =
        app_watched_solver(&watch, job, &run->plan.quarks, group->places[0], group->count);
    solver.deflation = turn->modes;
    lattask_condensate_options noise = run->plan.noise;
    noise.first_hit = run->kept_hits[group->places[0]];
    noise.hits -= noise.first_hit;

    const int count = group->count * noise.hits;
    double *const by_hit = app_new((size_t)count, sizeof *by_hit);
    noise.reports = app_new((size_t)count, sizeof *noise.reports);
    lattask_condensate found[MAX_LIST];
    const bool done = app_job_try_on(job, job->operands[0],
                                     lattask_staggered_condensate(turn->dirac, group->count, group->masses,
                                                                  &noise, &solver, found, by_hit));
    for (int i = 0; done && i < count; i++) {
        const struct solve_id id = {group->places[i / noise.hits],
                                    .source = noise.first_hit + i % noise.hits};
        hits_of(run, id.place)[id.source] = by_hit[i];
        app_parts_note(&run->parts, id, NULL, &noise.reports[i]);
    }
    free(noise.reports);
    free(by_hit);
    return done;
}

static json_t *describe_mass(const struct condensate_run *run, int place)
{
    const struct condensate_plan *const plan = &run->plan;
    double value = 0, error = 0;
    app_require(lattask_jackknife(hits_of(run, place), (size_t)plan->noise.hits, 1, NULL, &value, &error));
    json_t *const described = app_parts_describe(&run->parts, place);
    app_note_twists(&plan->quarks, &place, 1, described);
    json_object_update_new(described, json_pack("{s:f, s:o, s:o, s:o}", "naik_epsilon",
                                                plan->quarks.naik_epsilons[place], "value",
                                                app_json_real(value), "error", app_json_real(error), "by_hit",
                                                app_json_reals(hits_of(run, place), plan->noise.hits)));
    return described;
}

static json_t *run_condensate(struct job *job, struct inputs *inputs)
{
    struct condensate_run run;
    open_run(&run, job);
    json_t *const report = app_condensate_describe(job, &run.plan), *const condensates = json_array();
    const bool done = app_parts_begin(&run.parts, inputs, NULL) &&
                      app_take_turns(job, &run.plan.quarks, inputs, measure_turn, &run, report);
    for (int place = 0; done && place < run.plan.quarks.count; place++)
        json_array_append_new(condensates, describe_mass(&run, place));
    json_object_set_new(report, "condensates", condensates);
    close_run(&run, done ? condensates : NULL);
    if (!done)
        json_decref(report);
    return done ? report : NULL;
}

static struct tally count_solves(struct job *job, const char *configuration)
{
    (void)configuration;
    struct condensate_run run;
    const struct tally tally = open_run(&run, job);
    close_run(&run, NULL);
    return tally;
}

static bool check_condensate(struct job *job)
{
    struct condensate_plan plan;
    return app_condensate_plan(job, &plan);
}

static void plan_quarks(struct job *job, struct quark_plan *quarks)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    *quarks = plan.quarks;
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    app_declare_turns(&plan.quarks, declaration);
}

static bool estimate_solves(struct job *job, const void *context, const struct planned_turn *turn,
                            lattask_cost *cost)
{
    const struct condensate_plan *const plan = context;
    lattask_pion_options walls = LATTASK_PION_OPTIONS;
    walls.source = LATTASK_RANDOM_WALL;
    walls.hits = plan->noise.hits;
    walls.batch = plan->noise.batch;
    return app_job_try(job,
                       lattask_deflated_pion_cost(job->lattice, &turn->dirac->key->options.staggered,
                                                  turn->group->count, turn->group->masses, &walls,
                                                  &plan->quarks.solver, turn->modes, turn->of_modes, cost));
}

static bool estimate_condensate(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    return app_estimate_turns(job, &plan.quarks, inputs, estimate_solves, &plan, cost);
}

static const struct step_kind condensate_step = {
    .run = run_condensate,
    .estimate = estimate_condensate,
    .declare_inputs = declare_inputs,
    .takes = 1U << WARE_MODES,
    .plan_quarks = plan_quarks,
    .count_solves = count_solves,
    .check_inputs = app_deflation_check_file,
    .complete_recipe = app_condensate_complete_recipe,
};

static void print_condensate(const json_t *report)
{
    app_print_action(report);
    app_print_label("noise");
    printf("hits %lld, seed %lld\n", app_member_integer(report, "hits"), app_member_integer(report, "seed"));
    app_print_deflation(report);

    const json_t *const condensates = json_object_get(report, "condensates");
    for (size_t i = 0; i < json_array_size(condensates); i++) {
        const json_t *const condensate = json_array_get(condensates, i);
        const double error = app_member_real(condensate, "error");
        app_print_solve(condensate);
        app_print_label("Tr M^-1 / V");
        printf("%.10g", app_member_real(condensate, "value"));
        if (!isnan(error))
            printf(" +- %.2g", error);
        putchar('\n');
    }
}

const struct command app_condensate_command = {
    .name = "condensate",
    .summary = "estimate the chiral condensate of staggered quarks",
    .description = "Estimates Tr M^-1 / V for each mass from noise on all sites, with its statistical error. "
                   "Any low modes\n"
                   "are summed exactly, which lowers that error. Where a solve does not converge, the "
                   "results are still\n"
                   "printed, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --mass 0.01,0.05 --hits 24 --deflate 32",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_condensate_options, &app_volume_solver_options, &app_deflation_options,
               &app_reading_options},
    .check = check_condensate,
    .print_table = print_condensate,
    .step = &condensate_step,
};
