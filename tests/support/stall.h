/* Holds up a field's tasks, for suites that link StarPU. */
#ifndef LATTASK_TESTS_STALL_H
#define LATTASK_TESTS_STALL_H

#include "tests/support/harness.h"

#include <starpu.h>

static _Atomic bool may_go_on;

static inline void stall(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
    while (!may_go_on)
        starpu_usleep(100);
}

static inline void let_go(void *unused)
{
    (void)unused;
    may_go_on = true;
    lattask_watch(NULL, NULL);
}

/* No later task on the field runs until `may_go_on` is set, or the test ends. */
static inline void hold_up(lattask_field *field)
{
    static struct starpu_codelet stalling = {.cpu_funcs = {stall}, .nbuffers = 1, .modes = {STARPU_RW}};
    lattask_codelet_call call = LATTASK_CODELET_CALL;
    call.codelet = &stalling;
    call.fields[0] = field;
    may_go_on = false;
    defer(let_go, NULL);
    REQUIRE_OK(lattask_codelet_submit(&call));
}

#endif
