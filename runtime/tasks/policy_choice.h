/* The scheduling policy that a user names: lattask's, one of StarPU's, or one in a shared object. */
#ifndef LT_RUNTIME_TASKS_POLICY_CHOICE_H
#define LT_RUNTIME_TASKS_POLICY_CHOICE_H

/* For a StarPU that is about to start. NULL is $STARPU_SCHED, or else the default. */
struct starpu_sched_policy *lt_find_policy(const char *given);

#endif
