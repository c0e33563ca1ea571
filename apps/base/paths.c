#include "paths.h"

#include "memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *app_file_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *app_path_within(const char *folder, const char *name)
{
    return app_format("%s%s%s", folder, *app_file_name(folder) ? "/" : "", name);
}

/* For free(). `start` is a real path, in which the root is empty. */
static char *follow(const char *start, const char *path)
{
    enum { MOST_LINKS = 40 }; /* as Linux follows; a loop is left for the writing to find */
    char *real = app_format("%s", path[0] == '/' ? "" : start), *rest = app_format("%s", path);
    int links = 0;
    for (const char *part = rest; *(part += strspn(part, "/"));) {
        const int length = (int)strcspn(part, "/");
        char *const next = app_format("%s/%.*s", real, length, part), target[PATH_MAX];
        const char *const name = app_file_name(next);
        const ssize_t size = links < MOST_LINKS ? readlink(next, target, sizeof target) : -1;
        char *spent = next;
        part += length;
        if (size > 0) {
            char *const longer = app_format("%.*s/%s", (int)size, target, part);
            free(rest);
            part = rest = longer;
            links++;
            if (target[0] == '/')
                *real = '\0';
        } else if (strcmp(name, "..") == 0) {
            real[*real ? app_file_name(real) - real - 1 : 0] = '\0';
        } else if (strcmp(name, ".") != 0) {
            spent = real;
            real = next;
        }
        free(spent);
    }
    free(rest);
    return real;
}

char *app_real_path(const char *path, json_t *folders)
{
    const char *const name = app_file_name(path);
    char *const folder = app_format("%.*s", (int)(name - path), path);
    if (!json_object_get(folders, folder)) {
        char *const here = getcwd(NULL, 0);
        char *const real = follow(here && here[1] ? here : "", folder);
        json_object_set_new_nocheck(folders, folder, json_string_nocheck(real));
        free(real);
        free(here);
    }
    char *const real = follow(app_member_text(folders, folder), name);
    free(folder);
    return real;
}

bool app_path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}
