#include "sizing.h"

#include "base/memory.h"
#include "claims.h"
#include "inputs.h"
#include "makers.h"
#include "steps/work.h"
#include "team.h"
#include "workflow/reading/step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void make_plan(struct campaign *campaign, enum sharing sharing)
{
    const struct workflow *const workflow = &campaign->workflow;
    campaign->plan = app_plan_new(workflow->step_count, sharing);
    for (const int *number = workflow->order.each; number < workflow->order.each + workflow->step_count;
         number++) {
        const struct step *const step = &workflow->steps[*number];
        struct step_job *const job = app_step_job_new(workflow, step, ANY_CONFIGURATION, campaign->job);
        app_plan_add_step(&campaign->plan, *number, step->command->step, &job->job, step->from);
        app_step_job_free(job);
    }
    app_plan_complete(&campaign->plan);
}

struct estimate {
    const struct campaign *campaign;
    lattask_lattice *lattice;
};

static struct job *lend_job(void *context, int number)
{
    const struct estimate *const estimate = context;
    const struct campaign *const campaign = estimate->campaign;
    const struct step *const step = &campaign->workflow.steps[number];
    const struct subject subject =
        app_inputs_largest(campaign, step, lattask_lattice_dims(estimate->lattice));
    struct job *const job = &app_step_job_new(&campaign->workflow, step, subject, campaign->job)->job;
    job->lattice = estimate->lattice;
    app_progress_say(campaign->job->progress, "planning '%s'", step->name);
    return job;
}

static void take_job_back(void *context, struct job *job)
{
    const struct campaign *const campaign = ((const struct estimate *)context)->campaign;
    struct step_job *const step = (struct step_job *)job;
    if (job->failure.status != STATUS_DONE)
        app_step_blame(&campaign->workflow, step, &campaign->job->failure);
    app_step_job_free(step);
}

/* Fails, with a line of the workflow, where a step does not suit the lattice. */
static bool estimate_plan(const struct campaign *campaign, lattask_lattice *lattice, lattask_cost *costs)
{
    struct estimate estimate = {campaign, lattice};
    return app_plan_estimate(&campaign->plan, (struct job_lender){lend_job, take_job_back, &estimate}, costs);
}

static void choose_tiles(struct sizing *sizing, const struct campaign *campaign)
{
    app_job_tiles(campaign->job, sizing->tiles);
    bool is_all_to_all = false;
    for (int i = 0; i < campaign->workflow.step_count; i++)
        is_all_to_all |= campaign->workflow.steps[i].command->step->is_all_to_all;
    int thin[2];
    if (is_all_to_all && app_job_thin_tiles(campaign->job, sizing->lattice, sizing->least_bytes, thin))
        memcpy(sizing->tiles, thin, sizeof thin);
}

static void measure(struct sizing *sizing, struct configuration *model)
{
    struct campaign *const campaign = model->campaign;
    struct job *const job = campaign->job;
    lattask_graph *graph = NULL;
    if (app_job_make_lattice(job, sizing->dims, &sizing->lattice) &&
        estimate_plan(campaign, sizing->lattice, sizing->costs) &&
        app_job_try(job, lattask_graph_create(job->runtime, &graph)) &&
        app_add_nodes(model, sizing->costs, NULL, graph))
        sizing->least_bytes = lattask_graph_least_bytes(graph) + app_makers_bytes(campaign);
    if (sizing->least_bytes > campaign->graph_options.bytes)
        app_failure_set(&job->failure, STATUS_FAILED,
                        "out of memory: %s needs %.3g GB on %dx%dx%dx%d, and may take %.3g GB",
                        campaign->workflow.path, 1e-9 * sizing->least_bytes, sizing->dims[0], sizing->dims[1],
                        sizing->dims[2], sizing->dims[3], 1e-9 * campaign->graph_options.bytes);
    if (app_group_share(app_team(campaign), &job->failure))
        choose_tiles(sizing, campaign);
    sizing->failure = job->failure;
    job->failure.status = STATUS_DONE;
    lattask_graph_free(graph);
    if (!job->lattice && sizing->lattice)
        app_job_make_lattice(job, sizing->dims, &job->lattice); /* for the report's tiles */
}

