/* The gradient flow, by Luescher's third-order Runge-Kutta scheme (arXiv:1006.4518), with Fritzsch and
 * Ramos's estimate of its error (arXiv:1301.4388). */
#include "codelets/gauge/flow_error.h"
#include "operators/gauge/stout.h"
#include "runtime/base/error.h"

#include <math.h>

static double epsilon_of(lattask_flow_action action)
{
    return action == LATTASK_WILSON_FLOW ? 1 : 0;
}

/* Stage k takes links[k] to links[k + 1]. The first two leave their exponents in `first` and `second`. */
static void runge_kutta(lattask_smoother *smoother, lattask_flow_action action, double h,
                        lattask_field *const links[4], lattask_field *first, lattask_field *second)
{
    struct lt_stout_step stages[] = {
        {.rho = h / 4, .after = first},
        {.rho = 8 * h / 9, .memory = -17.0 / 9, .before = first, .after = second},
        {.rho = 3 * h / 4, .memory = -1, .before = second},
    };
    lt_begin_step(smoother);
    for (int k = 0; k < 3; k++) {
        stages[k].in = links[k];
        stages[k].out = links[k + 1];
        stages[k].dims = LT_DIRECTIONS;
        stages[k].epsilon = epsilon_of(action);
        lt_stout(smoother, stages[k]);
    }
}

static bool check_step(lattask_flow_action action, double dt)
{
    return LT_REQUIRE(action <= LATTASK_SYMANZIK_FLOW, "unknown flow action %u", action) &&
           LT_REQUIRE(dt > 0 && dt <= 1, "dt is %g, but must be above 0 and at most 1", dt);
}

lattask_status lattask_flow(lattask_smoother *smoother, lattask_flow_action action, double dt, int steps)
{
    if (!LT_GIVEN(smoother) || !check_step(action, dt) || !lt_require_steps(steps))
        return lt_finish();
    for (int step = 0; step < steps && lt_ok(); step++) {
        lattask_field *gauge = smoother->gauge, *next = lt_scratch(smoother, LT_NEXT_LINKS, LT_DIRECTIONS);
        lattask_field *exponents = lt_scratch(smoother, LT_GENERATORS, LT_DIRECTIONS);
        runge_kutta(smoother, action, dt, (lattask_field *[]){gauge, next, gauge, next}, exponents,
                    exponents);
        lt_end_step(smoother);
    }
    return lt_finish();
}

/* Leaves the step's end in the next links, and waits for its error. The second-order step's exponent is
 * h (2 Z_1 - Z_0), which the first two stages' exponents add up to. */
static double try_step(lattask_smoother *smoother, lattask_flow_action action, double h)
{
    lattask_field *gauge = smoother->gauge, *next = lt_scratch(smoother, LT_NEXT_LINKS, LT_DIRECTIONS),
                  *other = lt_scratch(smoother, LT_OTHER_LINKS, LT_DIRECTIONS),
                  *first = lt_scratch(smoother, LT_GENERATORS, LT_DIRECTIONS),
                  *second = lt_scratch(smoother, LT_OTHER_GENERATORS, LT_DIRECTIONS);
    lattask_result *maxima = lt_result_new(gauge->lattice, LT_DIRECTIONS);
    runge_kutta(smoother, action, h, (lattask_field *[]){gauge, next, other, next}, first, second);
    const struct lt_flow_error op = {
        .end = lattask_read(next),
        .start = lattask_read(gauge),
        .first = lattask_read(first),
        .second = lattask_read(second),
        .first_weight = 1.0 / 4,
        .second_weight = 9.0 / 4,
    };
    lt_submit((struct lt_call){&lt_flow_error_codelet, .parts = LT_DIRECTIONS, .sums = maxima}, &op);
    const double *distances2 = lt_result_wait(maxima);
    double largest = 0;
    for (int mu = 0; distances2 != NULL && mu < LT_DIRECTIONS; mu++)
        largest = fmax(largest, distances2[mu]);
    lattask_result_free(maxima);
    return sqrt(largest);
}

/* The error goes as the step's cube. libm's cube root has other bits on other machines. */
static double step_factor(double allowed_over_found)
{
    const double cube = fmin(8, fmax(allowed_over_found, 0.01));
    double factor = 2;
    for (int step = 0; step < 10; step++)
        factor = (2 * factor + cube / (factor * factor)) / 3;
    return 0.95 * factor;
}

lattask_status lattask_flow_adaptive(lattask_smoother *smoother, lattask_flow_action action, double tolerance,
                                     double *dt, double *taken)
{
    enum { MOST_TRIES = 40 };
    if (!LT_GIVEN(smoother) || !LT_GIVEN(dt) || !LT_GIVEN(taken) || !check_step(action, *dt))
        return lt_finish();
    const double least = smoother->gauge->shape.precision == LATTASK_DOUBLE ? 1e-12 : 1e-5;
    LT_REQUIRE(tolerance >= least && tolerance <= 1,
               "the tolerance is %g, but must be from %g to 1 in this precision", tolerance, least);
    double h = *dt;
    for (int tries = 1; lt_ok(); tries++) {
        const double error = try_step(smoother, action, h),
                     next = fmin(1, h * step_factor(tolerance / error));
        if (lt_ok() && error <= tolerance) {
            lt_end_step(smoother);
            *taken = h;
            *dt = next;
            break;
        }
        if (isinf(error) || tries == MOST_TRIES)
            lt_fail(LATTASK_ERROR_NUMERIC,
                    "no step of the flow meets the tolerance: at dt = %g the error is %g", h, error);
        h = next;
    }
    return lt_finish();
}

lattask_status lattask_flow_growth(lattask_flow_action action, double dt, double *growth)
{
    if (!LT_GIVEN(growth) || !check_step(action, dt))
        return lt_finish();
    double rates[2];
    lt_stout_damping(LT_DIRECTIONS, epsilon_of(action), rates);
    const double z = -dt * rates[1];
    *growth = fabs(1 + z * (1 + z / 2 * (1 + z / 3)));
    return LATTASK_OK;
}
