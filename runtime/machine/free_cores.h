/* Shares a job on the host, such as decoding a file, among the CPU workers that come free while it lasts. It
 * does not wait for one that stays busy, perhaps with a task of the application's. */
#ifndef LT_RUNTIME_MACHINE_FREE_CORES_H
#define LT_RUNTIME_MACHINE_FREE_CORES_H

/* Calls `work` at most once on each CPU worker, and on this thread if none comes soon, and waits for those
 * calls. Each must take pieces of the job until none is left. */
void lt_run_on_free_cores(void (*work)(void *context), void *context, const char *name);

#endif
