/* A multigrid set-up as a product of the gauge field. It is the last input of a step whose solver is
 * multigrid, and serves all its kappas. For any other solver these calls do nothing. */
#ifndef APP_STEPS_QUARKS_MULTIGRID_H
#define APP_STEPS_QUARKS_MULTIGRID_H

#include "quark_options.h"
#include "steps/step_kind.h"

void app_declare_multigrid(const struct quark_plan *plan, struct declaration *declaration);

/* Gives the set-up to the plan's solver, and the report its member `multigrid`. It may need the field. */
bool app_take_multigrid(struct job *job, struct quark_plan *plan, struct inputs *inputs, json_t *report);

/* What that takes. */
bool app_estimate_multigrid(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                            lattask_cost *cost);

/* Its lines, if the report has that member. */
void app_print_multigrid(const json_t *report);

#endif
