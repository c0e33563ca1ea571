/* How a failure inside a task reaches whoever waits.
 *
 * A kernel that can fail reports through its sums. A check pairs those with a judge and is attached to the
 * kernel's output. Every later output inherits its inputs' checks, and a wait runs those that it meets. */
#ifndef LT_RUNTIME_LATTICE_CHECKS_H
#define LT_RUNTIME_LATTICE_CHECKS_H

#include "runtime/lattice/lattice.h"

/* Calls lt_fail() where the totals show a failure. */
typedef void lt_judge(const lattask_lattice *lattice, const double *totals);

struct lt_checks {
    size_t count;
    struct lt_check **items;
};

/* Takes both data, unless it fails. `was_open` is NULL, or a copy of the gate that the kernel had: one that
 * was skipped has left nothing to judge. */
void lt_checks_watch(struct lt_checks *checks, const lattask_lattice *lattice, struct lt_data *totals,
                     struct lt_data *was_open, lt_judge *judge);

void lt_checks_inherit(struct lt_checks *checks, const struct lt_checks *from);
void lt_checks_replace(struct lt_checks *checks, const struct lt_checks *with);
void lt_checks_clear(struct lt_checks *checks);

/* Waits for the checks' sums and judges them, oldest first. Several threads may do so at once. */
void lt_checks_run(const struct lt_checks *checks);

#endif
