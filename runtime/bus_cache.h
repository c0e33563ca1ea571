/* Keeps StarPU's measurements of the buses between runs, out of harm's way. */
#ifndef LT_RUNTIME_BUS_CACHE_H
#define LT_RUNTIME_BUS_CACHE_H

struct lt_bus_cache;

/* Call before starpu_init(). NULL, with an error pending, where StarPU would have nowhere to write. */
struct lt_bus_cache *lt_bus_cache_open(void);

/* Call once starpu_init() has succeeded. */
void lt_bus_cache_keep(struct lt_bus_cache *cache);

/* Call after starpu_shutdown(), or a starpu_init() that failed. Accepts NULL. */
void lt_bus_cache_close(struct lt_bus_cache *cache);

#endif
