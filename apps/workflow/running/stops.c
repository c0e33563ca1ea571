#include "stops.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static struct campaign *_Atomic running;
static _Atomic bool is_reading;

static void give_up(const char *reason)
{
    const char *const parts[] = {"lattask: stopped ", reason, ", while reading the workflow\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    _exit(STATUS_FAILED);
}

static void stop_on(int signal)
{
    static const char *const reasons[] = {
        [SIGINT] = "by SIGINT", [SIGTERM] = "by SIGTERM", [SIGALRM] = "at --time-limit"};
    struct campaign *const campaign = running;
    if (!campaign)
        return;
    if (is_reading && !campaign->stop_reason)
        alarm(1);
    else if (is_reading && signal == SIGALRM)
        give_up(campaign->stop_reason);
    app_campaign_stop(campaign, reasons[signal]);
}

static void stop_for_host(void *campaign, const char *reason)
{
    app_campaign_stop(campaign, reason);
}

/* A second interrupt from the keyboard ends the process at once, which harms nothing either. */
void app_stops_catch(struct campaign *campaign, double seconds)
{
    if (app_host_on_stop(campaign->job->host, stop_for_host, campaign))
        return;
    running = campaign;
    is_reading = true;
    struct sigaction action = {.sa_handler = stop_on, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    const long long microseconds = llround(ceil(1e6 * seconds));
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

void app_stops_defer(void)
{
    is_reading = false;
}

void app_stops_release(const struct campaign *campaign)
{
    app_host_forget_stop(campaign->job->host, campaign);
    running = NULL;
}
