#include "document.h"

#include "placeholders.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>

void app_fail_at(struct failure *failure, const char *path, int line, const char *format, ...)
{
    char cause[sizeof failure->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    app_failure_set(failure, STATUS_FAILED, "%s:%d: %s", path, line, cause);
}

bool app_is_null(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE || node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return false;
    const char *const text = (const char *)node->data.scalar.value;
    return *text == '\0' || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0;
}

bool app_says_null(const yaml_node_t *node)
{
    return app_is_null(node) && node->data.scalar.length > 0;
}

static const char *kind_of(const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE)
        return "a single value";
    return node->type == YAML_SEQUENCE_NODE ? "a list" : "a mapping";
}

/* The one with the longest name that starts here, and where it ends. NULL for none, or for a placeholder. */
static struct variable *variable_at(const struct document *document, const char *text, const char **end)
{
    struct variable *found = NULL;
    *end = text + app_placeholder_length(text);
    for (int i = 0; i < document->variable_count && text[0] == '$'; i++) {
        const bool braced = text[1] == '{';
        const size_t length = strlen(document->variables[i].name);
        const char *const name = text + 1 + braced;
        if (strncmp(name, document->variables[i].name, length) == 0 && (!braced || name[length] == '}') &&
            name + length + braced > *end) {
            found = &document->variables[i];
            *end = name + length + braced;
        }
    }
    return found;
}

/* NULL where it grows too long. */
static const char *fill_variables(struct document *document, const yaml_node_t *node, const char *what)
{
    const char *text = (const char *)node->data.scalar.value, *end = NULL;
    if (document->variable_count == 0 || !strchr(text, '$'))
        return text;
    char filled[PATH_MAX];
    size_t used = 0;
    while (*text && used < sizeof filled) {
        struct variable *const variable = variable_at(document, text, &end);
        if (variable) {
            variable->uses++;
            used += (size_t)snprintf(filled + used, sizeof filled - used, "%s", variable->text);
            text = end;
        } else {
            filled[used++] = *text++;
        }
    }
    if (used >= sizeof filled) {
        app_fail_at(document->failure, document->path, app_line_of(node), "%s is longer than %d bytes", what,
                    PATH_MAX - 1);
        return NULL;
    }
    json_t *const kept = json_stringn(filled, used);
    json_array_append_new(document->filled, kept);
    return json_string_value(kept);
}

/* A list or a null takes the place of a variable that stands alone. */
static yaml_node_t *value_at(struct document *document, int index)
{
    yaml_node_t *const node = yaml_document_get_node(&document->tree, index);
    const char *end = NULL;
    struct variable *const variable = node->type == YAML_SCALAR_NODE
                                          ? variable_at(document, (const char *)node->data.scalar.value, &end)
                                          : NULL;
    if (!variable || *end || !variable->node)
        return node;
    variable->uses++;
    return variable->node;
}

const char *app_document_text(struct document *document, const yaml_node_t *node, const char *what)
{
    const char *const path = document->path;
    if (node->type != YAML_SCALAR_NODE)
        app_fail_at(document->failure, path, app_line_of(node), "%s must be a single value, not %s", what,
                    kind_of(node));
    else if (app_is_null(node) || node->data.scalar.length == 0)
        app_fail_at(document->failure, path, app_line_of(node), "%s is empty", what);
    else if (strlen((const char *)node->data.scalar.value) != node->data.scalar.length)
        app_fail_at(document->failure, path, app_line_of(node), "%s holds a zero byte", what);
    else
        return fill_variables(document, node, what);
    return NULL;
}

size_t app_item_count(const yaml_node_t *node)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return 1;
    return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

yaml_node_t *app_document_item(struct document *document, yaml_node_t *node, size_t index)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return node;
    return value_at(document, node->data.sequence.items.start[index]);
}

struct sources {
    int count;
    yaml_node_t *mappings[MAX_NESTING];
};

static bool add_sources(struct document *document, yaml_node_t *merged, int line, struct sources *sources)
{
    for (size_t i = 0; i < app_item_count(merged); i++) {
        if (sources->count == MAX_NESTING)
            return REFUSE(document, line, "<< merges at most %d mappings", MAX_NESTING - 1);
        sources->mappings[sources->count++] = app_document_item(document, merged, i);
    }
    return true;
}

/* NULL unless the node is a number, or several with colons between. */
static const char *number_in(struct document *document, int index)
{
    const yaml_node_t *const node = yaml_document_get_node(&document->tree, index);
    const char *const text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
    return strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-.eE:")] ? text : NULL;
}

/* Between braces, `mass: 1,2` is the member `mass: 1` and a key `2`. */
static bool check_no_bare_list(struct document *document, const struct member *member,
                               const yaml_node_pair_t *pair, const yaml_node_pair_t *end)
{
    const char *const first = number_in(document, pair->value);
    if (!first || pair + 1 == end || !number_in(document, pair[1].key))
        return true;
    char list[512];
    snprintf(list, sizeof list, "%s", first);
    for (const yaml_node_pair_t *next = pair + 1; next < end && number_in(document, next->key); next++)
        snprintf(list + strlen(list), sizeof list - strlen(list), ", %s", number_in(document, next->key));
    return REFUSE(document, member->line, "unknown key '%s': several numbers need brackets, as in %s: [%s]",
                  number_in(document, pair[1].key), member->key, list);
}

static bool add_members(struct document *document, const yaml_node_t *mapping, struct members *members,
                        struct sources *sources)
{
    const int earlier = members->count;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *const key = yaml_document_get_node(&document->tree, pair->key);
        const struct member member = {app_document_text(document, key, "a key"), app_line_of(key),
                                      value_at(document, pair->value)};
        if (!member.key || !check_no_bare_list(document, &member, pair, mapping->data.mapping.pairs.top))
            return false;
        int known = 0;
        while (known < members->count && strcmp(members->each[known].key, member.key) != 0)
            known++;
        if (known >= earlier && known < members->count)
            return REFUSE(document, member.line, "'%s' is already given on line %d", member.key,
                          members->each[known].line);
        if (known == MAX_MEMBERS)
            return REFUSE(document, member.line, "a mapping has at most %d keys", MAX_MEMBERS);
        if (strcmp(member.key, "<<") == 0) {
            if (!add_sources(document, member.value, member.line, sources))
                return false;
        } else if (known == members->count) {
            members->each[members->count++] = member;
        }
    }
    return true;
}

bool app_document_members(struct document *document, yaml_node_t *node, const char *what,
                          struct members *members)
{
    struct sources sources = {!app_is_null(node), {node}};
    members->count = 0;
    for (int i = 0; i < sources.count; i++) {
        const yaml_node_t *const mapping = sources.mappings[i];
        if (mapping->type != YAML_MAPPING_NODE)
            return REFUSE(document, app_line_of(mapping), "%s must be a mapping of `key: value`, not %s",
                          what, kind_of(mapping));
        if (!add_members(document, mapping, members, &sources))
            return false;
    }
    return true;
}

const struct member *app_member_named(const struct members *members, const char *key)
{
    for (int i = 0; i < members->count; i++)
        if (strcmp(members->each[i].key, key) == 0)
            return &members->each[i];
    return NULL;
}
