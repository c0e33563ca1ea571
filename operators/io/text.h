/* Values in the text of a header. */
#ifndef LT_OPERATORS_IO_TEXT_H
#define LT_OPERATORS_IO_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LT_BLANKS " \t\r\n"

/* Cuts the blanks off both ends, in place. */
char *lt_trim(char *text);

/* Whether the text is `count` decimal integers and nothing else. */
bool lt_parse_integers(const char *text, int64_t *values, size_t count);

/* Whether the text is a hexadecimal number of up to 32 bits. */
bool lt_parse_checksum(const char *text, uint32_t *value);

#endif
