#include "single.h"

#include "base/memory.h"
#include "base/paths.h"
#include "gauge/field.h"
#include "gauge/files.h"
#include "steps/quarks/eigen/eigenpairs.h"
#include "work.h"

#include <math.h>
#include <stdlib.h>

static void warn_of_endings(const struct command *command, const struct job *job)
{
    for (const struct option_group *const *group = command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (option->output == OUTPUT_FILE && app_job_given(job, option))
                app_job_warn_of_ending(job, app_job_text(job, option));
    if (command->step->output_suffix)
        app_job_warn_of_ending(job, job->operands[1]);
}

static bool start_on_file(const struct step_kind *kind, struct job *job)
{
    lattask_gauge_file *file = NULL;
    if (!app_job_open(job, job->operands[0], &file))
        return false;
    const int *const dims = lattask_gauge_file_describe(file)->dims;
    const bool started = (!kind->check_inputs || kind->check_inputs(job, dims)) && app_job_start(job, dims);
    lattask_gauge_file_close(file);
    return started;
}

static struct job *only_job(void *job, int step)
{
    (void)step;
    return job;
}

/* An estimate may be a fifth too high, and a closer case is left to the library's own counts. */
static bool check_memory(const struct plan *plan, struct job *job, double *bytes)
{
    lattask_cost *const costs = app_new((size_t)plan->item_count, sizeof *costs);
    const bool estimated = app_plan_estimate(plan, (struct job_lender){only_job, .context = job}, costs);
    double kept = 0, needed = 0;
    for (int i = 0; i < plan->item_count; i++) {
        needed = fmax(needed, kept + costs[i].bytes);
        kept += costs[i].kept_bytes;
    }
    free(costs);
    *bytes = needed;
    const lattask_runtime_info *const info = lattask_runtime_describe(job->runtime);
    return estimated &&
           (0.8 * needed <= (double)info->most_bytes ||
            FAIL(&job->failure,
                 "out of %s memory: the job needs about %.3g GB for its fields, and %.3g GB are usable",
                 info->gpus > 0 ? "GPU and host" : "host", 1e-9 * needed, 1e-9 * (double)info->most_bytes));
}

/* Begins with that item, and frees none of the products. */
static json_t *work_through(const struct plan *plan, struct job *job, int first, struct product *products)
{
    struct work work = {plan, first, app_file_name(job->operands[0]), products, NULL, job, &job};
    json_t *report = NULL;
    while (work.item < plan->item_count && app_work_do(&work, &report))
        work.item++;
    return report;
}

static void free_all(struct plan *plan, struct product *products)
{
    for (int i = plan->product_count - 1; i >= 0; i--)
        app_product_free(&plan->products[i].key, &products[i]);
    free(products);
    app_plan_free(plan);
}

static struct plan plan_of(struct job *job)
{
    struct plan plan = app_plan_new(1, SHARE_ALL);
    warn_of_endings(job->command, job);
    app_plan_add_step(&plan, 0, job->command->step, job, NO_STEP);
    app_plan_complete(&plan);
    return plan;
}

json_t *app_run_single_step(struct job *job)
{
    const struct step_kind *const kind = job->command->step;
    struct plan plan = plan_of(job);
    struct product *const products = app_new((size_t)plan.product_count, sizeof *products);
    double bytes = 0;
    const bool ready = (!kind->check_outputs || kind->check_outputs(job)) && start_on_file(kind, job) &&
                       check_memory(&plan, job, &bytes) &&
                       (!kind->is_all_to_all || app_job_cut_for_all_to_all(job, bytes, &job->lattice));
    json_t *const report = ready ? work_through(&plan, job, 0, products) : NULL;
    free_all(&plan, products);
    return report;
}

/* The host becomes one more user, so that the product is made, and neither changed nor freed. */
static int keep_for_host(struct plan *plan, int product)
{
    if (product != NO_PRODUCT) {
        plan->products[product].user_count++;
        app_list_add(&plan->products[product].serves, 0);
    }
    return product;
}

static void *hand_over(struct product *products, int product)
{
    void *const value = product != NO_PRODUCT ? products[product].value : NULL;
    if (value)
        products[product].value = NULL;
    return value;
}

json_t *app_run_step_on_field(struct job *job)
{
    const struct step_kind *const kind = job->command->step;
    struct host *const host = job->host;
    struct plan plan = plan_of(job);
    struct product *const products = app_new((size_t)plan.product_count, sizeof *products);
    const struct planned_step *const step = plan.steps;
    const int field = keep_for_host(&plan, step->inputs[FIELD]), output = keep_for_host(&plan, step->output);
    const int modes =
        keep_for_host(&plan, kind->gives & 1U << WARE_MODES ? step->inputs[MODES_PAIRS] : NO_PRODUCT);
    lattask_field *widened = NULL;
    const bool ready = (!kind->check_outputs || kind->check_outputs(job)) &&
                       (!kind->check_inputs || kind->check_inputs(job, lattask_lattice_dims(job->lattice))) &&
                       check_memory(&plan, job, &(double){0}) &&
                       (lattask_field_describe(host->gauge)->precision == LATTASK_DOUBLE ||
                        app_copy_field(job, host->gauge, LATTASK_DOUBLE, &widened));
    products[field].value = widened ? widened : host->gauge;
    json_t *const report = ready ? work_through(&plan, job, plan.products[field].item + 1, products) : NULL;
    products[field].value = widened;
    host->gauge_left = hand_over(products, output);
    host->modes_left = hand_over(products, modes);
    free_all(&plan, products);
    return report;
}
