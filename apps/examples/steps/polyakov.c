/* A plug-in with one kind of step: powers of the Polyakov loop's modulus, for a Binder cumulant. */
#include <lattask/lattask.h>
#include <lattask/step.h>

#include <math.h>

enum { POWERS };

static const lattask_step_option options[] = {[POWERS] = {"powers", "2,4", LATTASK_OPTION_REALS}, {0}};

static lattask_status run(lattask_step *step)
{
    double loop[2], moments[192];
    lattask_result *result = NULL;
    lattask_status status = lattask_result_create(lattask_field_lattice(step->gauge), &result);
    status = status ? status : lattask_polyakov_loop(step->gauge, result);
    status = status ? status : lattask_result_wait(result, loop, 2);
    lattask_result_free(result);
    if (status != LATTASK_OK)
        return status;

    const double modulus = sqrt(loop[0] * loop[0] + loop[1] * loop[1]);
    const size_t count = (size_t)step->values[POWERS].count;
    for (size_t i = 0; i < count; i++)
        moments[i] = pow(modulus, step->values[POWERS].reals[i]);
    status = step->store(step, "modulus", &modulus, 0, NULL);
    return status ? status : step->store(step, "moments", moments, 1, &count);
}

static const lattask_step_kind polyakov = {sizeof polyakov, "polyakov", run, .options = options};

const lattask_step_kind *const lattask_steps[] = {&polyakov, NULL};
