#include "options.h"

#include "base/memory.h"
#include "steps/gauge/files.h"
#include "steps/quarks/link_options.h"

enum { WILSON, SYMANZIK, HISQ };

static const char *const action_names[] = {
    [WILSON] = "wilson", [SYMANZIK] = "symanzik", [HISQ] = "hisq", NULL};

static const char *const scheme_names[] = {[LATTASK_LEAPFROG] = "leapfrog",
                                           [LATTASK_OMELYAN] = "omelyan",
                                           [LATTASK_FORCE_GRADIENT] = "force-gradient",
                                           NULL};

enum { ACTION, U0, SEA_MASSES, FLAVOURS, NAIK_EPSILON, TIME_BOUNDARY, PHYSICS_COUNT };

#define FOR_HMC .depends_on = &physics[ACTION], .only_for = 1U << SYMANZIK | 1U << HISQ
#define FOR_QUARKS .depends_on = &physics[ACTION], .only_for = 1U << HISQ
#define BY_MASS .separator = ',', .fewest = 1, .most = LATTASK_MAX_SEA_MASSES, FOR_QUARKS
#define MASSES .type = OPTION_REAL, .min = 1e-6, .max = 100
#define TOLERANCE .type = OPTION_REAL, .placeholder = "T", .min = 1e-14, .max = 1e-2, FOR_QUARKS

static const struct option_spec physics[PHYSICS_COUNT + 1] = {
    [ACTION] = {.name = "action",
                .type = OPTION_CHOICE,
                .choices = action_names,
                .fallback = "wilson",
                .help = "quenched Wilson, quenched one-loop Symanzik, or that with HISQ sea quarks"},
    [U0] = {.name = "u0",
            .type = OPTION_REAL,
            .placeholder = "U",
            .min = 0.1,
            .max = 1,
            .fallback = "1",
            FOR_HMC,
            .help = "the gauge action's tadpole factor; 1 is tree level"},
    [SEA_MASSES] = {.name = "sea-masses",
                    MASSES,
                    BY_MASS,
                    .placeholder = "M[,M...]",
                    .required = true,
                    .help = "the sea quarks' bare masses"},
    [FLAVOURS] = {.name = "flavours",
                  .type = OPTION_INTEGER,
                  BY_MASS,
                  .placeholder = "N[,N...]",
                  .min = 1,
                  .max = LATTASK_MAX_SEA_FLAVOURS,
                  .required = true,
                  .help = "how many quarks have each mass, as in 2,1,1"},
    [NAIK_EPSILON] = {.name = "naik-epsilon",
                      .type = OPTION_REAL,
                      BY_MASS,
                      .placeholder = "E[,E...]",
                      .min = -10,
                      .max = 10,
                      .fallback = "0",
                      .help = "the correction to the Naik term, for all masses or for each"},
    [TIME_BOUNDARY] = {TIME_BOUNDARY_OPTION, FOR_QUARKS},
};

const struct option_group app_chain_action_options = {"The action", physics};

enum {
    LENGTH,
    STEPS,
    ACCEPTANCE,
    INTEGRATOR,
    GAUGE_STEPS,
    REGULATORS,
    SOLVE_TOLERANCE,
    FORCE_TOLERANCE,
    MAX_ITERATIONS,
    FIT_ERROR,
    FORCE_FIT_ERROR,
    FORCE_FILTER,
    METHOD_COUNT
};

