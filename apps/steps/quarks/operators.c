#include "operators.h"

#include <math.h>

/* Keys are compared by their bytes, and the sign of a zero changes no operator. */
static double without_negative_zero(double value)
{
    return value == 0 ? 0 : value;
}

static bool make_links(const struct making *making)
{
    lattask_staggered *links = NULL;
    app_progress_say(making->job->progress, "building the links");
    const lattask_status status =
        lattask_staggered_create(making->source->product->value, &making->key->options.staggered, &links);
    making->orders->product->value = links;
    return app_job_try_on(making->job, making->job->operands[0], status);
}

static bool estimate_links(const struct making *making, lattask_cost *cost)
{
    return app_job_try(making->job,
                       lattask_staggered_cost(making->job->lattice, &making->key->options.staggered, cost));
}

static void free_links(void *links)
{
    lattask_staggered_free(links);
}

struct product_key app_staggered_links(lattask_staggered_options options)
{
    static const struct product_type type = {"links", make_links, estimate_links, .free = free_links};
    options.naik_epsilon = without_negative_zero(options.naik_epsilon);
    return (struct product_key){&type, FIELD, .options.staggered = options};
}

static bool make_wilson(const struct making *making)
{
    lattask_wilson *wilson = NULL;
    app_progress_say(making->job->progress, "building the links");
    const lattask_status status =
        lattask_wilson_create(making->source->product->value, &making->key->options.wilson, &wilson);
    making->orders->product->value = wilson;
    return app_job_try_on(making->job, making->job->operands[0], status);
}

static bool estimate_wilson(const struct making *making, lattask_cost *cost)
{
    return app_job_try(making->job, lattask_wilson_cost(making->job->lattice, &making->key->options.wilson,
                                                        LATTASK_DOUBLE, cost));
}

static void free_wilson(void *wilson)
{
    lattask_wilson_free(wilson);
}

struct product_key app_wilson_operator(lattask_wilson_options options)
{
    static const struct product_type type = {"wilson", make_wilson, estimate_wilson, .free = free_wilson};
    options.csw = without_negative_zero(options.csw);
    return (struct product_key){&type, FIELD, .options.wilson = options};
}

bool app_estimate_wilson_solves(struct job *job, const struct input *wilson,
                                const lattask_pion_options *sources, const struct quark_plan *plan,
                                lattask_cost *cost)
{
    const lattask_wilson_options *const options = &wilson->key->options.wilson;
    const lattask_solve_options *const solver = &plan->solver;
    const bool is_multigrid = solver->solver == LATTASK_MULTIGRID;
    const lattask_precision lowest = is_multigrid ? LATTASK_HALF : solver->precision;
    lattask_cost bare, with_copies;
    if (!app_job_try(job, lattask_wilson_cost(job->lattice, options, LATTASK_DOUBLE, &bare)) ||
        !app_job_try(job, lattask_wilson_cost(job->lattice, options, lowest, &with_copies)) ||
        !app_job_try(job,
                     is_multigrid
                         ? lattask_multigrid_pion_cost(job->lattice, options, sources, solver,
                                                       &plan->multigrid.options, plan->multigrid.kappa, cost)
                         : lattask_wilson_pion_cost(job->lattice, options, sources, solver, cost)))
        return false;
    *cost = (lattask_cost){cost->bytes - bare.kept_bytes, with_copies.kept_bytes - bare.kept_bytes,
                           fmax(0, cost->seconds - bare.seconds)};
    return true;
}

bool app_estimate_turn(struct job *job, struct input *dirac, double freed_bytes, lattask_cost solves,
                       lattask_cost *cost)
{
    lattask_cost making;
    if (!app_input_estimate(job, dirac, &making))
        return false;
    dirac->added_bytes = dirac->source ? 0 : solves.kept_bytes;
    const double solving_bytes = making.kept_bytes + solves.bytes - dirac->added_bytes - freed_bytes;
    cost->bytes = fmax(cost->bytes, fmax(making.bytes, solving_bytes));
    cost->seconds += making.seconds + solves.seconds;
    return true;
}
