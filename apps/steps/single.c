#include "single.h"

#include "cli/memory.h"
#include "cli/paths.h"
#include "gauge/files.h"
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

/* An estimate may be a fifth too high, and a closer case is left to the library's own counts. */
static bool check_memory(const struct plan *plan, struct job *job)
{
    lattask_cost *const costs = app_new((size_t)plan->item_count, sizeof *costs);
    const bool estimated = app_plan_estimate(plan, &job, costs);
    double kept = 0, needed = 0;
    for (int i = 0; i < plan->item_count; i++) {
        needed = fmax(needed, kept + costs[i].bytes);
        kept += costs[i].kept_bytes;
    }
    free(costs);
    const lattask_runtime_info *const info = lattask_runtime_describe(job->runtime);
    return estimated &&
           (0.8 * needed <= (double)info->most_bytes ||
            FAIL(&job->failure,
                 "out of %s memory: the job needs about %.3g GB for its fields, and %.3g GB are usable",
                 info->gpus > 0 ? "GPU and host" : "host", 1e-9 * needed, 1e-9 * (double)info->most_bytes));
}

static json_t *work_through(const struct plan *plan, struct job *job)
{
    struct product *const products = app_new((size_t)plan->product_count, sizeof *products);
    struct work work = {plan, 0, app_file_name(job->operands[0]), products, app_only(0), job, &job};
    json_t *report = NULL;
    while (work.item < plan->item_count && app_work_do(&work, &report))
        work.item++;
    for (int item = plan->item_count - 1; item >= 0; item--)
        app_work_release(plan, item, products);
    free(products);
    return report;
}

json_t *app_run_single_step(const struct command *command, struct job *job)
{
    const struct step_kind *const kind = command->step;
    struct plan plan = {0};
    warn_of_endings(command, job);
    app_plan_add_step(&plan, 0, kind, job, NO_STEP);
    app_plan_complete(&plan);
    const bool ready = (!kind->check_outputs || kind->check_outputs(job)) && start_on_file(kind, job) &&
                       check_memory(&plan, job);
    json_t *const report = ready ? work_through(&plan, job) : NULL;
    app_plan_free(&plan);
    return report;
}
