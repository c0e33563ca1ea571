#include "work.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static struct input input_of(const struct work *work, int number)
{
    const struct planned_product *const planned = &work->plan->products[number];
    return (struct input){&planned->key, &work->products[number], .is_only_use = planned->user_count == 1};
}

/* Those that the item's step has declared, or the source of its series. */
static const int *list_inputs(const struct work *work, int *count)
{
    const struct item *const item = &work->plan->items[work->item];
    if (item->series == NO_PRODUCT) {
        *count = work->plan->steps[item->step].input_count;
        return work->plan->steps[item->step].inputs;
    }
    *count = !app_item_reads_file(work->plan, item);
    return &work->plan->products[item->series].key.source;
}

/* Returns their numbers. */
static const int *gather_inputs(const struct work *work, struct inputs *inputs)
{
    const int *const numbers = list_inputs(work, &inputs->count);
    inputs->configuration = work->configuration;
    for (int i = 0; i < inputs->count; i++) {
        const struct planned_product *const planned = &work->plan->products[numbers[i]];
        inputs->each[i] = input_of(work, numbers[i]);
        for (int k = 0; planned->item == NO_ITEM && k < i; k++)
            if (numbers[k] == planned->key.source)
                inputs->each[i].source = &inputs->each[k];
    }
    return numbers;
}

static bool is_needed(const struct work *work, int product)
{
    const struct step_list users = work->plan->products[product].serves;
    return work->to_do ? app_list_any(users, work->to_do) : users.count > 0;
}

/* With `cost` it only estimates. */
static bool make_series(const struct work *work, struct inputs *inputs, json_t *reports[], lattask_cost *cost)
{
    const struct plan *const plan = work->plan;
    const struct item *const item = &plan->items[work->item];
    struct order *orders = NULL;
    struct watcher *const watchers = app_new((size_t)item->steps.count, sizeof *watchers);
    struct making making = {work->job, &plan->products[item->series].key,
                            inputs->count > 0 ? inputs->each : NULL, .watchers = watchers,
                            .configuration = work->configuration};
    for (int i = item->series; i != NO_PRODUCT; i = plan->products[i].next) {
        if (!is_needed(work, i))
            continue;
        making.orders = orders = app_grow(orders, (size_t)making.order_count, sizeof *orders);
        orders[making.order_count++] = (struct order){plan->products[i].key.length, &work->products[i]};
    }
    for (int i = 0; i < item->steps.count; i++)
        if (work->jobs[i])
            watchers[making.watcher_count++] = (struct watcher){
                work->jobs[i], plan->products[plan->steps[item->steps.each[i]].output].key.length,
                &reports[i]};
    const bool done = cost ? making.key->type->estimate(&making, cost) : making.key->type->make(&making);
    free(watchers);
    free(orders);
    return done;
}

static void connect_propagators(const struct work *work, const struct planned_step *step,
                                struct inputs *inputs)
{
    const bool are_wanted = work->to_do && app_list_any(step->takers, work->to_do);
    inputs->left = are_wanted ? &work->products[step->propagators] : NULL;
    inputs->taken =
        step->giver != NO_STEP ? work->products[work->plan->steps[step->giver].propagators].value : NULL;
}

bool app_work_do(const struct work *work, json_t *reports[])
{
    const struct item *const item = &work->plan->items[work->item];
    struct inputs inputs;
    gather_inputs(work, &inputs);
    bool done = false;
    if (item->series != NO_PRODUCT) {
        done = make_series(work, &inputs, reports, NULL);
    } else {
        connect_propagators(work, &work->plan->steps[item->step], &inputs);
        reports[0] = work->plan->steps[item->step].kind->run(work->job, &inputs);
        done = reports[0] != NULL;
    }
    for (int i = inputs.count - 1; i >= 0; i--)
        app_input_drop(&inputs.each[i]);
    return done;
}

void app_work_release(const struct plan *plan, int item, struct product *products)
{
    for (int i = plan->items[item].series; i != NO_PRODUCT; i = plan->products[i].next)
        app_product_free(&plan->products[i].key, &products[i]);
    const struct planned_step *const step = &plan->steps[plan->items[item].step];
    if (step->item == item && step->propagators != NO_PRODUCT)
        app_product_free(&plan->products[step->propagators].key, &products[step->propagators]);
}

struct product_bytes {
    double made, added;
};

static bool estimate_item(const struct work *work, struct product_bytes *bytes, lattask_cost *cost)
{
    const struct plan *const plan = work->plan;
    const struct item *const item = &plan->items[work->item];
    struct inputs inputs;
    const int *const numbers = gather_inputs(work, &inputs);
    for (int i = 0; i < inputs.count; i++)
        inputs.each[i].freed_bytes = inputs.each[i].is_only_use ? bytes[numbers[i]].made : 0;
    json_t **const no_reports = app_new((size_t)item->steps.count, sizeof(json_t *));
    const bool fine = item->series != NO_PRODUCT
                          ? make_series(work, &inputs, no_reports, cost)
                          : plan->steps[item->step].kind->estimate(work->job, &inputs, cost);
    free(no_reports);
    if (!fine)
        return false;
    for (int i = 0; i < inputs.count; i++)
        bytes[numbers[i]].added = fmax(bytes[numbers[i]].added, inputs.each[i].added_bytes);

    int kept = 0;
    for (int i = item->series; i != NO_PRODUCT; i = plan->products[i].next)
        kept += is_needed(work, i);
    for (int i = item->series; i != NO_PRODUCT; i = plan->products[i].next)
        bytes[i].made = is_needed(work, i) ? cost->kept_bytes / kept : 0;
    return true;
}

/* The last job is the maker's, for an item that makes products. */
static bool estimate_with_jobs(struct work work, struct job_lender lender, struct product_bytes *bytes,
                               lattask_cost *cost)
{
    const struct item *const item = &work.plan->items[work.item];
    const int count = item->steps.count + (item->series != NO_PRODUCT);
    struct job **const jobs = app_new((size_t)count, sizeof(struct job *));
    for (int i = 0; i < count; i++)
        jobs[i] = lender.lend(lender.context, i < item->steps.count ? item->steps.each[i] : item->step);
    work.job = jobs[count - 1];
    work.jobs = jobs;
    const bool fine = estimate_item(&work, bytes, cost);
    for (int i = 0; lender.take_back && i < count; i++)
        lender.take_back(lender.context, jobs[i]);
    free(jobs);
    return fine;
}

bool app_plan_estimate(const struct plan *plan, struct job_lender lender, lattask_cost *costs)
{
    struct product *const none = app_new((size_t)plan->product_count, sizeof *none);
    struct product_bytes *const bytes = app_new((size_t)plan->product_count, sizeof *bytes);
    bool fine = true;
    for (int i = 0; fine && i < plan->item_count; i++)
        fine = estimate_with_jobs((struct work){plan, i, "", .products = none}, lender, bytes, &costs[i]);
    for (int i = 0; fine && i < plan->product_count; i++)
        if (plan->products[i].item != NO_ITEM)
            costs[plan->products[i].item].kept_bytes += bytes[i].added;
    for (int i = 0; fine && i < plan->item_count; i++)
        costs[i].bytes = fmax(costs[i].bytes, costs[i].kept_bytes);
    free(bytes);
    free(none);
    return fine;
}
