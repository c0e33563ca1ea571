/* How long tasks really take on one kind of worker, remembered between runs in the cache folder.
 *
 * Steps are sorted into classes by their predicted length, and by what bounds them. A run leaves one figure
 * for each class, the median of its tasks, and the next takes the median of the last few runs. So neither a
 * slow task nor a slow run moves anything. A regression model of StarPU's then fits a curve to the classes.
 */
#ifndef LT_RUNTIME_MACHINE_TIMINGS_H
#define LT_RUNTIME_MACHINE_TIMINGS_H

#include "runtime/machine/cost_model.h"

/* `model` and `variant` tell this kind of worker from others that share the folder. */
struct lt_timings *lt_timings_open(const char *model, int variant);

/* Saves what is new. Like the next two, it accepts NULL. */
void lt_timings_close(struct lt_timings *timings);

/* From any thread. */
void lt_timings_add(struct lt_timings *timings, struct lt_prediction predicted, double seconds);

/* Sets the corrections of a StarPU worker's rates from the earlier runs. */
void lt_timings_fit(const struct lt_timings *timings, int worker, struct lt_rates *rates);

#endif
