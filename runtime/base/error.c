#include "runtime/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local lattask_status pending;
static _Thread_local char message[LT_MESSAGE_BYTES];

const char *lattask_error_message(void)
{
    return message;
}

void lt_fail(lattask_status status, const char *format, ...)
{
    if (pending != LATTASK_OK)
        return;
    pending = status;
    char text[LT_MESSAGE_BYTES]; /* an argument may be the last message */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

bool lt_ok(void)
{
    return pending == LATTASK_OK;
}

lattask_status lt_finish(void)
{
    const lattask_status status = pending;
    pending = LATTASK_OK;
    return status;
}

bool lt_try(lattask_status status)
{
    if (pending == LATTASK_OK)
        pending = status;
    return lt_ok();
}

void lt_forget_message(void)
{
    message[0] = '\0';
}

void lt_blame(const char *subject)
{
    if (!lt_ok())
        lt_fail(lt_finish(), "%s: %s", subject, message);
}

void *lt_allocate(size_t count, size_t size, const char *purpose)
{
    if (!lt_ok())
        return NULL;
    void *memory = calloc(count > 0 ? count : 1, size);
    if (memory == NULL)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory: %.0f bytes needed for %s",
                (double)count * (double)size, purpose);
    return memory;
}

bool lt_take_options(void *defaults, const void *given)
{
    if (given == NULL)
        return true;
    const size_t known = *(const size_t *)defaults;
    const size_t size = *(const size_t *)given;
    if (!LT_REQUIRE(size > sizeof size, "the options have size %zu: start from their initialiser", size) ||
        !LT_REQUIRE(size <= known,
                    "the options have size %zu, not %zu: they lack their initialiser, or are from a later "
                    "lattask's headers",
                    size, known))
        return false;
    memcpy(defaults, given, size);
    return true;
}

bool lt_give_description(void *description, const void *whole, size_t size)
{
    const size_t room = *(const size_t *)description;
    if (room <= sizeof room)
        return false;
    memcpy((char *)description + sizeof room, (const char *)whole + sizeof room,
           (room < size ? room : size) - sizeof room);
    return true;
}
