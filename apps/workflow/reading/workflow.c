/* Reads a workflow's keys, and has each part checked. */
#include "workflow.h"

#include "base/memory.h"
#include "clashes.h"
#include "code.h"
#include "configurations.h"
#include "step.h"
#include "steps.h"
#include "variations.h"

#include <stdlib.h>
#include <string.h>

char *app_workflow_resolve(const struct workflow *workflow, const char *path)
{
    const char *const home = getenv("HOME");
    if (home && strncmp(path, "~/", 2) == 0)
        return app_format("%s%s", home, path + 1);
    const int folder = path[0] == '/' ? 0 : (int)(app_file_name(workflow->path) - workflow->path);
    return app_format("%.*s%s", folder, workflow->path, path);
}

struct subject app_workflow_subject(const struct workflow *workflow, size_t configuration)
{
    return (struct subject){app_text_at(workflow->configurations, configuration),
                            app_text_at(workflow->names, configuration),
                            UINT32_MAX - (uint32_t)configuration};
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

json_t *app_step_names(const struct workflow *workflow, struct step_list steps)
{
    int *const sorted = app_new((size_t)steps.count, sizeof *sorted);
    for (int i = 0; i < steps.count; i++)
        sorted[i] = steps.each[i];
    qsort(sorted, (size_t)steps.count, sizeof *sorted, compare_numbers);
    json_t *const names = json_array();
    for (int i = 0; i < steps.count; i++)
        json_array_append_new(names, json_string(workflow->steps[sorted[i]].name));
    free(sorted);
    return names;
}

int app_step_named(const struct workflow *workflow, const char *name)
{
    const json_t *const number = json_object_get(workflow->numbers, name);
    return number ? (int)json_integer_value(number) : NO_STEP;
}

/* The extents are the configurations', so those that one step gives hold for all that read them. */
static bool share_lattice(struct workflow *workflow, struct document *document)
{
    struct step *const first = workflow->steps, *const end = first + workflow->step_count;
    for (const struct step *step = first; step < end; step++) {
        json_t *const own = json_object_get(step->options, LATTICE_KEY);
        const char *const text = app_member_text(own, "text");
        const char *const known = app_member_text(workflow->lattice, "text");
        if (text && known && strcmp(text, known) != 0)
            return REFUSE(document, app_step_line_of(step, LATTICE_KEY),
                          "lattice holds for all configurations, and is %s on line %lld", known,
                          app_member_integer(workflow->lattice, "line"));
        if (text && !known) {
            json_decref(workflow->lattice);
            workflow->lattice = json_incref(own);
        }
    }
    for (struct step *step = first; workflow->lattice && step < end; step++)
        if (step->from == NO_STEP)
            json_object_set(step->options, LATTICE_KEY, workflow->lattice);
    return true;
}

static bool check_steps(struct workflow *workflow, struct job *job)
{
    bool fine = true;
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = app_step_check(workflow, &workflow->steps[workflow->order.each[i]], job);
    return fine;
}

static bool read_root(struct workflow *workflow, struct document *document, bool may_load_code,
                      struct job *job)
{
    struct members members;
    if (!app_document_members(document, document->root, "a workflow", &members))
        return false;
    const struct member *const configurations = app_member_named(&members, "configurations");
    const struct member *const steps = app_member_named(&members, "steps");
    const struct member *const lattice = app_member_named(&members, LATTICE_KEY);
    const struct member *const code = app_member_named(&members, "load");
    for (const struct member *member = members.each; member < members.each + members.count; member++)
        if (member != configurations && member != steps && member != lattice && member != code)
            return REFUSE(
                document, member->line,
                "unknown key '%s': a workflow has configurations and steps, and may have lattice and load%s",
                member->key,
                strcmp(member->key, app_generate_command.name) == 0 ? "; indent it under `configurations:`"
                                                                    : "");
    if (lattice)
        workflow->lattice = app_read_reading_option(document, lattice);
    if (lattice && !workflow->lattice)
        return false;
    if (!configurations || !steps)
        return REFUSE(document, app_line_of(document->root), "the workflow has no %s",
                      steps ? "configurations" : "steps");
    return app_load_code(workflow, document, code, may_load_code, job->host) &&
           app_read_steps(workflow, document, steps) && share_lattice(workflow, document) &&
           check_steps(workflow, job) && app_find_configurations(workflow, document, configurations, job) &&
           app_check_variations(workflow, document, job->progress) &&
           app_check_clashes(workflow, document, job);
}

bool app_workflow_read(struct workflow *workflow, struct origin origin, struct destinations destinations,
                       struct job *job)
{
    *workflow = (struct workflow){origin.path,
                                  destinations,
                                  job->terms ? job->terms->scratch : NULL,
                                  json_array(),
                                  json_array(),
                                  .patterns = json_array(),
                                  .fingerprints = json_object(),
                                  .numbers = json_object()};
    struct document document;
    const bool done =
        app_document_load(&document, origin.path, job->host ? job->host->workflow : NULL, &job->failure) &&
        read_root(workflow, &document, origin.may_load_code, job);
    app_document_free(&document);
    return done;
}

void app_workflow_free(struct workflow *workflow)
{
    for (int i = 0; i < workflow->step_count; i++)
        app_step_clear(&workflow->steps[i]);
    free(workflow->steps);
    for (size_t i = 0; i < workflow->chain_count; i++)
        app_step_clear(&workflow->chains[i].step);
    free(workflow->chains);
    free(workflow->order.each);
    app_own_kinds_free(&workflow->kinds);
    json_decref(workflow->numbers);
    json_decref(workflow->lattice);
    json_decref(workflow->names);
    json_decref(workflow->configurations);
    json_decref(workflow->patterns);
    json_decref(workflow->fingerprints);
}
