#include "runtime/base/process_limits.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

double lt_number_in_file(const char *path)
{
    char text[32] = "", *end = text;
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return INFINITY;
    const double number = fgets(text, sizeof text, file) != NULL ? strtod(text, &end) : 0;
    (void)fclose(file);
    return end != text ? number : (double)INFINITY;
}

double lt_free_address_space(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    const double pages = lt_number_in_file("/proc/self/statm");
    return fmax(0, (double)limit.rlim_cur - (isfinite(pages) ? pages : 0) * (double)sysconf(_SC_PAGESIZE));
}

static double least_above(const char *root, const char *mount, char *group, const char *file)
{
    double limit = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end != NULL; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        if (snprintf(path, sizeof path, "%s%s%s/%s", root, mount, group, file) < PATH_MAX)
            limit = fmin(limit, lt_number_in_file(path));
    }
    return limit;
}

/* A line is number:controllers:group. Version 2 of control groups names no controllers. */
double lt_control_group_limit(const char *groups, const char *root)
{
    FILE *const file = fopen(groups, "re");
    if (file == NULL)
        return INFINITY;
    double limit = INFINITY;
    for (char line[1024]; fgets(line, sizeof line, file) != NULL;) {
        char *const controllers = line + strcspn(line, ":");
        if (strncmp(controllers, "::", strlen("::")) == 0)
            limit = fmin(limit, least_above(root, "", controllers + strlen("::"), "memory.max"));
        else if (strncmp(controllers, ":memory:", strlen(":memory:")) == 0)
            limit = fmin(limit, least_above(root, "/memory", controllers + strlen(":memory:"),
                                            "memory.limit_in_bytes"));
    }
    (void)fclose(file);
    return limit;
}
