#include "paths.h"

#include "memory.h"

#include <errno.h>
#include <limits.h>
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

bool app_path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool app_job_make_directory(struct job *job, const char *path)
{
    char part[PATH_MAX];
    const size_t length = strlen(path);
    if (length >= sizeof part)
        return FAIL(&job->failure, "%s: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        snprintf(part, sizeof part, "%.*s", (int)end, path);
        if (mkdir(part, 0777) == 0)
            json_array_append_new(job->made_folders, json_string_nocheck(part));
        else if (errno != EEXIST)
            return FAIL(&job->failure, "%s: cannot make the directory: %s", part, strerror(errno));
    }
    return true;
}

void app_job_remove_empty_folders(const struct job *job)
{
    for (size_t left = json_array_size(job->made_folders); left > 0; left--)
        rmdir(json_string_value(json_array_get(job->made_folders, left - 1)));
}
