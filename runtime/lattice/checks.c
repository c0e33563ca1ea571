#include "runtime/lattice/checks.h"

#include "runtime/base/error.h"
#include "runtime/tasks/access.h"

#include <starpu.h>

#include <stdlib.h>

struct lt_check {
    _Atomic int references;
    _Atomic bool passed;
    const lattask_lattice *lattice;
    struct lt_data totals, was_open;
    lt_judge *judge;
};

static void release(struct lt_check *check)
{
    if (--check->references == 0) {
        lt_data_discard(&check->lattice->runtime->tasks, &check->totals);
        lt_data_discard(&check->lattice->runtime->tasks, &check->was_open);
        free(check);
    }
}

static void hold(struct lt_checks *checks, struct lt_check *check)
{
    for (size_t i = 0; i < checks->count; i++)
        if (checks->items[i] == check)
            return;
    struct lt_check **items = reallocarray(checks->items, checks->count + 1, sizeof(struct lt_check *));
    if (items == NULL) {
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for a list of %zu checks", checks->count + 1);
        return;
    }
    checks->items = items;
    checks->items[checks->count++] = check;
    check->references++;
}

void lt_checks_watch(struct lt_checks *checks, const lattask_lattice *lattice, struct lt_data *totals,
                     struct lt_data *was_open, lt_judge *judge)
{
    struct lt_check *check = lt_allocate(1, sizeof *check, "a check");
    if (check == NULL)
        return;
    *check = (struct lt_check){.references = 1, .lattice = lattice, .totals = *totals, .judge = judge};
    *totals = (struct lt_data){0};
    if (was_open != NULL) {
        check->was_open = *was_open;
        *was_open = (struct lt_data){0};
    }
    hold(checks, check);
    release(check);
}

void lt_checks_inherit(struct lt_checks *checks, const struct lt_checks *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (!from->items[i]->passed)
            hold(checks, from->items[i]);
}

void lt_checks_replace(struct lt_checks *checks, const struct lt_checks *with)
{
    struct lt_checks inherited = {0};
    lt_checks_inherit(&inherited, with);
    lt_checks_clear(checks);
    *checks = inherited;
}

void lt_checks_clear(struct lt_checks *checks)
{
    for (size_t i = 0; i < checks->count; i++)
        release(checks->items[i]);
    free(checks->items);
    *checks = (struct lt_checks){0};
}

static bool was_skipped(struct lt_check *check)
{
    const double *gate = check->was_open.handle != NULL
                             ? lt_data_acquire(&check->lattice->runtime->tasks, &check->was_open,
                                               STARPU_MAIN_RAM, LATTASK_READ)
                             : NULL;
    if (gate == NULL)
        return false;
    const bool was_closed = *gate == 0;
    lt_data_release(&check->was_open, STARPU_MAIN_RAM);
    return was_closed;
}

static void run(struct lt_check *check)
{
    if (was_skipped(check)) {
        check->passed = true;
        return;
    }
    const double *totals =
        lt_data_acquire(&check->lattice->runtime->tasks, &check->totals, STARPU_MAIN_RAM, LATTASK_READ);
    if (totals == NULL)
        return;
    check->judge(check->lattice, totals);
    lt_data_release(&check->totals, STARPU_MAIN_RAM);
    check->passed = lt_ok();
}

void lt_checks_run(const struct lt_checks *checks)
{
    for (size_t i = 0; i < checks->count && lt_ok(); i++)
        if (!checks->items[i]->passed && !LT_SIMULATED)
            run(checks->items[i]);
}
