#include "work.h"

#include "cli/memory.h"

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

/* With `cost` it only estimates. */
static bool make_series(const struct work *work, struct inputs *inputs, json_t *reports[], lattask_cost *cost)
{
    const struct plan *const plan = work->plan;
    const struct item *const item = &plan->items[work->item];
    struct order *const orders = app_new((size_t)plan->product_count, sizeof *orders);
    struct watcher watchers[MAX_WORKFLOW_STEPS];
    struct making making = {work->job, &plan->products[item->series].key,
                            inputs->count > 0 ? inputs->each : NULL, .orders = orders, .watchers = watchers};
    for (int i = 0; i < plan->product_count; i++)
        if (plan->products[i].item == work->item && plan->products[i].serves & work->to_do)
            orders[making.order_count++] = (struct order){plan->products[i].key.length, &work->products[i]};
    for (int i = 0; i < plan->step_count; i++)
        if (item->steps & app_only(i) && work->jobs[i])
            watchers[making.watcher_count++] = (struct watcher){
                work->jobs[i], plan->products[plan->steps[i].output].key.length, &reports[i]};
    const bool done = cost ? making.key->type->estimate(&making, cost) : making.key->type->make(&making);
    free(orders);
    return done;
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
        reports[item->step] = work->plan->steps[item->step].kind->run(work->job, &inputs);
        done = reports[item->step] != NULL;
    }
    for (int i = inputs.count - 1; i >= 0; i--)
        app_input_drop(&inputs.each[i]);
    return done;
}

void app_work_release(const struct plan *plan, int item, struct product *products)
{
    for (int i = 0; i < plan->product_count; i++)
        if (plan->products[i].item == item)
            app_product_free(&plan->products[i].key, &products[i]);
}

struct product_bytes {
    double made, added;
};

static bool estimate_item(const struct work *work, struct product_bytes *bytes, lattask_cost *cost)
{
    const struct plan *const plan = work->plan;
    const struct item *const item = &plan->items[work->item];
    struct inputs inputs;
    json_t *no_reports[MAX_WORKFLOW_STEPS];
    const int *const numbers = gather_inputs(work, &inputs);
    for (int i = 0; i < inputs.count; i++)
        inputs.each[i].freed_bytes = inputs.each[i].is_only_use ? bytes[numbers[i]].made : 0;
    if (item->series != NO_PRODUCT ? !make_series(work, &inputs, no_reports, cost)
                                   : !plan->steps[item->step].kind->estimate(work->job, &inputs, cost))
        return false;
    for (int i = 0; i < inputs.count; i++)
        bytes[numbers[i]].added = fmax(bytes[numbers[i]].added, inputs.each[i].added_bytes);

    int kept = 0;
    for (int i = 0; i < plan->product_count; i++)
        kept += plan->products[i].item == work->item && plan->products[i].serves;
    for (int i = 0; i < plan->product_count; i++)
        if (plan->products[i].item == work->item && plan->products[i].serves)
            bytes[i].made = cost->kept_bytes / kept;
    return true;
}

bool app_plan_estimate(const struct plan *plan, struct job *const jobs[], lattask_cost *costs)
{
    struct product *const none = app_new((size_t)plan->product_count, sizeof *none);
    struct product_bytes *const bytes = app_new((size_t)plan->product_count, sizeof *bytes);
    bool fine = true;
    for (int i = 0; fine && i < plan->item_count; i++) {
        const struct item *const item = &plan->items[i];
        const struct work work = {plan, i, "", none, item->serves, jobs[item->step], jobs};
        fine = estimate_item(&work, bytes, &costs[i]);
    }
    for (int i = 0; fine && i < plan->product_count; i++)
        if (plan->products[i].item != NO_ITEM)
            costs[plan->products[i].item].kept_bytes += bytes[i].added;
    for (int i = 0; fine && i < plan->item_count; i++)
        costs[i].bytes = fmax(costs[i].bytes, costs[i].kept_bytes);
    free(bytes);
    free(none);
    return fine;
}
