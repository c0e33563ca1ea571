#include "runtime/checks.h"

#include "runtime/error.h"
#include "runtime/scalars.h"

#include <stdlib.h>

struct lt_check {
    int references;
    struct lt_scalars *scalars; /* NULL once the check has passed */
    lt_judge *judge;
};

static void release(struct lt_check *check)
{
    if (--check->references == 0) {
        lt_scalars_free(check->scalars);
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

void lt_checks_add(struct lt_checks *checks, struct lt_scalars *scalars, lt_judge *judge)
{
    struct lt_check *check = lt_allocate(1, sizeof *check, "a check");
    if (check == NULL) {
        lt_scalars_free(scalars);
        return;
    }
    lt_checks_clear(&scalars->checks); /* the output has inherited the same ones */
    *check = (struct lt_check){.references = 1, .scalars = scalars, .judge = judge};
    hold(checks, check);
    release(check);
}

void lt_checks_inherit(struct lt_checks *checks, const struct lt_checks *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (from->items[i]->scalars != NULL)
            hold(checks, from->items[i]);
}

void lt_checks_clear(struct lt_checks *checks)
{
    for (size_t i = 0; i < checks->count; i++)
        release(checks->items[i]);
    free(checks->items);
    *checks = (struct lt_checks){0};
}

void lt_checks_run(struct lt_checks *checks)
{
    for (size_t i = 0; i < checks->count && lt_ok(); i++) {
        struct lt_check *check = checks->items[i];
        const double *totals = check->scalars != NULL ? lt_scalars_wait(check->scalars) : NULL;
        if (totals != NULL)
            check->judge(check->scalars->lattice, totals);
        if (lt_ok()) {
            lt_scalars_free(check->scalars);
            check->scalars = NULL;
        }
    }
    if (lt_ok())
        lt_checks_clear(checks);
}
