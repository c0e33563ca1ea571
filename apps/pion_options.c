#include "pion_options.h"

#include "files.h"

#include <math.h>
#include <string.h>

enum {
    ACTION,
    MASS,
    U0,
    NAIK_EPSILON,
    TIME_BOUNDARY,
    LINK_REALS,
    TOLERANCE,
    RELATIVE_TOLERANCE,
    MAX_ITERATIONS,
    PRECISION,
    OPTION_COUNT
};

static const char *const action_names[] = {
    [LATTASK_NAIVE] = "naive", [LATTASK_ASQTAD] = "asqtad", [LATTASK_HISQ] = "hisq", NULL};
static const char *const boundary_names[] = {
    [LATTASK_ANTIPERIODIC] = "antiperiodic", [LATTASK_PERIODIC] = "periodic", NULL};
static const char *const precision_names[] = {
    [LATTASK_DOUBLE] = "double", [LATTASK_SINGLE] = "single", [LATTASK_HALF] = "half", NULL};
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
              .help = "bare quark masses m, in the operator 2m + D"},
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
    [TIME_BOUNDARY] = {.name = "time-boundary",
                       .type = OPTION_CHOICE,
                       .choices = boundary_names,
                       .fallback = "antiperiodic",
                       .help = "the quarks' boundary condition in time"},
    [LINK_REALS] = {.name = "link-reals",
                    .type = OPTION_CHOICE,
                    .choices = link_real_names,
                    .help = "stored per unitary link, if not the fewest that lose nothing"},
    [TOLERANCE] = {.name = "tolerance",
                   .type = OPTION_REAL,
                   .placeholder = "T",
                   .min = 0,
                   .max = 1,
                   .open_range = true,
                   .fallback = "1e-10",
                   .help = "on the true residual |b - Mx| / |b|"},
    [RELATIVE_TOLERANCE] = {.name = "relative-tolerance",
                            .type = OPTION_REAL,
                            .placeholder = "R",
                            .min = 0,
                            .max = 0.5,
                            .fallback = "0",
                            .help = "also on |r| / |x| site by site, as heavy quarks need; 0 is off"},
    [MAX_ITERATIONS] = {.name = "max-iterations",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 1,
                        .max = 1e9,
                        .fallback = "20000",
                        .help = "the most CG iterations per mass"},
    [PRECISION] = {.name = "precision",
                   .type = OPTION_CHOICE,
                   .choices = precision_names,
                   .fallback = "single",
                   .help = "of the iteration; the answer meets the tolerance in double"},
};

const struct option_group lt_quark_options = {"Quarks and solver", options};

enum { SOURCE, SOURCE_TIMES, HITS, SEED, BATCH, PROPAGATORS, BITS, OVERWRITE, SOURCE_OPTION_COUNT };

static const char *const source_names[] = {[LATTASK_POINT] = "point", [LATTASK_RANDOM_WALL] = "wall", NULL};
static const char *const bits_names[] = {"32", "64", NULL};

static const struct option_spec sources[SOURCE_OPTION_COUNT + 1] = {
    [SOURCE] = {.name = "source",
                .type = OPTION_CHOICE,
                .choices = source_names,
                .fallback = "point",
                .help = "a point at x = y = z = 0, or a random wall"},
    [SOURCE_TIMES] = {.name = "source-times",
                      .type = OPTION_INTEGER,
                      .placeholder = "T[,T...]",
                      .separator = ',',
                      .fewest = 1,
                      .most = MAX_LIST,
                      .min = 0,
                      .max = LATTASK_MAX_EXTENT - 1,
                      .fallback = "0",
                      .help = "the sources' time slices"},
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
               .help = "vectors solved at once: fewer take less memory and more time"},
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

const struct option_group lt_source_options = {"Sources and propagators", sources};

/* Only reunitarized links are sure to be in SU(3); HISQ's long links are always in U(3). */
static bool plan_quarks(struct job *job, struct pion_plan *plan)
{
    const struct setting *const masses = lt_setting(&job->settings, &options[MASS]);
    const struct setting *const epsilons = lt_setting(&job->settings, &options[NAIK_EPSILON]);
    if (epsilons->count != 1 && epsilons->count != masses->count)
        return MISUSE(&job->failure,
                      "--naik-epsilon has %d values and --mass has %d: give one, or one per mass",
                      epsilons->count, masses->count);
    plan->mass_count = masses->count;
    for (int i = 0; i < masses->count; i++) {
        plan->masses[i] = masses->reals[i];
        plan->naik_epsilons[i] = epsilons->reals[i % epsilons->count];
    }

    lattask_links_options *const quarks = &plan->quarks;
    quarks->action = (lattask_action)lt_job_integer(job, &options[ACTION]);
    quarks->time_boundary = (lattask_boundary)lt_job_integer(job, &options[TIME_BOUNDARY]);
    quarks->u0 = lt_job_real(job, &options[U0]);
    if (lt_job_given(job, &options[LINK_REALS]))
        quarks->link_reals = link_reals[lt_job_integer(job, &options[LINK_REALS])];
    else if (quarks->action == LATTASK_HISQ)
        quarks->link_reals = 13;
    else
        quarks->link_reals = lt_job_reunitarizes(job) ? 12 : 18;
    return quarks->action != LATTASK_HISQ || quarks->link_reals != 12 ||
           MISUSE(&job->failure, "--link-reals 12: HISQ's long links are in U(3), and need 13 or 18");
}

