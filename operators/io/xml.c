/* XML through libxml2: recovering, silent, and without the network or entities. */
#include "operators/io/xml.h"

#include "operators/io/text.h"
#include "runtime/error.h"

#include <libxml/entities.h>
#include <libxml/parser.h>

#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_XML = 1 << 20 };

static const xmlNode *next_in_document(const xmlNode *node)
{
    if (node->type == XML_ELEMENT_NODE && node->children)
        return node->children;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

/* Only the text before any child counts: where an end tag is missing, the next elements become children. */
static struct lt_xml_value value_in(const xmlDoc *document, const char *name)
{
    struct lt_xml_value value = {""};
    const xmlNode *node = document ? document->children : NULL;
    while (node && !(node->type == XML_ELEMENT_NODE && xmlStrEqual(node->name, (const xmlChar *)name)))
        node = next_in_document(node);
    if (node && node->children && node->children->type == XML_TEXT_NODE) {
        char *text = (char *)xmlNodeGetContent(node->children);
        (void)snprintf(value.text, sizeof value.text, "%s", text ? lt_trim(text) : "");
        xmlFree(text);
    }
    return value;
}

struct lt_xml_value lt_xml_find(const struct lt_input *input, const struct lt_lime_record *record,
                                const char *name)
{
    const size_t size = record->size < LONGEST_XML ? (size_t)record->size : LONGEST_XML;
    char *text = lt_input_text(input, record->offset, size);
    const char *start = text ? memchr(text, '<', size) : NULL;
    xmlDoc *document = NULL;
    if (start) {
        xmlInitParser();
        /* The values are ASCII, and any bytes around them are valid Latin-1. */
        document = xmlReadMemory(start, (int)strlen(start), NULL, "ISO-8859-1",
                                 XML_PARSE_RECOVER | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                     XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC);
    }
    const struct lt_xml_value value = value_in(document, name);
    xmlFreeDoc(document);
    free(text);
    return value;
}

char *lt_xml_escape(const char *text)
{
    for (const char *c = text; *c; c++)
        LT_REQUIRE((unsigned char)*c >= ' ' || strchr(LT_BLANKS, *c),
                   "the text holds the control character %d", *c);
    if (!lt_ok() || !LT_REQUIRE(xmlCheckUTF8((const xmlChar *)text), "the text is not UTF-8"))
        return NULL;
    xmlChar *encoded = xmlEncodeSpecialChars(NULL, (const xmlChar *)text);
    char *escaped = encoded ? strdup((const char *)encoded) : NULL;
    xmlFree(encoded);
    if (!escaped)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for %zu bytes of text", strlen(text));
    return escaped;
}
