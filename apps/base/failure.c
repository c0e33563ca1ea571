/* Records a command's first failure. */
#include "failure.h"

#include "memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void app_failure_set(struct failure *failure, enum exit_status status, const char *format, ...)
{
    if (failure->status != STATUS_DONE)
        return;
    failure->status = status;
    failure->is_on_all_ranks = false;
    failure->option[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
}

void app_failure_advise(struct failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const advice = app_vformat(format, arguments);
    va_end(arguments);
    const size_t used = strlen(failure->message);
    snprintf(failure->message + used, sizeof failure->message - used, "; %s", advice);
    free(advice);
}
