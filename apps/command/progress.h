/* Progress and warnings on standard error.
 *
 * Progress appears only once the work has lasted a moment: as one line that is redrawn on a terminal, and
 * otherwise as a new line now and then. A thread of its own prints it, so it goes on during a long wait. */
#ifndef APP_COMMAND_PROGRESS_H
#define APP_COMMAND_PROGRESS_H

#include "base/clock.h"

#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

struct progress {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    double started;
    struct timespec due; /* the next line */
    bool running;
    bool on_terminal;
    bool drawn; /* the terminal's last line is ours */
    bool announced;
    bool is_own; /* this rank has other work than the first, and so other warnings */
    char activity[256];
    json_t *unseen; /* unless NULL, gets each warning in place of standard error */

    /* For a part of the work, which has no thread of its own */
    json_t *warnings;       /* unless NULL, gets the text of each */
    struct progress *whole; /* which prints for it; without one it is silent */
};

void app_progress_start(struct progress *progress);
void app_progress_stop(struct progress *progress);

/* For a host that shows progress itself: nothing is printed. The second gives a new object with the
 * `activity`, and the `warnings` since it was last called, each a subject and a text. */
void app_progress_start_unseen(struct progress *progress);
json_t *app_progress_news(struct progress *progress);

/* fork(), while that thread is gone: a lock that it held would stay held in the child. */
pid_t app_progress_fork(struct progress *progress);

/* Says what the command is doing now. Cheap: it prints nothing itself. */
__attribute__((format(printf, 2, 3))) void app_progress_say(struct progress *progress, const char *format,
                                                            ...);

/* The same for a command that is made of others, which from now on say nothing. */
__attribute__((format(printf, 2, 3))) void app_progress_announce(struct progress *progress,
                                                                 const char *format, ...);

/* A line that stays, at once. In a log such lines take the place of the activity's. A host that shows
 * progress itself gets none. */
void app_progress_log(struct progress *progress, const char *subject, const char *line);

__attribute__((format(printf, 3, 4))) void app_progress_warn(struct progress *progress, const char *subject,
                                                             const char *format, ...);

#endif
