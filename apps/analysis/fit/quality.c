#include "quality.h"

#include "base/json.h"

#include <float.h>
#include <math.h>

/* The regularized incomplete beta function by its hypergeometric series, whose terms fall from the start
 * where x <= (a + 1) / (a + b + 2). */
static double beta_series(double a, double b, double x)
{
    double term = 1, sum = 1;
    for (long n = 0; term > DBL_EPSILON * sum; n++) {
        term *= x * (a + b + (double)n) / (a + 1 + (double)n);
        sum += term;
    }
    return sum / a * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));
}

double app_p_value(double chi2, int dof, size_t bins)
{
    const double a = ((double)bins - dof) / 2, b = dof / 2.0, x = 1 / (1 + chi2 / ((double)bins - 1));
    if (!(a > 0 && b > 0 && chi2 >= 0))
        return NAN;
    return x <= (a + 1) / (a + b + 2) ? beta_series(a, b, x) : 1 - beta_series(b, a, 1 - x);
}

void app_describe_quality(json_t *object, const struct quality *quality, int origin)
{
    json_object_update_new(object,
                           json_pack("{s:[i, i], s:b, s:o, s:i, s:o, s:f}", "range", origin + quality->first,
                                     origin + quality->last, "correlated", quality->correlated, "chi2",
                                     app_json_real(quality->chi2), "dof", quality->dof, "p_value",
                                     app_json_real(quality->p_value), "error_scale", quality->error_scale));
}

void app_describe_flaws(json_t *object, unsigned flaws)
{
    static const char *const words[] = {
        "no fit: the data have no errors, or are not finite",
        "no signal",
        "too few points",
        "too few configurations for the covariance, so the fit is uncorrelated",
        "the covariance is singular, so the fit is uncorrelated",
        "the fit has not converged",
        "poor fit: p < 0.01",
        "no plateau: excited states may remain",
        "ill-determined",
        "r0 lies outside the fitted distances",
    };
    json_t *const problems = json_array();
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (flaws >> i & 1)
            json_array_append_new(problems, json_string(words[i]));
    json_object_set_new(object, "good", json_boolean(flaws == 0));
    json_object_set_new(object, "problems", problems);
}
