/* Fails one chosen allocation. The linker sends here the calls of lattask's own code, and no library's. */
#ifndef LATTASK_TESTS_ALLOCATOR_H
#define LATTASK_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stdlib.h>

/* 0 is the next. */
void fail_allocation(long number);

/* Lets all succeed again, and tells whether the chosen one was reached. */
bool allocation_has_failed(void);

/* The others then neither fail nor have a number. */
void count_allocations_if(bool (*condition)(void));

/* Each with LATTASK_TEST_EVERY_ALLOCATION, and otherwise ever fewer. */
static inline long next_to_fail(long number)
{
    return number + 1 + (getenv("LATTASK_TEST_EVERY_ALLOCATION") ? 0 : number / 3);
}

#endif
