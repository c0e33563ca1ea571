/* The thread that shows what a long command is doing. */
#include "progress.h"

#include "base/json.h"
#include "base/memory.h"
#include "ranks/ranks.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    QUIET_SECONDS = 2,
    TERMINAL_SECONDS = 1,
    LOG_SECONDS = 15,
    SECONDS_AFTER_LOGGING = 600,
    USUAL_COLUMNS = 80
};

static void erase(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

static void draw(struct progress *progress)
{
    char line[sizeof progress->activity + 32];
    snprintf(line, sizeof line, "[%.0f s] %s", app_wall_seconds() - progress->started, progress->activity);
    if (!progress->on_terminal) {
        fprintf(stderr, "lattask: %s\n", line);
        return;
    }
    /* A line that wraps cannot be redrawn. */
    struct winsize window = {0};
    const bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    fprintf(stderr, "\r%.*s\033[K", (sized ? window.ws_col : USUAL_COLUMNS) - 1, line);
    progress->drawn = true;
}

static void plan_drawing(struct progress *progress, int seconds)
{
    clock_gettime(CLOCK_MONOTONIC, &progress->due);
    progress->due.tv_sec += seconds;
}

static void *keep_drawing(void *argument)
{
    struct progress *const progress = argument;
    pthread_mutex_lock(&progress->lock);
    while (progress->running) {
        if (pthread_cond_timedwait(&progress->stop, &progress->lock, &progress->due) != 0 &&
            progress->running) {
            draw(progress);
            plan_drawing(progress, progress->on_terminal ? TERMINAL_SECONDS : LOG_SECONDS);
        }
    }
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

/* The work can do without progress. */
static void start_thread(struct progress *progress)
{
    progress->running = true;
    if (app_rank() > 0 || pthread_create(&progress->thread, NULL, keep_drawing, progress) != 0)
        progress->running = false;
}

static void end_thread(struct progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    const bool was_running = progress->running;
    progress->running = false;
    pthread_cond_signal(&progress->stop);
    pthread_mutex_unlock(&progress->lock);
    if (was_running)
        pthread_join(progress->thread, NULL);
}

static void begin(struct progress *progress)
{
    const char *const terminal = getenv("TERM");
    *progress = (struct progress){
        .started = app_wall_seconds(),
        .on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .activity = "starting",
    };
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&progress->stop, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&progress->lock, NULL);
}

void app_progress_start(struct progress *progress)
{
    begin(progress);
    plan_drawing(progress, QUIET_SECONDS);
    start_thread(progress);
}

void app_progress_start_unseen(struct progress *progress)
{
    begin(progress);
    progress->unseen = json_array();
}

json_t *app_progress_news(struct progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    json_t *const news =
        json_pack("{s:o, s:o}", "activity", app_json_text(progress->activity), "warnings", progress->unseen);
    progress->unseen = json_array();
    pthread_mutex_unlock(&progress->lock);
    return news;
}

pid_t app_progress_fork(struct progress *progress)
{
    end_thread(progress);
    const pid_t child = fork();
    const int cause = errno;
    if (child != 0)
        start_thread(progress);
    errno = cause;
    return child;
}

void app_progress_stop(struct progress *progress)
{
    end_thread(progress);
    erase(progress);
    json_decref(progress->unseen);
    pthread_cond_destroy(&progress->stop);
    pthread_mutex_destroy(&progress->lock);
}

static void set_activity(struct progress *progress, bool announces, const char *format, va_list arguments)
{
    progress = progress->whole ? progress->whole : progress;
    pthread_mutex_lock(&progress->lock);
    if (announces || !progress->announced)
        vsnprintf(progress->activity, sizeof progress->activity, format, arguments);
    progress->announced |= announces;
    pthread_mutex_unlock(&progress->lock);
}

void app_progress_say(struct progress *progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_activity(progress, false, format, arguments);
    va_end(arguments);
}

void app_progress_announce(struct progress *progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_activity(progress, true, format, arguments);
    va_end(arguments);
}

static bool speaks(const struct progress *progress)
{
    return app_rank() == 0 || progress->is_own;
}

void app_progress_log(struct progress *progress, const char *subject, const char *line)
{
    progress = progress->whole ? progress->whole : progress;
    pthread_mutex_lock(&progress->lock);
    erase(progress);
    if (speaks(progress) && !progress->unseen)
        fprintf(stderr, "lattask: [%.0f s] %s: %s\n", app_wall_seconds() - progress->started, subject, line);
    if (!progress->on_terminal) {
        plan_drawing(progress, SECONDS_AFTER_LOGGING);
        pthread_cond_signal(&progress->stop); /* the thread then waits anew */
    }
    pthread_mutex_unlock(&progress->lock);
}

static void warn(struct progress *progress, const char *subject, const char *warning)
{
    if (progress->warnings) {
        json_array_append_new(progress->warnings, app_json_text(warning));
        progress = progress->whole;
    }
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    erase(progress);
    if (speaks(progress) && progress->unseen)
        json_array_append_new(progress->unseen,
                              json_pack("[o, o]", app_json_text(subject), app_json_text(warning)));
    else if (speaks(progress))
        fprintf(stderr, "lattask: warning: %s: %s\n", subject, warning);
    pthread_mutex_unlock(&progress->lock);
}

void app_progress_warn(struct progress *progress, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const warning = app_vformat(format, arguments);
    va_end(arguments);
    warn(progress, subject, warning);
    free(warning);
}