static const struct option_spec method[METHOD_COUNT + 1] = {
    [LENGTH] = {.name = "trajectory-length",
                .type = OPTION_REAL,
                .placeholder = "TAU",
                .min = 1e-3,
                .max = 100,
                .fallback = "1",
                FOR_HMC,
                .help = "in MILC's units"},
    [STEPS] = {.name = "steps",
               .type = OPTION_INTEGER,
               .placeholder = "N",
               .min = 1,
               .max = LATTASK_MAX_STEPS,
               FOR_HMC,
               .help = "in each trajectory, if not tuned in thermalization"},
    [ACCEPTANCE] = {.name = "acceptance",
                    .type = OPTION_REAL,
                    .placeholder = "A",
                    .min = 0.1,
                    .max = 0.999,
                    .fallback = "0.8",
                    FOR_HMC,
                    .help = "what the tuning of the steps aims at"},
    [INTEGRATOR] = {.name = "integrator",
                    .type = OPTION_CHOICE,
                    .choices = scheme_names,
                    FOR_HMC,
                    .help = "the scheme of a step, if not omelyan for hisq and force-gradient for symanzik"},
    [GAUGE_STEPS] = {.name = "gauge-steps",
                     .type = OPTION_INTEGER,
                     .placeholder = "N",
                     .min = 1,
                     .max = 100,
                     .fallback = "1",
                     FOR_QUARKS,
                     .help = "of the gauge action, between two of the quarks' kicks"},
    [REGULATORS] = {.name = "regulator-masses",
                    MASSES,
                    .placeholder = "M[,M...]|none",
                    .separator = ',',
                    .fewest = 1,
                    .most = LATTASK_MAX_REGULATORS,
                    .may_be_none = true,
                    FOR_QUARKS,
                    .help = "that precondition lighter quarks, if not chosen from the sea masses"},
    [SOLVE_TOLERANCE] = {.name = "tolerance",
                         TOLERANCE,
                         .fallback = "1e-7",
                         .help = "on the solves' relative residuals, in the heat bath and the energy"},
    [FORCE_TOLERANCE] = {.name = "force-tolerance",
                         TOLERANCE,
                         .fallback = "1e-5",
                         .help = "the same in the force"},
    [MAX_ITERATIONS] = {.name = "max-iterations",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 1,
                        .max = 1e9,
                        .fallback = "20000",
                        FOR_QUARKS,
                        .help = "of a solve; one that needs more stops the chain"},
    [FIT_ERROR] = {.name = "fit-error",
                   TOLERANCE,
                   .fallback = "1e-10",
                   .help = "the rational functions' largest relative error, in the heat bath and the energy"},
    [FORCE_FIT_ERROR] = {.name = "force-fit-error",
                         TOLERANCE,
                         .fallback = "1e-5",
                         .help = "the same in the force"},
    [FORCE_FILTER] = {.name = "force-filter",
                      .type = OPTION_REAL,
                      .placeholder = "D",
                      .min = 0,
                      .max = 1,
                      .fallback = "5e-5",
                      FOR_QUARKS,
                      .help = "damps the force of links that smearing leaves nearly singular"},
};

const struct option_group app_hmc_options = {"Hybrid Monte Carlo, whose defaults suit most", method};

static bool check_quarks(struct job *job)
{
    const int masses = app_job_setting(job, &physics[SEA_MASSES])->count,
              flavours = app_job_setting(job, &physics[FLAVOURS])->count,
              epsilons = app_job_setting(job, &physics[NAIK_EPSILON])->count;
    if (flavours != masses)
        return MISUSE_OF(&job->failure, &physics[FLAVOURS],
                         " has %d value%s and --sea-masses has %d: give one per mass", flavours,
                         flavours == 1 ? "" : "s", masses);
    long long total = 0;
    for (int i = 0; i < flavours; i++)
        total += app_job_setting(job, &physics[FLAVOURS])->integers[i];
    if (total > LATTASK_MAX_SEA_FLAVOURS)
        return MISUSE_OF(&job->failure, &physics[FLAVOURS], " adds up to %lld, and the most is %d", total,
                         LATTASK_MAX_SEA_FLAVOURS);
    if (epsilons != 1 && epsilons != masses)
        return MISUSE_OF(&job->failure, &physics[NAIK_EPSILON],
                         " has %d values and --sea-masses has %d: give one, or one per mass", epsilons,
                         masses);
    const struct setting *const regulators = app_job_setting(job, &method[REGULATORS]);
    for (int i = 1; i < regulators->count; i++)
        if (regulators->reals[i] <= regulators->reals[i - 1])
            return MISUSE_OF(&job->failure, &method[REGULATORS], " must ascend");
    return true;
}

bool app_dynamics_check(struct job *job, int thermalization)
{
    const int action = app_job_integer(job, &physics[ACTION]);
    const bool is_tuned = !app_job_given(job, &method[STEPS]);
    if (action == WILSON)
        return true;
    if (!is_tuned && app_job_given(job, &method[ACCEPTANCE]))
        return MISUSE_OF(&job->failure, &method[ACCEPTANCE], " tunes the steps, and so excludes --steps");
    if (!app_job_reunitarizes(job))
        return MISUSE(&job->failure, "--no-reunitarize applies only with --action wilson");
    if (is_tuned && thermalization == 0)
        app_progress_warn(job->progress, "--thermalization 0",
                          "the steps cannot be tuned, and are a guess; --steps sets them");
    return action != HISQ || check_quarks(job);
}

static void take_quarks(const struct job *job, struct dynamics *dynamics)
{
    const struct setting *const masses = app_job_setting(job, &physics[SEA_MASSES]);
    const struct setting *const epsilons = app_job_setting(job, &physics[NAIK_EPSILON]);
    const struct setting *const regulators = app_job_setting(job, &method[REGULATORS]);
    dynamics->count = masses->count;
    app_job_integers(job, &physics[FLAVOURS], dynamics->flavours);
    for (int i = 0; i < masses->count; i++) {
        dynamics->masses[i] = masses->reals[i];
        dynamics->naik_epsilons[i] = epsilons->reals[i % epsilons->count];
    }
    for (int i = 0; i < regulators->count; i++)
        dynamics->regulators[i] = regulators->reals[i];

    lattask_rhmc_options *const rhmc = &dynamics->rhmc;
    *rhmc = (lattask_rhmc_options)LATTASK_RHMC_OPTIONS;
    rhmc->time_boundary = (lattask_boundary)app_job_integer(job, &physics[TIME_BOUNDARY]);
    rhmc->max_iterations = app_job_integer(job, &method[MAX_ITERATIONS]);
    rhmc->tolerance = app_job_real(job, &method[SOLVE_TOLERANCE]);
    rhmc->force_tolerance = app_job_real(job, &method[FORCE_TOLERANCE]);
    rhmc->fit_error = app_job_real(job, &method[FIT_ERROR]);
    rhmc->force_fit_error = app_job_real(job, &method[FORCE_FIT_ERROR]);
    rhmc->filter = app_job_real(job, &method[FORCE_FILTER]);
    rhmc->regulator_count = regulators->given ? regulators->count : -1;
    rhmc->regulators = dynamics->regulators;
    dynamics->plan.rhmc = rhmc;
    dynamics->plan.pseudofermions = dynamics->pseudofermions;
}