static bool plan_sources(struct job *job, struct pion_plan *plan)
{
    lt_job_integers(job, &sources[SOURCE_TIMES], plan->times);
    plan->sources.source = (lattask_source_kind)lt_job_integer(job, &sources[SOURCE]);
    plan->sources.time_count = lt_setting(&job->settings, &sources[SOURCE_TIMES])->count;
    plan->sources.times = plan->times;
    plan->sources.hits = lt_job_integer(job, &sources[HITS]);
    plan->sources.seed = (uint64_t)lt_setting(&job->settings, &sources[SEED])->integers[0];
    plan->sources.batch = lt_job_integer(job, &sources[BATCH]);
    for (int i = 0; i < plan->sources.time_count; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (plan->times[earlier] == plan->times[i])
                return MISUSE(&job->failure, "--source-times: %d is given twice", plan->times[i]);

    plan->folder = lt_job_text(job, &sources[PROPAGATORS]);
    plan->bits = 32 << lt_job_integer(job, &sources[BITS]);
    plan->overwrite = lt_job_given(job, &sources[OVERWRITE]) || (job->supply && job->supply->may_overwrite);
    for (int option = BITS; option <= OVERWRITE; option++)
        if (!plan->folder && lt_job_given(job, &sources[option]))
            return MISUSE(&job->failure, "--%s applies only with --propagators", sources[option].name);
    return true;
}

bool lt_pion_plan(struct job *job, struct pion_plan *plan)
{
    *plan = (struct pion_plan){
        .quarks = LATTASK_LINKS_OPTIONS, .solver = LATTASK_SOLVE_OPTIONS, .sources = LATTASK_PION_OPTIONS};
    plan->solver.tolerance = lt_job_real(job, &options[TOLERANCE]);
    plan->solver.relative_tolerance = lt_job_real(job, &options[RELATIVE_TOLERANCE]);
    plan->solver.max_iterations = lt_job_integer(job, &options[MAX_ITERATIONS]);
    plan->solver.precision = (lattask_precision)lt_job_integer(job, &options[PRECISION]);
    return plan_quarks(job, plan) && plan_sources(job, plan);
}

int lt_pion_groups(const struct pion_plan *plan, struct mass_group groups[MAX_LIST])
{
    int count = 0;
    for (int i = 0; i < plan->mass_count; i++) {
        struct mass_group *group = groups;
        while (group < groups + count && group->quarks.naik_epsilon != plan->naik_epsilons[i])
            group++;
        if (group == groups + count) {
            groups[count++] = (struct mass_group){.quarks = plan->quarks};
            group->quarks.naik_epsilon = plan->naik_epsilons[i];
        }
        group->places[group->count] = i;
        group->masses[group->count++] = plan->masses[i];
    }
    return count;
}

bool lt_pion_check_times(struct job *job, const struct pion_plan *plan)
{
    const int extent = lattask_lattice_dims(job->lattice)[3];
    for (int i = 0; i < plan->sources.time_count; i++)
        if (plan->times[i] >= extent)
            return MISUSE(&job->failure, "--source-times: %d is not among the field's slices, 0 to %d",
                          plan->times[i], extent - 1);
    return true;
}

json_t *lt_pion_describe(const struct job *job, const struct pion_plan *plan)
{
    json_t *const report =
        json_pack("{s:o, s:s}", "dims", lt_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                  action_names[plan->quarks.action]);
    if (plan->quarks.action == LATTASK_ASQTAD)
        json_object_set_new(report, "u0", json_real(plan->quarks.u0));
    json_object_update_new(
        report, json_pack("{s:s, s:i, s:s, s:f, s:f, s:s, s:o}", "time_boundary",
                          boundary_names[plan->quarks.time_boundary], "link_reals", plan->quarks.link_reals,
                          "precision", precision_names[plan->solver.precision], "tolerance",
                          plan->solver.tolerance, "relative_tolerance", plan->solver.relative_tolerance,
                          "source", source_names[plan->sources.source], "source_times",
                          lt_json_integers(plan->times, plan->sources.time_count)));
    if (plan->sources.source == LATTASK_RANDOM_WALL)
        json_object_update_new(report, json_pack("{s:i, s:I}", "hits", plan->sources.hits, "seed",
                                                 (json_int_t)plan->sources.seed));
    return report;
}
