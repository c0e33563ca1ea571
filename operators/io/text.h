/* Values in the text of a header. */
#ifndef LT_OPERATORS_IO_TEXT_H
#define LT_OPERATORS_IO_TEXT_H

#include <locale.h>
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

/* Headers have decimal points whatever the application's locale. The first returns the one to go back to. */
locale_t lt_enter_c_locale(void);
void lt_leave_c_locale(locale_t previous);

/* Whether the text is a number and nothing else. */
bool lt_parse_real(const char *text, double *value);

#endif
