#include "step.h"

#include "base/memory.h"
#include "handover.h"
#include "placeholders.h"
#include "recipe.h"
#include "steps/gauge/files.h"
#include "warnings.h"

#include <stdlib.h>

bool app_option_is_path(const struct option_spec *option)
{
    return option->is_input || option->output != NO_OUTPUT;
}

bool app_option_may_vary(const struct option_spec *option)
{
    return option->may_vary || app_option_is_path(option);
}

int app_step_line_of(const struct step *step, const char *option)
{
    const json_t *const given = json_object_get(step->options, option);
    return given ? (int)app_member_integer(given, "line") : step->line;
}

const char *app_step_given(const struct step *step, const struct option_spec *option)
{
    return app_member_text(json_object_get(step->options, option->name), "text");
}

/* Takes the path. Its links and dots are resolved first, so that it cannot lead out of the folder. */
static char *move_below(const char *folder, char *path)
{
    json_t *const known = json_object();
    char *const real = app_real_path(path, known), *const moved = app_format("%s/outputs%s", folder, real);
    json_decref(known);
    free(real);
    free(path);
    return moved;
}

char *app_step_text(const struct workflow *workflow, const struct step *step,
                    const struct option_spec *option, struct subject subject)
{
    const char *const given = app_step_given(step, option);
    if (!given)
        return NULL;
    char *const text = app_option_may_vary(option)
                           ? app_fill_placeholders(given, subject, option->type != OPTION_TEXT)
                           : app_format("%s", given);
    if (!text || !app_option_is_path(option))
        return text;
    char *const path = app_workflow_resolve(workflow, text);
    free(text);
    return workflow->scratch && option->output != NO_OUTPUT ? move_below(workflow->scratch, path) : path;
}

struct step_job *app_step_job_new(const struct workflow *workflow, const struct step *step,
                                  struct subject subject, const struct job *whole)
{
    struct step_job *const made = app_new(1, sizeof *made);
    struct job *const job = &made->job;
    made->step = step;
    job->written = json_array();
    job->solves = json_array();
    made->progress = (struct progress){.warnings = json_array(), .whole = whole->progress};
    job->progress = &made->progress;
    job->command = step->command;
    job->runtime = whole->runtime;
    job->operands[job->operand_count++] = subject.path;
    made->configuration = subject.name;
    job->overwrites = app_job_overwrites(whole);
    app_handover_connect(workflow, step, job);
    app_command_add_settings(step->command, &job->settings);
    for (int i = 0; i < job->settings.count; i++) {
        struct setting *const setting = &job->settings.entries[i];
        const struct option_spec *const option = setting->option;
        if (!app_step_given(step, option))
            continue;
        made->texts[i] = app_step_text(workflow, step, option, subject);
        app_setting_assign(setting, made->texts[i], &job->failure);
    }
    if (step->from != NO_STEP)
        app_job_keep_links_as_stored(job);
    return made;
}

void app_step_job_free(struct step_job *job)
{
    if (!job)
        return;
    for (int i = 0; i <= MAX_SETTINGS; i++)
        free(job->texts[i]);
    json_decref(job->job.written);
    json_decref(job->job.solves);
    json_decref(job->earlier);
    json_decref(job->progress.warnings);
    app_ledger_close(&job->ledger);
    free(job);
}

char *app_step_job_operand(const struct step_job *job, const char *results, const char *configuration)
{
    char *const folder = app_path_within(results, configuration);
    char *const path =
        app_format("%s/%s.%s", folder, job->step->name, job->step->command->step->output_suffix(&job->job));
    free(folder);
    return path;
}

void app_step_job_place(struct step_job *job, const char *results)
{
    app_ledger_open(&job->ledger, results, job->configuration, job->step->name);
    job->job.keeper = &job->ledger.keeper;
    if (job->step->command->step->output_suffix)
        job->job.operands[job->job.operand_count++] = job->texts[MAX_SETTINGS] =
            app_step_job_operand(job, results, job->configuration);
}

void app_step_blame(const struct workflow *workflow, const struct step_job *job, struct failure *failure)
{
    const struct failure *const cause = &job->job.failure;
    app_fail_at(failure, workflow->path, app_step_line_of(job->step, cause->option), "step '%s': %s",
                job->step->name, cause->message);
}

static bool check_reading(const struct workflow *workflow, const struct step *step, struct failure *failure)
{
    for (const struct option_spec *option = app_reading_options.options; option->name; option++)
        if (step->from != NO_STEP && app_step_given(step, option))
            return MISUSE_OF(failure, option,
                             " applies only to a step that reads the configuration, and not to one from '%s'",
                             workflow->steps[step->from].name);
    return true;
}

bool app_step_check(const struct workflow *workflow, struct step *step, struct job *whole)
{
    struct step_job *const trial = app_step_job_new(workflow, step, ANY_CONFIGURATION, whole);
    struct job *const job = &trial->job;
    char *const place = app_format("%s:%d", workflow->path, step->line);
    job->operands[0] = place; /* the subject of warnings */
    const bool fine = job->failure.status == STATUS_DONE &&
                      app_settings_check(&job->settings, &job->failure) &&
                      check_reading(workflow, step, &job->failure) && app_handover_check(job) &&
                      app_command_check(step->command, job);
    if (fine) {
        app_make_recipes(workflow, step, job);
        step->warnings = app_recipe_warnings(step->recipe);
    } else {
        app_step_blame(workflow, trial, &whole->failure);
    }
    free(place);
    app_step_job_free(trial);
    if (fine && step->is_asked_for)
        step->as_giver = (struct giver){step->name, (int)(step - workflow->steps),
                                        &app_step_job_new(workflow, step, ANY_CONFIGURATION, whole)->job,
                                        json_object_get(step->recipe, "parameters")};
    return fine;
}

struct step app_step_at(int line)
{
    struct step step = {.line = line, .from = NO_STEP, .options = json_object()};
    for (int i = 0; i < WARE_COUNT; i++)
        step.givers[i] = NO_STEP;
    return step;
}

void app_step_clear(const struct step *step)
{
    free(step->name);
    free(step->from_mention.name);
    for (int i = 0; i < WARE_COUNT; i++)
        free(step->mentions[i].name);
    app_step_job_free((struct step_job *)step->as_giver.job);
    json_decref(step->options);
    json_decref(step->recipe);
    json_decref(step->product_recipe);
    json_decref(step->warnings);
}
