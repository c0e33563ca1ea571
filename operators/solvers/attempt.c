#include "operators/solvers/attempt.h"

#include "operators/algebra/combine.h"

void lt_attempt_begin(struct lt_attempt *attempt, const lattask_solve_options *options, struct lt_goal *goals,
                      lattask_field *source)
{
    *attempt = (struct lt_attempt){.options = options, .goals = goals, .batch = source->shape.batch};
    double inverse_lengths[LATTASK_MAX_BATCH];
    for (int k = 0; k < attempt->batch; k++) {
        const bool running = goals[k].reduction < 1 && goals[k].iterations < options->max_iterations;
        attempt->members[k] = (struct lt_member_state){.rr = 1,
                                                       .best_rr = 1,
                                                       .target = goals[k].reduction * goals[k].reduction,
                                                       .iterations = goals[k].iterations,
                                                       .max_iterations = options->max_iterations,
                                                       .running = running};
        attempt->lengths[k] = running ? goals[k].length : 0;
        inverse_lengths[k] = running ? 1 / goals[k].length : 0;
    }
    lt_scale_each(inverse_lengths, source);
}

void lt_attempt_report(const struct lt_attempt *attempt)
{
    const struct lt_member_state *members = attempt->members;
    double iterations = 0, residual = 0;
    for (int k = 0; k < attempt->batch; k++) {
        iterations = fmax(iterations, members[k].iterations);
        residual = fmax(residual, sqrt(members[k].rr) * attempt->goals[k].as_reported);
    }
    const lattask_solve_options *options = attempt->options;
    if (options->progress != NULL)
        options->progress(options->progress_context, (int)iterations, residual);
}

void lt_attempt_end(const struct lt_attempt *attempt, lattask_field *solution)
{
    lt_scale_each(attempt->lengths, solution);
    for (int k = 0; k < attempt->batch; k++)
        attempt->goals[k].iterations = (int)attempt->members[k].iterations;
}
