#include "document.h"

#include "cli/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct text {
    unsigned char *bytes;
    size_t size;
};

void app_fail_at(struct failure *failure, const char *path, int line, const char *format, ...)
{
    char cause[sizeof failure->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    app_failure_set(failure, STATUS_FAILED, "%s:%d: %s", path, line, cause);
}

static bool read_text(const struct document *document, struct text *text)
{
    FILE *const file = fopen(document->path, "re");
    text->bytes = app_new(MAX_DOCUMENT_BYTES + 1, 1);
    text->size = file ? fread(text->bytes, 1, MAX_DOCUMENT_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        app_failure_set(document->failure, STATUS_FAILED, "%s: cannot read: %s", document->path,
                        strerror(errno));
    else if (text->size > MAX_DOCUMENT_BYTES)
        app_failure_set(document->failure, STATUS_FAILED, "%s: a workflow file has at most %d MiB",
                        document->path, MAX_DOCUMENT_BYTES >> 20);
    if (file)
        fclose(file);
    return document->failure->status == STATUS_DONE;
}

/* For the slips that libyaml's own words do not explain. */
static const char *advice_on(const yaml_parser_t *parser)
{
    if (parser->context && strstr(parser->context, "alias"))
        return "; a pattern that starts with * needs quotes";
    if (parser->buffer.pointer && *parser->buffer.pointer == '\t')
        return "; YAML is indented with spaces, not tabs";
    return "";
}

static bool refuse_syntax(const struct document *document, const yaml_parser_t *parser, struct text text)
{
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL(document->failure, "%s: out of memory", document->path);
    if (parser->error == YAML_READER_ERROR) {
        int line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < text.size; i++)
            line += text.bytes[i] == '\n';
        return REFUSE(document, line, "%s; a workflow is a text file in UTF-8", parser->problem);
    }
    const int line = (int)parser->problem_mark.line + 1;
    if (!parser->context)
        return REFUSE(document, line, "%s%s", parser->problem, advice_on(parser));
    return REFUSE(document, line, "%s, %s from line %zu%s", parser->problem, parser->context,
                  parser->context_mark.line + 1, advice_on(parser));
}

struct tally {
    int depth, anchors, documents;
};

static bool tally_event(const struct document *document, const yaml_event_t *event, struct tally *tally)
{
    const yaml_event_type_t type = event->type;
    const int line = (int)event->start_mark.line + 1;
    const bool is_empty = type == YAML_SCALAR_EVENT && event->data.scalar.length == 0;
    const bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    tally->documents += tally->depth == 0 && (opens || (type == YAML_SCALAR_EVENT && !is_empty));
    tally->depth += opens - (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
    tally->anchors += (type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
                      (type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
                      (type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
    if (tally->documents > 1)
        return REFUSE(document, line, "a second YAML document starts here, and a file holds one workflow");
    if (tally->depth > MAX_NESTING)
        return REFUSE(document, line, "lists and mappings are nested at most %d deep", MAX_NESTING);
    return tally->anchors <= MAX_ANCHORS ||
           REFUSE(document, line, "a file has at most %d anchors", MAX_ANCHORS);
}

/* Before a tree is built, whose time is the square of the depth and of the anchors. */
static bool check_limits(const struct document *document, yaml_parser_t *parser, struct text text)
{
    struct tally tally = {0};
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(document, parser, text);
        const bool fine = tally_event(document, &event, &tally);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
        if (!fine)
            return false;
    }
    return tally.documents > 0 || REFUSE(document, 1, "the file holds no workflow");
}

static bool parse(struct document *document, struct text text, bool only_check)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL(document->failure, "%s: out of memory", document->path);
    yaml_parser_set_input_string(&parser, text.bytes, text.size);
    const bool done =
        only_check ? check_limits(document, &parser, text)
                   : yaml_parser_load(&parser, &document->tree) || refuse_syntax(document, &parser, text);
    yaml_parser_delete(&parser);
    return done;
}

bool app_document_load(struct document *document, const char *path, struct failure *failure)
{
    *document = (struct document){.path = path, .failure = failure};
    struct text text = {0};
    if (read_text(document, &text) && parse(document, text, true) && parse(document, text, false))
        document->root = yaml_document_get_root_node(&document->tree);
    free(text.bytes);
    return document->root != NULL;
}

void app_document_free(struct document *document)
{
    if (document->root)
        yaml_document_delete(&document->tree);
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
        return (const char *)node->data.scalar.value;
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
    return yaml_document_get_node(&document->tree, node->data.sequence.items.start[index]);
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
                                      yaml_document_get_node(&document->tree, pair->value)};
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