static const struct sizing *sizing_for(struct configuration *configuration)
{
    struct campaign *const campaign = configuration->campaign;
    struct sizing **link = &campaign->sizings;
    while (*link && memcmp((*link)->dims, configuration->dims, sizeof configuration->dims) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = app_new(1, sizeof **link);
        memcpy((*link)->dims, configuration->dims, sizeof configuration->dims);
        (*link)->costs = app_new((size_t)campaign->plan.item_count, sizeof(lattask_cost));
        measure(*link, configuration);
    }
    return *link;
}

static void equip(struct configuration *configuration, const struct sizing *sizing)
{
    struct campaign *const campaign = configuration->campaign;
    if (sizing->failure.status != STATUS_DONE) {
        if (app_team_answers_for(configuration))
            app_configuration_fail(configuration, campaign->workflow.order, sizing->failure.message);
        return;
    }
    configuration->sizing = sizing;
    configuration->to_do = app_new((size_t)campaign->workflow.step_count, sizeof(bool));
    configuration->spared = app_new((size_t)campaign->workflow.step_count, sizeof(bool));
    configuration->inherited = app_new((size_t)campaign->workflow.step_count, sizeof(bool));
    configuration->marked = app_new((size_t)campaign->workflow.step_count, sizeof(bool));
    configuration->pieces = app_new((size_t)campaign->plan.item_count, sizeof *configuration->pieces);
    for (int i = 0; i < campaign->plan.item_count; i++)
        configuration->pieces[i] = (struct piece){configuration, .item = i};
    configuration->products = app_new((size_t)campaign->plan.product_count, sizeof *configuration->products);
    configuration->lattice = sizing->lattice;
}

/* Replaces the plan and the sizings. Returns the most that any extents need, whether or not they may take it.
 */
static double try_sharing(struct campaign *campaign, enum sharing sharing)
{
    app_sizings_free(campaign);
    make_plan(campaign, sharing);
    double needed = 0;
    for (size_t i = 0; i < campaign->count; i++)
        if (campaign->configurations[i].dims[0] > 0)
            needed = fmax(needed, sizing_for(&campaign->configurations[i])->least_bytes);
    return needed;
}

/* Shares as much as fits both the budget and the workers' own memory: borrowing the host's costs a GPU more
 * than making a product again. Where nothing fits, it takes the plan that needs least. */
static void choose_plan(struct campaign *campaign)
{
    const double at_home = (double)lattask_runtime_describe(campaign->job->runtime)->memory_bytes;
    const double room = fmin(campaign->graph_options.bytes, at_home);
    enum sharing leanest = SHARE_ALL;
    double least = INFINITY;
    for (enum sharing sharing = SHARE_ALL; sharing < SHARING_COUNT; sharing++) {
        const double needed = try_sharing(campaign, sharing);
        if (!app_group_any(app_team(campaign), needed > room))
            return;
        leanest = needed < least ? sharing : leanest;
        least = fmin(least, needed);
    }
    app_group_follow_first(app_team(campaign), &leanest, sizeof leanest);
    try_sharing(campaign, leanest);
}

bool app_size_campaign(struct campaign *campaign)
{
    choose_plan(campaign);
    struct configuration *const first = campaign->configurations, *const end = first + campaign->count;
    bool any_fits = false;
    for (const struct sizing *sizing = campaign->sizings; sizing; sizing = sizing->next)
        any_fits |= sizing->failure.status == STATUS_DONE;
    if (!any_fits && campaign->sizings) {
        campaign->job->failure = campaign->sizings->failure;
        return false;
    }
    for (struct configuration *configuration = first; configuration < end; configuration++)
        if (configuration->dims[0] > 0)
            equip(configuration, sizing_for(configuration));
    return true;
}

double app_least_bytes(const struct campaign *campaign)
{
    double largest = 0;
    for (const struct sizing *sizing = campaign->sizings; sizing; sizing = sizing->next)
        largest = fmax(largest, sizing->failure.status == STATUS_DONE ? sizing->least_bytes : 0);
    return largest;
}

void app_sizings_free(struct campaign *campaign)
{
    while (campaign->sizings) {
        struct sizing *const sizing = campaign->sizings;
        campaign->sizings = sizing->next;
        lattask_lattice_free(sizing->lattice);
        free(sizing->costs);
        free(sizing);
    }
    app_plan_free(&campaign->plan);
}
