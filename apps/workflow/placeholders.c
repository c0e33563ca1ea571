#include "placeholders.h"
#include "cli/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const struct placeholder {
    const char *text;
    bool is_number;
} placeholders[] = {
    {"$configuration", false}, {"${configuration}", false}, {"$number", true}, {"${number}", true}};

static const struct placeholder *placeholder_at(const char *text)
{
    for (size_t i = 0; i < sizeof placeholders / sizeof *placeholders; i++)
        if (strncmp(text, placeholders[i].text, strlen(placeholders[i].text)) == 0)
            return &placeholders[i];
    return NULL;
}

const char *app_unknown_placeholder(const char *text)
{
    text = strchr(text, '$');
    while (text && placeholder_at(text))
        text = strchr(text + 1, '$');
    return text;
}

/* The last digits in a name, as "1200" in "l3264.1200.ildg". Returns their number. */
static int find_number(const char *name, const char **start)
{
    const char *end = name + strlen(name);
    while (end > name && !isdigit((unsigned char)end[-1]))
        end--;
    for (*start = end; *start > name && isdigit((unsigned char)(*start)[-1]);)
        --*start;
    return (int)(end - *start);
}

char *app_fill_placeholders(const char *text, const char *name)
{
    const char *number = NULL;
    const int digits = find_number(name, &number);
    char *filled = app_format("%s", "");
    while (filled && *text) {
        char *const before = filled;
        const struct placeholder *const found = placeholder_at(text);
        const size_t length = found ? strlen(found->text) : 1 + strcspn(text + 1, "$");
        if (!found)
            filled = app_format("%s%.*s", before, (int)length, text);
        else if (!found->is_number)
            filled = app_format("%s%s", before, name);
        else
            filled = digits > 0 ? app_format("%s%.*s", before, digits, number) : NULL;
        text += length;
        free(before);
    }
    return filled;
}
