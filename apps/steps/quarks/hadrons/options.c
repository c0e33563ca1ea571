#include "options.h"

#include "command/command.h"
#include "lma_options.h"
#include "steps/quarks/reuse/propagators.h"

#include <math.h>
#include <string.h>

enum {
    ACTION,
    MASS,
    U0,
    NAIK_EPSILON,
    CHANNELS,
    KAPPA,
    CSW,
    SOLVER,
    ALL_PAIRS,
    AXIAL,
    MOMENTA,
    SOURCE,
    SOURCE_SITE,
    HITS,
    SEED,
    BATCH,
    SOURCE_WIDTH,
    SINK_WIDTH,
    POINT_SINK,
    GAUSSIAN_STEPS,
    STOUT_STEPS,
    STOUT_RHO,
    PROPAGATORS,
    BITS,
    OPTION_COUNT
};

#define FOR_STAGGERED .depends_on = &options[ACTION], .only_for = STAGGERED_ACTIONS
#define FOR_WILSON .depends_on = &options[ACTION], .only_for = WILSON_ACTIONS
#define FOR_RANDOM_WALL .depends_on = &options[SOURCE], .only_for = 1U << LATTASK_RANDOM_WALL
#define WILSON_FLAG .type = OPTION_FLAG, FOR_WILSON, SELECTS_CORRELATORS, .is_addition = true
#define WIDTH_OPTION                                                                                         \
    .type = OPTION_REAL, .placeholder = "W", .min = 0, .max = 100, .fallback = "0", FOR_WILSON

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = app_action_names},
    [MASS] = {MASS_OPTION, FOR_STAGGERED},
    [U0] = {U0_OPTION(&options[ACTION])},
    [NAIK_EPSILON] = {NAIK_EPSILONS_OPTION(&options[ACTION])},
    [CHANNELS] = {CHANNELS_OPTION, FOR_STAGGERED,
                  .help = MESONS_HELP "all-pions for the 16 tastes, or nucleon"},
    [KAPPA] = {KAPPA_OPTION, FOR_WILSON},
    [CSW] = {CSW_OPTION, .depends_on = &options[ACTION], .only_for = 1U << CLOVER_QUARKS},
    [SOLVER] = {SOLVER_OPTION, FOR_WILSON},
    [ALL_PAIRS] = {.name = "all-pairs", WILSON_FLAG, .help = "also the mesons of each pair of kappas"},
    [AXIAL] = {.name = "axial", WILSON_FLAG, .help = "also the axial current's correlator with the pion"},
    [MOMENTA] = {MOMENTA_OPTION},
    [SOURCE] = {.name = "source",
                .type = OPTION_CHOICE,
                .choices = app_source_names,
                .fallback = "point",
                FOR_STAGGERED,
                .help = "a wall is random; a corner wall needs a fixed gauge"},
    [SOURCE_SITE] = {SOURCE_SITE_OPTION, .depends_on = &options[SOURCE],
                     .only_for = 1U << LATTASK_POINT | 1U << LATTASK_CORNER_WALL,
                     .help = "of the point, or of one corner"},
    [HITS] = {WALLS_OPTION, FOR_RANDOM_WALL},
    [SEED] = {NOISE_SEED_OPTION, FOR_RANDOM_WALL},
    [BATCH] = {SOURCE_BATCH_OPTION, FOR_STAGGERED},
    [SOURCE_WIDTH] = {.name = "source-width",
                      WIDTH_OPTION,
                      .help = "of Gaussian smearing at the source; 0 is a point"},
    [SINK_WIDTH] = {.name = "sink-width", WIDTH_OPTION, .help = "the same at the sink"},
    [POINT_SINK] = {.name = "point-sink", WILSON_FLAG, .help = "also all correlators without that"},
    [GAUSSIAN_STEPS] = {.name = "gaussian-steps",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 1,
                        .max = LATTASK_MAX_GAUSSIAN_STEPS,
                        FOR_WILSON,
                        .help = "of each of those, if not twice its width squared"},
    [STOUT_STEPS] = {.name = "stout-steps",
                     .type = OPTION_INTEGER,
                     .placeholder = "N",
                     .min = 0,
                     .max = 10000,
                     .fallback = "10",
                     FOR_WILSON,
                     .help = "of 3D stout on the links that those use"},
    [STOUT_RHO] = {.name = "stout-rho",
                   .type = OPTION_REAL,
                   .placeholder = "R",
                   .min = 0,
                   .max = 1,
                   .fallback = "0.1",
                   FOR_WILSON,
                   .help = "the staples' weight in that"},
    [PROPAGATORS] = {PROPAGATORS_OPTION, .is_addition = true,
                     .help = "save each quark and source there as a SciDAC file"},
    [BITS] = {PROPAGATOR_BITS_OPTION(&options[PROPAGATORS])},
};

