/* A step that has gained or lost sources, channels or quarks keeps what its stored result has of the rest.
 * The workflow finds that result and hands it to the job as its `earlier`; the step's kind knows what it may
 * keep. */
#ifndef APP_WORKFLOW_RUNNING_EXTENDING_H
#define APP_WORKFLOW_RUNNING_EXTENDING_H

#include "campaign.h"
#include "workflow/reading/step.h"

static inline struct piece *app_piece_of(const struct configuration *configuration, int step)
{
    return &configuration->pieces[configuration->campaign->plan.steps[step].item];
}

/* Once `to_do` has the steps whose results are wanted: finds those that extend, and adds those that must be
 * repeated. `provenances` has those of the stored results. */
void app_extending_plan(struct configuration *configuration, json_t *const provenances[]);

/* Gives the job its `earlier` if it extends. All ranks that work on the lattice call it. */
void app_extending_begin(const struct configuration *configuration, int step, struct step_job *job);

#endif
