/* t0 and w0, from a cubic through the four nearest values of t^2 E. */
#include "runtime/base/error.h"

#include <lattask/smooth.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 4 };

/* In Newton's form. */
struct curve {
    size_t points;
    const double *times;
    double differences[MOST_POINTS];
};

/* For the interval that ends at point `end`. */
static struct curve curve_near(const double *times, const double *energies, size_t count, size_t end)
{
    const size_t points = count < MOST_POINTS ? count : MOST_POINTS, centred = end < 2 ? 0 : end - 2;
    const size_t first = centred + points > count ? count - points : centred;
    struct curve curve = {points, .times = times + first};
    for (size_t i = 0; i < points; i++)
        curve.differences[i] = curve.times[i] * curve.times[i] * energies[first + i];
    for (size_t order = 1; order < points; order++)
        for (size_t i = points - 1; i >= order; i--)
            curve.differences[i] =
                (curve.differences[i] - curve.differences[i - 1]) / (curve.times[i] - curve.times[i - order]);
    return curve;
}

/* t^2 E, or t times its slope. */
static double height(const struct curve *curve, double t, bool of_slope)
{
    double value = 0, slope = 0;
    for (size_t i = curve->points; i-- > 0;) {
        slope = slope * (t - curve->times[i]) + value;
        value = value * (t - curve->times[i]) + curve->differences[i];
    }
    return of_slope ? t * slope : value;
}

static double first_crossing(const double *times, const double *energies, size_t count, double reference,
                             bool of_slope)
{
    enum { BISECTIONS = 60 };
    for (size_t end = 1; end < count; end++) {
        const struct curve curve = curve_near(times, energies, count, end);
        double low = times[end - 1], high = times[end];
        if (end == 1 && height(&curve, low, of_slope) > reference)
            break; /* before the first time */
        if (!(height(&curve, high, of_slope) >= reference))
            continue;
        for (int step = 0; step < BISECTIONS; step++) {
            const double middle = (low + high) / 2;
            *(height(&curve, middle, of_slope) < reference ? &low : &high) = middle;
        }
        return high;
    }
    return NAN;
}

/* A step far shorter than the one before would magnify rounding errors in the slope, so it joins that one. */
static size_t merge_slivers(double *times, double *energies, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++, kept++) {
        if (kept >= 2 && 16 * (times[i] - times[kept - 1]) < times[kept - 1] - times[kept - 2])
            kept--;
        times[kept] = times[i];
        energies[kept] = energies[i];
    }
    return kept;
}

lattask_status lattask_flow_scales(const double *times, const double *energies, size_t count,
                                   double reference, double *t0, double *w0)
{
    if (!LT_GIVEN(times) || !LT_GIVEN(energies) || !LT_GIVEN(t0) || !LT_GIVEN(w0) ||
        !LT_REQUIRE(reference > 0 && isfinite(reference), "the reference is %g, but must be positive",
                    reference))
        return lt_finish();
    for (size_t i = 0; i < count; i++) {
        LT_REQUIRE(isfinite(times[i]) && (i == 0 ? times[i] >= 0 : times[i] > times[i - 1]),
                   "time %zu is %g, but the times must rise from 0 or more", i, times[i]);
        LT_REQUIRE(isfinite(energies[i]), "energy %zu is %g, not a finite number", i, energies[i]);
    }
    double *copy = lt_ok() ? lt_allocate(2 * count + 1, sizeof *copy, "the flow's history") : NULL;
    if (copy != NULL) {
        memcpy(copy, times, count * sizeof *copy);
        memcpy(copy + count, energies, count * sizeof *copy);
        const size_t kept = merge_slivers(copy, copy + count, count);
        *t0 = first_crossing(copy, copy + count, kept, reference, false);
        *w0 = sqrt(first_crossing(copy, copy + count, kept, reference, true));
    }
    free(copy);
    return lt_finish();
}
