/* `lattask smear`: steps of one smearing method, with the observables along the way. */
#include "command/command.h"
#include "field.h"
#include "files.h"
#include "smoothing.h"
#include "steps/step_kind.h"

#include <stdio.h>
#include <string.h>

enum { METHOD, STEPS, DIMS, RHO, EPSILON, ALPHA, PROJECT, OPTION_COUNT };
enum { HYP_LEVELS = 3 };
enum {
    EXPONENTIATED = 1 << LATTASK_STOUT | 1 << LATTASK_OVERIMPROVED,
    PROJECTED = 1 << LATTASK_APE | 1 << LATTASK_HYP
};

static const char *const method_names[] = {[LATTASK_STOUT] = "stout",
                                           [LATTASK_OVERIMPROVED] = "overimproved",
                                           [LATTASK_APE] = "ape",
                                           [LATTASK_HYP] = "hyp",
                                           NULL};
static const char *const projection_names[] = {
    [LATTASK_POLAR] = "polar", [LATTASK_MAX_TRACE] = "maxtrace", NULL};

static const char *const dims_names[] = {"3", "4", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [METHOD] = {.name = "method",
                .type = OPTION_CHOICE,
                .choices = method_names,
                .required = true,
                .help = "how to smear"},
    [STEPS] = {.name = "steps",
               .type = OPTION_INTEGER,
               .placeholder = "N",
               .min = 0,
               .max = MAX_STEPS,
               .required = true,
               .help = "how often"},
    [DIMS] = {.name = "dims",
              .key = "smeared_dims",
              .type = OPTION_INTEGER,
              .choices = dims_names,
              .fallback = "4",
              .help = "3 neither changes nor uses the time links"},
    [RHO] = {.name = "rho",
             .type = OPTION_REAL,
             .placeholder = "R",
             .min = 0,
             .max = 1,
             .depends_on = &options[METHOD],
             .only_for = EXPONENTIATED,
             .help = "the staples' weight, if not 0.1 for stout and 0.06 for overimproved"},
    [EPSILON] = {.name = "epsilon",
                 .type = OPTION_REAL,
                 .placeholder = "E",
                 .min = -10,
                 .max = 10,
                 .fallback = "-0.25",
                 .depends_on = &options[METHOD],
                 .only_for = 1U << LATTASK_OVERIMPROVED,
                 .help = "1 is the Wilson action, and 0 Symanzik's"},
    [ALPHA] = {.name = "alpha",
               .type = OPTION_REAL,
               .placeholder = "A[,A2[,A3]]",
               .separator = ',',
               .fewest = 1,
               .most = HYP_LEVELS,
               .min = 0,
               .max = 1,
               .depends_on = &options[METHOD],
               .only_for = PROJECTED,
               .help = "the staples' share, if not 0.5 for ape and 0.75,0.6,0.3 for hyp (0.6,0.3 in 3D)"},
    [PROJECT] = {.name = "project",
                 .type = OPTION_CHOICE,
                 .choices = projection_names,
                 .fallback = "polar",
                 .depends_on = &options[METHOD],
                 .only_for = PROJECTED,
                 .help = "the way back to SU(3)"},
};

static const struct option_group smear_options = {"Smearing", options};

static int alpha_count(const lattask_smear_options *smearing)
{
    return smearing->method == LATTASK_HYP ? smearing->dims - 1 : 1;
}

/* HYP in three dimensions lacks the outermost level. */
static int first_used_alpha(const lattask_smear_options *smearing)
{
    return smearing->method == LATTASK_HYP ? HYP_LEVELS - alpha_count(smearing) : 0;
}

static bool choose_alphas(struct job *job, lattask_smear_options *smearing)
{
    static const char *const counts[] = {
        [1] = "one number for ape", [2] = "two numbers for hyp with --dims 3", [3] = "three numbers for hyp"};
    const struct setting *const alpha = app_job_setting(job, &options[ALPHA]);
    const bool has_all_levels = smearing->method == LATTASK_HYP && alpha->count == HYP_LEVELS;
    if (alpha->given && !has_all_levels && alpha->count != alpha_count(smearing))
        return MISUSE_OF(&job->failure, &options[ALPHA], " takes %s, not '%s'", counts[alpha_count(smearing)],
                         alpha->text);
    if (alpha->given) /* a level that is not used keeps its default, and so stays out of the key */
        memcpy(smearing->alpha + first_used_alpha(smearing),
               alpha->reals + alpha->count - alpha_count(smearing),
               (size_t)alpha_count(smearing) * sizeof *alpha->reals);
    return true;
}

static bool choose_smearing(struct job *job, lattask_smear_options *smearing)
{
    const lattask_smearing method = (lattask_smearing)app_job_integer(job, &options[METHOD]);
    *smearing = (lattask_smear_options)LATTASK_SMEAR_OPTIONS(method);
    smearing->dims = app_job_integer(job, &options[DIMS]);
    smearing->epsilon = app_job_real(job, &options[EPSILON]);
    smearing->projection = (lattask_projection)app_job_integer(job, &options[PROJECT]);
    if (app_job_given(job, &options[RHO]))
        smearing->rho = app_job_real(job, &options[RHO]);
    return choose_alphas(job, smearing);
}

