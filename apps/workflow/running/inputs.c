#include "inputs.h"

#include "workflow/reading/step.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool app_inputs_check(const struct configuration *configuration, const struct step *step,
                      struct failure *failure)
{
    const struct campaign *const campaign = configuration->campaign;
    if (!step->command->step->check_inputs)
        return true;
    struct step_job *const job =
        app_step_job_new(&campaign->workflow, step, app_subject_of(configuration), campaign->job);
    const bool fine = step->command->step->check_inputs(&job->job, configuration->dims);
    if (!fine)
        *failure = job->job.failure;
    app_step_job_free(job);
    return fine;
}

static off_t size_of_inputs(const struct configuration *configuration, const struct step *step)
{
    off_t size = 0;
    for (const struct option_group *const *group = step->command->groups; *group; group++) {
        for (const struct option_spec *option = (*group)->options; option->name; option++) {
            if (!option->is_input || !app_step_given(step, option))
                continue;
            char *const path = app_step_text(&configuration->campaign->workflow, step, option,
                                             app_subject_of(configuration));
            struct stat status;
            size += stat(path, &status) == 0 ? status.st_size : 0;
            free(path);
        }
    }
    return size;
}

struct subject app_inputs_largest(const struct campaign *campaign, const struct step *step, const int dims[4])
{
    struct subject largest = ANY_CONFIGURATION;
    off_t most = 0;
    for (const struct configuration *each = campaign->configurations;
         step->command->step->check_inputs && each < campaign->configurations + campaign->count; each++) {
        const off_t size = memcmp(each->dims, dims, sizeof each->dims) == 0 ? size_of_inputs(each, step) : 0;
        if (size > most && app_inputs_check(each, step, &(struct failure){0})) {
            largest = app_subject_of(each);
            most = size;
        }
    }
    return largest;
}
