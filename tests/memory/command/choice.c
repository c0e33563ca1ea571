/* Lets LATTASK_TEST_FAILING_ALLOCATION choose the allocation that fails in a command. */
#include "tests/memory/allocator.h"

#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names
void *__real_app_new(size_t count, size_t size);
void *__wrap_app_new(size_t count, size_t size);

/* It ends the process where it fails, so its callers make no difference. Most of them are Jansson's. */
void *__wrap_app_new(size_t count, size_t size)
{
    callers_are_alike = true;
    void *const memory = __real_app_new(count, size);
    callers_are_alike = false;
    return memory;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

__attribute__((constructor)) static void choose(void)
{
    const char *const number = getenv("LATTASK_TEST_FAILING_ALLOCATION");
    repeats_counted = 1; /* since each takes a process */
    fail_allocation(number ? strtol(number, NULL, 10) : -1);
}

__attribute__((destructor)) static void tell_if_not_reached(void)
{
    if (!allocation_has_failed())
        fputs("no allocation failed\n", stderr);
}
