#include "memory.h"

#include "failure.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_exit(void *memory, double bytes)
{
    if (!memory) {
        fprintf(stderr, "lattask: out of memory: the command needs %.0f more bytes\n", bytes);
        _Exit(STATUS_FAILED);
    }
    return memory;
}

void app_require(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "lattask: %s\n", lattask_error_message());
        _Exit(STATUS_FAILED);
    }
}

void *app_allocated(void *memory)
{
    return or_exit(memory, 1);
}

void *app_new(size_t count, size_t size)
{
    return or_exit(calloc(count > 0 ? count : 1, size), (double)count * (double)size);
}

char *app_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return app_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *app_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = app_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void *app_grow(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) != 0)
        return array;
    return or_exit(reallocarray(array, count > 0 ? 2 * count : 1, size), 2 * (double)count * (double)size);
}
