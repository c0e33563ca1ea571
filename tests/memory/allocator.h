/* Fails one chosen allocation. The linker sends here the calls of lattask's own code, and no library's. */
#ifndef LATTASK_TESTS_ALLOCATOR_H
#define LATTASK_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stdlib.h>

/* 0 is the next. */
void fail_allocation(long number);

/* Lets all succeed again, and tells whether the chosen one was reached. */
bool allocation_has_failed(void);

/* Long jobs repeat themselves. Unless this is 0, an allocation has a number only if it is among the first so
 * many below some call in the source, at any depth. So each call still sees a failure. While the flag is set,
 * a thread's callers are passed over. */
extern int repeats_counted;
extern _Thread_local bool callers_are_alike;

/* Each with LATTASK_TEST_EVERY_ALLOCATION, and otherwise ever fewer. */
static inline long next_to_fail(long number)
{
    return number + 1 + (getenv("LATTASK_TEST_EVERY_ALLOCATION") ? 0 : number / 4);
}

#endif
