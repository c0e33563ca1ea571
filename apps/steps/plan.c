#include "plan.h"

#include "base/memory.h"
#include "gauge/field.h"
#include "steps/quarks/reuse/handed.h"

#include <search.h>
#include <stdlib.h>

void app_list_add(struct step_list *list, int step)
{
    if (list->count > 0 && list->each[list->count - 1] == step)
        return;
    list->each = app_grow(list->each, (size_t)list->count, sizeof *list->each);
    list->each[list->count++] = step;
}

bool app_list_any(struct step_list list, const bool *marks)
{
    int i = 0;
    while (i < list.count && !marks[list.each[i]])
        i++;
    return i < list.count;
}

struct plan app_plan_new(int step_count, enum sharing sharing)
{
    return (struct plan){sharing, .steps = app_new((size_t)step_count, sizeof(struct planned_step))};
}

/* Products that are made together. */
struct series {
    struct product_key key; /* with a length only where each is made apart */
    int owner;
    int first;
};

static int compare_series(const void *left, const void *right)
{
    const struct series *const a = left, *const b = right;
    if (a->owner != b->owner)
        return a->owner - b->owner;
    return a->key.length != b->key.length ? a->key.length - b->key.length
                                          : app_compare_series(&a->key, &b->key);
}

/* That of a new series is the next product. */
static int first_of_series(struct plan *plan, struct product_key key, int owner)
{
    struct series *const wanted = app_new(1, sizeof *wanted);
    *wanted = (struct series){key, owner, plan->product_count};
    wanted->key.length = plan->sharing == SHARE_EQUAL_FIELDS ? key.length : 0;
    struct series *const *const found = app_allocated(tsearch(wanted, &plan->known_series, compare_series));
    if (*found != wanted)
        free(wanted);
    return (*found)->first;
}

static int product_for(struct plan *plan, struct product_key key, int owner)
{
    const int first = first_of_series(plan, key, owner), added = plan->product_count;
    for (int i = first; i != added; i = plan->products[i].next) {
        if (plan->products[i].key.length == key.length)
            return i;
        if (plan->products[i].next == NO_PRODUCT)
            plan->products[i].next = added;
    }
    plan->products = app_grow(plan->products, (size_t)added, sizeof *plan->products);
    plan->products[added] =
        (struct planned_product){key, .item = NO_ITEM, .first = first, .next = NO_PRODUCT};
    return plan->product_count++;
}

static struct planned_product *series_of(const struct plan *plan, int product)
{
    return &plan->products[plan->products[product].first];
}

/* `owner` is the step that keeps it to itself, or NO_STEP. */
static int declared_product(struct plan *plan, const struct planned_step *step, struct product_key key,
                            int owner)
{
    key.source = step->inputs[key.source];
    return product_for(plan, key, owner);
}

/* What a shared product is made from is shared too. */
static void choose_shared(const struct plan *plan, const struct declaration *declaration,
                          bool shared[MAX_INPUTS])
{
    for (int i = declaration->count - 1; i > FIELD; i--) {
        const struct product_key *const key = &declaration->inputs[i];
        shared[i] |= plan->sharing == SHARE_ALL || (plan->sharing == SHARE_SERIES && key->type->is_costly);
        shared[key->source] |= shared[i];
    }
}

static void plan_propagators(struct plan *plan, int number, const struct job *job)
{
    struct planned_step *const step = &plan->steps[number];
    const struct giver *const giver = job->givers[WARE_PROPAGATORS];
    step->giver = giver ? giver->number : NO_STEP;
    step->propagators = job->gives_propagators ? product_for(plan, app_handed_key(), number) : NO_PRODUCT;
    if (giver)
        app_list_add(&plan->steps[giver->number].takers, number);
}

