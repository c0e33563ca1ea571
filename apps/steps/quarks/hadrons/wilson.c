/* `lattask hadrons` for Wilson quarks. It holds one operator at a time, and one propagator too unless mesons
 * join different kappas. */
#include "actions.h"
#include "steps/gauge/field.h"
#include "steps/quarks/multigrid/multigrid.h"
#include "steps/quarks/operators.h"
#include "steps/quarks/solves.h"
#include "wilson_blocks.h"

/* Among the inputs: one for each kappa, and then any smeared field and any multigrid set-ups. */
enum { FIRST_OPERATOR = FIELD + 1 };

enum { SPINORS = 12 };

/* One source while it is measured. */
struct source {
    struct hadron_run *run;
    struct inputs *inputs;
    int number;
    lattask_hadron_options options;
    lattask_field *propagators[MAX_LIST]; /* NULL for those that are not at hand */
};

static int64_t count_solves(struct hadron_run *run)
{
    struct quark_plan *const quarks = &run->plan.quarks;
    int64_t left = 0;
    for (int place = 0; place < quarks->count; place++) {
        const int64_t before = left;
        for (int source = 0; source < run->entries.sources; source++)
            left += app_blocks_need(run, place, source) && !app_parts_can_read(&run->parts, place, source);
        quarks->is_kept[place] = left == before;
    }
    return left;
}

/* It is copied, since the sink is smeared in place. Only a file needs its source. */
static bool borrow(const struct source *source, lattask_field *lent, lattask_propagator *found)
{
    struct job *const job = source->run->parts.job;
    const lattask_hadron_options *const options = &source->options;
    const int site[] = {options->site[0], options->site[1], options->site[2], options->time};
    *found = (lattask_propagator){.count = SPINORS};
    if (!app_job_try(
            job, lattask_propagator_copy(&(lattask_propagator){NULL, lent, 0, SPINORS}, &found->solution)))
        return false;
    return !source->run->plan.quarks.folder ||
           (app_job_try(job, lattask_field_create(lattask_field_space(lent), LATTASK_DOUBLE, SPINORS,
                                                  &found->source)) &&
            app_job_try(job, lattask_point_source(found->source, site)) &&
            (options->source_width == 0 ||
             app_job_try(job, lattask_gaussian_smear(found->source, options->gauge, options->source_width,
                                                     options->steps))));
}

static bool solve(const struct source *source, int place, lattask_propagator *found,
                  lattask_solve_report *worst)
{
    struct job *const job = source->run->parts.job;
    lattask_wilson *const wilson = app_input_get(job, &source->inputs->each[FIRST_OPERATOR + place]);
    if (!wilson)
        return false;
    struct solve_watch watch;
    const lattask_solve_options solver = app_watched_solver(&watch, job, &source->run->plan.quarks, place, 1);
    const double began = app_wall_seconds();
    const bool done =
        app_job_try_on(job, job->operands[0],
                       lattask_wilson_propagator(wilson, &source->options, &solver, found, worst, NULL));
    job->solving_seconds += app_wall_seconds() - began;
    return done;
}

/* From another step, from its own file, or else by solving. */
static bool get_propagator(struct source *source, int place)
{
    const struct parts *const parts = &source->run->parts;
    const struct solve_id id = {place, .source = source->number};
    lattask_field *const lent = app_parts_borrow(parts, id);
    lattask_propagator found = {0};
    lattask_solve_report worst = {0};
    bool done = false;
    if (!lent && app_parts_can_read(parts, place, source->number))
        done = app_parts_read(parts, place, source->number, &found.solution);
    else
        done = (lent ? borrow(source, lent, &found) : solve(source, place, &found, &worst)) &&
               app_job_try(parts->job, app_parts_note(parts, id, &found, lent ? NULL : &worst));
    source->propagators[place] = found.solution;
    lattask_field_free(found.source);
    return done;
}

/* For the kappas from `first` to before `end`. */
static bool measure_source(struct source *source, int first, int end)
{
    struct hadron_run *const run = source->run;
    struct job *const job = run->parts.job;
    source->options.time = run->plan.quarks.sources.times[source->number];
    bool done = true;
    for (int place = first; done && place < end; place++) {
        done = !app_blocks_need(run, place, source->number) || get_propagator(source, place);
        if (run->plan.all_pairs)
            app_input_set_aside(&source->inputs->each[FIRST_OPERATOR + place]);
    }
    done = done && app_blocks_contract(run, source->number, source->propagators, &source->options, true);
    for (int place = first; done && place < end; place++)
        done = !source->propagators[place] ||
               app_job_try_on(job, job->operands[0],
                              lattask_smear_sink(source->propagators[place], &source->options));
    done = done && app_blocks_contract(run, source->number, source->propagators, &source->options, false);
    for (int place = first; place < end; place++) {
        lattask_field_free(source->propagators[place]);
        source->propagators[place] = NULL;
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

static bool measure_all(struct hadron_run *run, struct inputs *inputs)
{
    const struct hadron_plan *const plan = &run->plan;
    struct source source = {run, inputs, .options = plan->hadrons};
    source.options.gauge = app_input_get(run->parts.job, links_for_sources(plan, inputs));
    bool done = source.options.gauge != NULL;
    for (int first = 0; done && first < plan->quarks.count; first += kappas_at_once(plan)) {
        for (source.number = 0; done && source.number < run->entries.sources; source.number++)
            done = measure_source(&source, first, first + kappas_at_once(plan));
        app_input_drop(&inputs->each[FIRST_OPERATOR + first]);
    }
    return done;
}

static json_t *describe_solves(const struct hadron_run *run, int place)
{
    json_t *const solve = app_parts_describe(&run->parts, place);
    app_parts_list_files(&run->parts, place, solve);
    return solve;
}

static bool measure(struct hadron_run *run, struct inputs *inputs, json_t *report)
{
    struct job *const job = run->parts.job;
    struct quark_plan *const quarks = &run->plan.quarks;
    const bool done = app_quark_bound_kappa(job, quarks, inputs->each[FIELD].product->value) &&
                      app_take_multigrid(job, quarks, inputs, report) && measure_all(run, inputs);
    for (int place = 0; done && place < quarks->count; place++)
        json_array_append_new(json_object_get(report, "solves"), describe_solves(run, place));
    return done;
}

static bool estimate(struct job *job, const struct hadron_plan *plan, struct inputs *inputs,
                     lattask_cost *cost)
{
    lattask_cost set_up, links, propagator;
    if (!app_estimate_multigrid(job, &plan->quarks, inputs, &set_up) ||
        !app_input_estimate(job, links_for_sources(plan, inputs), &links) ||
        !app_solution_cost(job, &plan->quarks, &propagator))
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

const struct hadron_action app_wilson_hadrons = {declare_inputs, estimate, app_blocks_list, count_solves,
                                                 measure};
