/* What a chain's cost depends on. */
#ifndef LATTASK_OPERATORS_GAUGE_CHAIN_H
#define LATTASK_OPERATORS_GAUGE_CHAIN_H

/* So many are submitted before the first is waited for, each with a result for its plaquette, which takes an
 * eighth of the field's memory. A few keep the workers busy, and more do so while a configuration is kept. */
enum { LT_UPDATES_AHEAD = 3, LT_UPDATES_AHEAD_OF_KEEPING = 64 };

#endif
