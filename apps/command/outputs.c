#include "outputs.h"

#include "base/paths.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OVERWRITE, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [OVERWRITE] =
        {.name = "overwrite",
         .spares_result = true,
         .help = "replace files of other kinds too, a chain's, propagators and eigenvectors; never an input"},
};

const struct option_group app_overwriting_options = {"Files that exist", options};

bool app_file_starts_with(const char *path, const char *start)
{
    FILE *const file = fopen(path, "re");
    if (!file)
        return false;
    while (*start && fgetc(file) == (unsigned char)*start)
        start++;
    fclose(file);
    return *start == '\0';
}

bool app_job_overwrites(const struct job *job)
{
    return job->overwrites || app_job_given(job, &options[OVERWRITE]);
}

bool app_job_check_overwrite_applies(struct job *job)
{
    bool writes = false;
    for (int i = 0; i < job->settings.count; i++)
        writes |= job->settings.entries[i].given && job->settings.entries[i].option->output != NO_OUTPUT;
    return writes || !app_job_given(job, &options[OVERWRITE]) ||
           MISUSE_OF(&job->failure, &options[OVERWRITE], " applies only with an option that names an output");
}

/* What is no regular file is left to app_job_check_writable(), which says what it is. */
bool app_job_may_replace(const struct job *job, const char *path, file_kind *kind)
{
    struct stat status;
    return app_job_overwrites(job) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
           status.st_size == 0 || (kind != COSTLY_FILE && kind(path));
}

bool app_job_check_distinct(struct job *job, const char *in, const char *out)
{
    struct stat a;
    struct stat b;
    if (stat(in, &a) == 0 && stat(out, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return FAIL(&job->failure, "%s: the output is the same file as the input", out);
    return true;
}

bool app_job_check_writable(struct job *job, const char *path)
{
    return app_job_try(job, lattask_output_check(path));
}

static bool check_inputs(struct job *job, const char *path)
{
    for (int i = 0; i < job->settings.count; i++) {
        const struct setting *const setting = &job->settings.entries[i];
        if (setting->given && setting->option->is_input && !app_job_check_distinct(job, setting->text, path))
            return false;
    }
    return job->operand_count == 0 || app_job_check_distinct(job, job->operands[0], path);
}

static bool is_own(const struct job *job, const char *path)
{
    return job->keeper && job->keeper->owns(job->keeper, path);
}

bool app_job_check_output(struct job *job, const char *path, file_kind *kind)
{
    return check_inputs(job, path) && app_job_check_writable(job, path) &&
           (app_job_may_replace(job, path, kind) || (kind == COSTLY_FILE && is_own(job, path)) ||
            FAIL(&job->failure, "%s exists%s (--overwrite replaces it)", path,
                 kind == COSTLY_FILE ? "" : ", and is another kind of file"));
}

bool app_job_check_replaceable(struct job *job, const char *path, file_kind *kind)
{
    return !app_path_is_taken(path) || app_job_check_output(job, path, kind);
}

void app_job_note_writing(struct job *job, const char *path, enum writing_stage stage)
{
    if (stage == WRITING_BEGINS)
        json_array_append_new(job->written, json_string_nocheck(path));
    if (job->keeper)
        job->keeper->note(job->keeper, path, stage);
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
        rmdir(app_text_at(job->made_folders, left - 1));
}
