#include "product.h"

#include <math.h>
#include <string.h>

/* A watcher fails alone, unless other ranks may not have seen its failure and so would still work for it. */
bool app_watcher_leaves_making(const struct making *making, const struct job *watcher)
{
    struct failure *const own = &making->job->failure;
    if (lattask_runtime_describe(making->job->runtime)->ranks > 1 && !watcher->failure.is_on_all_ranks &&
        own->status == STATUS_DONE)
        *own = watcher->failure;
    return own->status == STATUS_DONE;
}

int app_compare_series(const struct product_key *a, const struct product_key *b)
{
    const void *const first = &a->options, *const second = &b->options;
    if (a->type != b->type)
        return (uintptr_t)a->type < (uintptr_t)b->type ? -1 : 1;
    if (a->source != b->source)
        return a->source - b->source;
    if (a->precision != b->precision)
        return (int)a->precision - (int)b->precision;
    return memcmp(first, second, a->options.size);
}

bool app_same_series(const struct product_key *a, const struct product_key *b)
{
    return app_compare_series(a, b) == 0;
}

void app_product_free(const struct product_key *key, struct product *product)
{
    key->type->free(product->value);
    json_decref(product->header);
    *product = (struct product){0};
}

/* The work may need the source again, so the making must leave it as it is. */
static struct input lent(const struct input *source)
{
    return (struct input){source->key, source->product, .source = source->source};
}

// NOLINTNEXTLINE(misc-no-recursion): its source may be made on first use too
void *app_input_get(struct job *job, struct input *input)
{
    if (!input->source && !input->product->value && input->key->type->is_costly)
        app_failure_set(&job->failure, STATUS_FAILED,
                        "%s: the step's stored result or files have changed under the run; run it again",
                        job->operands[0]);
    if (!input->source || input->product->value)
        return input->product->value;
    struct input source = lent(input->source);
    const struct order order = {input->key->length, input->product};
    const struct making making = {job, input->key, &source, .order_count = 1, .orders = &order};
    return app_input_get(job, &source) && input->key->type->make(&making) ? input->product->value : NULL;
}

void app_input_drop(struct input *input)
{
    if (input->is_only_use)
        app_product_free(input->key, input->product);
}

void app_input_set_aside(struct input *input)
{
    if (input->source)
        app_input_drop(input);
}

bool app_input_estimate(struct job *job, struct input *input, lattask_cost *cost)
{
    *cost = (lattask_cost){0};
    if (!input->source)
        return true;
    struct input source = lent(input->source);
    const struct order order = {.length = input->key->length};
    const struct making making = {job, input->key, &source, .order_count = 1, .orders = &order};
    const bool fine = input->key->type->estimate(&making, cost);
    input->source->added_bytes = fmax(input->source->added_bytes, source.added_bytes);
    return fine;
}

lattask_cost app_cost_with_input(lattask_cost getting, lattask_cost work)
{
    return (lattask_cost){fmax(getting.bytes, getting.kept_bytes + work.bytes), work.kept_bytes,
                          getting.seconds + work.seconds};
}
