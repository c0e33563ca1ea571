/* Multigrid set-ups as products of the gauge field. A step whose solver is multigrid has one for each
 * distinct twist, which serves all those kappas, and they are its last inputs. For any other solver these
 * calls do nothing. */
#ifndef APP_STEPS_QUARKS_MULTIGRID_MULTIGRID_H
#define APP_STEPS_QUARKS_MULTIGRID_MULTIGRID_H

#include "steps/quarks/quark_options.h"
#include "steps/step_kind.h"

void app_declare_multigrid(const struct quark_plan *plan, struct declaration *declaration);

/* Gives the set-ups to the plan, for app_watched_solver(). It may need the field. */
bool app_get_set_ups(struct job *job, struct quark_plan *plan, struct inputs *inputs);

/* The same, unless all quarks are kept. It gives the report its member `multigrid`. */
bool app_take_multigrid(struct job *job, struct quark_plan *plan, struct inputs *inputs, json_t *report);

/* What that takes. */
bool app_estimate_multigrid(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                            lattask_cost *cost);

/* Its lines, if the report has that member. */
void app_print_multigrid(const json_t *report);

#endif
