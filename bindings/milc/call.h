/* What every call of MILC's has: the lattice, this rank's block of it, and a way to fail. MILC passes no
 * handle, so the back end's state is at file scope. */
#ifndef LATTASK_MILC_CALL_H
#define LATTASK_MILC_CALL_H

#include "quda_milc_interface.h"

#include <lattask/host_array.h>

enum { MILC_DIRECTIONS = 4 };

struct milc_session {
    lattask_runtime *runtime;
    lattask_lattice *lattice;
    lattask_layout block; /* of an array with both parities */
    size_t sites;         /* in that block */
    QudaVerbosity verbosity;
};

extern struct milc_session milc;

/* Names the call in messages. The second also requires qudaInit(), and sets the block's precision. */
void milc_name(const char *call);
void milc_begin(const char *call, int precision);

/* These end the program with a message: always, unless the condition holds, and unless the status is good. */
_Noreturn void milc_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define MILC_REQUIRE(condition, ...) ((condition) ? (void)0 : milc_fail(__VA_ARGS__))
void milc_check(lattask_status status);

/* Prints a line among MILC's output, from the first rank, if MILC asks for that much. */
void milc_say(QudaVerbosity level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For free(). */
void *milc_allocate(size_t bytes);

/* A new result, and the wait that frees it. */
lattask_result *milc_result(void);
void milc_wait(lattask_result *result, double *values, size_t count);

/* Waits for |x|^2, summed over the members. */
double milc_norm2(lattask_field *x);

#endif
