/* A program that runs commands within itself, as Python does: what it lends them, and how it stops them. */
#ifndef APP_COMMAND_HOST_H
#define APP_COMMAND_HOST_H

#include <lattask/step.h>

#include <pthread.h>

typedef void stopper(void *context, const char *reason);

/* Each pointer may be NULL. */
struct host {
    /* The kinds of step in a Python file; or NULL, and why. */
    const lattask_step_kind *const *(*load_python)(const char *path, const char **cause);
    const lattask_step_kind *const *kinds; /* for any workflow; ends with NULL */
    const char *workflow;                  /* the text, in place of a file's */

    /* For a single step, in place of files; and what it leaves, which is the host's to free */
    lattask_runtime *runtime;
    lattask_field *gauge, *gauge_left;
    const lattask_eigenpairs *modes;
    lattask_eigenpairs *modes_left;

    /* Where the process is not the command's, the host takes the signals and stops the command itself. */
    bool owns_process;
    pthread_mutex_t lock;
    const char *stop_reason;
    stopper *stop;
    void *stop_context;
};

/* Whether the command is a guest in the process, and so must leave its signals and its allocator alone. */
static inline bool app_is_guest(const struct host *host)
{
    return host && host->owns_process;
}

/* Says how the work can be stopped, unless that has been said. False where the signals are the command's. */
bool app_host_on_stop(struct host *host, stopper *stop, void *context);
void app_host_forget_stop(struct host *host, const void *context);

/* From any thread, before or during the work. */
void app_host_stop(struct host *host, const char *reason);

#endif
