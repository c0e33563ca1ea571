#include "call.h"

#include "ranks.h"

#include <lattask/algebra.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

struct milc_session milc;

static const char *current_call;

void milc_name(const char *call)
{
    current_call = call;
}

void milc_begin(const char *call, int precision)
{
    milc_name(call);
    MILC_REQUIRE(milc.lattice != NULL, "qudaInit must come first");
    MILC_REQUIRE(precision == 1 || precision == 2, "the precision is %d, but must be 1 or 2", precision);
    milc.block.precision = precision == 1 ? LATTASK_SINGLE : LATTASK_DOUBLE;
}

void milc_fail(const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    (void)fflush(NULL);
    (void)fprintf(stderr, "lattask: %s: %s\n", current_call, cause);
    milc_end_all_ranks();
}

void milc_check(lattask_status status)
{
    MILC_REQUIRE(status == LATTASK_OK, "%s", lattask_error_message());
}

void milc_say(QudaVerbosity level, const char *format, ...)
{
    if (milc.verbosity < level || lattask_runtime_describe(milc.runtime)->rank != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)printf("lattask: %s: ", current_call);
    (void)vprintf(format, arguments);
    (void)printf("\n");
    va_end(arguments);
}

/* MILC makes new arrays of links at every step. In huge pages they take half as long to fill. */
void *milc_allocate(size_t bytes)
{
    const size_t huge_page = 2 << 20, alignment = bytes >= huge_page ? huge_page : 64;
    void *memory = NULL;
    MILC_REQUIRE(posix_memalign(&memory, alignment, bytes) == 0, "out of host memory: %zu bytes more", bytes);
    if (bytes >= huge_page)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

lattask_result *milc_result(void)
{
    lattask_result *result = NULL;
    milc_check(lattask_result_create(milc.lattice, &result));
    return result;
}

void milc_wait(lattask_result *result, double *values, size_t count)
{
    milc_check(lattask_result_wait(result, values, count));
    lattask_result_free(result);
}

double milc_norm2(lattask_field *x)
{
    const int batch = lattask_field_describe(x)->batch;
    double norms[LATTASK_MAX_BATCH], sum = 0;
    lattask_result *result = milc_result();
    milc_check(lattask_norm2(x, result));
    milc_wait(result, norms, (size_t)batch);
    for (int k = 0; k < batch; k++)
        sum += norms[k];
    return sum;
}
