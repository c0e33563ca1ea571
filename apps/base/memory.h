/* The command's own small allocations, which end the program where memory runs out. */
#ifndef APP_BASE_MEMORY_H
#define APP_BASE_MEMORY_H

#include <lattask/status.h>

#include <stdarg.h>
#include <stddef.h>

/* These are for free(). The first is zeroed. */
void *app_new(size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *app_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *app_vformat(const char *format, va_list arguments);

/* Returns what another call has allocated, unless that is NULL. */
void *app_allocated(void *memory);

/* Makes room for one more in an array of `count`, which only this call has ever sized. */
void *app_grow(void *array, size_t count, size_t size);

/* Ends it too where a library call has failed that works on the host, with arguments that have been checked.
 */
void app_require(lattask_status status);

#endif
