#include "placeholders.h"
#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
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

size_t app_placeholder_length(const char *text)
{
    return placeholder_at(text) ? strlen(placeholder_at(text)->text) : 0;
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

/* For free(). Neither the file's place nor the other configurations matter, so that a field gets the same
 * noise in any campaign. 53 bits are what every reader of JSON keeps. A name that is a number stands for
 * itself. */
static char *as_number(struct subject subject)
{
    enum { BITS_OF_NAME = 21 };
    errno = 0;
    if (!subject.name[strspn(subject.name, "0123456789")] && strtoll(subject.name, NULL, 10) >= 0 &&
        errno == 0)
        return app_format("%s", subject.name);
    const char *const file = app_file_name(subject.path);
    const uint32_t of_name = libdeflate_crc32(0, file, strlen(file)) % (1U << BITS_OF_NAME);
    return app_format("%016" PRIu64, (uint64_t)subject.checksum << BITS_OF_NAME | of_name);
}

char *app_fill_placeholders(const char *text, struct subject subject, bool is_number)
{
    const char *number = NULL;
    const int digits = find_number(app_file_name(subject.path), &number);
    char *const name = is_number ? as_number(subject) : app_format("%s", subject.name);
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
    free(name);
    return filled;
}
