#include "runtime/base/environment.h"

#include "runtime/base/error.h"

#include <starpu_config.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool put(const char *name, const char *value)
{
    return (value != NULL ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

void lt_environment_set(struct lt_environment *environment, const char *name, const char *value)
{
    if (!lt_ok())
        return;
    const char *const before = getenv(name);
    char *const kept = before != NULL ? strdup(before) : NULL;
    if ((before != NULL && kept == NULL) || !put(name, value)) {
        free(kept);
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for the variable %s", name);
        return;
    }
    environment->changed[environment->count++] = (struct lt_variable){name, kept};
}

void lt_environment_offer(struct lt_environment *environment, const char *name, double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.0f", value);
    if (getenv(name) == NULL)
        lt_environment_set(environment, name, text);
}

void lt_environment_restore(struct lt_environment *environment)
{
    while (environment->count > 0) {
        const struct lt_variable variable = environment->changed[--environment->count];
        (void)put(variable.name, variable.before);
        free(variable.before);
    }
}

static void check_count(const char *name, long least, long most)
{
    const char *const value = getenv(name);
    if (value == NULL)
        return;
    const long count = strtol(value, NULL, 10);
    if (value[0] == '\0' || value[strspn(value, "0123456789")] != '\0')
        lt_fail(LATTASK_ERROR_DEVICE, "%s is \"%s\", which is no count", name, value);
    else if (count < least || count > most)
        lt_fail(LATTASK_ERROR_DEVICE, "%s is %s, but must be from %ld to %ld", name, value, least, most);
}

/* Of StarPU's many numbers, those that people set by hand. */
void lt_environment_check(void)
{
    static const char *const counts[] = {
        "STARPU_NCPU",           "STARPU_NCPUS",           "STARPU_NCUDA",          "STARPU_NOPENCL",
        "STARPU_RESERVE_NCPU",   "STARPU_LIMIT_CPU_MEM",   "STARPU_LIMIT_CUDA_MEM", "STARPU_CALIBRATE",
        "STARPU_BUS_CALIBRATE",  "STARPU_PREFETCH",        "STARPU_SILENT",         "STARPU_USE_NUMA",
        "STARPU_WORKERS_NOBIND", "STARPU_WORKERS_GETBIND", "STARPU_FXT_TRACE",      "STARPU_PROFILING",
        "STARPU_WORKER_STATS",   "STARPU_BUS_STATS",       "STARPU_CUDA_PIPELINE",  "STARPU_MPI_GPUDIRECT"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        check_count(counts[i], 0, INT_MAX);
    check_count("STARPU_NWORKER_PER_CUDA", 1, STARPU_NMAXWORKERS - 1);
}

const char *lt_nonempty_variable(const char *name)
{
    const char *const value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}
