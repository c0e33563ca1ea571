#include "tests/memory/allocator.h"

#include <errno.h>
#include <execinfo.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { MOST_FRAMES = 64, HASH_BITS = 18 };

int repeats_counted;
_Thread_local bool callers_are_alike;

static atomic_long still_to_succeed = -1;
static atomic_int repeats[1 << HASH_BITS]; /* by a hash of the return address */

void fail_allocation(long number)
{
    if (repeats_counted > 0)
        memset(repeats, 0, sizeof repeats);
    still_to_succeed = number;
}

bool allocation_has_failed(void)
{
    return atomic_exchange(&still_to_succeed, -1) < 0;
}

static bool has_a_number(void)
{
    if (repeats_counted == 0)
        return true;
    void *frames[MOST_FRAMES];
    bool is_early = false;
    for (int i = backtrace(frames, callers_are_alike ? 1 : MOST_FRAMES); i > 0; i--) {
        const uint64_t hash = (uintptr_t)frames[i - 1] * UINT64_C(0x9e3779b97f4a7c15);
        is_early |= atomic_fetch_add(&repeats[hash >> (64 - HASH_BITS)], 1) < repeats_counted;
    }
    return is_early;
}

static bool fails(void)
{
    if (still_to_succeed < 0 || !has_a_number() || atomic_fetch_sub(&still_to_succeed, 1) != 0)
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
