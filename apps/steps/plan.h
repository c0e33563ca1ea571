/* The work of some steps on one configuration as a graph, in which each product is there once.
 *
 * A product gets an item of its own where it comes from the file, is a step's output, or several steps need
 * its series. Any other is made by its one step on first use, so that a step with many holds one at a time.
 */
#ifndef APP_STEPS_PLAN_H
#define APP_STEPS_PLAN_H

#include "step_kind.h"

enum { MAX_WORKFLOW_STEPS = 64, NO_STEP = -1, NO_ITEM = -1 };

typedef uint64_t step_set; /* a bit for each step */

static inline step_set app_only(int step)
{
    return UINT64_C(1) << step;
}

/* What a plan makes only once. Each saves less time than the one before, and holds fewer products at once. */
enum sharing {
    SHARE_ALL,
    SHARE_SERIES, /* of the steps' fields; whatever else a step declares, it makes for itself unless that is
                     costly */
    SHARE_EQUAL_FIELDS, /* and smearings of different lengths, and costly products, are made apart */
    SHARING_COUNT
};

struct planned_product {
    struct product_key key;
    int owner;       /* the step that keeps it to itself, or NO_STEP */
    int item;        /* that makes it, or NO_ITEM */
    int user_count;  /* of items */
    step_set serves; /* those that need it, or what is made from it */
};

struct planned_step {
    const struct step_kind *kind;
    int input_count, inputs[MAX_INPUTS];
    int output; /* or NO_PRODUCT */
};

/* The making of a series of products, or a step that measures. */
struct item {
    int series;      /* one of its products; NO_PRODUCT for a step */
    int step;        /* the first that needs it */
    step_set steps;  /* whose results it gives */
    step_set serves; /* those, and all that need it */
    int after_count, after[MAX_INPUTS];
};

/* Starts as zero, but for `sharing`. */
struct plan {
    enum sharing sharing;
    int step_count, order[MAX_WORKFLOW_STEPS];
    struct planned_step steps[MAX_WORKFLOW_STEPS];
    int product_count, item_count;
    struct planned_product *products;
    struct item *items; /* each after those that it follows */
};

/* `from` is NO_STEP, or one that has been added. */
void app_plan_add_step(struct plan *plan, int number, const struct step_kind *kind, struct job *job,
                       int from);

/* Makes the items, in the order in which the steps were added. */
void app_plan_complete(struct plan *plan);
void app_plan_free(struct plan *plan);

bool app_item_reads_file(const struct plan *plan, const struct item *item);

#endif
