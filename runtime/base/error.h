/* The calling thread's pending error.
 *
 * The first failure is kept, and while it is pending, creating gives NULL and submitting and waiting do
 * nothing. A graph builder therefore reads as a plain list of steps, and a public call ends with
 * `return lt_finish()`. */
#ifndef LT_RUNTIME_BASE_ERROR_H
#define LT_RUNTIME_BASE_ERROR_H

#include <lattask/status.h>

#include <stdbool.h>
#include <stddef.h>

enum { LT_MESSAGE_BYTES = 5120 }; /* a path of the greatest length, and a cause */

__attribute__((format(printf, 2, 3))) void lt_fail(lattask_status status, const char *format, ...);

/* Whether no error is pending. */
bool lt_ok(void);

/* Hands the pending error, if any, to the caller of the library. */
lattask_status lt_finish(void);

/* Makes the outcome of a public call pending again, and returns lt_ok(). */
bool lt_try(lattask_status status);

void lt_forget_message(void);

/* Puts "subject: " before the pending error's message. */
void lt_blame(const char *subject);

/* Is `holds`, and otherwise fails with LATTASK_ERROR_ARGUMENT. */
#define LT_REQUIRE(holds, ...) ((holds) ? true : (lt_fail(LATTASK_ERROR_ARGUMENT, __VA_ARGS__), false))
#define LT_GIVEN(pointer) LT_REQUIRE((pointer) != NULL, "%s: %s is NULL", __func__, #pointer)

/* Zeroed memory for free(), or NULL with an error that names the purpose and the size. */
void *lt_allocate(size_t count, size_t size, const char *purpose);

/* Lays the caller's options, which may be NULL or from an older header, over `defaults`. */
bool lt_take_options(void *defaults, const void *given);

/* The other way: fills as much of the caller's struct as its `size` has room for. False where that is unset.
 */
bool lt_give_description(void *description, const void *whole, size_t size);

/* Both ends are allowed, and a NaN is not. */
static inline bool lt_require_range(const char *name, double value, double least, double most)
{
    return LT_REQUIRE(value >= least && value <= most, "%s is %g, but must be from %g to %g", name, value,
                      least, most);
}

#endif
