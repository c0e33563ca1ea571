#include "handed.h"

#include "base/memory.h"
#include "command/command.h"

#include <stdlib.h>
#include <string.h>

static size_t count_solutions(const struct quark_plan *plan)
{
    return (size_t)plan->count * (size_t)app_source_count(&plan->sources) *
           (size_t)plan->sources.variant_count;
}

static void free_propagators(void *value)
{
    struct propagators *const propagators = value;
    if (!propagators)
        return;
    for (size_t i = 0; i < count_solutions(&propagators->plan); i++)
        lattask_field_free(propagators->each[i].field);
    json_decref(propagators->signature);
    free(propagators->each);
    free(propagators);
}

struct product_key app_handed_key(void)
{
    static const struct product_type type = {"propagators", .free = free_propagators};
    return (struct product_key){&type, NO_PRODUCT, .options.size = sizeof(size_t)};
}

struct propagators *app_handed_new(const struct quark_plan *plan)
{
    struct propagators *const made = app_new(1, sizeof *made);
    made->plan = *plan;
    made->signature = app_signature(plan);
    made->each = app_new(count_solutions(plan), sizeof *made->each);
    return made;
}

static int find_variant(const struct source_plan *plan, const lattask_source_variant *variant)
{
    for (int i = 0; i < plan->variant_count; i++)
        if (memcmp(&plan->variants[i], variant, sizeof *variant) == 0)
            return i;
    return UNMATCHED;
}

struct solution *app_handed_solution(const struct propagators *propagators, struct solve_id id)
{
    const struct source_plan *const sources = &propagators->plan.sources;
    const ptrdiff_t source = (ptrdiff_t)id.place * app_source_count(sources) + id.source;
    const int variant = find_variant(sources, &id.variant);
    return variant != UNMATCHED ? &propagators->each[source * sources->variant_count + variant] : NULL;
}

bool app_handed_check(struct job *job, const struct quark_plan *plan)
{
    const struct giver *const giver = job->givers[WARE_PROPAGATORS];
    if (!giver)
        return true;
    struct quark_plan given;
    app_step_quarks(giver->job, &given);
    json_t *const ours = app_signature(plan), *const theirs = app_signature(&given);
    char *const cause = app_mismatch(ours, theirs);
    const bool fine =
        !cause || MISUSE(&job->failure, "the propagators of '%s' are for %s", giver->name, cause);
    free(cause);
    json_decref(theirs);
    json_decref(ours);
    return fine;
}

bool app_solution_cost(struct job *job, const struct quark_plan *plan, lattask_cost *cost)
{
    const lattask_space space = {job->lattice, plan->is_wilson ? LATTASK_SPINOR : LATTASK_VECTOR,
                                 LATTASK_BOTH};
    return app_job_try(job, lattask_field_cost(space, LATTASK_DOUBLE, app_source_vectors(plan), cost));
}

bool app_handed_estimate(struct job *job, const struct quark_plan *plan, lattask_cost *cost)
{
    if (!job->gives_propagators)
        return true;
    lattask_cost one = {0};
    const bool fine = app_solution_cost(job, plan, &one);
    cost->kept_bytes = (double)count_solutions(plan) * one.bytes;
    cost->bytes += cost->kept_bytes;
    return fine;
}

double app_handed_share(struct job *taker, struct job *giver)
{
    if (!taker->command->step->plan_quarks)
        return 0;
    struct quark_plan own, given;
    app_step_quarks(taker, &own);
    app_step_quarks(giver, &given);
    json_t *const ours = app_signature(&own), *const theirs = app_signature(&given);
    const struct match match = app_match(ours, theirs);
    json_decref(theirs);
    json_decref(ours);
    double sources = 0, variants = 0;
    for (int place = 0; place < own.count; place++)
        for (int source = 0; source < app_source_count(&own.sources); source++)
            sources += app_matching_source(&match, place, source) != UNMATCHED;
    for (int i = 0; i < own.sources.variant_count; i++)
        variants += find_variant(&given.sources, &own.sources.variants[i]) != UNMATCHED;
    return sources * variants / (double)count_solutions(&own);
}
