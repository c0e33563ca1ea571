/* Fails one chosen allocation. The linker sends here the calls of lattask's own code, and no library's. In a
 * command, LATTASK_TEST_FAILING_ALLOCATION chooses it. */
#ifndef LATTASK_TESTS_ALLOCATOR_H
#define LATTASK_TESTS_ALLOCATOR_H

#include <stdbool.h>

/* 0 is the next. */
void fail_allocation(long number);

/* Lets all succeed again, and tells whether the chosen one was reached. */
bool allocation_has_failed(void);

#endif
