#include "steps.h"

#include "base/memory.h"
#include "handover.h"
#include "scan.h"
#include "step.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NAME, FROM, SCAN, KEY_COUNT };

static const char *const keys[KEY_COUNT] = {[NAME] = "name", [FROM] = "from", [SCAN] = "scan"};

/* KEY_COUNT for a ware or a command. */
static int number_of_key(const char *key)
{
    int number = 0;
    while (number < KEY_COUNT && strcmp(keys[number], key) != 0)
        number++;
    return number;
}

bool app_is_key_of_step(const char *key)
{
    return number_of_key(key) < KEY_COUNT || app_ware_named(key) < WARE_COUNT;
}

/* For free(); NULL after a failure. A scan's value may be a path or a mixed channel, whose / becomes a colon.
 */
static char *read_step_name(struct document *document, const yaml_node_t *node, const char *what)
{
    const char *const text = app_document_text(document, node, what);
    char *const name = text ? app_format("%s", text) : NULL;
    for (char *c = name; c && document->variable_count > 0 && *c; c++)
        if (*c == '/')
            *c = ':';
    return name;
}

static bool read_name(struct workflow *workflow, struct document *document, struct step *step,
                      const struct member *member)
{
    const char *const name = step->name = read_step_name(document, member->value, "the step's name");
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
    const int other = app_step_named(workflow, name);
    if (other != NO_STEP)
        return REFUSE(document, member->line, "the step on line %d is already named '%s'",
                      workflow->steps[other].line, name);
    json_object_set_new(workflow->numbers, name, json_integer(step - workflow->steps));
    return true;
}

static bool read_mention(struct document *document, const struct member *member, struct mention *mention)
{
    if (app_says_null(member->value))
        return true;
    *mention = (struct mention){read_step_name(document, member->value, member->key), member->line};
    return mention->name != NULL;
}

/* Names for a message, and the one among them that was probably meant. */
struct listing {
    char text[1024];
    struct guess guess;
};

static void list(struct listing *listing, const char *name)
{
    const size_t used = strlen(listing->text);
    snprintf(listing->text + used, sizeof listing->text - used, "%s%s", used ? ", " : "", name);
    app_guess_consider(&listing->guess, name);
}

static struct listing list_kinds(const struct workflow *workflow, struct guess guess)
{
    struct listing kinds = {.guess = guess};
    for (const struct command *const *command = app_commands; *command; command++)
        if ((*command)->step)
            list(&kinds, (*command)->name);
    for (const struct own_kind *kind = workflow->kinds.last; kind; kind = kind->earlier)
        list(&kinds, kind->command.name);
    return kinds;
}

static bool has_option(const struct command *command, const char *key)
{
    struct settings settings = {0};
    app_command_add_settings(command, &settings);
    const struct guess guess = app_settings_guess(&settings, key);
    return guess.name && guess.slips == 0;
}

static bool refuse_key(const struct workflow *workflow, struct document *document, const struct step *step,
                       const struct member *member)
{
    if (step->command && has_option(step->command, member->key))
        return REFUSE(document, member->line, "'%s' is an option of %s: indent it under that", member->key,
                      step->command->name);
    struct listing own = {.guess.typed = member->key};
    for (int i = 0; i < KEY_COUNT; i++)
        list(&own, keys[i]);
    for (int i = 0; i < WARE_COUNT; i++)
        list(&own, app_wares[i].key);
    const struct listing kinds = list_kinds(workflow, own.guess);
    app_fail_at(document->failure, document->path, member->line,
                "unknown key '%s': a step has %s, and one of %s", member->key, own.text, kinds.text);
    app_guess_advise(kinds.guess, "", document->failure);
    return false;
}

/* A user's own kind comes first, so that a command which a later release adds cannot take its name away. */
static bool read_command(const struct workflow *workflow, struct document *document, struct step *step,
                         const struct member *member)
{
    const struct own_kind *const own = app_own_kind_named(&workflow->kinds, member->key);
    const struct command *const command = own ? &own->command : app_command_named(member->key);
    if (!command || !command->step)
        return refuse_key(workflow, document, step, member);
    if (step->command)
        return REFUSE(document, member->line, "a step has one command, and this one has %s and %s",
                      step->command->name, command->name);
    step->command = command;
    return app_step_read_options(step, document, member->value);
}

static bool read_member(struct workflow *workflow, struct document *document, struct step *step,
                        const struct member *member)
{
    const enum ware ware = app_ware_named(member->key);
    if (ware < WARE_COUNT)
        return read_mention(document, member, &step->mentions[ware]);
    switch (number_of_key(member->key)) {
    case NAME:
        return read_name(workflow, document, step, member);
    case FROM:
        return read_mention(document, member, &step->from_mention);
    case SCAN:
        return true;
    default:
        return read_command(workflow, document, step, member);
    }
}

static bool read_step(struct workflow *workflow, struct document *document, yaml_node_t *node)
{
    workflow->steps = app_grow(workflow->steps, (size_t)workflow->step_count, sizeof *workflow->steps);
    struct step *const step = &workflow->steps[workflow->step_count++];
    *step = app_step_at(app_line_of(node));
    struct members members;
    bool fine = app_document_members(document, node, "a step", &members);
    for (int i = 0; fine && i < members.count; i++)
        fine = read_member(workflow, document, step, &members.each[i]);
    return fine && (step->name || REFUSE(document, step->line, "the step has no name")) &&
           (step->command || REFUSE(document, step->line, "the step '%s' has no command: give it one of %s",
                                    step->name, list_kinds(workflow, (struct guess){.typed = ""}).text));
}

