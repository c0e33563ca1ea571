#include "options.h"

enum { ACTION, MASS, U0, NAIK_EPSILON, HITS, SEED, BATCH, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = app_staggered_action_names},
    [MASS] = {MASS_OPTION},
    [U0] = {U0_OPTION(&options[ACTION])},
    [NAIK_EPSILON] = {NAIK_EPSILONS_OPTION(&options[ACTION])},
    [HITS] = {HITS_OPTION, .fallback = "12", .help = "noise vectors; an error needs two"},
    [SEED] = {NOISE_SEED_OPTION},
    [BATCH] = {BATCH_OPTION, .help = "hits solved at once: fewer take less memory"},
};

const struct option_group app_condensate_options = {"Quarks and noise", options};

bool app_condensate_plan(struct job *job, struct condensate_plan *plan)
{
    static const struct staggered_entries staggered = {&options[ACTION], &options[MASS], &options[U0],
                                                       &options[NAIK_EPSILON]};
    plan->noise = (lattask_condensate_options)LATTASK_CONDENSATE_OPTIONS;
    plan->noise.seed = (uint64_t)app_job_setting(job, &options[SEED])->integers[0];
    plan->noise.hits = app_job_integer(job, &options[HITS]);
    plan->noise.batch = app_job_integer(job, &options[BATCH]);
    if (!app_quark_plan(job, NULL, &staggered, &plan->quarks))
        return false;
    plan->quarks.sources = (struct source_plan){LATTASK_RANDOM_WALL, .hits = plan->noise.hits,
                                                .seed = plan->noise.seed, .variant_count = 1};
    return true;
}

void app_condensate_complete_recipe(struct job *job, json_t *parameters)
{
    struct condensate_plan plan;
    app_condensate_plan(job, &plan);
    app_quark_complete_recipe(job, &plan.quarks, parameters);
}

json_t *app_condensate_describe(const struct job *job, const struct condensate_plan *plan)
{
    json_t *const report = app_quark_describe(job, &plan->quarks);
    json_object_update_new(
        report, json_pack("{s:i, s:I}", "hits", plan->noise.hits, "seed", (json_int_t)plan->noise.seed));
    return report;
}
