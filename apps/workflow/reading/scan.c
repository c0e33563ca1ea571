#include "scan.h"

#include "base/memory.h"
#include "placeholders.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool check_variable(struct document *document, const struct member *member)
{
    bool fits = isalpha((unsigned char)member->key[0]);
    for (const char *c = member->key; *c; c++)
        fits = fits && (isalnum((unsigned char)*c) || *c == '_' || *c == '-');
    char *const braced = app_format("${%s}", member->key);
    const bool is_taken = app_placeholder_length(braced) > 0;
    free(braced);
    if (is_taken)
        return REFUSE(document, member->line, "scan: $%s stands for the configuration's; choose another name",
                      member->key);
    return fits ||
           REFUSE(
               document, member->line,
               "scan: a variable's name starts with a letter, and has letters, digits, _ and -, unlike '%s'",
               member->key);
}

/* Appends a value as it stands in a name, where a list's items have _ between them. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is counted
static bool spell(struct document *document, const struct member *member, yaml_node_t *node, int depth,
                  char text[MAX_NAME + 1])
{
    enum { DEEPEST = 2 }; /* a list of tuples */
    if (node->type == YAML_SEQUENCE_NODE && app_item_count(node) > 0 && depth < DEEPEST) {
        bool fine = true;
        for (size_t i = 0; fine && i < app_item_count(node); i++)
            fine = spell(document, member, app_document_item(document, node, i), depth + 1, text);
        return fine;
    }
    const char *const item = app_says_null(node) ? "null" : app_document_text(document, node, member->key);
    const size_t used = strlen(text), room = MAX_NAME + 1 - used;
    return item && ((size_t)snprintf(text + used, room, "%s%s", used ? "_" : "", item) < room ||
                    REFUSE(document, app_line_of(node), "scan: a value of %s is longer than %d bytes",
                           member->key, MAX_NAME));
}

static bool read_list(struct scanned *values, struct document *document, const struct member *member)
{
    values->list = member->value;
    if (app_item_count(values->list) == 0)
        return REFUSE(document, member->line, "scan: %s has no values", member->key);
    for (size_t i = 0; i < app_item_count(values->list) && i <= MAX_WORKFLOW_STEPS; i++) {
        char text[MAX_NAME + 1] = "";
        if (!spell(document, member, app_document_item(document, values->list, i), 0, text))
            return false;
        json_array_append_new(values->texts, json_string(text));
    }
    return true;
}

static bool read_number(struct document *document, const struct member *member, double *number)
{
    const char *const text = app_document_text(document, member->value, member->key);
    char *end = NULL;
    *number = text ? strtod(text, &end) : 0;
    return text && ((!*end && isfinite(*number)) ||
                    REFUSE(document, member->line, "scan: %s must be a number, not '%s'", member->key, text));
}

/* Each is rounded to the range's twelfth digit, so that steps of 0.1 give 0.3 and 0, but keeps all whole
 * digits. */
static void add_range(json_t *texts, double first, double by, int count)
{
    const double largest = fmax(fmax(fabs(first), fabs(by)), fabs(first + (count - 1) * by));
    const int decimals = (int)fmin(MAX_NAME / 2.0, fmax(0, 11 - floor(log10(largest))));
    for (int i = 0; i < count; i++) {
        char *const rounded = app_format("%.*f", decimals, first + i * by);
        json_array_append_new(texts,
                              json_sprintf("%.*g", decimals > 0 ? 15 : 17, strtod(rounded, NULL) + 0.0));
        free(rounded);
    }
}

