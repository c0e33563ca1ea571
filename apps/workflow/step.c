#include "step.h"

#include "cli/memory.h"
#include "handover.h"
#include "placeholders.h"
#include "recipe.h"
#include "steps/gauge/files.h"
#include "warnings.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool app_option_is_path(const struct option_spec *option)
{
    return option->is_input || option->output != NO_OUTPUT;
}

bool app_option_may_vary(const struct option_spec *option)
{
    return option->may_vary || app_option_is_path(option);
}

static bool read_flag(struct document *document, const struct member *member,
                      const struct option_spec *option, bool *is_changed)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    const char *const text = app_document_text(document, member->value, member->key);
    for (size_t i = 0; text && i < sizeof words / sizeof *words; i++) {
        *is_changed = i % 2 != app_flag_default(option);
        if (strcasecmp(text, words[i]) == 0)
            return true;
    }
    return text && REFUSE(document, member->line, "%s is true or false, not '%s'", member->key, text);
}

/* YAML's writers spell 10000 as 1e4 or 10000.0 too. */
static const char *as_whole_number(const char *text, char digits[PHRASE_SIZE])
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (*end || text[strspn(text, "0123456789+.eE")] || !strpbrk(text, ".eE") || value != floor(value) ||
        value > 0x1p53)
        return text;
    snprintf(digits, PHRASE_SIZE, "%.0f", value);
    return digits;
}

/* Appends to `text`, after the separator unless that is 0. */
static bool read_item(struct document *document, const struct member *member,
                      const struct option_spec *option, const yaml_node_t *node, char separator,
                      char text[PATH_MAX])
{
    const char *item = app_document_text(document, node, member->key);
    if (!item)
        return false;
    char digits[PHRASE_SIZE];
    item = option->type == OPTION_INTEGER ? as_whole_number(item, digits) : item;
    size_t used = strlen(text);
    if (used + strlen(item) + 2 > PATH_MAX)
        return REFUSE(document, member->line, "%s is longer than %d bytes", member->key, PATH_MAX - 2);
    if (separator)
        text[used++] = separator;
    for (; *item; item++)
        if (*item != ' ' || used == 0 ||
            (text[used - 1] != option->separator && text[used - 1] != app_tuple_separator(option)))
            text[used++] = *item;
    text[used] = '\0';
    return true;
}

/* A list, or a list of tuples, becomes what a user would type, as does "1, 2". */
static bool read_value(struct document *document, const struct member *member,
                       const struct option_spec *option, char text[PATH_MAX])
{
    if (!option->separator)
        return read_item(document, member, option, member->value, '\0', text);
    bool fine = true;
    for (size_t i = 0; fine && i < app_item_count(member->value); i++) {
        yaml_node_t *const item = app_document_item(document, member->value, i);
        const bool is_tuple =
            option->tuple > 0 && item->type == YAML_SEQUENCE_NODE && app_item_count(item) > 0;
        for (size_t k = 0; fine && k < (is_tuple ? app_item_count(item) : 1); k++) {
            const char before[] = {'\0', app_tuple_separator(option), option->separator};
            fine = read_item(document, member, option, is_tuple ? app_document_item(document, item, k) : item,
                             before[i + k == 0           ? 0
                                    : is_tuple && k == 0 ? 1
                                                         : 2],
                             text);
        }
    }
    return fine && (*text || REFUSE(document, member->line, "%s is an empty list", member->key));
}

static bool refuse_key(struct document *document, const struct step *step, const struct member *member,
                       const char *name)
{
    if (app_group_has(&app_placement_options, name))
        return REFUSE(document, member->line, "%s is for the whole run: give --%s to 'lattask run'", name,
                      name);
    const struct own_kind *const own = app_own_kind_of(step->command);
    if (own)
        return REFUSE(document, member->line, "unknown key '%s' for %s, which has %s", member->key,
                      step->command->name, own->option_names);
    return REFUSE(document, member->line, "unknown key '%s' for %s; 'lattask %s --help' lists its options",
                  member->key, step->command->name, step->command->name);
}

static bool read_option(struct step *step, struct document *document, const struct member *member,
                        struct settings *settings)
{
    char name[PHRASE_SIZE], text[PATH_MAX] = "";
    snprintf(name, sizeof name, "%s", member->key);
    for (char *c = strchr(name, '_'); c; c = strchr(c, '_'))
        *c = '-';
    const struct setting *const setting = app_setting_named(settings, name);
    if (!setting)
        return refuse_key(document, step, member, name);
    if (json_object_get(step->options, name))
        return REFUSE(document, member->line, "'%s' is already given on line %d", name,
                      app_step_line_of(step, name));
    bool given = !app_says_null(member->value);
    if (given &&
        !(setting->option->type == OPTION_FLAG ? read_flag(document, member, setting->option, &given)
                                               : read_value(document, member, setting->option, text)))
        return false;
    if (app_option_may_vary(setting->option) && app_unknown_placeholder(text))
        return REFUSE(document, member->line,
                      "%s: '%s' is neither $configuration nor $number, nor in the step's scan", name,
                      app_unknown_placeholder(text));
    if (setting->option->varied_by && strchr(text, '$'))
        return REFUSE(document, member->line, "%s is the same on every configuration; to vary it, add %s",
                      name, setting->option->varied_by);
    json_object_set_new(step->options, name,
                        json_pack("{s:s*, s:i}", "text", given ? text : NULL, "line", member->line));
    return true;
}

json_t *app_read_reading_option(struct document *document, const struct member *member)
{
    struct settings settings = {0};
    struct step any = {.command = &app_info_command, .options = json_object()};
    app_settings_add(&settings, &app_reading_options);
    read_option(&any, document, member, &settings);
    json_t *const option = json_incref(json_object_get(any.options, member->key));
    json_decref(any.options);
    return option;
}

bool app_step_read_options(struct step *step, struct document *document, yaml_node_t *mapping)
{
    struct settings settings = {0};
    struct members members;
    app_command_add_settings(step->command, &settings);
    bool fine = app_document_members(document, mapping, "a command's options", &members);
    for (int i = 0; fine && i < members.count; i++)
        fine = read_option(step, document, &members.each[i], &settings);
    return fine;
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
    return path;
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
