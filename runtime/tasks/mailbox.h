/* A GPU's task can end by writing a few numbers straight into the host's memory, where a thread watches for
 * them. That thread has them sooner than StarPU could end the task and a copy could fetch them. */
#ifndef LT_RUNTIME_TASKS_MAILBOX_H
#define LT_RUNTIME_TASKS_MAILBOX_H

#include <stdbool.h>
#include <stddef.h>

enum { LT_MAILBOX_NUMBERS = 4096 };

/* In pinned memory. It is empty only while a task is on its way to fill it. */
struct lt_mailbox {
    unsigned is_full; /* atomic, in a form that CUDA shares */
    double numbers[LT_MAILBOX_NUMBERS];
};

/* NULL where there is no pinned memory. */
struct lt_mailbox *lt_mailbox_new(void);
void lt_mailbox_free(struct lt_mailbox *mailbox);

bool lt_mailbox_is_full(const struct lt_mailbox *mailbox);
void lt_mailbox_empty(struct lt_mailbox *mailbox);

/* Queues a kernel that fills it from a GPU's memory. */
void lt_mailbox_fill(struct lt_mailbox *mailbox, const double *numbers, int count, void *stream);

#endif
