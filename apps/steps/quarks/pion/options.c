#include "options.h"

#include "steps/quarks/reuse/propagators.h"

#include <string.h>

enum { ACTION, MASS, KAPPA, CSW, SOLVER, U0, NAIK_EPSILON, OPTION_COUNT };
enum {
    WILSON = LATTASK_HISQ + 1,
    CLOVER,
    WILSON_TYPES = 1 << WILSON | 1 << CLOVER,
    STAGGERED = (1 << WILSON) - 1
};

static const char *const action_names[] = {STAGGERED_ACTION_NAMES, [WILSON] = "wilson", [CLOVER] = "clover",
                                           NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = action_names},
    [MASS] = {MASS_OPTION, .depends_on = &options[ACTION], .only_for = STAGGERED},
    [KAPPA] = {KAPPA_OPTION, .depends_on = &options[ACTION], .only_for = WILSON_TYPES},
    [CSW] = {CSW_OPTION, .depends_on = &options[ACTION], .only_for = 1U << CLOVER},
    [SOLVER] = {SOLVER_OPTION, .depends_on = &options[ACTION], .only_for = WILSON_TYPES},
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
    return app_quark_plan(job, &wilson, &plan->quarks) && plan_sources(job, plan) &&
           app_quark_plan_staggered(job, &staggered, &plan->quarks);
}

void app_pion_complete_recipe(struct job *job, json_t *parameters)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    const int link_reals =
        plan.quarks.is_wilson ? plan.quarks.wilson.link_reals : plan.quarks.links.link_reals;
    app_parameter_set(parameters, app_link_reals_option, json_integer(link_reals));
    if (app_option_applies(&job->settings, &options[NAIK_EPSILON]))
        app_parameter_set(parameters, &options[NAIK_EPSILON],
                          app_json_reals(plan.quarks.naik_epsilons, plan.quarks.count));
    app_parameters_keep_given(parameters, &app_deflation_options, job);
    app_multigrid_complete_recipe(job, &plan.quarks, parameters);
}

json_t *app_pion_describe(const struct job *job, const struct pion_plan *plan)
{
    const int action = app_job_integer(job, &options[ACTION]);
    json_t *const report =
        json_pack("{s:o, s:s}", "dims", app_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                  action_names[action]);
    if (action == LATTASK_ASQTAD)
        json_object_set_new(report, "u0", json_real(plan->quarks.links.u0));
    if (!plan->quarks.is_wilson)
        json_object_set_new(report, "link_reals", json_integer(plan->quarks.links.link_reals));
    app_quark_describe(&plan->quarks, report);
    json_object_set_new(report, "source", json_string(app_source_names[plan->sources.source]));
    if (plan->sources.source == LATTASK_RANDOM_WALL)
        json_object_update_new(report, json_pack("{s:i, s:I}", "hits", plan->sources.hits, "seed",
                                                 (json_int_t)plan->sources.seed));
    app_source_describe_site(job, &plan->quarks.sources, report);
    return report;
}
