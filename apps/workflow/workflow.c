/* Reads a workflow's steps, and puts them in order. */
#include "workflow.h"

#include "clashes.h"
#include "cli/memory.h"
#include "configurations.h"
#include "handover.h"
#include "step.h"
#include "variations.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LATTICE_KEY "lattice"

struct reader {
    struct document document;
    struct workflow *workflow;
    struct job *job;
    struct member sources[MAX_WORKFLOW_STEPS]; /* each step's `from`, if any */
    struct member modes[MAX_WORKFLOW_STEPS];   /* and its `eigenvectors` */
};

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
    return (struct subject){json_string_value(json_array_get(workflow->configurations, configuration)),
                            json_string_value(json_array_get(workflow->names, configuration)),
                            UINT32_MAX - (uint32_t)configuration};
}

step_set app_all_steps(const struct workflow *workflow)
{
    return UINT64_MAX >> (MAX_WORKFLOW_STEPS - workflow->step_count);
}

json_t *app_step_names(const struct workflow *workflow, step_set steps)
{
    json_t *const names = json_array();
    for (int i = 0; i < workflow->step_count; i++)
        if (steps & app_only(i))
            json_array_append_new(names, json_string(workflow->steps[i].name));
    return names;
}

int app_step_named(const struct workflow *workflow, const char *name)
{
    for (int i = 0; i < workflow->step_count; i++)
        if (workflow->steps[i].name && strcmp(workflow->steps[i].name, name) == 0)
            return i;
    return NO_STEP;
}

static bool read_name(struct reader *reader, struct step *step, const struct member *member)
{
    struct document *const document = &reader->document;
    const char *const name = app_document_text(document, member->value, "the step's name");
    if (!name)
        return false;
    bool fits = name[0] != '.' && strlen(name) <= MAX_NAME;
    for (const char *c = name; *c; c++)
        fits = fits && *c != '/' && !iscntrl((unsigned char)*c);
    if (!fits)
        return REFUSE(
            document, member->line,
            "a step's name becomes a file's: it has at most %d bytes, no / and no control character, and "
            "does not start with a dot",
            MAX_NAME);
    const int other = app_step_named(reader->workflow, name);
    if (other != NO_STEP)
        return REFUSE(document, member->line, "the step on line %d is already named '%s'",
                      reader->workflow->steps[other].line, name);
    step->name = app_format("%s", name);
    return true;
}

static const char *list_kinds(char phrase[PHRASE_SIZE])
{
    phrase[0] = '\0';
    for (const struct command *const *command = app_commands; *command; command++) {
        const size_t used = strlen(phrase);
        if ((*command)->step)
            snprintf(phrase + used, PHRASE_SIZE - used, "%s%s", used ? ", " : "", (*command)->name);
    }
    return phrase;
}

static bool read_command(struct reader *reader, struct step *step, const struct member *member)
{
    struct document *const document = &reader->document;
    const struct command *const command = app_command_named(member->key);
    char kinds[PHRASE_SIZE];
    if (!command || !command->step)
        return REFUSE(document, member->line,
                      "unknown key '%s': a step has name, from, eigenvectors, and one of %s", member->key,
                      list_kinds(kinds));
    if (step->command)
        return REFUSE(document, member->line, "a step has one command, and this one has %s and %s",
                      step->command->name, command->name);
    step->command = command;
    return app_step_read_options(step, document, member->value);
}

static bool read_step(struct reader *reader, yaml_node_t *node)
{
    struct document *const document = &reader->document;
    const int number = reader->workflow->step_count++;
    struct step *const step = &reader->workflow->steps[number];
    *step = (struct step){
        .line = app_line_of(node), .from = NO_STEP, .modes_from = NO_STEP, .options = json_object()};
    struct members members;
    bool fine = app_document_members(document, node, "a step", &members);
    for (const struct member *member = members.each; fine && member < members.each + members.count;
         member++) {
        if (strcmp(member->key, "name") == 0)
            fine = read_name(reader, step, member);
        else if (strcmp(member->key, "from") == 0)
            reader->sources[number] = *member;
        else if (strcmp(member->key, MODES_KEY) == 0)
            reader->modes[number] = *member;
        else
            fine = read_command(reader, step, member);
    }
    char kinds[PHRASE_SIZE];
    return fine && (step->name || REFUSE(document, step->line, "the step has no name")) &&
           (step->command || REFUSE(document, step->line, "the step '%s' has no command: give it one of %s",
                                    step->name, list_kinds(kinds)));
}

static bool find_source(struct reader *reader, int number)
{
    struct document *const document = &reader->document;
    const struct member *const member = &reader->sources[number];
    struct step *const steps = reader->workflow->steps;
    if (!member->key || app_says_null(member->value))
        return true;
    const char *const name = app_document_text(document, member->value, "from");
    if (!name)
        return false;
    const int from = steps[number].from = app_step_named(reader->workflow, name);
    if (from == NO_STEP)
        return REFUSE(document, member->line, "from: there is no step named '%s'", name);
    for (int above = from; above != NO_STEP; above = steps[above].from)
        if (above == number)
            return REFUSE(document, member->line, "from: a cycle leads from '%s' back to '%s'", name,
                          steps[number].name);
    return steps[from].command->step->declare_output ||
           REFUSE(document, member->line, "from: '%s' is a step of %s, which leaves no field", name,
                  steps[from].command->name);
}

