/* The effective mass, from exactly rounded operations alone: libm's bits differ between machines. */
#include <lattask/pion.h>

#include <math.h>

/* exp(-x) for x >= 0 */
static double decay(double x)
{
    enum { TERMS = 16 };
    int halvings = 0;
    for (; x > 0.5; halvings++)
        x /= 2;
    double value = 1;
    for (int k = TERMS; k > 0; k--)
        value = 1 - x / k * value;
    for (; halvings > 0; halvings--)
        value *= value;
    return value;
}

/* cosh m n / cosh m (n + 1), which falls from 1 as m grows. */
static double inward_ratio(double m, int n)
{
    return decay(m) * (1 + decay(2 * m * n)) / (1 + decay(2 * m * (n + 1)));
}

double lattask_effective_mass(const double *correlator, int extent, int t)
{
    enum { BISECTIONS = 80 };
    const double heaviest = 512;
    if (correlator == NULL || t < 0 || t >= extent)
        return NAN;
    const bool falling = t < extent / 2;
    const double here = correlator[t], next = correlator[(t + 1) % extent],
                 ratio = falling ? next / here : here / next;
    const int from_middle = falling ? extent / 2 - t - 1 : t - extent / 2;
    if (!(ratio < 1 && ratio > inward_ratio(heaviest, from_middle)))
        return NAN;
    double low = 0, high = heaviest;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        *(inward_ratio(middle, from_middle) > ratio ? &low : &high) = middle;
    }
    return low;
}
