#include "tests/memory/allocator.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>

static atomic_long still_to_succeed = -1;
static bool (*counts)(void);

void fail_allocation(long number)
{
    still_to_succeed = number;
}

bool allocation_has_failed(void)
{
    return atomic_exchange(&still_to_succeed, -1) < 0;
}

void count_allocations_if(bool (*condition)(void))
{
    counts = condition;
}

static bool fails(void)
{
    if ((counts && !counts()) || atomic_fetch_sub(&still_to_succeed, 1) != 0)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses): the
// linker's names
#define WRAP(type, name, failure, parameters, arguments)                                                     \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        return fails() ? (failure) : __real_##name arguments;                                                \
    }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, reallocarray, NULL, (void *array, size_t count, size_t size), (array, count, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list arguments), (text, format, arguments))
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses)
