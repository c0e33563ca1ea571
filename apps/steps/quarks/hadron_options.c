#include "hadron_options.h"

#include <math.h>
#include <string.h>

enum {
    ACTION,
    KAPPA,
    CSW,
    SOLVER,
    MOMENTA,
    SOURCE_WIDTH,
    SINK_WIDTH,
    GAUSSIAN_STEPS,
    STOUT_STEPS,
    STOUT_RHO,
    OPTION_COUNT
};
enum { WILSON, CLOVER };

static const char *const action_names[] = {[WILSON] = "wilson", [CLOVER] = "clover", NULL};

#define WIDTH_OPTION .type = OPTION_REAL, .placeholder = "W", .min = 0, .max = 100, .fallback = "0"

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = action_names},
    [KAPPA] = {KAPPA_OPTION},
    [CSW] = {CSW_OPTION, .depends_on = &options[ACTION], .only_for = 1U << CLOVER},
    [SOLVER] = {SOLVER_OPTION},
    [MOMENTA] = {.name = "momenta",
                 .type = OPTION_INTEGER,
                 .placeholder = "X,Y,Z[:X,Y,Z...]",
                 .separator = ',',
                 .fewest = 3,
                 .most = MAX_NUMBERS,
                 .tuple = 3,
                 .tuple_separator = ':',
                 .min = -LATTASK_MAX_EXTENT,
                 .max = LATTASK_MAX_EXTENT,
                 .fallback = "0,0,0",
                 .help = "in units of 2 pi over the extents"},
    [SOURCE_WIDTH] = {.name = "source-width",
                      WIDTH_OPTION,
                      .help = "of Gaussian smearing at the source; 0 is a point"},
    [SINK_WIDTH] = {.name = "sink-width", WIDTH_OPTION, .help = "the same at the sink"},
    [GAUSSIAN_STEPS] = {.name = "gaussian-steps",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 1,
                        .max = LATTASK_MAX_GAUSSIAN_STEPS,
                        .help = "of each of those, if not twice its width squared"},
    [STOUT_STEPS] = {.name = "stout-steps",
                     .type = OPTION_INTEGER,
                     .placeholder = "N",
                     .min = 0,
                     .max = 10000,
                     .fallback = "10",
                     .help = "of 3D stout on the links that those use"},
    [STOUT_RHO] = {.name = "stout-rho",
                   .type = OPTION_REAL,
                   .placeholder = "R",
                   .min = 0,
                   .max = 1,
                   .fallback = "0.1",
                   .help = "the staples' weight in that"},
};

const struct option_group app_hadron_options = {"Quarks and hadrons", options};

static bool plan_momenta(struct job *job, struct hadron_plan *plan)
{
    const int count = app_setting(&job->settings, &options[MOMENTA])->count;
    app_job_integers(job, &options[MOMENTA], plan->momenta);
    plan->hadrons.momenta = plan->momenta;
    plan->hadrons.momentum_count = count / 3;
    for (const int *p = plan->momenta; p < plan->momenta + count; p += 3)
        for (const int *earlier = plan->momenta; earlier < p; earlier += 3)
            if (memcmp(earlier, p, 3 * sizeof *p) == 0)
                return MISUSE_OF(&job->failure, &options[MOMENTA], ": %d,%d,%d is given twice", p[0], p[1],
                                 p[2]);
    return true;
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
    return hadrons->steps == 0 || hadrons->steps >= 1.5 * width * width ||
           MISUSE_OF(&job->failure, &options[GAUSSIAN_STEPS],
                     ": a width of %g needs %.0f at least, or short waves grow", width,
                     ceil(1.5 * width * width));
}

bool app_hadron_plan(struct job *job, struct hadron_plan *plan)
{
    static const struct wilson_entries wilson = {&options[KAPPA], &options[CSW], &options[SOLVER]};
    *plan = (struct hadron_plan){.hadrons = LATTASK_HADRON_OPTIONS,
                                 .links = LATTASK_SMEAR_OPTIONS(LATTASK_STOUT)};
    return app_quark_plan(job, &wilson, &plan->quarks) && plan_momenta(job, plan) && plan_smearing(job, plan);
}

static int gaussian_steps(const struct hadron_plan *plan, double width)
{
    return width > 0 && plan->hadrons.steps > 0 ? plan->hadrons.steps : (int)ceil(2 * width * width);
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
    app_parameter_set(parameters, app_link_reals_option, json_integer(plan.quarks.wilson.link_reals));
    describe_smearing(&plan, parameters);
    app_multigrid_complete_recipe(job, &plan.quarks, parameters);
}

json_t *app_hadron_describe(const struct job *job, const struct hadron_plan *plan)
{
    json_t *const report =
        json_pack("{s:o, s:s}", "dims", app_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                  action_names[app_job_integer(job, &options[ACTION])]);
    app_quark_describe(&plan->quarks, report);
    describe_smearing(plan, report);
    return report;
}
