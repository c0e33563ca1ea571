#include "autocorrelation.h"

#include <math.h>
#include <stdbool.h>

static double autocovariance(const double *history, size_t count, double mean, size_t lag)
{
    double sum = 0;
    for (size_t i = 0; i + lag < count; i++)
        sum += (history[i] - mean) * (history[i + lag] - mean);
    return sum / (double)(count - lag);
}

/* Whether a longer window would add more noise than it would remove bias, if the slowest mode decays 1.5
 * times as slowly as the sum so far suggests. */
static bool window_suffices(double time, size_t window, size_t count)
{
    if (time <= 0.5)
        return true;
    const double slowest = 1.5 / log((2 * time + 1) / (2 * time - 1));
    return exp(-(double)window / slowest) < slowest / sqrt((double)window * (double)count);
}

json_t *app_autocorrelation(const double *history, size_t count)
{
    enum { SHORTEST = 8, TIMES_FOR_TRUST = 50 };
    if (count < SHORTEST)
        return NULL;
    double shift = 0;
    for (size_t i = 0; i < count; i++)
        shift += history[i] - history[0];
    const double n = (double)count, mean = history[0] + shift / n;
    const double variance = autocovariance(history, count, mean, 0);
    if (!isfinite(variance) || !(sqrt(variance) > 1e-12 * fabs(mean)))
        return NULL;
    double time = 0.5;
    size_t window = 0;
    do
        time += autocovariance(history, count, mean, ++window) / variance;
    while (window < count / 2 && !window_suffices(time, window, count));
    /* Subtracting the history's own mean has lowered every term. */
    time = fmax(0, time) * (1 + (2 * (double)window + 1) / n);
    const double error = 2 * fmax(time, 0.5) * sqrt(fmax((double)window + 0.5 - time, 1) / n);
    return json_pack("{s:f, s:f, s:I, s:b}", "mean", time, "error", error, "window", (json_int_t)window,
                     "reliable", n >= TIMES_FOR_TRUST * fmax(time, 0.5));
}
