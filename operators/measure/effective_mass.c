/* The effective mass, from exactly rounded operations alone: libm's bits differ between machines. */
#include <lattask/hadrons.h>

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

enum { NO_MIDDLE = -1 };

/* cosh m n / cosh m (n + 1), or exp(-m) where nothing comes the other way. It falls from 1 as m grows. */
static double inward_ratio(double m, int n)
{
    return n == NO_MIDDLE ? decay(m) : decay(m) * (1 + decay(2 * m * n)) / (1 + decay(2 * m * (n + 1)));
}

static double mass_for(double ratio, int from_middle)
{
    enum { BISECTIONS = 80 };
    const double heaviest = 512;
    if (!(ratio < 1 && ratio > inward_ratio(heaviest, from_middle)))
        return NAN;
    double low = 0, high = heaviest;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        *(inward_ratio(middle, from_middle) > ratio ? &low : &high) = middle;
    }
    return low;
}

double lattask_effective_mass(const double *correlator, int extent, int t)
{
    if (correlator == NULL || t < 0 || t >= extent)
        return NAN;
    const double here = correlator[t], next = correlator[(t + 1) % extent];
    return t < extent / 2 ? mass_for(next / here, extent / 2 - t - 1) : mass_for(here / next, t - extent / 2);
}

double lattask_hadron_effective_mass(int channel, const double *correlator, int extent, int t)
{
    if (channel < LATTASK_NUCLEON)
        return lattask_effective_mass(correlator, extent, t);
    if (correlator == NULL || t < 0 || t >= extent - 1)
        return NAN;
    const double ratio = correlator[t + 1] / correlator[t];
    return mass_for(t >= extent / 2 && ratio > 1 ? 1 / ratio : ratio, NO_MIDDLE);
}
