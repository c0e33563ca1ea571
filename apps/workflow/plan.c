#include "plan.h"

#include "cli/memory.h"
#include "gauge/files.h"
#include "step.h"

#include <math.h>
#include <stdlib.h>

struct planner {
    struct plan *plan;
    const struct workflow *workflow;
    struct {
        struct step_job *job;
        int item;
        int link_count;
        lattask_staggered_options links[MAX_LIST];
    } steps[MAX_WORKFLOW_STEPS];
};

static int add_item(struct plan *plan, struct item item)
{
    plan->items = app_grow(plan->items, (size_t)plan->count, sizeof item);
    plan->items[plan->count] = item;
    return plan->count++;
}

static bool start_alike(const struct planner *planner, int a, int b)
{
    const struct step *const steps = planner->workflow->steps;
    if (steps[a].from == NO_STEP && steps[b].from == NO_STEP)
        return app_jobs_read_alike(&planner->steps[a].job->job, &planner->steps[b].job->job);
    return steps[a].from != NO_STEP && steps[b].from != NO_STEP &&
           json_equal(steps[steps[a].from].field_recipe, steps[steps[b].from].field_recipe);
}

static int field_for(struct planner *planner, int step)
{
    struct plan *const plan = planner->plan;
    const int from = planner->workflow->steps[step].from;
    if (from != NO_STEP)
        return planner->steps[from].item;
    for (int i = 0; i < plan->count; i++)
        if (plan->items[i].kind == ITEM_READ && start_alike(planner, plan->items[i].step, step))
            return i;
    return add_item(plan, (struct item){ITEM_READ, step, .after_count = 1});
}

static bool others_use(const struct planner *planner, int step, const lattask_staggered_options *links)
{
    for (int other = 0; other < planner->workflow->step_count; other++)
        for (int k = 0; other != step && k < planner->steps[other].link_count; k++)
            if (app_same_links(&planner->steps[other].links[k], links) && start_alike(planner, step, other))
                return true;
    return false;
}

static int links_for(struct plan *plan, int step, int field, const lattask_staggered_options *links)
{
    for (int i = 0; i < plan->count; i++)
        if (plan->items[i].kind == ITEM_LINKS && plan->items[i].after[AFTER_FIELD] == field &&
            app_same_links(&plan->items[i].links, links))
            return i;
    return add_item(plan,
                    (struct item){ITEM_LINKS, step, .links = *links, .after_count = 2, .after = {0, field}});
}

static int item_for(struct planner *planner, int step)
{
    struct plan *const plan = planner->plan;
    const struct step *const steps = planner->workflow->steps;
    for (int i = 0; steps[step].command->step.leaves_field && i < plan->count; i++)
        if (plan->items[i].kind == ITEM_STEPS &&
            json_equal(steps[plan->items[i].step].field_recipe, steps[step].field_recipe))
            return i;
    struct item item = {ITEM_STEPS, step, .after_count = 2, .after = {0, field_for(planner, step)}};
    for (int k = 0; k < planner->steps[step].link_count; k++) {
        const lattask_staggered_options *const links = &planner->steps[step].links[k];
        if (others_use(planner, step, links))
            item.after[item.after_count++] = links_for(plan, step, item.after[AFTER_FIELD], links);
    }
    return add_item(plan, item);
}

void app_plan_make(struct plan *plan, const struct workflow *workflow, const struct job *whole)
{
    struct planner *const planner = app_new(1, sizeof *planner);
    planner->plan = plan;
    planner->workflow = workflow;
    for (int i = 0; i < workflow->step_count; i++) {
        const struct step_kind *const kind = &workflow->steps[i].command->step;
        struct step_job *const job =
            app_step_job_new(workflow, &workflow->steps[i], ANY_CONFIGURATION, FOR_RESULT, whole);
        planner->steps[i].job = job;
        planner->steps[i].link_count =
            kind->list_links ? kind->list_links(&job->job, planner->steps[i].links) : 0;
    }
    *plan = (struct plan){0};
    add_item(plan, (struct item){.kind = ITEM_CLAIM});
    for (int i = 0; i < workflow->step_count; i++) {
        const int step = workflow->order[i], item = planner->steps[step].item = item_for(planner, step);
        plan->items[item].steps |= app_only(step);
    }
    for (struct item *item = plan->items + plan->count - 1; item > plan->items; item--) {
        item->serves |= item->steps;
        for (int k = 0; k < item->after_count; k++)
            plan->items[item->after[k]].serves |= item->serves;
    }
    for (int i = 0; i < workflow->step_count; i++)
        app_step_job_free(planner->steps[i].job);
    free(planner);
}

void app_plan_supply(const struct plan *plan, const struct item *item, struct supply *supply)
{
    *supply = (struct supply){.link_count = item->after_count - AFTER_LINKS};
    for (int k = 0; k < supply->link_count; k++)
        supply->links[k].options = plan->items[item->after[AFTER_LINKS + k]].links;
}

/* Shared links also hold the copies that their steps make of them. */
static void charge_links(const struct item *item, lattask_cost *cost, lattask_cost *costs, const double *bare)
{
    for (int k = AFTER_LINKS; k < item->after_count; k++) {
        lattask_cost *const links = &costs[item->after[k]];
        links->kept_bytes = fmax(links->kept_bytes, bare[item->after[k]] + cost->kept_bytes);
        links->bytes = fmax(links->bytes, links->kept_bytes);
    }
    cost->kept_bytes = 0;
}

static bool estimate_steps(const struct plan *plan, const struct item *item, const struct workflow *workflow,
                           const struct job *whole, lattask_lattice *lattice, lattask_cost *cost,
                           struct failure *failure)
{
    struct supply supply;
    app_plan_supply(plan, item, &supply);
    struct step_job *const job =
        app_step_jobs_new(workflow, item->steps, ANY_CONFIGURATION, FOR_RESULT, whole, lattice);
    job->job.supply = &supply;
    const bool fine = job->step->command->step.estimate(&job->job, cost);
    if (!fine)
        app_step_blame(workflow, job, failure);
    app_step_job_free(job);
    return fine;
}

bool app_plan_estimate(const struct plan *plan, const struct workflow *workflow, const struct job *whole,
                       lattask_lattice *lattice, lattask_cost *costs, struct failure *failure)
{
    double *const bare = app_new((size_t)plan->count, sizeof *bare);
    bool fine = true;
    for (int i = 0; fine && i < plan->count; i++) {
        const struct item *const item = &plan->items[i];
        lattask_status status = LATTASK_OK;
        if (item->kind == ITEM_READ)
            status = lattask_gauge_cost(lattice, LATTASK_DOUBLE, 1, &costs[i]);
        else if (item->kind == ITEM_LINKS)
            status = lattask_staggered_cost(lattice, &item->links, &costs[i]);
        else if (item->kind == ITEM_STEPS)
            fine = estimate_steps(plan, item, workflow, whole, lattice, &costs[i], failure);
        fine = fine && (status == LATTASK_OK || FAIL(failure, "%s", lattask_error_message()));
        bare[i] = costs[i].kept_bytes;
        if (item->kind == ITEM_STEPS && !workflow->steps[item->step].command->step.leaves_field)
            charge_links(item, &costs[i], costs, bare);
        else if (item->kind == ITEM_STEPS && item->serves == item->steps)
            costs[i].kept_bytes = 0;
    }
    free(bare);
    return fine;
}
