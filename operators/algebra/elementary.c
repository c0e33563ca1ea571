#include "operators/algebra/elementary.h"

#include <math.h>

/* ln 2 in two parts. The first is short, so that its product with any exponent is exact. */
static const double ln2_head = 0x1.62e42feep-1, ln2_tail = 0x1.a39ef35793c76p-33;

double lt_log(double x)
{
    enum { TERMS = 11 };
    if (x == 0)
        return -(double)INFINITY;
    if (x < 0 || !isfinite(x))
        return x > 0 ? x : (double)NAN;
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        exponent--;
    }

    /* ln(1 + f) = 2 artanh s, and s^2 < 0.03. Its first term is 2 s = f - s f, of which f is exact. */
    const double f = mantissa - 1, s = f / (2 + f);
    double rest = 0;
    for (int k = TERMS; k > 0; k--)
        rest = s * s * (2.0 / (2 * k + 1) + rest);
    return exponent * ln2_head + (f - (s * (f - rest) - exponent * ln2_tail));
}

double lt_exp(double x)
{
    enum { TERMS = 14, BEYOND_DOUBLES = 750 };
    if (isnan(x))
        return x;
    x = fmax(-BEYOND_DOUBLES, fmin(x, BEYOND_DOUBLES));
    const double exponent = round(x / M_LN2), rest = x - exponent * ln2_head - exponent * ln2_tail;
    double series = 1;
    for (int k = TERMS; k > 0; k--)
        series = 1 + rest / k * series;
    return ldexp(series, (int)exponent);
}

/* By Taylor's series about the nearest quarter turn. */
void lt_phase_of_quarters(double quarters, double phase[2])
{
    const double whole = round(quarters), angle = (quarters - whole) * M_PI_2;
    double cosine = 1, sine = 1;
    for (int k = 18; k > 0; k -= 2) {
        cosine = 1 - cosine * angle * angle / (k * (k - 1));
        sine = 1 - sine * angle * angle / (k * (k + 1));
    }
    sine *= angle;
    const double cosines[4] = {cosine, -sine, -cosine, sine}; /* after 0 to 3 further quarters */
    phase[0] = cosines[(int)whole & 3];
    phase[1] = cosines[((int)whole + 3) & 3];
}