struct dynamics *app_dynamics_of(const struct job *job, const lattask_chain_options *chain)
{
    const int action = app_job_integer(job, &physics[ACTION]);
    if (action == WILSON)
        return NULL;
    struct dynamics *const dynamics = app_new(1, sizeof *dynamics);
    dynamics->beta = chain->beta;
    dynamics->u0 = app_job_real(job, &physics[U0]);
    dynamics->plan = (lattask_dynamics)LATTASK_DYNAMICS;
    dynamics->plan.scheme = action == HISQ ? LATTASK_OMELYAN : LATTASK_FORCE_GRADIENT;
    if (app_job_given(job, &method[INTEGRATOR]))
        dynamics->plan.scheme = (lattask_scheme)app_job_integer(job, &method[INTEGRATOR]);
    dynamics->plan.gauge_steps = app_job_integer(job, &method[GAUGE_STEPS]);
    dynamics->hmc = (lattask_hmc_options)LATTASK_HMC_OPTIONS;
    dynamics->hmc.seed = chain->seed;
    dynamics->hmc.thermalization = chain->thermalization;
    dynamics->hmc.length = app_job_real(job, &method[LENGTH]);
    dynamics->hmc.steps = app_job_integer(job, &method[STEPS]);
    dynamics->hmc.acceptance = app_job_real(job, &method[ACCEPTANCE]);
    if (action == HISQ)
        take_quarks(job, dynamics);
    return dynamics;
}

static void describe_quarks(const struct dynamics *dynamics, json_t *settings)
{
    const lattask_rhmc_options *const rhmc = &dynamics->rhmc;
    app_parameter_set(settings, &physics[SEA_MASSES], app_json_reals(dynamics->masses, dynamics->count));
    app_parameter_set(settings, &physics[FLAVOURS], app_json_integers(dynamics->flavours, dynamics->count));
    app_parameter_set(settings, &physics[NAIK_EPSILON],
                      app_json_reals(dynamics->naik_epsilons, dynamics->count));
    app_parameter_set(settings, &physics[TIME_BOUNDARY],
                      json_string(app_boundary_names[rhmc->time_boundary]));
    app_parameter_set(settings, &method[GAUGE_STEPS], json_integer(dynamics->plan.gauge_steps));
    app_parameter_set(settings, &method[REGULATORS],
                      rhmc->regulator_count < 0 ? app_describe_regulators(dynamics)
                                                : app_json_reals(rhmc->regulators, rhmc->regulator_count));
    app_parameter_set(settings, &method[SOLVE_TOLERANCE], json_real(rhmc->tolerance));
    app_parameter_set(settings, &method[FORCE_TOLERANCE], json_real(rhmc->force_tolerance));
    app_parameter_set(settings, &method[FIT_ERROR], json_real(rhmc->fit_error));
    app_parameter_set(settings, &method[FORCE_FIT_ERROR], json_real(rhmc->force_fit_error));
    app_parameter_set(settings, &method[FORCE_FILTER], json_real(rhmc->filter));
}

json_t *app_dynamics_settings(const struct dynamics *dynamics)
{
    const lattask_hmc_options *const hmc = &dynamics->hmc;
    json_t *const settings = json_object();
    app_parameter_set(settings, &physics[ACTION],
                      json_string(action_names[dynamics->count > 0 ? HISQ : SYMANZIK]));
    app_parameter_set(settings, &physics[U0], json_real(dynamics->u0));
    if (dynamics->count > 0)
        describe_quarks(dynamics, settings);
    app_parameter_set(settings, &method[LENGTH], json_real(hmc->length));
    app_parameter_set(settings, &method[INTEGRATOR], json_string(scheme_names[dynamics->plan.scheme]));
    app_parameter_set(settings, &method[STEPS], hmc->steps > 0 ? json_integer(hmc->steps) : json_null());
    app_parameter_set(settings, &method[ACCEPTANCE],
                      hmc->steps > 0 ? json_null() : json_real(hmc->acceptance));
    return settings;
}
