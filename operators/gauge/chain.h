/* What a chain's cost depends on. */
#ifndef LT_OPERATORS_GAUGE_CHAIN_H
#define LT_OPERATORS_GAUGE_CHAIN_H

/* So many are submitted before the first is waited for, each with a result for its plaquette. */
enum { LT_UPDATES_AHEAD = 64 };

#endif
