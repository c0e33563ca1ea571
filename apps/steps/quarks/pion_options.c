#include "pion_options.h"

#include "cli/memory.h"

#include <math.h>
#include <string.h>

enum { ACTION, MASS, KAPPA, CSW, SOLVER, U0, NAIK_EPSILON, OPTION_COUNT };
enum {
    WILSON = LATTASK_HISQ + 1,
    CLOVER,
    WILSON_TYPES = 1 << WILSON | 1 << CLOVER,
    STAGGERED = (1 << WILSON) - 1
};

static const char *const action_names[] = {
    [LATTASK_NAIVE] = "naive", [LATTASK_ASQTAD] = "asqtad", [LATTASK_HISQ] = "hisq",
    [WILSON] = "wilson",       [CLOVER] = "clover",         NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = action_names},
    [MASS] = {.name = "mass",
              .type = OPTION_REAL,
              .placeholder = "M[,M...]",
              .separator = ',',
              .fewest = 1,
              .most = MAX_LIST,
              .min = 1e-12,
              .max = 1e6,
              .required = true,
              .depends_on = &options[ACTION],
              .only_for = STAGGERED,
              .help = "bare quark masses m, in the operator 2m + D"},
    [KAPPA] = {KAPPA_OPTION, .depends_on = &options[ACTION], .only_for = WILSON_TYPES},
    [CSW] = {CSW_OPTION, .depends_on = &options[ACTION], .only_for = 1U << CLOVER},
    [SOLVER] = {SOLVER_OPTION, .depends_on = &options[ACTION], .only_for = WILSON_TYPES},
    [U0] = {.name = "u0",
            .type = OPTION_REAL,
            .placeholder = "U",
            .min = 0.1,
            .max = 2,
            .fallback = "1",
            .depends_on = &options[ACTION],
            .only_for = 1U << LATTASK_ASQTAD,
            .help = "the tadpole factor"},
    [NAIK_EPSILON] = {.name = "naik-epsilon",
                      .type = OPTION_REAL,
                      .placeholder = "E[,E...]",
                      .separator = ',',
                      .fewest = 1,
                      .most = MAX_LIST,
                      .min = -10,
                      .max = 10,
                      .fallback = "0",
                      .depends_on = &options[ACTION],
                      .only_for = 1U << LATTASK_HISQ,
                      .help = "the correction to the Naik term: one, or one per mass"},
};

const struct option_group app_quark_options = {"Quarks", options};

enum { SOURCE, HITS, SEED, BATCH, PROPAGATORS, BITS, SOURCE_OPTION_COUNT };

static const char *const source_names[] = {[LATTASK_POINT] = "point", [LATTASK_RANDOM_WALL] = "wall", NULL};

static const struct option_spec sources[SOURCE_OPTION_COUNT + 1] = {
    [SOURCE] = {.name = "source",
                .type = OPTION_CHOICE,
                .choices = source_names,
                .fallback = "point",
                .help = "a point at x = y = z = 0, or a random wall"},
    [HITS] = {.name = "hits",
              .type = OPTION_INTEGER,
              .placeholder = "N",
              .min = 1,
              .max = LATTASK_MAX_HITS,
              .fallback = "1",
              .depends_on = &sources[SOURCE],
              .only_for = 1U << LATTASK_RANDOM_WALL,
              .help = "walls on each slice"},
    [SEED] = {.name = "seed",
              .type = OPTION_INTEGER,
              .placeholder = "S",
              .min = 0,
              .max = INFINITY,
              .fallback = "1",
              .depends_on = &sources[SOURCE],
              .only_for = 1U << LATTASK_RANDOM_WALL,
              .may_vary = true,
              .help = "of the noise; give each gauge field its own"},
    [BATCH] = {.name = "batch",
               .type = OPTION_INTEGER,
               .placeholder = "N",
               .min = 1,
               .max = LATTASK_MAX_BATCH,
               .fallback = "12",
               .spares_result = true,
               .help = "vectors solved at once, in whole sources: fewer take less memory"},
    [PROPAGATORS] = {.name = "propagators",
                     .type = OPTION_TEXT,
                     .placeholder = "DIR",
                     .output = OUTPUT_FOLDER,
                     .help = "save each mass and source there as a SciDAC file"},
    [BITS] = {BITS_OPTION, .needs = &sources[PROPAGATORS], .fallback = "64",
              .help = "per number of a saved propagator"},
};

const struct option_group app_source_options = {"Sources and propagators", sources};

