/* Values in the XML of a LIME record, which may be padded, NUL-terminated or malformed. */
#ifndef LT_OPERATORS_IO_XML_H
#define LT_OPERATORS_IO_XML_H

#include "operators/io/lime.h"

struct lt_xml_value {
    char text[96];
};

/* The trimmed text of the first element called `name`. Empty where there is no such element or record. */
struct lt_xml_value lt_xml_find(const struct lt_input *input, const struct lt_lime_record *record,
                                const char *name);

/* The text as the content of an element, for free(). It must be UTF-8 of up to so many bytes, without control
 * characters. */
char *lt_xml_escape(const char *text, size_t longest);

/* The reverse, up to the next tag. False where that could not have come from such a text. */
bool lt_xml_unescape(const char *escaped, char *text, size_t longest);

#endif
