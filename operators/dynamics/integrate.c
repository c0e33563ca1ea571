/* The steps of molecular dynamics. A step of size h is kicks, P += h F, with drifts between them. A drift of
 * the innermost scale is U = exp(h P) U, and that of any other is some steps of the scale within. */
#include "operators/dynamics/action.h"
#include "operators/dynamics/integrator.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

#include <lattask/momenta.h>

/* The kicks at both ends, and in the middle unless that is zero, as shares of the step. The middle one takes
 * its force at exp(displacement h^2 F) U, which gives the force's gradient without a second derivative (Yin
 * and Mawhinney, arXiv:1111.5059). Omelyan's share makes the leading error terms smallest (cond-mat/0110585).
 */
static const struct scheme {
    double end, middle, displacement;
} schemes[] = {
    [LATTASK_LEAPFROG] = {0.5, 0, 0},
    [LATTASK_OMELYAN] = {0.1931833275037836, 1 - 2 * 0.1931833275037836, 0},
    [LATTASK_FORCE_GRADIENT] = {1.0 / 6, 2.0 / 3, 1.0 / 24},
};

int lt_forces_per_step(lattask_scheme scheme)
{
    return 1 + (schemes[scheme].middle != 0) + (schemes[scheme].displacement != 0);
}

struct motion {
    const lattask_integrator *integrator;
    lattask_field *gauge, *momenta;
    const lattask_hmc_options *options;
    /* Kicks wait until the links move, so that those on both sides of a step's end take one force. */
    double waiting[LATTASK_MAX_TIME_SCALES];
};

static void kick(const struct motion *motion, int scale, lattask_field *gauge, double step,
                 lattask_field *momenta)
{
    const lattask_integrator *integrator = motion->integrator;
    for (int i = integrator->scales[scale].first; i < integrator->scales[scale].end; i++)
        lt_kick(integrator->actions[i], gauge, step, momenta);
}

static void give_waiting_kicks(struct motion *motion)
{
    for (int scale = 0; scale < motion->integrator->scale_count; scale++) {
        if (motion->waiting[scale] != 0)
            kick(motion, scale, motion->gauge, motion->waiting[scale], motion->momenta);
        motion->waiting[scale] = 0;
    }
}

static void kick_from_displaced(const struct motion *motion, int scale, double displacement, double step)
{
    lattask_field *force = lt_field_like(motion->momenta), *displaced = lt_field_like(motion->gauge);
    lt_zero(force);
    kick(motion, scale, motion->gauge, 1, force);
    if (lt_ok())
        lt_try(lattask_move_links(displaced, motion->gauge, displacement, force));
    lattask_field_free(force);
    kick(motion, scale, displaced, step, motion->momenta);
    lattask_field_free(displaced);
}

static void report_step(const lattask_hmc_options *options, int step, int steps)
{
    if (options->progress == NULL)
        return;
    lt_forget_message();
    lt_try_callback(options->progress(options->progress_context, step, steps), "the progress function");
}

static void drift(struct motion *motion, int scale, double length);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the time scales */
static void take_steps(struct motion *motion, int scale, double length, int steps)
{
    const struct scheme *scheme = &schemes[motion->integrator->scales[scale].scheme];
    const double h = length / steps;
    for (int step = 0; step < steps && lt_ok(); step++) {
        if (scale == 0)
            report_step(motion->options, step, steps);
        motion->waiting[scale] += scheme->end * h;
        if (scheme->middle == 0) {
            drift(motion, scale, h);
        } else {
            drift(motion, scale, h / 2);
            if (scheme->displacement == 0)
                motion->waiting[scale] += scheme->middle * h;
            else
                kick_from_displaced(motion, scale, scheme->displacement * h * h, scheme->middle * h);
            drift(motion, scale, h / 2);
        }
        motion->waiting[scale] += scheme->end * h;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void drift(struct motion *motion, int scale, double length)
{
    if (scale + 1 < motion->integrator->scale_count) {
        take_steps(motion, scale + 1, length, motion->integrator->scales[scale].inner_steps);
        return;
    }
    give_waiting_kicks(motion);
    if (lt_ok())
        lt_try(lattask_move_links(motion->gauge, motion->gauge, length, motion->momenta));
}

void lt_integrate(const lattask_integrator *integrator, lattask_field *gauge, lattask_field *momenta,
                  const lattask_hmc_options *options, int steps)
{
    struct motion motion = {integrator, gauge, momenta, options, {0}};
    take_steps(&motion, 0, options->length, steps);
    give_waiting_kicks(&motion);
}

lattask_status lattask_integrate(lattask_integrator *integrator, lattask_field *gauge, lattask_field *momenta,
                                 double length, int steps)
{
    if (LT_GIVEN(integrator) && lt_require_moving_gauge(gauge, integrator->lattice) &&
        lt_require_momenta(momenta, integrator->lattice) &&
        lt_require_range("the length", length, -1e3, 1e3) &&
        lt_require_range("steps", steps, 1, LATTASK_MAX_STEPS))
        lt_integrate(integrator, gauge, momenta, &(lattask_hmc_options){.length = length}, steps);
    return lt_finish();
}
