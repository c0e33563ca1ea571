/* Reads a YAML file into a document, within limits that keep that quick. */
#include "document.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct text {
    unsigned char *bytes;
    size_t size;
};

static bool read_text(const struct document *document, const char *given, struct text *text)
{
    FILE *const file = given ? fmemopen((char *)given, strlen(given), "r") : fopen(document->path, "re");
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

/* What it has scanned is still in its buffer, in UTF-8. */
static bool stops_in_alias(const yaml_parser_t *parser)
{
    const yaml_char_t *at = parser->buffer.pointer;
    while (at != parser->buffer.start && (isalnum(at[-1]) || at[-1] == '-' || at[-1] == '_'))
        at--;
    return parser->error == YAML_SCANNER_ERROR && at != parser->buffer.start && at[-1] == '*';
}

/* For the slips that libyaml's own words do not explain. */
static const char *advice_on(const yaml_parser_t *parser)
{
    if (stops_in_alias(parser))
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
static bool check_events(struct document *document, yaml_parser_t *parser, struct text text)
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

static bool ends_in_dollar(const yaml_token_t *token)
{
    return token->type == YAML_SCALAR_TOKEN && token->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           token->data.scalar.length > 0 && token->data.scalar.value[token->data.scalar.length - 1] == '$';
}

struct token_tally {
    int depth, tags;
    bool after_dollar;
};

static bool tally_token(const struct document *document, const yaml_token_t *token, struct token_tally *tally)
{
    const yaml_token_type_t type = token->type;
    const int line = (int)token->start_mark.line + 1;
    if (type == YAML_FLOW_MAPPING_START_TOKEN && tally->after_dollar)
        return REFUSE(document, line,
                      "inside braces or brackets, a value with ${...} needs quotes, as in "
                      "{output: \"smeared/${configuration}\"}");
    tally->after_dollar = ends_in_dollar(token);
    tally->depth +=
        (type == YAML_FLOW_MAPPING_START_TOKEN || type == YAML_FLOW_SEQUENCE_START_TOKEN) -
        (tally->depth > 0 && (type == YAML_FLOW_MAPPING_END_TOKEN || type == YAML_FLOW_SEQUENCE_END_TOKEN));
    return type != YAML_TAG_DIRECTIVE_TOKEN ||
           (++tally->tags <= MAX_TAGS && token->end_mark.index - token->start_mark.index <= MAX_TAG_LENGTH) ||
           REFUSE(document, line, "a file has at most %d %%TAG lines, of %d characters each", MAX_TAGS,
                  MAX_TAG_LENGTH);
}

/* Before the first event, whose time is the square of the %TAG lines. Bad syntax and deep nesting are left to
 * the events, which know more of them. */
static bool check_tokens(struct document *document, yaml_parser_t *parser, struct text text)
{
    (void)text;
    struct token_tally tally = {0};
    yaml_token_t token;
    bool fine = true;
    for (bool ended = false; fine && !ended && yaml_parser_scan(parser, &token); yaml_token_delete(&token)) {
        fine = tally_token(document, &token, &tally);
        ended = token.type == YAML_STREAM_END_TOKEN || tally.depth > MAX_NESTING;
    }
    return fine;
}

static bool build_tree(struct document *document, yaml_parser_t *parser, struct text text)
{
    return yaml_parser_load(parser, &document->tree) || refuse_syntax(document, parser, text);
}

typedef bool pass(struct document *document, yaml_parser_t *parser, struct text text);

static bool parse(struct document *document, struct text text, pass *take)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL(document->failure, "%s: out of memory", document->path);
    yaml_parser_set_input_string(&parser, text.bytes, text.size);
    const bool done = take(document, &parser, text);
    yaml_parser_delete(&parser);
    return done;
}

bool app_document_load(struct document *document, const char *path, const char *given,
                       struct failure *failure)
{
    *document = (struct document){.path = path, .failure = failure, .filled = json_array()};
    struct text text = {0};
    if (read_text(document, given, &text) && parse(document, text, check_tokens) &&
        parse(document, text, check_events) && parse(document, text, build_tree))
        document->root = yaml_document_get_root_node(&document->tree);
    free(text.bytes);
    return document->root != NULL;
}

void app_document_free(struct document *document)
{
    if (document->root)
        yaml_document_delete(&document->tree);
    json_decref(document->filled);
}
