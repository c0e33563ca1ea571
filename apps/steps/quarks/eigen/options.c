#include "options.h"

#include "eigenpairs.h"
#include "steps/quarks/link_options.h"

enum {
    ACTION,
    COUNT,
    U0,
    NAIK_EPSILON,
    TIME_BOUNDARY,
    TWIST,
    LINK_REALS,
    TOLERANCE,
    PRECISION,
    MAX_RESTARTS,
    OUTPUT,
    OPTION_COUNT
};

/* Rounding to single precision leaves residuals a little below this, since -D^2 reaches about 22. */
static const double least_single_tolerance = 5e-6;

static const char *const precision_names[] = {[LATTASK_DOUBLE] = "double", [LATTASK_SINGLE] = "single", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = app_staggered_action_names},
    [COUNT] = {.name = "count", MODE_COUNT_OPTION, .required = true, .help = "of eigenpairs"},
    [U0] = {U0_OPTION(&options[ACTION])},
    [NAIK_EPSILON] = {NAIK_EPSILON_OPTION(&options[ACTION]), .placeholder = "E",
                      .help = "the correction to the Naik term"},
    [TIME_BOUNDARY] = {TIME_BOUNDARY_OPTION},
    [TWIST] = {TWIST_OPTION, .placeholder = "X,Y,Z", .most = 3,
               .help = "of the boundaries in space, in units of pi"},
    [LINK_REALS] = {LINK_REALS_OPTION},
    [TOLERANCE] = {.name = "tolerance",
                   .type = OPTION_REAL,
                   .placeholder = "T",
                   .min = 0,
                   .max = 1,
                   .open_range = true,
                   .help = "on |A v - lambda v|, if not what suits the precision"},
    [PRECISION] = {.name = "precision",
                   .type = OPTION_CHOICE,
                   .choices = precision_names,
                   .fallback = "single",
                   .help = "of the vectors; a tolerance below 5e-6 makes double the default"},
    [MAX_RESTARTS] = {.name = "max-restarts",
                      .type = OPTION_INTEGER,
                      .placeholder = "N",
                      .min = 1,
                      .max = 1e6,
                      .fallback = "100",
                      .help = "after which the eigensolver gives up"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "FILE",
                .output = OUTPUT_FILE,
                .spares_field = true,
                .help = "save the eigenpairs as a SciDAC file"},
};

const struct option_group app_eigen_options = {"Eigenpairs", options};

static bool plan_solver(struct job *job, lattask_eigen_options *solver)
{
    solver->precision = (lattask_precision)app_job_integer(job, &options[PRECISION]);
    solver->max_restarts = app_job_integer(job, &options[MAX_RESTARTS]);
    if (!app_job_given(job, &options[TOLERANCE]))
        return true;
    solver->tolerance = app_job_real(job, &options[TOLERANCE]);
    if (solver->tolerance >= least_single_tolerance || solver->precision == LATTASK_DOUBLE)
        return true;
    solver->precision = LATTASK_DOUBLE;
    return !app_job_given(job, &options[PRECISION]) ||
           MISUSE_OF(&job->failure, &options[TOLERANCE],
                     " %g: single precision reaches no further than %g; --precision double does",
                     solver->tolerance, least_single_tolerance);
}

bool app_eigen_plan(struct job *job, struct eigen_plan *plan)
{
    static const struct link_entries entries = {&options[ACTION], &options[U0], &options[TIME_BOUNDARY],
                                                &options[LINK_REALS], &options[TWIST]};
    *plan = (struct eigen_plan){.count = app_job_integer(job, &options[COUNT]),
                                .solver = LATTASK_EIGEN_OPTIONS,
                                .output = app_job_text(job, &options[OUTPUT])};
    if (!app_link_plan(job, &entries, &plan->links))
        return false;
    plan->links.naik_epsilon = app_job_real(job, &options[NAIK_EPSILON]);
    app_link_twist(job, &options[TWIST], 0, plan->links.twist);
    return plan_solver(job, &plan->solver);
}

void app_eigen_complete_recipe(struct job *job, json_t *parameters)
{
    struct eigen_plan plan;
    app_eigen_plan(job, &plan);
    app_parameter_set(parameters, &options[LINK_REALS], json_integer(plan.links.link_reals));
    app_parameter_set(parameters, &options[PRECISION], json_string(precision_names[plan.solver.precision]));
}

json_t *app_eigen_describe(const struct job *job, const struct eigen_plan *plan)
{
    const lattask_staggered_options *const links = &plan->links;
    return json_pack("{s:o, s:s, s:o*, s:o*, s:i, s:s, s:o*, s:i, s:s}", "dims",
                     app_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                     app_staggered_action_names[links->action], "u0",
                     links->action == LATTASK_ASQTAD ? json_real(links->u0) : NULL, "naik_epsilon",
                     links->action == LATTASK_HISQ ? json_real(links->naik_epsilon) : NULL, "link_reals",
                     links->link_reals, "time_boundary", app_boundary_names[links->time_boundary], "twist",
                     app_json_twist(links->twist), "count", plan->count, "precision",
                     precision_names[plan->solver.precision]);
}
