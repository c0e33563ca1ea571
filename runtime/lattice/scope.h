/* What holds for all that a thread submits for a while: a gate that may skip it, a label, and its time
 * slices.
 *
 * Scopes nest, so a solver can run inside another's iteration. */
#ifndef LT_RUNTIME_LATTICE_SCOPE_H
#define LT_RUNTIME_LATTICE_SCOPE_H

#include "runtime/lattice/result.h"

/* Within the new scope, site operations do nothing if, when their turn comes, the gate's first value is zero.
 * This is how a solver submits ahead. It takes the place of the outer scope's gate, and NULL is always open.
 * Returns the outer scope, to which leaving goes back. */
struct lt_scope lt_enter_scope(lattask_lattice *lattice, lattask_result *gate);
void lt_leave_scope(lattask_lattice *lattice, struct lt_scope outer);

/* Until the scope ends, operations take these time slices alone. They can have no sums, and no other thread
 * may use the fields that they read at neighbours. */
void lt_confine(lattask_lattice *lattice, struct lt_window slices);
bool lt_is_confined(lattask_lattice *lattice);

/* Consecutive time slices. */
struct lt_slice_run {
    int t_begin, t_end;
};

/* The scope's first from `t` on, or else an empty one. */
struct lt_slice_run lt_run_from(lattask_lattice *lattice, int t);

/* NULL where there is none. */
lattask_result *lt_gate(lattask_lattice *lattice);

/* Has the step read it, if there is one. */
void lt_bind_gate(struct lt_step *step, lattask_lattice *lattice);

/* Waits for the gate, if there is one. */
bool lt_gate_is_closed(lattask_lattice *lattice);

/* Grows whenever this thread waits for data. */
uint64_t lt_wait_count(lattask_lattice *lattice);

enum { LT_NO_ITERATION = -1 };

/* Labels this thread's tasks from here on, for traces and policies, unless an outer scope has labelled them.
 */
void lt_mark_iteration(lattask_lattice *lattice, int iteration);

#endif
