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
