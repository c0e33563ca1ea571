#include "plan.h"

#include "cli/memory.h"
#include "gauge/field.h"

#include <stdlib.h>

static bool are_made_together(const struct plan *plan, const struct planned_product *a,
                              const struct planned_product *b)
{
    return a->owner == b->owner && app_same_series(&a->key, &b->key) &&
           (plan->sharing != SHARE_EQUAL_FIELDS || a->key.length == b->key.length);
}

static int product_for(struct plan *plan, struct product_key key, int owner)
{
    const struct planned_product wanted = {key, owner, .item = NO_ITEM};
    for (int i = 0; i < plan->product_count; i++)
        if (are_made_together(plan, &plan->products[i], &wanted) &&
            plan->products[i].key.length == key.length)
            return i;
    plan->products = app_grow(plan->products, (size_t)plan->product_count, sizeof *plan->products);
    plan->products[plan->product_count] = wanted;
    return plan->product_count++;
}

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
    if (kind->declare_output)
        step->output = declared_product(plan, step, kind->declare_output(job), NO_STEP);
    for (int i = 0; i < step->input_count; i++)
        for (int needed = step->inputs[i]; needed != NO_PRODUCT; needed = plan->products[needed].key.source)
            plan->products[needed].serves |= app_only(number);
    plan->order[plan->step_count++] = number;
}

static bool in_one_series(const struct plan *plan, int a, int b)
{
    return a != NO_PRODUCT && are_made_together(plan, &plan->products[a], &plan->products[b]);
}

/* Those that need a product of the series, or leave one. */
static step_set steps_of_series(const struct plan *plan, int product)
{
    step_set steps = 0;
    for (int i = 0; i < plan->product_count; i++)
        steps |= in_one_series(plan, i, product) ? plan->products[i].serves : 0;
    for (const int *step = plan->order; step < plan->order + plan->step_count; step++)
        steps |= in_one_series(plan, plan->steps[*step].output, product) ? app_only(*step) : 0;
    return steps;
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
    const int source = plan->products[product].key.source;
    const int item = add_item(plan, (struct item){product, step, .serves = steps_of_series(plan, product)},
                              &source, source != NO_PRODUCT);
    for (int i = 0; i < plan->product_count; i++)
        if (in_one_series(plan, i, product))
            plan->products[i].item = item;
    return item;
}

static void add_items_of(struct plan *plan, int number)
{
    const struct planned_step *const step = &plan->steps[number];
    for (int i = 0; i < step->input_count; i++)
        if (i == FIELD || steps_of_series(plan, step->inputs[i]) != app_only(number))
            item_of_series(plan, step->inputs[i], number);
    const int item = step->output != NO_PRODUCT
                         ? item_of_series(plan, step->output, number)
                         : add_item(plan, (struct item){NO_PRODUCT, number, .serves = app_only(number)},
                                    step->inputs, step->input_count);
    plan->items[item].steps |= app_only(number);
}

void app_plan_complete(struct plan *plan)
{
    for (int i = 0; i < plan->step_count; i++)
        add_items_of(plan, plan->order[i]);
}

void app_plan_free(struct plan *plan)
{
    free(plan->items);
    free(plan->products);
}

bool app_item_reads_file(const struct plan *plan, const struct item *item)
{
    return item->series != NO_PRODUCT && plan->products[item->series].key.source == NO_PRODUCT;
}
