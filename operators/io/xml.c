/* XML through libxml2: recovering, silent, and without the network or entities. */
#include "operators/io/xml.h"

#include "operators/io/text.h"
#include "runtime/base/error.h"

#include <libxml/parser.h>

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_XML = 1 << 20 };

/* Only the text up to the next tag counts: where an end tag is missing, the next elements become children. */
struct search {
    const char *name;
    enum { BEFORE, WITHIN, PAST } stage;
    struct lt_xml_value value;
    size_t length;
    bool lacks_memory;
};

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    struct search *search = context;
    if (search->stage == WITHIN)
        search->stage = PAST;
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                          int namespace_count, const xmlChar **namespaces, int attribute_count,
                          int default_count, const xmlChar **attributes)
{
    (void)namespace_count, (void)namespaces, (void)attribute_count, (void)default_count, (void)attributes;
    struct search *search = context;
    end_element(search, name, prefix, uri);
    if (search->stage == BEFORE && xmlStrEqual(name, (const xmlChar *)search->name))
        search->stage = WITHIN;
}

static void take_text(void *context, const xmlChar *text, int length)
{
    struct search *search = context;
    for (int i = 0; i < length && search->stage == WITHIN && search->length + 1 < sizeof search->value.text;
         i++)
        if (search->length > 0 || strchr(LT_BLANKS, text[i]) == NULL)
            search->value.text[search->length++] = (char)text[i];
}

#if LIBXML_VERSION >= 21200
static void note_error(void *context, const xmlError *error)
#else
static void note_error(void *context, xmlError *error)
#endif
{
    struct search *search = context;
    search->lacks_memory = search->lacks_memory || error->code == XML_ERR_NO_MEMORY;
}

static void parse(const char *text, struct search *search)
{
    xmlInitParser();
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (parser == NULL) {
        search->lacks_memory = true;
        return;
    }
    *parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                   .startElementNs = start_element,
                                   .endElementNs = end_element,
                                   .characters = take_text};
    parser->userData = search;
    xmlFreeDoc(
        xmlCtxtReadMemory(parser, text, (int)strlen(text), NULL, NULL,
                          XML_PARSE_RECOVER | XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC));
    xmlFreeParserCtxt(parser);
}

/* Some failed allocations show only to the thread's error handler, whose default prints them. */
static void parse_silently(const char *text, struct search *search)
{
    const xmlStructuredErrorFunc usual_handler = xmlStructuredError;
    void *const usual_context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(search, note_error);
    parse(text, search);
    xmlSetStructuredErrorFunc(usual_context, usual_handler);
}

/* The values are ASCII, and the bytes around them may be in any encoding, or in none. */
static char *as_ascii(char *text)
{
    for (char *c = text; *c != '\0'; c++)
        if ((unsigned char)*c > '~')
            *c = '?';
    return text;
}

/* The tag's first '>' outside quotes or, where a quote stays open up to the next tag, its last. NULL for
 * none. */
static char *end_of_tag(char *tag)
{
    char *last = NULL;
    char quote = '\0';
    for (char *c = tag + 1; *c != '\0' && *c != '<'; c++) {
        if (*c == '>' && quote == '\0')
            return c;
        if (*c == '>')
            last = c;
        else if (*c == quote)
            quote = '\0';
        else if (quote == '\0' && (*c == '"' || *c == '\''))
            quote = *c;
    }
    return last;
}

/* NULL past the last. Comments and character data may hold anything. */
static char *next_tag(char *tag)
{
    if (strncmp(tag, "<!--", strlen("<!--")) == 0)
        tag = strstr(tag, "-->");
    else if (strncmp(tag, "<![CDATA[", strlen("<![CDATA[")) == 0)
        tag = strstr(tag, "]]>");
    return tag != NULL ? strchr(tag + 1, '<') : NULL;
}

/* No value is an attribute, and the parser gives up at one that lacks its closing quote, as early QIO's do.
 * So they become blanks, as does the XML declaration. */
static char *without_attributes(char *text)
{
    for (char *tag = text; tag != NULL; tag = next_tag(tag)) {
        char *end = end_of_tag(tag);
        if (end != NULL && tag[1] == '?') {
            memset(tag, ' ', (size_t)(end + 1 - tag));
        } else if (end != NULL && isalpha((unsigned char)tag[1])) {
            for (char *c = tag + strcspn(tag, LT_BLANKS ">"); c < end - (end[-1] == '/'); c++)
                *c = ' ';
        }
    }
    return text;
}

struct lt_xml_value lt_xml_find(const struct lt_input *input, const struct lt_lime_record *record,
                                const char *name)
{
    const size_t size = record->size < LONGEST_XML ? (size_t)record->size : LONGEST_XML;
    char *text = lt_input_text(input, record->offset, size);
    char *start = text != NULL ? memchr(text, '<', size) : NULL;
    struct search search = {.name = name};
    if (start != NULL)
        parse_silently(without_attributes(as_ascii(start)), &search);
    if (search.lacks_memory)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for parsing the %zu bytes of the %s record", size,
                record->type);
    free(text);
    lt_trim(search.value.text);
    return search.value;
}

static const struct {
    char character;
    const char *entity;
} entities[] = {{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}, {'\r', "&#13;"}};

static const char *entity_for(char character)
{
    for (size_t i = 0; i < sizeof entities / sizeof *entities; i++)
        if (entities[i].character == character)
            return entities[i].entity;
    return NULL;
}

static bool is_control(char character)
{
    return (unsigned char)character < ' ' && strchr(LT_BLANKS, character) == NULL;
}

char *lt_xml_escape(const char *text, size_t longest)
{
    if (!LT_REQUIRE(strnlen(text, longest + 1) <= longest, "the text is longer than %zu bytes", longest))
        return NULL;
    for (const char *c = text; *c != '\0'; c++)
        LT_REQUIRE(!is_control(*c), "the text holds the control character %d", *c);
    LT_REQUIRE(xmlCheckUTF8((const xmlChar *)text), "the text is not UTF-8");
    char *escaped = lt_allocate(strlen(text) + 1, strlen("&quot;"), "the text as XML");
    for (char *end = escaped; escaped != NULL && *text != '\0'; text++) {
        const char *entity = entity_for(*text);
        if (entity != NULL)
            end = stpcpy(end, entity);
        else
            *end++ = *text;
    }
    return escaped;
}

/* Steps past one character, or the entity that stands for it. */
static char next_character(const char **escaped)
{
    for (size_t i = 0; i < sizeof entities / sizeof *entities; i++) {
        if (strncmp(*escaped, entities[i].entity, strlen(entities[i].entity)) == 0) {
            *escaped += strlen(entities[i].entity);
            return entities[i].character;
        }
    }
    return *(*escaped)++;
}

bool lt_xml_unescape(const char *escaped, char *text, size_t longest)
{
    size_t length = 0;
    while (length < longest && *escaped != '<' && *escaped != '\0' && !is_control(*escaped))
        text[length++] = next_character(&escaped);
    text[length] = '\0';
    return *escaped == '<' && xmlCheckUTF8((const xmlChar *)text);
}