static json_t *describe(const lattask_smear_options *smearing)
{
    json_t *const report =
        json_pack("{s:s, s:i}", "method", method_names[smearing->method], "smeared_dims", smearing->dims);
    if (1U << smearing->method & EXPONENTIATED)
        json_object_set_new(report, "rho", json_real(smearing->rho));
    else
        json_object_update_new(report, json_pack("{s:o, s:s}", "alpha",
                                                 app_json_reals(smearing->alpha + first_used_alpha(smearing),
                                                                alpha_count(smearing)),
                                                 "project", projection_names[smearing->projection]));
    if (smearing->method == LATTASK_OVERIMPROVED)
        json_object_set_new(report, "epsilon", json_real(smearing->epsilon));
    return report;
}

static void complete_smear(struct job *job, json_t *parameters)
{
    lattask_smear_options smearing;
    choose_smearing(job, &smearing);
    json_object_update_new(parameters, describe(&smearing));
    app_history_complete_recipe(job, parameters);
}

static bool check_smear(struct job *job)
{
    static const char *const advice[] = {[LATTASK_STOUT] = "lower --rho",
                                         [LATTASK_OVERIMPROVED] =
                                             "lower --rho, or bring --epsilon nearer to 1",
                                         [LATTASK_APE] = "lower --alpha",
                                         [LATTASK_HYP] = "lower --alpha"};
    lattask_smear_options smearing;
    double growth = 0;
    if (!choose_smearing(job, &smearing) || !app_job_try(job, lattask_smear_growth(&smearing, &growth)))
        return false;
    if (app_job_setting(job, &options[ALPHA])->count > alpha_count(&smearing))
        app_progress_warn(job->progress, job->operands[0],
                          "the first of three alphas is not used: hyp with --dims 3 has two levels");
    app_warn_of_growth(job, growth, advice[smearing.method]);
    return app_history_check(job);
}

static bool make_smeared(const struct making *making)
{
    const lattask_smear_options *const smearing = &making->key->options.smearing;
    const int steps = app_smoothing_length(making);
    struct smoothing smoothing;
    bool going = app_smoothing_open(&smoothing, making, false);
    for (int step = 0; going && step <= steps; step++)
        going = app_job_try(making->job, lattask_smear(smoothing.smoother, smearing, step > 0)) &&
                app_smoothing_reach(&smoothing, &(lattask_flow_point){step, .is_last = step == steps});
    return app_smoothing_close(&smoothing, describe(smearing));
}

static bool estimate_smeared(const struct making *making, lattask_cost *cost)
{
    const struct product_key *const key = making->key;
    bool fine = app_job_try(making->job,
                            lattask_smear_cost(making->job->lattice, key->precision, &key->options.smearing,
                                               app_smoothing_length(making), cost)) &&
                app_smoothing_estimate(making, cost);
    for (int i = 0; fine && i < making->watcher_count; i++)
        fine =
            app_history_estimate(making->watchers[i].job, key->precision, making->watchers[i].length, cost);
    return fine;
}

struct product_key app_smeared_field(lattask_smear_options smearing, lattask_precision precision, int steps)
{
    static const struct product_type type = {"smear", make_smeared, estimate_smeared, .free = app_free_field};
    return (struct product_key){&type, FIELD, precision, .options.smearing = smearing, .length = steps};
}

static struct product_key declare_smeared(struct job *job)
{
    lattask_smear_options smearing;
    choose_smearing(job, &smearing);
    return app_smeared_field(smearing, app_smoothing_precision(job), app_job_integer(job, &options[STEPS]));
}

static bool check_outputs(struct job *job)
{
    return app_history_check_outputs(job, app_job_integer(job, &options[STEPS]));
}

static const struct step_kind smear_step = {
    .declare_output = declare_smeared,
    .check_outputs = check_outputs,
    .complete_recipe = complete_smear,
};

static void print_smear(const json_t *report)
{
    app_print_lattice(report);
    app_print_label("smearing");
    printf("%s in %lld dimensions", app_member_text(report, "method"),
           app_member_integer(report, "smeared_dims"));
    if (json_object_get(report, "rho"))
        printf(", rho %g", app_member_real(report, "rho"));
    if (json_object_get(report, "epsilon"))
        printf(", epsilon %g", app_member_real(report, "epsilon"));
    const json_t *const alpha = json_object_get(report, "alpha");
    for (size_t i = 0; i < json_array_size(alpha); i++)
        printf("%s%g", i == 0 ? ", alpha " : ",", app_real_at(alpha, i));
    if (alpha)
        printf(", %s projection", app_member_text(report, "project"));
    putchar('\n');
    app_print_history(report);
}

const struct command app_smear_command = {
    .name = "smear",
    .summary = "smear a gauge field, and follow its action and topological charge",
    .description =
        "Applies stout, over-improved stout, APE or HYP smearing, and prints the plaquettes, the energy\n"
        "density and the topological charge along the way. Unstable parameters get a warning.\n",
    .example = "gauge.0000.ildg --method overimproved --steps 50 --every 10 --five-loop",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&smear_options, &app_smoothing_options, &app_history_options, &app_probe_options,
               &app_reading_options, &app_writing_options},
    .check = check_smear,
    .print_table = print_smear,
    .step = &smear_step,
};