const struct option_group app_hadron_options = {"Quarks and hadrons", options};

static const struct hadron_table hadron_table = {
    {&options[ACTION], &options[MASS], &options[U0], &options[NAIK_EPSILON]},
    {&options[SOURCE], &options[SOURCE_SITE], &options[HITS], &options[SEED]},
    &options[CHANNELS],
    &options[MOMENTA],
    &options[BATCH],
    .wilson = &(const struct wilson_entries){&options[KAPPA], &options[CSW], &options[SOLVER]},
    .bits = &options[BITS]};

static bool plan_momenta(struct job *job, struct hadron_plan *plan)
{
    const struct option_spec *const option = plan->table->momenta;
    const int count = app_job_setting(job, option)->count;
    app_job_integers(job, option, plan->momenta);
    plan->hadrons.momenta = plan->staggered.momenta = plan->momenta;
    plan->hadrons.momentum_count = plan->staggered.momentum_count = count / 3;
    for (const int *p = plan->momenta; p < plan->momenta + count; p += 3)
        for (const int *earlier = plan->momenta; earlier < p; earlier += 3)
            if (memcmp(earlier, p, 3 * sizeof *p) == 0)
                return MISUSE_OF(&job->failure, option, ": %d,%d,%d is given twice", p[0], p[1], p[2]);
    return true;
}

static int gaussian_steps(const struct hadron_plan *plan, double width)
{
    return width > 0 && plan->hadrons.steps > 0 ? plan->hadrons.steps : (int)ceil(2 * width * width);
}

static void note_smeared_sources(struct hadron_plan *plan)
{
    struct source_plan *const sources = &plan->quarks.sources;
    sources->width = plan->hadrons.source_width;
    sources->gaussian_steps = gaussian_steps(plan, sources->width);
    sources->stout_steps = sources->width > 0 ? plan->stout_steps : 0;
    sources->stout_rho = sources->stout_steps > 0 ? plan->links.rho : 0;
}

static bool plan_smearing(struct job *job, struct hadron_plan *plan)
{
    lattask_hadron_options *const hadrons = &plan->hadrons;
    hadrons->source_width = app_job_real(job, &options[SOURCE_WIDTH]);
    hadrons->sink_width = app_job_real(job, &options[SINK_WIDTH]);
    const double width = fmax(hadrons->source_width, hadrons->sink_width);
    static const struct option_spec *const of_smearing[] = {&options[GAUSSIAN_STEPS], &options[STOUT_STEPS],
                                                            &options[STOUT_RHO], NULL};
    for (const struct option_spec *const *option = of_smearing; *option; option++)
        if (width == 0 && app_job_given(job, *option))
            return MISUSE_OF(&job->failure, *option, " applies only with a --source-width or a --sink-width");
    plan->links.dims = 3;
    plan->links.rho = app_job_real(job, &options[STOUT_RHO]);
    plan->stout_steps = width > 0 ? app_job_integer(job, &options[STOUT_STEPS]) : 0;
    if (plan->stout_steps == 0 && app_job_given(job, &options[STOUT_RHO]))
        return MISUSE_OF(&job->failure, &options[STOUT_RHO], " applies only with --stout-steps above 0");
    hadrons->steps = app_job_integer(job, &options[GAUSSIAN_STEPS]);
    note_smeared_sources(plan);
    return hadrons->steps == 0 || hadrons->steps >= 1.5 * width * width ||
           MISUSE_OF(&job->failure, &options[GAUSSIAN_STEPS],
                     ": a width of %g needs %.0f at least, or short waves grow", width,
                     ceil(1.5 * width * width));
}

