/* The commands as calls, for a program that hosts them: the Python package. No promise covers this. */
#ifndef APP_HOST_HOST_H
#define APP_HOST_HOST_H

#include <lattask/step.h>

typedef const lattask_step_kind *const *(*lattask_host_loader)(const char *path, const char **cause);

/* The whole command, which takes the process for its own. */
int lattask_host_main(int argc, char *const *argv, lattask_host_loader load_python);

/* All that it points to must last as long as its call. Only the words are required. */
typedef struct lattask_host_request {
    int word_count;
    char *const *words; /* a command line, from the command's name on */

    /* A step takes this field in place of its file, and then runs on that runtime. Any other call starts its
     * own, on the ranks of the communicator. With one it must run alone, and two `run`s cannot overlap. */
    lattask_runtime *runtime;
    lattask_field *gauge;
    const lattask_eigenpairs *modes; /* to deflate with, beside a field */
    const void *communicator;

    const char *workflow; /* the text, in place of the file's */
    const lattask_step_kind *const *kinds;
    lattask_host_loader load_python;
} lattask_host_request;

typedef struct lattask_host_call lattask_host_call;

lattask_host_call *lattask_host_open(const lattask_host_request *request);
void lattask_host_close(lattask_host_call *call);

/* Every text that is returned is JSON, for lattask_host_free(). */
void lattask_host_free(char *text);

/* Gives `status`, `message` and `report`. What the step has left, or NULL, is the caller's to free. */
char *lattask_host_run(lattask_host_call *call, lattask_field **gauge, lattask_eigenpairs **modes);

/* Any thread may call these meanwhile. The first gives the `activity` and the new `warnings`. The second is
 * for a call with a runtime of its own; the reason follows the word "stopped". */
char *lattask_host_news(lattask_host_call *call);
void lattask_host_stop(lattask_host_call *call, const char *reason);

/* By command: its `description` and `options`. */
char *lattask_host_commands(void);

/* Shows each dataset of a results folder, as the exports would have it now. `about` is JSON with `step`,
 * `name`, `shape` and `attributes`. Gives `message`, `warnings` and `steps`, with each one's `name`,
 * `recipe`, `configurations`, `dims` and `warnings`. */
typedef void (*lattask_host_reader)(void *context, const char *about, const double *values);
char *lattask_host_results(const char *folder, lattask_host_reader read, void *context);

#endif
