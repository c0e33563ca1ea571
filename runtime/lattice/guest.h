/* Tasks of an application's own codelets. */
#ifndef LT_RUNTIME_LATTICE_GUEST_H
#define LT_RUNTIME_LATTICE_GUEST_H

struct starpu_task;

/* The worker that suits such a task's tile, or -1 for any other task. */
int lt_guest_home(const struct starpu_task *task);

#endif
