/* The command's own small allocations, which end the program where memory runs out. */
#ifndef LT_APPS_MEMORY_H
#define LT_APPS_MEMORY_H

#include <stddef.h>

/* All three are for free(). The first is zeroed. */
void *lt_new(size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *lt_format(const char *format, ...);

/* Makes room for one more in an array of `count`, which only this call has ever sized. */
void *lt_grow(void *array, size_t count, size_t size);

#endif
