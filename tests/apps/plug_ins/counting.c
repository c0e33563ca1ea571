/* A kind of step whose result is never the same: the number of times that the process has run it. */
#include <lattask/step.h>

static lattask_status run(lattask_step *step)
{
    static double runs;
    runs++;
    return step->store(step, "runs", &runs, 0, NULL);
}

static const lattask_step_kind count = {sizeof count, "count", .run = run};

const lattask_step_kind *const lattask_steps[] = {&count, NULL};