void app_plan_add_step(struct plan *plan, int number, const struct step_kind *kind, struct job *job, int from)
{
    struct declaration declaration = {.count = FIELD + 1};
    if (kind->declare_inputs)
        kind->declare_inputs(job, &declaration);
    struct planned_step *const step = &plan->steps[number];
    *step = (struct planned_step){kind, declaration.count, .output = NO_PRODUCT};
    step->inputs[FIELD] =
        from != NO_STEP ? plan->steps[from].output : product_for(plan, app_read_field(job), NO_STEP);
    bool shared[MAX_INPUTS] = {0};
    choose_shared(plan, &declaration, shared);
    for (int i = FIELD + 1; i < step->input_count; i++)
        step->inputs[i] = declared_product(plan, step, declaration.inputs[i], shared[i] ? NO_STEP : number);
    if (kind->declare_output) {
        const struct product_key output = kind->declare_output(job);
        step->output = declared_product(plan, step, output, output.type->is_unshared ? number : NO_STEP);
        app_list_add(&series_of(plan, step->output)->series_serves, number);
    }
    for (int i = 0; i < step->input_count; i++) {
        for (int needed = step->inputs[i]; needed != NO_PRODUCT; needed = plan->products[needed].key.source) {
            app_list_add(&plan->products[needed].serves, number);
            app_list_add(&series_of(plan, needed)->series_serves, number);
        }
    }
    plan_propagators(plan, number, job);
    app_list_add(&plan->order, number);
}

static int add_item(struct plan *plan, struct item item, const int *inputs, int count)
{
    for (int i = 0; i < count; i++) {
        struct planned_product *const product = &plan->products[inputs[i]];
        int repeat = 0, known = 0;
        while (inputs[repeat] != inputs[i])
            repeat++;
        product->user_count += repeat == i;
        while (known < item.after_count && item.after[known] != product->item)
            known++;
        if (known == item.after_count && product->item != NO_ITEM)
            item.after[item.after_count++] = product->item;
    }
    plan->items = app_grow(plan->items, (size_t)plan->item_count, sizeof item);
    plan->items[plan->item_count] = item;
    return plan->item_count++;
}

static int item_of_series(struct plan *plan, int product, int step)
{
    if (plan->products[product].item != NO_ITEM)
        return plan->products[product].item;
    const struct planned_product *const series = series_of(plan, product);
    const int source = series->key.source;
    const int item = add_item(plan, (struct item){series->first, step, .serves = series->series_serves},
                              &source, source != NO_PRODUCT);
    for (int i = series->first; i != NO_PRODUCT; i = plan->products[i].next)
        plan->products[i].item = item;
    return item;
}

static void add_items_of(struct plan *plan, int number)
{
    struct planned_step *const step = &plan->steps[number];
    for (int i = 0; i < step->input_count; i++)
        if (i == FIELD || series_of(plan, step->inputs[i])->series_serves.count > 1)
            item_of_series(plan, step->inputs[i], number);
    step->item = step->output != NO_PRODUCT ? item_of_series(plan, step->output, number)
                                            : add_item(plan, (struct item){NO_PRODUCT, .step = number},
                                                       step->inputs, step->input_count);
    struct item *const item = &plan->items[step->item];
    app_list_add(&item->steps, number);
    if (step->output == NO_PRODUCT)
        item->serves = item->steps;
    if (step->giver != NO_STEP)
        item->after[item->after_count++] = plan->steps[step->giver].item;
}

void app_plan_complete(struct plan *plan)
{
    for (int i = 0; i < plan->order.count; i++)
        add_items_of(plan, plan->order.each[i]);
}

void app_plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->item_count; i++)
        free(plan->items[i].steps.each);
    for (int i = 0; i < plan->product_count; i++) {
        free(plan->products[i].serves.each);
        free(plan->products[i].series_serves.each);
    }
    for (int i = 0; i < plan->order.count; i++)
        free(plan->steps[plan->order.each[i]].takers.each);
    tdestroy(plan->known_series, free);
    free(plan->items);
    free(plan->products);
    free(plan->steps);
    free(plan->order.each);
}

bool app_item_reads_file(const struct plan *plan, const struct item *item)
{
    return item->series != NO_PRODUCT && plan->products[item->series].key.source == NO_PRODUCT;
}
