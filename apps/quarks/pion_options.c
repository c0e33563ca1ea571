#include "pion_options.h"

#include "gauge/files.h"

#include <math.h>
#include <string.h>

enum { ACTION, MASS, KAPPA, CSW, SOLVER, U0, NAIK_EPSILON, LINK_REALS, OPTION_COUNT };
enum {
    WILSON = LATTASK_HISQ + 1,
    CLOVER,
    WILSON_TYPES = 1 << WILSON | 1 << CLOVER,
    STAGGERED = (1 << WILSON) - 1
};

static const char *const action_names[] = {
    [LATTASK_NAIVE] = "naive", [LATTASK_ASQTAD] = "asqtad", [LATTASK_HISQ] = "hisq",
    [WILSON] = "wilson",       [CLOVER] = "clover",         NULL};
static const char *const link_real_names[] = {"12", "13", "18", NULL};
static const int link_reals[] = {12, 13, 18};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {.name = "action",
                .type = OPTION_CHOICE,
                .choices = action_names,
                .required = true,
                .help = "the quark action"},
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
    [LINK_REALS] = {.name = "link-reals",
                    .type = OPTION_CHOICE,
                    .choices = link_real_names,
                    .help = "stored per unitary link, if not the fewest that lose nothing"},
};

const struct option_group app_quark_options = {"Quarks", options};

enum { SOURCE, HITS, SEED, BATCH, PROPAGATORS, BITS, OVERWRITE, SOURCE_OPTION_COUNT };

static const char *const source_names[] = {[LATTASK_POINT] = "point", [LATTASK_RANDOM_WALL] = "wall", NULL};
static const char *const bits_names[] = {"32", "64", NULL};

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
               .help = "vectors solved at once, in whole sources: fewer take less memory"},
    [PROPAGATORS] = {.name = "propagators",
                     .type = OPTION_TEXT,
                     .placeholder = "DIR",
                     .output = OUTPUT_FOLDER,
                     .help = "save each mass and source there as a SciDAC file"},
    [BITS] = {.name = "bits",
              .type = OPTION_CHOICE,
              .choices = bits_names,
              .fallback = "64",
              .help = "per number of a saved propagator"},
    [OVERWRITE] = {.name = "overwrite", .help = "replace propagator files that exist"},
};

const struct option_group app_source_options = {"Sources and propagators", sources};

/* Only reunitarized links are sure to be in SU(3); HISQ's long links are always in U(3). */
static bool plan_staggered(struct job *job, struct pion_plan *plan)
{
    const struct setting *const masses = app_setting(&job->settings, &options[MASS]);
    const struct setting *const epsilons = app_setting(&job->settings, &options[NAIK_EPSILON]);
    if (epsilons->count != 1 && epsilons->count != masses->count)
        return MISUSE(&job->failure,
                      "--naik-epsilon has %d values and --mass has %d: give one, or one per mass",
                      epsilons->count, masses->count);
    plan->quarks.count = masses->count;
    for (int i = 0; i < masses->count; i++) {
        plan->quarks.masses[i] = masses->reals[i];
        plan->naik_epsilons[i] = epsilons->reals[i % epsilons->count];
    }

    lattask_staggered_options *const links = &plan->links;
    links->action = (lattask_staggered_action)app_job_integer(job, &options[ACTION]);
    links->time_boundary = plan->quarks.time_boundary;
    links->u0 = app_job_real(job, &options[U0]);
    if (app_job_given(job, &options[LINK_REALS]))
        links->link_reals = link_reals[app_job_integer(job, &options[LINK_REALS])];
    else if (links->action == LATTASK_HISQ)
        links->link_reals = 13;
    else
        links->link_reals = app_job_reunitarizes(job) ? 12 : 18;
    return links->action != LATTASK_HISQ || links->link_reals != 12 ||
           MISUSE(&job->failure, "--link-reals 12: HISQ's long links are in U(3), and need 13 or 18");
}

static bool plan_wilson(struct job *job, lattask_wilson_options *wilson)
{
    if (app_job_given(job, &options[LINK_REALS]))
        wilson->link_reals = link_reals[app_job_integer(job, &options[LINK_REALS])];
    return wilson->link_reals != 13 || MISUSE(&job->failure, "--link-reals 13: Wilson quarks take 12 or 18");
}

static bool plan_sources(struct job *job, struct pion_plan *plan)
{
    plan->sources.source = (lattask_source_kind)app_job_integer(job, &sources[SOURCE]);
    plan->sources.time_count = plan->quarks.time_count;
    plan->sources.times = plan->quarks.times;
    plan->sources.hits = app_job_integer(job, &sources[HITS]);
    plan->sources.seed = (uint64_t)app_setting(&job->settings, &sources[SEED])->integers[0];
    plan->sources.batch = app_job_integer(job, &sources[BATCH]);

    plan->folder = app_job_text(job, &sources[PROPAGATORS]);
    plan->bits = 32 << app_job_integer(job, &sources[BITS]);
    plan->overwrite = app_job_given(job, &sources[OVERWRITE]) || (job->supply && job->supply->may_overwrite);
    for (int option = BITS; option <= OVERWRITE; option++)
        if (!plan->folder && app_job_given(job, &sources[option]))
            return MISUSE(&job->failure, "--%s applies only with --propagators", sources[option].name);
    return true;
}

bool app_pion_plan(struct job *job, struct pion_plan *plan)
{
    *plan = (struct pion_plan){.links = LATTASK_STAGGERED_OPTIONS, .sources = LATTASK_PION_OPTIONS};
    return app_quark_plan(job, &options[KAPPA], &plan->quarks) &&
           (plan->quarks.is_wilson ? plan_wilson(job, &plan->quarks.wilson) : plan_staggered(job, plan)) &&
           plan_sources(job, plan);
}

int app_pion_groups(const struct pion_plan *plan, struct mass_group groups[MAX_LIST])
{
    int count = 0;
    for (int i = 0; i < plan->quarks.count; i++) {
        struct mass_group *group = groups;
        while (group < groups + count &&
               (plan->quarks.is_wilson || group->links.naik_epsilon != plan->naik_epsilons[i]))
            group++;
        if (group == groups + count) {
            groups[count++] = (struct mass_group){.links = plan->links};
            group->links.naik_epsilon = plan->naik_epsilons[i];
        }
        group->places[group->count] = i;
        group->masses[group->count++] = plan->quarks.masses[i];
    }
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
