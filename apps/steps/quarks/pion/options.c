#include "options.h"

#include "steps/quarks/reuse/propagators.h"

#include <string.h>

enum { ACTION, MASS, KAPPA, CSW, SOLVER, U0, NAIK_EPSILON, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = app_action_names},
    [MASS] = {MASS_OPTION, .depends_on = &options[ACTION], .only_for = STAGGERED_ACTIONS},
    [KAPPA] = {KAPPA_OPTION, .depends_on = &options[ACTION], .only_for = WILSON_ACTIONS},
    [CSW] = {CSW_OPTION, .depends_on = &options[ACTION], .only_for = 1U << CLOVER_QUARKS},
    [SOLVER] = {SOLVER_OPTION, .depends_on = &options[ACTION], .only_for = WILSON_ACTIONS},
    [U0] = {U0_OPTION(&options[ACTION])},
    [NAIK_EPSILON] = {NAIK_EPSILONS_OPTION(&options[ACTION])},
};

const struct option_group app_quark_options = {"Quarks", options};

enum { SOURCE, SOURCE_SITE, HITS, SEED, BATCH, PROPAGATORS, BITS, SOURCE_OPTION_COUNT };

static const struct option_spec sources[SOURCE_OPTION_COUNT + 1] = {
    [SOURCE] = {POINT_OR_WALL_OPTION},
    [SOURCE_SITE] = {SOURCE_SITE_OPTION, .depends_on = &sources[SOURCE], .only_for = 1U << LATTASK_POINT,
                     .help = "of the point"},
    [HITS] = {WALLS_OPTION, .depends_on = &sources[SOURCE], .only_for = 1U << LATTASK_RANDOM_WALL},
    [SEED] = {NOISE_SEED_OPTION, .depends_on = &sources[SOURCE], .only_for = 1U << LATTASK_RANDOM_WALL},
    [BATCH] = {SOURCE_BATCH_OPTION},
    [PROPAGATORS] = {PROPAGATORS_OPTION, .help = "save each mass and source there as a SciDAC file"},
    [BITS] = {PROPAGATOR_BITS_OPTION(&sources[PROPAGATORS])},
};

const struct option_group app_source_options = {"Sources and propagators", sources};

static bool plan_sources(struct job *job, struct pion_plan *plan)
{
    static const struct source_entries entries = {&sources[SOURCE], &sources[SOURCE_SITE], &sources[HITS],
                                                  &sources[SEED]};
    struct source_plan *const given = &plan->quarks.sources;
    if (!app_source_plan(job, &entries, given))
        return false;
    plan->sources.source = given->kind;
    plan->sources.time_count = given->time_count;
    plan->sources.times = given->times;
    memcpy(plan->sources.site, given->site, sizeof given->site);
    plan->sources.hits = given->hits;
    plan->sources.seed = given->seed;
    plan->sources.batch = app_job_integer(job, &sources[BATCH]);
    app_propagators_plan(job, &sources[BITS], &plan->quarks);
    return true;
}

bool app_pion_plan(struct job *job, struct pion_plan *plan)
{
    static const struct wilson_entries wilson = {&options[KAPPA], &options[CSW], &options[SOLVER]};
    static const struct staggered_entries staggered = {&options[ACTION], &options[MASS], &options[U0],
                                                       &options[NAIK_EPSILON]};
    *plan = (struct pion_plan){.sources = LATTASK_PION_OPTIONS};
    return app_quark_plan(job, &wilson, &staggered, &plan->quarks) && plan_sources(job, plan);
}

void app_pion_complete_recipe(struct job *job, json_t *parameters)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    app_quark_complete_recipe(job, &plan.quarks, parameters);
}

json_t *app_pion_describe(const struct job *job, const struct pion_plan *plan)
{
    json_t *const report = app_quark_describe(job, &plan->quarks);
    app_source_describe_kind(&plan->quarks.sources, report);
    app_source_describe_site(job, &plan->quarks.sources, report);
    return report;
}