static bool plan_wilson(struct job *job, struct hadron_plan *plan)
{
    memcpy(plan->hadrons.site, plan->quarks.sources.site, sizeof plan->hadrons.site);
    plan->all_pairs = app_job_given(job, &options[ALL_PAIRS]);
    plan->axial = app_job_given(job, &options[AXIAL]);
    plan->point_sink = app_job_given(job, &options[POINT_SINK]);
    if (plan->all_pairs && plan->quarks.count == 1)
        return MISUSE_OF(&job->failure, &options[ALL_PAIRS], " applies only with two kappas or more");
    return plan_smearing(job, plan) &&
           (!plan->point_sink || plan->hadrons.sink_width > 0 ||
            MISUSE_OF(&job->failure, &options[POINT_SINK], " applies only with a --sink-width"));
}

static bool plan_staggered(struct job *job, struct hadron_plan *plan)
{
    lattask_staggered_hadron_options *const hadrons = &plan->staggered;
    struct source_plan *const sources = &plan->quarks.sources;
    if (!app_read_channels(job, plan->table->channels, &plan->channels) ||
        (plan->is_averaged && !app_lma_check(job, plan)))
        return false;
    hadrons->mesons = plan->channels.mesons;
    hadrons->meson_count = plan->channels.meson_count;
    hadrons->nucleon = plan->channels.has_nucleon;
    hadrons->source = sources->kind;
    hadrons->time_count = sources->time_count;
    hadrons->times = sources->times;
    memcpy(hadrons->site, sources->site, sizeof sources->site);
    hadrons->hits = sources->hits;
    hadrons->seed = sources->seed;
    hadrons->batch = app_job_integer(job, plan->table->batch);
    if (hadrons->nucleon && hadrons->source == LATTASK_RANDOM_WALL)
        return MISUSE_OF(
            &job->failure, &options[CHANNELS],
            ": the nucleon needs --source point or corner-wall, since a random wall is one vector");
    return app_job_try(job,
                       lattask_source_variants(hadrons, 0, sources->variants, &sources->variant_count)) &&
           (!plan->quarks.folder || app_solves_source_itself(sources) ||
            MISUSE_OF(&job->failure, &options[PROPAGATORS],
                      " saves those of the plain wall: give the momentum 0,0,0 too"));
}

bool app_hadron_plan(struct job *job, struct hadron_plan *plan)
{
    const bool is_averaged = job->command == &app_lma_command;
    const struct hadron_table *const table = is_averaged ? &app_lma_table : &hadron_table;
    *plan = (struct hadron_plan){
        table, .is_averaged = is_averaged, .staggered = LATTASK_STAGGERED_HADRON_OPTIONS,
        .hadrons = LATTASK_HADRON_OPTIONS, .links = LATTASK_SMEAR_OPTIONS(LATTASK_STOUT)};
    if (!app_quark_plan(job, table->wilson, &table->staggered, &plan->quarks))
        return false;
    if (table->bits)
        app_propagators_plan(job, table->bits, &plan->quarks);
    return app_source_plan(job, &table->sources, &plan->quarks.sources) && plan_momenta(job, plan) &&
           (plan->quarks.is_wilson ? plan_wilson : plan_staggered)(job, plan);
}

/* The same members serve a report and a recipe. */
static void describe_smearing(const struct hadron_plan *plan, json_t *members)
{
    const double source = plan->hadrons.source_width, sink = plan->hadrons.sink_width;
    app_parameter_set(members, &options[SOURCE_WIDTH], json_real(source));
    app_parameter_set(members, &options[SINK_WIDTH], json_real(sink));
    app_parameter_set(members, &options[GAUSSIAN_STEPS],
                      json_pack("[i, i]", gaussian_steps(plan, source), gaussian_steps(plan, sink)));
    app_parameter_set(members, &options[STOUT_STEPS], json_integer(plan->stout_steps));
    app_parameter_set(members, &options[STOUT_RHO],
                      plan->stout_steps > 0 ? json_real(plan->links.rho) : NULL);
}

void app_hadron_complete_recipe(struct job *job, json_t *parameters)
{
    struct hadron_plan plan;
    app_hadron_plan(job, &plan);
    app_quark_complete_recipe(job, &plan.quarks, parameters);
    if (plan.quarks.is_wilson)
        describe_smearing(&plan, parameters);
}

json_t *app_hadron_describe(const struct job *job, const struct hadron_plan *plan)
{
    json_t *const report = app_quark_describe(job, &plan->quarks);
    if (plan->quarks.is_wilson)
        describe_smearing(plan, report);
    else
        app_source_describe_kind(&plan->quarks.sources, report);
    app_source_describe_site(job, &plan->quarks.sources, report);
    return report;
}
