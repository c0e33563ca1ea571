/* The files in which `lattask pion` and `lattask hadrons` save propagators, one for each mass and source. */
#ifndef APP_STEPS_QUARKS_PROPAGATORS_H
#define APP_STEPS_QUARKS_PROPAGATORS_H

#include "pion_options.h"

#include <limits.h>

/* False where it would be too long. */
bool app_propagator_path(char path[PATH_MAX], const struct pion_plan *plan, int mass, int source);

/* Makes the folder, and checks that every file may be written. */
bool app_propagators_prepare(struct job *job, const struct pion_plan *plan);

lattask_status app_propagator_save(struct job *job, const struct pion_plan *plan, int mass, int source,
                                   const lattask_propagator *propagator);

/* The same with the description of another command's report, which it takes. */
lattask_status app_propagator_save_with(struct job *job, const struct pion_plan *plan, int mass, int source,
                                        const lattask_propagator *propagator, json_t *description);

#endif
