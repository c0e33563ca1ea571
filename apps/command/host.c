#include "host.h"

bool app_host_on_stop(struct host *host, stopper *stop, void *context)
{
    if (!app_is_guest(host))
        return false;
    pthread_mutex_lock(&host->lock);
    if (!host->stop) {
        host->stop = stop;
        host->stop_context = context;
    }
    if (host->stop_reason)
        host->stop(host->stop_context, host->stop_reason);
    pthread_mutex_unlock(&host->lock);
    return true;
}

void app_host_forget_stop(struct host *host, const void *context)
{
    if (!app_is_guest(host))
        return;
    pthread_mutex_lock(&host->lock);
    if (host->stop_context == context)
        host->stop = NULL;
    pthread_mutex_unlock(&host->lock);
}

void app_host_stop(struct host *host, const char *reason)
{
    pthread_mutex_lock(&host->lock);
    host->stop_reason = reason;
    if (host->stop)
        host->stop(host->stop_context, reason);
    pthread_mutex_unlock(&host->lock);
}
