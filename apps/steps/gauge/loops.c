/* `lattask loops`: planar Wilson loops, and the loops of improved actions. */
#include "base/memory.h"
#include "command/command.h"
#include "field.h"
#include "files.h"
#include "smoothing.h"
#include "steps/step_kind.h"

#include <stdio.h>
#include <stdlib.h>

enum { R_MAX, T_MAX, STOUT_STEPS, STOUT_RHO, OPTION_COUNT };
enum { SMEARED = FIELD + 1 }; /* among the inputs, where there is smearing */

#define LENGTH_OPTION .type = OPTION_INTEGER, .min = 1, .max = LATTASK_MAX_EXTENT, .required = true

static const struct option_spec options[OPTION_COUNT + 1] = {
    [R_MAX] = {.name = "r-max",
               .placeholder = "R",
               LENGTH_OPTION,
               .help = "the widest loop, along x, y and z"},
    [T_MAX] = {.name = "t-max", .placeholder = "T", LENGTH_OPTION, .help = "the longest, in time"},
    [STOUT_STEPS] = {.name = "stout-steps",
                     .type = OPTION_INTEGER,
                     .placeholder = "N",
                     .min = 0,
                     .max = 10000,
                     .fallback = "0",
                     .help = "of 3D stout on the spatial links, which lets the ground state show sooner"},
    [STOUT_RHO] = {.name = "stout-rho",
                   .type = OPTION_REAL,
                   .placeholder = "R",
                   .min = 0,
                   .max = 1,
                   .fallback = "0.1",
                   .needs = &options[STOUT_STEPS],
                   .help = "the staples' weight in that"},
};

static const struct option_group loop_options = {"Loops", options};

static lattask_smear_options smearing_of(const struct job *job)
{
    lattask_smear_options smearing = LATTASK_SMEAR_OPTIONS(LATTASK_STOUT);
    smearing.dims = 3;
    smearing.rho = app_job_real(job, &options[STOUT_RHO]);
    return smearing;
}

static bool smears(const struct job *job)
{
    return app_job_integer(job, &options[STOUT_STEPS]) > 0;
}

static bool check_loops(struct job *job)
{
    const lattask_smear_options smearing = smearing_of(job);
    double growth = 0;
    if (!app_job_try(job, lattask_smear_growth(&smearing, &growth)))
        return false;
    app_warn_of_growth(job, smears(job) ? growth : 0, "lower --stout-rho");
    return true;
}

static bool check_lengths(struct job *job, const int dims[4])
{
    for (int mu = 0; mu < 4; mu++) {
        const struct option_spec *const length = &options[mu < 3 ? R_MAX : T_MAX];
        if (app_job_integer(job, length) > dims[mu])
            return MISUSE_OF(&job->failure, length,
                             ": a loop of %d is longer than the lattice, which has %d sites along %c",
                             app_job_integer(job, length), dims[mu], "xyzt"[mu]);
    }
    return true;
}

static void declare_inputs(struct job *job, struct declaration *declaration)
{
    if (smears(job))
        declaration->inputs[declaration->count++] =
            app_smeared_field(smearing_of(job), LATTASK_DOUBLE, app_job_integer(job, &options[STOUT_STEPS]));
}

static void describe_smearing(struct job *job, json_t *members)
{
    app_parameter_set(members, &options[STOUT_STEPS],
                      json_integer(app_job_integer(job, &options[STOUT_STEPS])));
    app_parameter_set(members, &options[STOUT_RHO], smears(job) ? json_real(smearing_of(job).rho) : NULL);
}

static json_t *describe(struct job *job, const double *planar, const double of_action[3])
{
    const int r_max = app_job_integer(job, &options[R_MAX]), t_max = app_job_integer(job, &options[T_MAX]);
    json_t *const report = json_pack("{s:o, s:i, s:i}", "dims",
                                     app_json_integers(lattask_lattice_dims(job->lattice), 4), "r_max", r_max,
                                     "t_max", t_max),
                  *const rows = json_array();
    for (ptrdiff_t r = 0; r < r_max; r++)
        json_array_append_new(rows, app_json_reals(planar + r * t_max, t_max));
    describe_smearing(job, report);
    json_object_update_new(report, json_pack("{s:o, s:o, s:o, s:o}", "plaquette", app_json_real(of_action[0]),
                                             "rectangle", app_json_real(of_action[1]), "parallelogram",
                                             app_json_real(of_action[2]), "wilson_loops", rows));
    return report;
}

static json_t *run_loops(struct job *job, struct inputs *inputs)
{
    const int r_max = app_job_integer(job, &options[R_MAX]), t_max = app_job_integer(job, &options[T_MAX]);
    double of_action[3];
    app_progress_say(job->progress, "measuring loops");
    if (!app_job_try(job, lattask_action_loops(inputs->each[FIELD].product->value, of_action)))
        return NULL;
    lattask_field *const gauge = app_input_get(job, &inputs->each[smears(job) ? SMEARED : FIELD]);
    double *const planar = app_new((size_t)r_max * (size_t)t_max, sizeof *planar);
    json_t *const report = gauge && app_job_try(job, lattask_wilson_loops(gauge, r_max, t_max, planar))
                               ? describe(job, planar, of_action)
                               : NULL;
    free(planar);
    return report;
}

static bool estimate_loops(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    lattask_cost smearing;
    if (!check_lengths(job, lattask_lattice_dims(job->lattice)) ||
        !app_input_estimate(job, &inputs->each[smears(job) ? SMEARED : FIELD], &smearing) ||
        !app_job_try(job, lattask_loops_cost(job->lattice, app_job_integer(job, &options[R_MAX]),
                                             app_job_integer(job, &options[T_MAX]), cost)))
        return false;
    *cost = app_cost_with_input(smearing, *cost);
    return true;
}

static const struct step_kind loops_step = {
    .run = run_loops,
    .estimate = estimate_loops,
    .declare_inputs = declare_inputs,
    .check_inputs = check_lengths,
    .complete_recipe = describe_smearing,
};

static void print_loops(const json_t *report)
{
    static const char *const of_action[] = {"plaquette", "rectangle", "parallelogram"};
    app_print_lattice(report);
    for (size_t i = 0; i < sizeof of_action / sizeof *of_action; i++) {
        app_print_label(of_action[i]);
        printf("%.12f\n", app_member_real(report, of_action[i]));
    }
    if (json_object_get(report, "stout_rho")) {
        app_print_label("spatial links below");
        printf("%lld steps of stout, rho %g\n", app_member_integer(report, "stout_steps"),
               app_member_real(report, "stout_rho"));
    }
    const json_t *const rows = json_object_get(report, "wilson_loops");
    printf("\n%4s%5s  %s\n", "r", "t", " W(r, t)");
    for (size_t r = 0; r < json_array_size(rows); r++)
        for (size_t t = 0; t < json_array_size(json_array_get(rows, r)); t++)
            printf("%4zu%5zu  % .12e\n", r + 1, t + 1, app_real_at(json_array_get(rows, r), t));
}

const struct command app_loops_command = {
    .name = "loops",
    .summary = "measure Wilson loops, from which the static potential follows",
    .description =
        "Measures the planar loops of r spatial by t temporal steps, as the mean over all sites and over x, "
        "y\n"
        "and z. It also gives the plaquette, rectangle and parallelogram, always of the unsmeared field.\n",
    .example = "gauge.0000.ildg --r-max 4 --t-max 4 --stout-steps 20",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&loop_options, &app_reading_options},
    .check = check_loops,
    .print_table = print_loops,
    .step = &loops_step,
};
