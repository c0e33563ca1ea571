/* The quenched Markov chain. Its updates are submitted ahead of the host, and so go on while that keeps a
 * configuration. */
#include <lattask/chain.h>

#include "operators/fields/gauge_field.h"
#include "operators/gauge/chain.h"
#include "runtime/base/error.h"
#include "runtime/lattice/field.h"

#include <lattask/gauge.h>

#include <limits.h>

enum { OVERRELAXATIONS = 4 };

lattask_status lattask_chain_update(lattask_field *gauge, double beta, uint64_t seed, uint32_t number)
{
    lattask_status status = lattask_heat_bath(gauge, beta, seed, number);
    for (int sweep = 0; sweep < OVERRELAXATIONS && status == LATTASK_OK; sweep++)
        status = lattask_overrelax(gauge);
    return status;
}

struct chain {
    lattask_field *gauge;
    lattask_chain_options options;

    lattask_result *results[LT_UPDATES_AHEAD];
    int collected;    /* the updates after which the plaquette is known */
    double plaquette; /* then */

    lattask_field *copy;
    int copied, kept; /* configurations; one waits in the copy while they differ */
};

static int updates_before(const struct chain *chain, int configuration)
{
    return chain->options.thermalization + configuration * chain->options.separation;
}

static void collect_until(struct chain *chain, int updates)
{
    const lattask_chain_options *options = &chain->options;
    double planes[2];
    while (chain->collected < updates && lt_ok() &&
           lt_try(lattask_result_wait(chain->results[++chain->collected % LT_UPDATES_AHEAD], planes, 2))) {
        chain->plaquette = (planes[0] + planes[1]) / 2;
        if (options->progress != NULL)
            lt_try(options->progress(options->context, chain->collected, chain->plaquette));
    }
}

static void measure(struct chain *chain, int updates)
{
    lattask_result **result = &chain->results[updates % LT_UPDATES_AHEAD];
    if (lt_ok() && (*result != NULL || lt_try(lattask_result_create(chain->gauge->lattice, result))))
        lt_try(lattask_plaquette(chain->gauge, *result));
}

static void keep_copy(struct chain *chain)
{
    const lattask_chain_options *options = &chain->options;
    if (chain->kept == chain->copied)
        return;
    collect_until(chain, updates_before(chain, chain->kept));
    if (lt_ok() && options->keep != NULL)
        lt_try(options->keep(options->context, chain->kept, chain->copy, chain->plaquette));
    chain->kept++;
}

static void take_copy(struct chain *chain)
{
    keep_copy(chain);
    if (lt_ok() && chain->copy != NULL)
        lt_try(lattask_field_copy(chain->copy, chain->gauge));
    chain->copied++;
}

static void run(struct chain *chain)
{
    const lattask_chain_options *options = &chain->options;
    int updates = options->first > 0 ? updates_before(chain, options->first - 1) : 0;
    chain->copied = chain->kept = options->first;
    chain->collected = updates - 1;
    measure(chain, updates);
    collect_until(chain, updates);
    while (lt_ok() && chain->copied < options->count) {
        if (updates == updates_before(chain, chain->copied)) {
            take_copy(chain);
            continue;
        }
        collect_until(chain, updates + 1 - LT_UPDATES_AHEAD);
        if (lt_ok())
            lt_try(lattask_chain_update(chain->gauge, options->beta, options->seed, (uint32_t)updates));
        measure(chain, ++updates);
        if (updates - updates_before(chain, chain->kept) == LT_UPDATES_AHEAD)
            keep_copy(chain);
    }
    keep_copy(chain);
}

static bool check_options(const lattask_chain_options *options)
{
    return lt_require_range("beta", options->beta, 0, 1e6) &&
           lt_require_range("thermalization", options->thermalization, 0, INT_MAX) &&
           lt_require_range("the separation", options->separation, 1, INT_MAX) &&
           lt_require_range("the count", options->count, 1, INT_MAX) &&
           lt_require_range("first", options->first, 0, INT_MAX) &&
           lt_require_range("the number of updates",
                            options->thermalization + (options->count - 1.0) * options->separation, 0,
                            INT_MAX - 1);
}

lattask_status lattask_chain_run(lattask_field *gauge, const lattask_chain_options *options)
{
    struct chain chain = {gauge, .options = LATTASK_CHAIN_OPTIONS};
    if (!lt_require_gauge(gauge, "gauge") || !lt_take_options(&chain.options, options) ||
        !check_options(&chain.options) || chain.options.first >= chain.options.count)
        return lt_finish();
    if (chain.options.keep == NULL ||
        lt_try(lattask_gauge_create(gauge->lattice, gauge->shape.precision, &chain.copy)))
        run(&chain);
    for (int i = 0; i < LT_UPDATES_AHEAD; i++)
        lattask_result_free(chain.results[i]);
    lattask_field_free(chain.copy);
    return lt_finish();
}
