/* `lattask eigen`: the lowest eigenvalues of staggered quarks' -D^2 on the even sites, and their vectors. */
#include "command/command.h"
#include "eigenpairs.h"
#include "files.h"
#include "options.h"
#include "steps/gauge/files.h"
#include "steps/quarks/operators.h"
#include "steps/quarks/solves.h"
#include "steps/step_kind.h"

#include <math.h>
#include <stdio.h>

static void judge(struct job *job, const struct eigen_plan *plan, const lattask_eigen_info *found)
{
    const double rounding = 1e-13;
    double worst = 0;
    for (int i = 0; i < found->count; i++)
        worst = fmax(worst, found->residuals[i]);
    if (found->converged < found->count)
        app_failure_set(&job->failure, STATUS_FAILED,
                        "%s: only %d of %d eigenpairs converged: the largest residual is %.2e, with "
                        "--tolerance %g and --max-restarts %d%s",
                        job->operands[0], found->converged, found->count, worst, found->tolerance,
                        plan->solver.max_restarts,
                        worst < rounding ? "; double precision reaches no further" : "");
}

static json_t *describe(const struct job *job, const struct eigen_plan *plan, const lattask_eigen_info *found)
{
    json_t *const report = app_eigen_describe(job, plan);
    json_object_update_new(report, json_pack("{s:o, s:o, s:o, s:b, s:i, s:I, s:o, s:o*}", "tolerance",
                                             app_json_real(found->tolerance), "eigenvalues",
                                             app_json_reals(found->values, found->count), "residuals",
                                             app_json_reals(found->residuals, found->count), "converged",
                                             found->converged == found->count, "converged_count",
                                             found->converged, "products", (json_int_t)found->products,
                                             "upper_bound", app_json_real(found->largest), "file",
                                             plan->output ? app_json_text(plan->output) : NULL));
    return report;
}

/* The gauge field goes as soon as the links are submitted, so that the eigensolver has its memory. Pairs that
 * have not converged are saved too: they still deflate, and their file has their residuals. */
static json_t *run_eigen(struct job *job, struct inputs *inputs)
{
    struct eigen_plan plan;
    app_eigen_plan(job, &plan);
    double planes[2] = {0};
    if ((plan.output &&
         !app_job_measure(job, lattask_plaquette, inputs->each[FIELD].product->value, planes, 2)) ||
        !app_input_get(job, &inputs->each[MODES_LINKS]))
        return NULL;
    app_input_drop(&inputs->each[FIELD]);
    const lattask_eigenpairs *const pairs = app_input_get(job, &inputs->each[MODES_PAIRS]);
    app_input_drop(&inputs->each[MODES_LINKS]);
    const struct eigen_origin origin = {&plan.links, inputs->configuration, (planes[0] + planes[1]) / 2};
    if (!pairs || (plan.output && !app_eigenpairs_save(job, pairs, plan.output, origin)))
        return NULL;
    judge(job, &plan, lattask_eigenpairs_describe(pairs));
    return describe(job, &plan, lattask_eigenpairs_describe(pairs));
}

static bool estimate_eigen(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    lattask_cost finding, work = {0};
    *cost = (lattask_cost){0};
    if (!app_input_estimate(job, &inputs->each[MODES_PAIRS], &finding))
        return false;
    app_add_cost_of_pairs(&inputs->each[MODES_LINKS], finding, &work);
    return app_estimate_turn(job, &inputs->each[MODES_LINKS], inputs->each[FIELD].freed_bytes, work, cost);
}

static bool check_eigen(struct job *job)
{
    struct eigen_plan plan;
    return app_eigen_plan(job, &plan);
}

static bool check_output(struct job *job)
{
    struct eigen_plan plan;
    app_eigen_plan(job, &plan);
    return !plan.output || app_job_check_output(job, plan.output, COSTLY_FILE);
}

static const struct step_kind eigen_step = {
    .run = run_eigen,
    .estimate = estimate_eigen,
    .declare_inputs = app_declare_modes,
    .gives = 1U << WARE_MODES,
    .check_outputs = check_output,
    .complete_recipe = app_eigen_complete_recipe,
};

static void print_eigen(const json_t *report)
{
    app_print_action(report);
    app_print_label("converged");
    printf("%s%lld of %lld, to %.3g in %s precision, after %lld products\n",
           app_member_flag(report, "converged") ? "" : "ONLY ", app_member_integer(report, "converged_count"),
           app_member_integer(report, "count"), app_member_real(report, "tolerance"),
           app_member_text(report, "precision"), app_member_integer(report, "products"));
    if (json_object_get(report, "file")) {
        app_print_label("written");
        puts(app_member_text(report, "file"));
    }

    const json_t *const values = json_object_get(report, "eigenvalues");
    const json_t *const residuals = json_object_get(report, "residuals");
    printf("\n%4s  %-19s  %s\n", "n", " eigenvalue of -D^2", "residual");
    for (size_t i = 0; i < json_array_size(values); i++)
        printf("%4zu  % .12e  %.2e\n", i, app_real_at(values, i), app_real_at(residuals, i));
}

const struct command app_eigen_command = {
    .name = "eigen",
    .summary = "find the lowest eigenvalues and eigenvectors of staggered quarks",
    .description =
        "Finds the lowest eigenvalues of -D^2 on the even sites, each as often as its multiplicity. The "
        "saved\n"
        "vectors speed up light quarks of any mass, by 'lattask pion --eigenvectors'. Where some do not\n"
        "converge, all are still printed and saved, and the exit status is 1.\n",
    .example = "gauge.0000.ildg --action hisq --count 32 --output modes.scidac",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_eigen_options, &app_reading_options},
    .check = check_eigen,
    .print_table = print_eigen,
    .step = &eigen_step,
};