static bool read_range(struct scanned *values, struct document *document, const struct member *member)
{
    struct members members;
    if (!app_document_members(document, member->value, member->key, &members))
        return false;
    const struct member *const from = app_member_named(&members, "from"), *const to = app_member_named(
                                                                              &members, "to");
    const struct member *const step = app_member_named(&members, "by");
    if (!from || !to || members.count != 2 + (step != NULL))
        return REFUSE(document, member->line,
                      "scan: %s is a list, or a range such as {from: 0.1, to: 0.5, by: 0.1}", member->key);
    double first = 0, last = 0, by = 1;
    if (!read_number(document, from, &first) || !read_number(document, to, &last) ||
        (step && !read_number(document, step, &by)))
        return false;
    const double count = floor((last - first) / by + 1e-9) + 1;
    if (by == 0 || !(count >= 1))
        return REFUSE(document, member->line, "scan: steps of %g never lead %s from %g to %g", by,
                      member->key, first, last);
    if (count > MAX_WORKFLOW_STEPS)
        return REFUSE(document, member->line, "scan: %s has %.15g values, and a workflow at most %d steps",
                      member->key, count, MAX_WORKFLOW_STEPS);
    add_range(values->texts, first, by, (int)count);
    return true;
}

static bool check_name(struct scan *scan, struct document *document, const struct member *name)
{
    app_scan_choose(scan, document, 0);
    const char *const first = app_document_text(document, name->value, "the step's name");
    if (!first)
        return false;
    if (app_unknown_placeholder(first))
        return REFUSE(document, name->line, "name: '%s' is not in the step's scan",
                      app_unknown_placeholder(first));
    for (int i = 0; i < scan->count; i++) {
        scan->values[i].uses_in_name = scan->variables[i].uses;
        if (scan->variables[i].uses == 0 && json_array_size(scan->values[i].texts) > 1)
            return REFUSE(document, name->line, "each step of a scan needs a name of its own: put $%s in it",
                          scan->variables[i].name);
    }
    return true;
}

bool app_scan_read(struct scan *scan, struct document *document, const struct member *member,
                   const struct member *name)
{
    struct members members;
    if (!app_document_members(document, member->value, member->key, &members))
        return false;
    if (members.count > MAX_VARIABLES)
        return REFUSE(document, member->line, "a scan has at most %d variables", MAX_VARIABLES);
    scan->line = member->line;
    bool fine = true;
    for (const struct member *each = members.each; fine && each < members.each + members.count; each++) {
        struct scanned *const values = &scan->values[scan->count];
        scan->variables[scan->count++].name = each->key;
        values->texts = json_array();
        fine = check_variable(document, each) &&
               (each->value->type == YAML_MAPPING_NODE ? read_range : read_list)(values, document, each);
    }
    return fine && (!name || check_name(scan, document, name));
}

void app_scan_free(struct scan *scan, struct document *document)
{
    document->variable_count = 0;
    document->variables = NULL;
    for (int i = 0; i < scan->count; i++)
        json_decref(scan->values[i].texts);
}

double app_scan_count(const struct scan *scan)
{
    double count = 1;
    for (int i = 0; i < scan->count; i++)
        count *= (double)json_array_size(scan->values[i].texts);
    return count;
}

void app_scan_choose(struct scan *scan, struct document *document, int combination)
{
    document->variable_count = 0;
    size_t rest = (size_t)combination;
    for (int i = scan->count - 1; i >= 0; i--) {
        const struct scanned *const values = &scan->values[i];
        const size_t place = rest % json_array_size(values->texts);
        rest /= json_array_size(values->texts);
        yaml_node_t *const node = values->list ? app_document_item(document, values->list, place) : NULL;
        scan->variables[i] = (struct variable){
            scan->variables[i].name, app_text_at(values->texts, place),
            .node = node && (node->type != YAML_SCALAR_NODE || app_says_null(node)) ? node : NULL};
    }
    document->variable_count = scan->count;
    document->variables = scan->variables;
}

bool app_scan_check_use(const struct scan *scan, struct document *document)
{
    for (int i = 0; i < scan->count; i++)
        if (scan->variables[i].uses <= scan->values[i].uses_in_name)
            return REFUSE(document, scan->line,
                          "scan: no option of the step has $%s, so its values would change nothing",
                          scan->variables[i].name);
    return true;
}
