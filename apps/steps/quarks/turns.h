/* A step's solves, one group of masses at a time: each turn has its operator and any low modes to deflate.
 *
 * The step's inputs are its field, an operator for each group, and then the eigenpairs that are to be found.
 */
#ifndef APP_STEPS_QUARKS_TURNS_H
#define APP_STEPS_QUARKS_TURNS_H

#include "quark_options.h"
#include "steps/step_kind.h"

void app_declare_turns(const struct quark_plan *plan, struct declaration *declaration);

struct turn {
    const struct mass_group *group;
    void *dirac;                     /* staggered links, or a Wilson operator */
    const lattask_eigenpairs *modes; /* for the solver's `deflation`; NULL for none */
};

typedef bool turn_work(void *context, const struct turn *turn);

/* Gives the report its member `deflation`, if there was any. It drops the field, as early as it can. A group
 * whose quarks are kept has no turn. */
bool app_take_turns(struct job *job, const struct quark_plan *plan, struct inputs *inputs, turn_work *work,
                    void *context, json_t *report);

/* The same for work that needs all operators at once, and the field too. All quarks are kept, or none. */
typedef bool joint_work(void *context, const struct turn *turns, int count);

bool app_take_turns_at_once(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                            joint_work *work, void *context, json_t *report);

/* A turn, as far as an estimate knows it. */
struct planned_turn {
    const struct mass_group *group;
    const struct input *dirac;
    int modes; /* 0 for none */
    lattask_precision of_modes;
};

/* The cost is beyond the operator and the modes, and its kept bytes are those left with the operator. */
typedef bool turn_estimate(struct job *job, const void *context, const struct planned_turn *turn,
                           lattask_cost *cost);

bool app_estimate_turns(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                        turn_estimate *estimate, const void *context, lattask_cost *cost);

/* Likewise, with the kept bytes of all the operators together. */
typedef bool joint_estimate(struct job *job, const void *context, const struct planned_turn *turns, int count,
                            lattask_cost *cost);

bool app_estimate_turns_at_once(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                                joint_estimate *estimate, const void *context, lattask_cost *cost);

#endif
