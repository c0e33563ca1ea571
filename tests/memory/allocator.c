#include "tests/memory/allocator.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long still_to_succeed = -1;

void fail_allocation(long number)
{
    still_to_succeed = number;
}

bool allocation_has_failed(void)
{
    return atomic_exchange(&still_to_succeed, -1) < 0;
}

__attribute__((constructor)) static void choose_from_environment(void)
{
    const char *const number = getenv("LATTASK_TEST_FAILING_ALLOCATION");
    if (number != NULL)
        fail_allocation(strtol(number, NULL, 10));
}

__attribute__((destructor)) static void tell_if_not_reached(void)
{
    if (still_to_succeed >= 0)
        fputs("no allocation failed\n", stderr);
}

static bool fails(void)
{
    if (atomic_fetch_sub(&still_to_succeed, 1) != 0)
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
