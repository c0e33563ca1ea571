/* What steps are given and what they leave: a gauge field, staggered links, a Wilson operator, eigenpairs,
 * a multigrid set-up, propagators.
 *
 * A key says all that decides a product's bits, so products with equal keys are one. A new type of product is
 * a `struct product_type`, and a member of `union product_options`. */
#ifndef APP_STEPS_PRODUCT_H
#define APP_STEPS_PRODUCT_H

#include "command/job.h"

/* What decides an eigensolve, beside its precision. */
struct eigen_request {
    size_t size;
    double tolerance;
    int count, max_restarts;
};

/* What decides a multigrid set-up. */
struct multigrid_request {
    size_t size;
    lattask_wilson_options quarks;
    lattask_multigrid_level level[LATTASK_MAX_LEVELS];
    int64_t levels; /* an int would leave padding */
};

/* Compared byte by byte, so none has padding, and none gets a pointer. */
union product_options {
    size_t size; /* with which each begins */
    lattask_gauge_read_options reading;
    lattask_smear_options smearing;
    lattask_flow_options flow;
    lattask_fix_options fixing;
    lattask_staggered_options staggered;
    lattask_wilson_options wilson;
    struct eigen_request eigen;
    struct multigrid_request multigrid;
};

enum { FIELD = 0 /* among a step's inputs: the gauge field that it starts from */, NO_PRODUCT = -1 };

struct product_key {
    const struct product_type *type;
    int source; /* what it is made from: in a declaration one of the step's earlier inputs, in a plan a
                   product */
    lattask_precision precision; /* of the arithmetic that makes it */
    union product_options options;

    /* Products whose keys differ only in this number are a series, as are the fields after 10 and after 20
     * steps of one smearing. The shorter ones are taken from the making of the longest. */
    int length;
};

struct product {
    void *value;    /* NULL until it is made */
    json_t *header; /* of its file, for a field that is read */
};

/* A product, as one piece of work is given it. */
struct input {
    const struct product_key *key;
    struct product *product;
    struct input
        *source;      /* unless NULL, nothing else needs the product, and it is made from this on first use */
    bool is_only_use; /* so that the work may change it, or free it early */

    /* In an estimate */
    double freed_bytes; /* by dropping it */
    double added_bytes; /* that the work leaves with it, such as copies in a lower precision */
};

struct order {
    int length;
    struct product *product; /* to be filled */
};

/* A step whose output is in the series, and whose result is what it measures on the way there. */
struct watcher {
    struct job *job;
    int length;
    json_t **report; /* stays NULL where the watcher fails, or the making does before it has finished */
};

/* The making of a series. A type without lengths and watchers has just one order. */
struct making {
    struct job *job;
    const struct product_key *key;
    struct input *source; /* NULL for what comes from the job's file */
    int order_count, watcher_count;
    const struct order *orders;
    const struct watcher *watchers;
    const char *configuration; /* its name; NULL for what is made on first use */
};

struct product_type {
    const char *name; /* of the work, in a preview */
    bool (*make)(const struct making *making);
    bool (*estimate)(const struct making *making, lattask_cost *cost); /* beyond the source */
    void (*free)(void *value);
    bool is_costly;   /* to make again, so that it is the last whose sharing gives way to memory */
    bool is_unshared; /* its key cannot say all that decides its bits, so each step leaves one of its own */
};

/* Passes a watcher's failure on to the making where it must end that too, and tells whether it may go on. */
bool app_watcher_leaves_making(const struct making *making, const struct job *watcher);

/* Orders them as strcmp() does, by all but their lengths. */
int app_compare_series(const struct product_key *a, const struct product_key *b);
bool app_same_series(const struct product_key *a, const struct product_key *b);

/* Leaves it empty. */
void app_product_free(const struct product_key *key, struct product *product);

/* Its value, which is only lent; NULL after a failure. */
void *app_input_get(struct job *job, struct input *input);

/* Says that the work needs it no more. */
void app_input_drop(struct input *input);

/* Frees it only if app_input_get() can make it again. */
void app_input_set_aside(struct input *input);

/* What app_input_get() takes, which is nothing where the product is made beforehand. */
bool app_input_estimate(struct job *job, struct input *input, lattask_cost *cost);

/* The cost of `work` that first gets an input, and holds it to its end. */
lattask_cost app_cost_with_input(lattask_cost getting, lattask_cost work);

#endif
