/* Keeps StarPU's measurements of the buses between runs, out of harm's way.
 *
 * StarPU aborts on a damaged file of measurements and on a folder that it cannot write. So each start gives
 * it a private folder, filled from one checksummed file in $STARPU_PERF_MODEL_DIR or else in the user's cache
 * folder. Whatever is wrong with that file costs a new measurement and nothing more. */
#ifndef LT_RUNTIME_BUS_CACHE_H
#define LT_RUNTIME_BUS_CACHE_H

#include "runtime/environment.h"

struct lt_bus_cache;

/* Call before starpu_init(). NULL, with an error pending, where StarPU would have nowhere to write. */
struct lt_bus_cache *lt_bus_cache_open(struct lt_environment *environment);

/* Call once starpu_init() has succeeded. */
void lt_bus_cache_keep(struct lt_bus_cache *cache);

/* Call after starpu_shutdown(), or a starpu_init() that failed. Accepts NULL. */
void lt_bus_cache_close(struct lt_bus_cache *cache);

#endif
