#include "eigenpairs.h"

#include "options.h"
#include "steps/quarks/operators.h"

#include <inttypes.h>
#include <math.h>

lattask_operator *app_squared_hopping(struct job *job, lattask_staggered *links)
{
    lattask_operator *squared = NULL;
    app_job_try_on(job, job->operands[0], lattask_staggered_operator(links, 0, LATTASK_EVEN, &squared));
    return squared;
}

static lattask_eigen_options options_of(const struct product_key *key)
{
    lattask_eigen_options options = LATTASK_EIGEN_OPTIONS;
    options.tolerance = key->options.eigen.tolerance;
    options.precision = key->precision;
    options.max_restarts = key->options.eigen.max_restarts;
    return options;
}

struct eigen_watch {
    struct progress *progress;
    int count;
};

static void show_products(void *context, int64_t products, int converged)
{
    const struct eigen_watch *const watch = context;
    app_progress_say(watch->progress, "finding %d eigenpairs: %d converged after %" PRId64 " products",
                     watch->count, converged, products);
}

static bool find_pairs(const struct making *making)
{
    struct job *const job = making->job;
    struct eigen_watch watch = {job->progress, making->key->options.eigen.count};
    lattask_eigen_options options = options_of(making->key);
    options.progress = show_products;
    options.progress_context = &watch;
    show_products(&watch, 0, 0);

    lattask_eigenpairs *pairs = NULL;
    lattask_operator *const squared = app_squared_hopping(job, making->source->product->value);
    const bool done = squared && app_job_try_on(job, job->operands[0],
                                                lattask_eigensolve(squared, watch.count, &options, &pairs));
    lattask_operator_free(squared);
    making->orders->product->value = pairs;
    return done;
}

static bool check_count(struct job *job, int count)
{
    const int *const dims = lattask_lattice_dims(job->lattice);
    const int64_t dimension = 3 * ((int64_t)dims[0] * dims[1] * dims[2] * dims[3] / 2);
    return count <= dimension ||
           MISUSE(&job->failure,
                  "%d eigenpairs are asked for, and the even sites of %dx%dx%dx%d have only %" PRId64, count,
                  dims[0], dims[1], dims[2], dims[3], dimension);
}

/* The links' copy in single precision goes with the links, and not with the pairs. */
static bool estimate_pairs(const struct making *making, lattask_cost *cost)
{
    struct job *const job = making->job;
    const int count = making->key->options.eigen.count;
    const lattask_eigen_options options = options_of(making->key);
    double pairs_bytes = 0;
    if (!check_count(job, count) ||
        !app_job_try(job, lattask_staggered_eigen_cost(job->lattice, &making->source->key->options.staggered,
                                                       count, &options, cost, &pairs_bytes)))
        return false;
    making->source->added_bytes = cost->kept_bytes - pairs_bytes;
    cost->bytes -= making->source->added_bytes;
    cost->kept_bytes = pairs_bytes;
    return true;
}

static void free_pairs(void *pairs)
{
    lattask_eigenpairs_free(pairs);
}

struct product_key app_eigenpairs(int count, const lattask_eigen_options *options)
{
    static const struct product_type type = {"modes", find_pairs, estimate_pairs, free_pairs,
                                             .is_costly = true};
    const struct eigen_request request = {sizeof request, options->tolerance, count, options->max_restarts};
    return (struct product_key){&type, NO_PRODUCT, options->precision, .options.eigen = request};
}

bool app_estimate_kept_pairs(struct job *job, const struct input *links, int count,
                             lattask_precision precision, double *bytes)
{
    lattask_eigen_options options = LATTASK_EIGEN_OPTIONS;
    options.precision = precision;
    lattask_cost finding;
    return app_job_try(job, lattask_staggered_eigen_cost(job->lattice, &links->key->options.staggered, count,
                                                         &options, &finding, bytes));
}

void app_add_cost_of_pairs(const struct input *links, lattask_cost getting, lattask_cost *work)
{
    const double copies = fmax(links->added_bytes, work->kept_bytes);
    const double working = getting.kept_bytes + work->bytes - work->kept_bytes;
    *work = (lattask_cost){copies + fmax(getting.bytes, working), copies, getting.seconds + work->seconds};
}

struct modes app_modes_of(struct job *eigen)
{
    struct eigen_plan plan;
    app_eigen_plan(eigen, &plan);
    return (struct modes){app_staggered_links(plan.links), app_eigenpairs(plan.count, &plan.solver)};
}

void app_declare_modes(struct job *eigen, struct declaration *declaration)
{
    const struct modes modes = app_modes_of(eigen);
    declaration->inputs[MODES_LINKS] = modes.links;
    declaration->inputs[MODES_PAIRS] = modes.pairs;
    declaration->inputs[MODES_PAIRS].source = MODES_LINKS;
    declaration->count = MODES_PAIRS + 1;
}