/* A step for each combination of the variables in `scanned`, whose value is NULL where there are none. */
static bool read_combinations(struct workflow *workflow, struct document *document, yaml_node_t *node,
                              struct member scanned, const struct member *name)
{
    struct scan scan = {0};
    bool fine = !scanned.value || app_scan_read(&scan, document, &scanned, name);
    const double count = app_scan_count(&scan);
    if (fine && workflow->step_count + count > MAX_WORKFLOW_STEPS)
        fine = REFUSE(document, scanned.line, "a workflow has at most %d steps, and this makes %.15g",
                      MAX_WORKFLOW_STEPS, workflow->step_count + count);
    for (int i = 0; fine && i < count; i++) {
        app_scan_choose(&scan, document, i);
        fine = read_step(workflow, document, node) && app_scan_check_use(&scan, document);
    }
    app_scan_free(&scan, document);
    return fine;
}

/* Its `scan` may be a list of scans. */
static bool read_item(struct workflow *workflow, struct document *document, yaml_node_t *node)
{
    struct members members;
    if (!app_document_members(document, node, "a step", &members))
        return false;
    const struct member *const scans = app_member_named(&members, keys[SCAN]);
    if (!scans)
        return read_combinations(workflow, document, node, (struct member){.line = app_line_of(node)}, NULL);
    bool fine = app_item_count(scans->value) > 0 || REFUSE(document, scans->line, "scan is an empty list");
    for (size_t i = 0; fine && i < app_item_count(scans->value); i++) {
        const struct member scanned = {scans->key, scans->line, app_document_item(document, scans->value, i)};
        fine = read_combinations(workflow, document, node, scanned, app_member_named(&members, keys[NAME]));
    }
    return fine;
}

static bool find_source(const struct workflow *workflow, struct document *document, struct step *step)
{
    const struct mention mention = step->from_mention;
    if (!mention.name)
        return true;
    step->from = app_step_named(workflow, mention.name);
    if (step->from == NO_STEP)
        return REFUSE(document, mention.line, "from: there is no step named '%s'", mention.name);
    for (int above = step->from; above != NO_STEP; above = workflow->steps[above].from)
        if (&workflow->steps[above] == step)
            return REFUSE(document, mention.line, "from: a cycle leads from '%s' back to '%s'", mention.name,
                          step->name);
    const struct command *const command = workflow->steps[step->from].command;
    return command->step->declare_output ||
           REFUSE(document, mention.line, "from: '%s' is a step of %s, which leaves no field", mention.name,
                  command->name);
}

static bool check_depth(const struct workflow *workflow, struct document *document, const struct step *step)
{
    int depth = 1;
    for (int above = step->from; above != NO_STEP && depth <= MAX_FIELD_DEPTH;
         above = workflow->steps[above].from)
        depth++;
    return depth <= MAX_FIELD_DEPTH ||
           REFUSE(document, step->from_mention.line,
                  "from: at most %d steps may each start from the one before", MAX_FIELD_DEPTH);
}

struct ordering {
    struct workflow *workflow;
    struct step_list *followers; /* by step */
    bool *is_placed;
};

// NOLINTNEXTLINE(misc-no-recursion): MAX_FIELD_DEPTH bounds it
static void place(const struct ordering *ordering, int number)
{
    if (number == NO_STEP || ordering->is_placed[number])
        return;
    ordering->is_placed[number] = true;
    for (int i = 0; i < WARE_COUNT; i++)
        place(ordering, ordering->workflow->steps[number].givers[i]);
    app_list_add(&ordering->workflow->order, number);
    for (int i = 0; i < ordering->followers[number].count; i++)
        place(ordering, ordering->followers[number].each[i]);
}

/* Depth first, so that a field is kept no longer than it must be. */
static void put_in_order(struct workflow *workflow)
{
    const int count = workflow->step_count;
    const struct ordering ordering = {workflow, app_new((size_t)count, sizeof(struct step_list)),
                                      app_new((size_t)count, sizeof(bool))};
    for (int i = 0; i < count; i++)
        if (workflow->steps[i].from != NO_STEP)
            app_list_add(&ordering.followers[workflow->steps[i].from], i);
    for (int i = 0; i < count; i++)
        if (workflow->steps[i].from == NO_STEP)
            place(&ordering, i);
    for (int i = 0; i < count; i++)
        free(ordering.followers[i].each);
    free(ordering.followers);
    free(ordering.is_placed);
}

bool app_read_steps(struct workflow *workflow, struct document *document, const struct member *member)
{
    const size_t count = app_item_count(member->value);
    if (member->value->type != YAML_SEQUENCE_NODE || count == 0)
        return REFUSE(document, member->line,
                      "steps must be a list of one or more, each starting with `- name:`");
    if (count > MAX_WORKFLOW_STEPS)
        return REFUSE(document, member->line, "a workflow has at most %d steps", MAX_WORKFLOW_STEPS);
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++)
        fine = read_item(workflow, document, app_document_item(document, member->value, i));
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = find_source(workflow, document, &workflow->steps[i]);
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = check_depth(workflow, document, &workflow->steps[i]) &&
               app_handover_read(workflow, &workflow->steps[i], document);
    if (fine)
        put_in_order(workflow);
    return fine;
}
