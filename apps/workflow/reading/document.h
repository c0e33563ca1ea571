/* A YAML file as a tree, and messages that name its lines. */
#ifndef APP_WORKFLOW_READING_DOCUMENT_H
#define APP_WORKFLOW_READING_DOCUMENT_H

#include "base/failure.h"

#include <jansson.h>
#include <yaml.h>

enum {
    MAX_DOCUMENT_BYTES = 8 << 20,
    MAX_NESTING = 16,
    MAX_ANCHORS = 1024,
    MAX_TAGS = 16,
    MAX_TAG_LENGTH = 256
};

/* While a document has one, $NAME and ${NAME} in a value stand for its text. */
struct variable {
    const char *name, *text;
    yaml_node_t *node; /* for a value that is nothing else, so that it may be a list or null; or NULL */
    int uses;
};

struct document {
    const char *path;
    struct failure *failure;
    yaml_document_t tree;
    yaml_node_t *root; /* NULL unless it is loaded */
    int variable_count;
    struct variable *variables;
    json_t *filled; /* keeps the texts that have had variables */
};

/* `given`, unless NULL, is what the file would hold. */
bool app_document_load(struct document *document, const char *path, const char *given,
                       struct failure *failure);
void app_document_free(struct document *document);

static inline int app_line_of(const yaml_node_t *node)
{
    return (int)node->start_mark.line + 1;
}

/* Fails with "PATH:LINE: " before the message, and is false. */
#define REFUSE(document, line, ...)                                                                          \
    (app_fail_at((document)->failure, (document)->path, line, __VA_ARGS__), false)
__attribute__((format(printf, 4, 5))) void app_fail_at(struct failure *failure, const char *path, int line,
                                                       const char *format, ...);

/* Nothing, `~` or `null`. */
bool app_is_null(const yaml_node_t *node);

/* The last two, which are no slip. */
bool app_says_null(const yaml_node_t *node);

/* NULL, with a failure that names `what`, unless the node is a scalar with some text. */
const char *app_document_text(struct document *document, const yaml_node_t *node, const char *what);

/* A sequence's items; any other node is its own only item. */
size_t app_item_count(const yaml_node_t *node);
yaml_node_t *app_document_item(struct document *document, yaml_node_t *node, size_t index);

enum { MAX_MEMBERS = 64 };

struct members {
    int count;
    struct member {
        const char *key;
        int line;
        yaml_node_t *value;
    } each[MAX_MEMBERS];
};

/* A mapping's own members, and then those that `<<` merges in. A null has none, and a repeated key fails. */
bool app_document_members(struct document *document, yaml_node_t *node, const char *what,
                          struct members *members);

/* NULL where there is none. */
const struct member *app_member_named(const struct members *members, const char *key);

#endif
