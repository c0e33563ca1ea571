#include "variations.h"

#include "base/memory.h"
#include "step.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct variation {
    const struct workflow *workflow;
    struct document *document;
    const struct step *step;
    const struct option_spec *option;
    int line;
};

/* The steps of a scan have one line, and so one warning between them. */
struct warner {
    struct progress *progress;
    int last_line;
};

static void warn_of_one_seed(struct variation of, struct warner *warner)
{
    static const char warning[] =
        "every configuration gets the same noise; `seed: $configuration` gives each its own";
    char key[PHRASE_SIZE];
    const json_t *const seed =
        json_object_get(json_object_get(of.step->recipe, "parameters"), app_option_key(of.option, key));
    if (json_array_size(of.workflow->configurations) < 2 || !json_is_integer(seed))
        return;
    char *const place = app_format("%s:%d", of.workflow->path, of.line);
    if (of.line != warner->last_line)
        app_progress_warn(warner->progress, place, "%s", warning);
    warner->last_line = of.line;
    json_array_append_new(of.step->warnings, json_string(warning));
    free(place);
}

/* The same noise on several configurations would not average out. `seeds` has the path that gets each. */
static bool check_seed(struct variation of, const char *path, const char *text, json_t *seeds)
{
    struct setting setting = {.option = of.option};
    struct failure failure = {0};
    if (!app_setting_assign(&setting, text, &failure))
        return REFUSE(of.document, of.line, "%s: '%s' is no good for %s: %s", of.option->name,
                      app_step_given(of.step, of.option), path, failure.message);
    if (of.option->may_repeat)
        return true;
    char seed[PHRASE_SIZE];
    snprintf(seed, sizeof seed, "%" PRId64, setting.integers[0]);
    const char *const other = app_member_text(seeds, seed);
    if (other)
        return REFUSE(of.document, of.line,
                      "%s: %s and %s would both get %s; `seed: $configuration` gives each its own",
                      of.option->name, other, path, seed);
    json_object_set_new(seeds, seed, json_string_nocheck(path));
    return true;
}

static bool check_values(struct variation of)
{
    json_t *const seeds = json_object();
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(of.workflow->configurations); i++) {
        const struct subject subject = app_workflow_subject(of.workflow, i);
        char *const text = app_step_text(of.workflow, of.step, of.option, subject);
        fine = text ? !of.option->may_vary || check_seed(of, subject.path, text, seeds)
                    : REFUSE(of.document, of.line,
                             "%s needs $number, and the name of %s has no digits; $configuration needs none",
                             of.option->name, subject.path);
        free(text);
    }
    json_decref(seeds);
    return fine;
}

static bool check_option(struct variation of, struct warner *warner)
{
    const char *const given = app_step_given(of.step, of.option);
    if (given && strchr(given, '$'))
        return check_values(of);
    if (of.option->may_vary && !of.option->may_repeat)
        warn_of_one_seed(of, warner);
    return true;
}

bool app_check_variations(const struct workflow *workflow, struct document *document,
                          struct progress *progress)
{
    struct warner warner = {progress, 0};
    bool fine = true;
    for (const struct step *step = workflow->steps; step < workflow->steps + workflow->step_count; step++)
        for (const struct option_group *const *group = step->command->groups; *group; group++)
            for (const struct option_spec *option = (*group)->options; fine && option->name; option++)
                fine = !app_option_may_vary(option) ||
                       check_option((struct variation){workflow, document, step, option,
                                                       app_step_line_of(step, option->name)},
                                    &warner);
    return fine;
}
