/* Values in the text of a header. */
#include "operators/io/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *lt_trim(char *text)
{
    text += strspn(text, LT_BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(LT_BLANKS, text[length - 1]) != NULL)
        length--;
    text[length] = '\0';
    return text;
}

bool lt_parse_integers(const char *text, int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        errno = 0;
        values[i] = strtoll(text, &end, 10);
        if (end == text || errno != 0)
            return false;
        text = end;
    }
    return *text == '\0';
}

bool lt_parse_checksum(const char *text, uint32_t *value)
{
    char *end = NULL;
    const unsigned long long wide = strtoull(text, &end, 16);
    *value = (uint32_t)wide;
    return end != text && *end == '\0' && wide <= UINT32_MAX;
}

locale_t lt_enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void lt_leave_c_locale(locale_t previous)
{
    const locale_t entered = uselocale(previous);
    if (entered != previous)
        freelocale(entered);
}

bool lt_parse_real(const char *text, double *value)
{
    char *end = NULL;
    const locale_t previous = lt_enter_c_locale();
    *value = strtod(text, &end);
    lt_leave_c_locale(previous);
    return end != text && *end == '\0';
}