/* HISQ's long links are always in U(3). */
static bool plan_staggered(struct job *job, struct pion_plan *plan)
{
    const struct setting *const masses = app_setting(&job->settings, &options[MASS]);
    const struct setting *const epsilons = app_setting(&job->settings, &options[NAIK_EPSILON]);
    if (epsilons->count != 1 && epsilons->count != masses->count)
        return MISUSE_OF(&job->failure, &options[NAIK_EPSILON],
                         " has %d values and --mass has %d: give one, or one per mass", epsilons->count,
                         masses->count);
    plan->quarks.count = masses->count;
    for (int i = 0; i < masses->count; i++) {
        plan->quarks.masses[i] = masses->reals[i];
        plan->naik_epsilons[i] = epsilons->reals[i % epsilons->count];
    }

    lattask_staggered_options *const links = &plan->links;
    links->action = (lattask_staggered_action)app_job_integer(job, &options[ACTION]);
    links->time_boundary = plan->quarks.time_boundary;
    links->u0 = app_job_real(job, &options[U0]);
    const bool is_default_hisq = links->action == LATTASK_HISQ && !app_job_given(job, app_link_reals_option);
    links->link_reals = is_default_hisq ? 13 : app_quark_link_reals(job);
    return links->action != LATTASK_HISQ || links->link_reals != 12 ||
           MISUSE_OF(&job->failure, app_link_reals_option,
                     " 12: HISQ's long links are in U(3), and need 13 or 18");
}

static void plan_sources(const struct job *job, struct pion_plan *plan)
{
    plan->sources.source = (lattask_source_kind)app_job_integer(job, &sources[SOURCE]);
    plan->sources.time_count = plan->quarks.time_count;
    plan->sources.times = plan->quarks.times;
    plan->sources.hits = app_job_integer(job, &sources[HITS]);
    plan->sources.seed = (uint64_t)app_setting(&job->settings, &sources[SEED])->integers[0];
    plan->sources.batch = app_job_integer(job, &sources[BATCH]);

    plan->folder = app_job_text(job, &sources[PROPAGATORS]);
    plan->bits = app_job_integer(job, &sources[BITS]);
}

bool app_pion_plan(struct job *job, struct pion_plan *plan)
{
    static const struct wilson_entries wilson = {&options[KAPPA], &options[CSW], &options[SOLVER]};
    *plan = (struct pion_plan){.links = LATTASK_STAGGERED_OPTIONS, .sources = LATTASK_PION_OPTIONS};
    if (!app_quark_plan(job, &wilson, &plan->quarks))
        return false;
    plan_sources(job, plan);
    return plan->quarks.is_wilson || plan_staggered(job, plan);
}

void app_pion_complete_recipe(struct job *job, json_t *parameters)
{
    struct pion_plan plan;
    app_pion_plan(job, &plan);
    const int link_reals = plan.quarks.is_wilson ? plan.quarks.wilson.link_reals : plan.links.link_reals;
    app_parameter_set(parameters, app_link_reals_option, json_integer(link_reals));
    if (app_option_applies(&job->settings, &options[NAIK_EPSILON]))
        app_parameter_set(parameters, &options[NAIK_EPSILON],
                          app_json_reals(plan.naik_epsilons, plan.quarks.count));
}

int app_pion_groups(const struct pion_plan *plan, lattask_mass_group groups[MAX_LIST])
{
    const struct quark_plan *const quarks = &plan->quarks;
    int count = 0;
    if (!quarks->is_wilson)
        app_require(lattask_group_masses(quarks->count, quarks->masses, plan->naik_epsilons, groups, &count));
    for (; quarks->is_wilson && count < quarks->count; count++)
        groups[count] =
            (lattask_mass_group){.count = 1, .places = {count}, .masses = {quarks->masses[count]}};
    return count;
}

json_t *app_pion_describe(const struct job *job, const struct pion_plan *plan)
{
    const int action = app_job_integer(job, &options[ACTION]);
    json_t *const report =
        json_pack("{s:o, s:s}", "dims", app_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                  action_names[action]);
    if (action == LATTASK_ASQTAD)
        json_object_set_new(report, "u0", json_real(plan->links.u0));
    if (!plan->quarks.is_wilson)
        json_object_set_new(report, "link_reals", json_integer(plan->links.link_reals));
    app_quark_describe(&plan->quarks, report);
    json_object_set_new(report, "source", json_string(source_names[plan->sources.source]));
    if (plan->sources.source == LATTASK_RANDOM_WALL)
        json_object_update_new(report, json_pack("{s:i, s:I}", "hits", plan->sources.hits, "seed",
                                                 (json_int_t)plan->sources.seed));
    return report;
}
