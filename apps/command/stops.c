#include "stops.h"

#include "base/failure.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static stopper *_Atomic stop_work;
static void *_Atomic work;
static const char *_Atomic first_reason, *_Atomic endless_activity;

static void give_up(const char *activity)
{
    const char *const parts[] = {"lattask: stopped ", first_reason, ", while ", activity, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    _exit(STATUS_FAILED);
}

static void stop_on(int signal)
{
    static const char *const reasons[] = {
        [SIGINT] = "by SIGINT", [SIGTERM] = "by SIGTERM", [SIGALRM] = "at --time-limit"};
    stopper *const stop = stop_work;
    const char *const activity = endless_activity;
    if (!stop)
        return;
    if (activity && !first_reason)
        alarm(1);
    else if (activity && signal == SIGALRM)
        give_up(activity);
    if (!first_reason)
        first_reason = reasons[signal];
    stop(work, reasons[signal]);
}

/* A second interrupt from the keyboard ends the process at once, which harms nothing either. */
void app_stops_catch(struct host *host, stopper *stop, void *context, double seconds)
{
    if (app_host_on_stop(host, stop, context))
        return;
    work = context;
    stop_work = stop;
    struct sigaction action = {.sa_handler = stop_on, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    const long long microseconds = llround(ceil(1e6 * seconds));
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

void app_stops_end_process(const char *activity)
{
    endless_activity = activity;
}

void app_stops_release(struct host *host, const void *context)
{
    app_host_forget_stop(host, context);
    stop_work = NULL;
}