static bool may_come_next(const struct step *step, int after, step_set placed)
{
    return step->from == after && (step->modes_from == NO_STEP || placed & app_only(step->modes_from));
}

/* Depth first, so that a field is kept no longer than it must be. */
static void put_in_order(struct workflow *workflow)
{
    step_set placed = 0;
    for (int count = 0, at = NO_STEP; count < workflow->step_count;) {
        int next = 0;
        while (next < workflow->step_count &&
               (placed & app_only(next) || !may_come_next(&workflow->steps[next], at, placed)))
            next++;
        if (next == workflow->step_count) {
            at = workflow->steps[at].from;
        } else {
            at = workflow->order[count++] = next;
            placed |= app_only(next);
        }
    }
}

/* The extents are the configurations', so those that one step gives hold for all that read them. */
static bool share_lattice(struct reader *reader)
{
    struct workflow *const workflow = reader->workflow;
    struct step *const first = workflow->steps, *const end = first + workflow->step_count;
    for (const struct step *step = first; step < end; step++) {
        json_t *const own = json_object_get(step->options, LATTICE_KEY);
        const char *const text = app_member_text(own, "text");
        const char *const known = app_member_text(workflow->lattice, "text");
        if (text && known && strcmp(text, known) != 0)
            return REFUSE(&reader->document, app_step_line_of(step, LATTICE_KEY),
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

static bool read_steps(struct reader *reader, const struct member *member)
{
    struct document *const document = &reader->document;
    struct workflow *const workflow = reader->workflow;
    const size_t count = app_item_count(member->value);
    if (member->value->type != YAML_SEQUENCE_NODE || count == 0)
        return REFUSE(document, member->line,
                      "steps must be a list of one or more, each starting with `- name:`");
    if (count > MAX_WORKFLOW_STEPS)
        return REFUSE(document, member->line, "a workflow has at most %d steps", MAX_WORKFLOW_STEPS);
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++)
        fine = read_step(reader, app_document_item(document, member->value, i));
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = find_source(reader, i);
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = app_handover_read(workflow, &workflow->steps[i], document, &reader->modes[i]);
    fine = fine && share_lattice(reader);
    if (fine)
        put_in_order(workflow);
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = app_step_check(workflow, &workflow->steps[workflow->order[i]], reader->job);
    return fine;
}

static bool read_root(struct reader *reader)
{
    struct document *const document = &reader->document;
    const struct member *configurations = NULL, *steps = NULL, *lattice = NULL;
    struct members members;
    if (!app_document_members(document, document->root, "a workflow", &members))
        return false;
    for (const struct member *member = members.each; member < members.each + members.count; member++) {
        if (strcmp(member->key, "configurations") == 0)
            configurations = member;
        else if (strcmp(member->key, "steps") == 0)
            steps = member;
        else if (strcmp(member->key, LATTICE_KEY) == 0)
            lattice = member;
        else
            return REFUSE(document, member->line,
                          "unknown key '%s': a workflow has configurations and steps, and may have lattice",
                          member->key);
    }
    if (lattice)
        reader->workflow->lattice = app_read_reading_option(document, lattice);
    if (lattice && !reader->workflow->lattice)
        return false;
    if (!configurations || !steps)
        return REFUSE(document, app_line_of(document->root), "the workflow has no %s",
                      steps ? "configurations" : "steps");
    return read_steps(reader, steps) && app_find_configurations(reader->workflow, document, configurations) &&
           app_check_variations(reader->workflow, document, reader->job->progress) &&
           app_check_clashes(reader->workflow, document, reader->job);
}

bool app_workflow_read(struct workflow *workflow, const char *path, struct destinations destinations,
                       struct job *job)
{
    *workflow = (struct workflow){path,
                                  destinations,
                                  json_array(),
                                  json_array(),
                                  .patterns = json_array(),
                                  .fingerprints = json_object()};
    struct reader reader = {.workflow = workflow, .job = job};
    const bool done = app_document_load(&reader.document, path, &job->failure) && read_root(&reader);
    app_document_free(&reader.document);
    return done;
}

void app_workflow_free(struct workflow *workflow)
{
    for (struct step *step = workflow->steps; step < workflow->steps + workflow->step_count; step++) {
        free(step->name);
        json_decref(step->options);
        json_decref(step->recipe);
        json_decref(step->product_recipe);
        json_decref(step->warnings);
    }
    json_decref(workflow->lattice);
    json_decref(workflow->names);
    json_decref(workflow->configurations);
    json_decref(workflow->patterns);
    json_decref(workflow->fingerprints);
}
