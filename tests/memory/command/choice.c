/* Lets LATTASK_TEST_FAILING_ALLOCATION choose the allocation that fails in a command. Each choice takes a
 * process, so only the first allocation at the end of each chain of calls counts. */
#include "tests/memory/allocator.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { MOST_FRAMES = 64, HASH_BITS = 22 };

static _Thread_local bool is_in_app_new;

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names
void *__real_app_new(size_t count, size_t size);
void *__wrap_app_new(size_t count, size_t size);

/* It ends the process where it fails, so its callers make no difference. Most of them are Jansson's. */
void *__wrap_app_new(size_t count, size_t size)
{
    is_in_app_new = true;
    void *const memory = __real_app_new(count, size);
    is_in_app_new = false;
    return memory;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

static bool has_new_callers(void)
{
    static atomic_bool seen[1 << HASH_BITS];
    void *frames[MOST_FRAMES];
    uint64_t hash = 0;
    for (int i = is_in_app_new ? 0 : backtrace(frames, MOST_FRAMES); i > 0; i--)
        hash = (hash + (uintptr_t)frames[i - 1]) * UINT64_C(0x9e3779b97f4a7c15);
    return !atomic_exchange(&seen[hash >> (64 - HASH_BITS)], true);
}

__attribute__((constructor)) static void choose(void)
{
    const char *const number = getenv("LATTASK_TEST_FAILING_ALLOCATION");
    count_allocations_if(has_new_callers);
    fail_allocation(number ? strtol(number, NULL, 10) : -1);
}

__attribute__((destructor)) static void tell_if_not_reached(void)
{
    if (!allocation_has_failed())
        fputs("no allocation failed\n", stderr);
}
