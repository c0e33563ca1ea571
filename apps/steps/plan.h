/* The work of some steps on one configuration as a graph, in which each product is there once.
 *
 * A product gets an item of its own where it comes from the file, is a step's output, or several steps need
 * its series. Any other is made by its one step on first use, so that a step with many holds one at a time.
 */
#ifndef APP_STEPS_PLAN_H
#define APP_STEPS_PLAN_H

#include "step_kind.h"

enum { NO_STEP = -1, NO_ITEM = -1 };

/* Starts as zero. */
struct step_list {
    int count;
    int *each; /* for free(), where app_list_add() has made it */
};

#define ONLY_STEP(step) ((struct step_list){1, (int[]){step}})

/* Does nothing where that step is the list's last already. */
void app_list_add(struct step_list *list, int step);

/* Whether `marks`, which is by step, holds for one of them. */
bool app_list_any(struct step_list list, const bool *marks);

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
    int item;                /* that makes it, or NO_ITEM */
    int user_count;          /* of items */
    struct step_list serves; /* those that need it, or what is made from it */

    int first, next;                /* in its series; the last has NO_PRODUCT for its next */
    struct step_list series_serves; /* in the first: those that need or leave any of them */
};

struct planned_step {
    const struct step_kind *kind;
    int input_count, inputs[MAX_INPUTS];
    int output; /* or NO_PRODUCT */
    int item;   /* that gives its result */

    /* Propagators go from one step that measures to others, which follow its item. */
    int giver;       /* or NO_STEP */
    int propagators; /* the product that it leaves, or NO_PRODUCT */
    struct step_list takers;
};

/* The making of a series of products, or a step that measures. */
struct item {
    int series;              /* the first of its products; NO_PRODUCT for a step */
    int step;                /* the first that needs it */
    struct step_list steps;  /* whose results it gives */
    struct step_list serves; /* those, and all that need it; borrowed */
    int after_count, after[MAX_INPUTS];
};

struct plan {
    enum sharing sharing;
    struct step_list order;
    struct planned_step *steps;
    int product_count, item_count;
    struct planned_product *products;
    struct item *items; /* each after those that it follows */
    void *known_series; /* a tree of tsearch() */
};

/* For steps with numbers below the count. */
struct plan app_plan_new(int step_count, enum sharing sharing);

/* `from` is NO_STEP, or one that has been added, as the job's givers have. */
void app_plan_add_step(struct plan *plan, int number, const struct step_kind *kind, struct job *job,
                       int from);

/* Makes the items, in the order in which the steps were added. */
void app_plan_complete(struct plan *plan);
void app_plan_free(struct plan *plan);

bool app_item_reads_file(const struct plan *plan, const struct item *item);

#endif
