#include "scratch.h"

#include "ranks/ranks.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    if (place->level > 0)
        (void)remove(path);
    return 0;
}

static void remove_contents(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    (void)nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void app_scratch_empty(const char *path)
{
    if (app_rank() == 0)
        remove_contents(path);
    (void)app_group_any(app_all_ranks(), false); /* the others wait for that */
}

/* The pipe ends when the command and all its trials have. */
static _Noreturn void remove_at_end(const char *path, const int ends[2])
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        signal(ignored[i], SIG_IGN);
    close(ends[1]);
    while (read(ends[0], &(char){0}, 1) < 0 && errno == EINTR)
        ;
    remove_contents(path);
    _Exit(rmdir(path) == 0 ? STATUS_DONE : STATUS_FAILED);
}

static void make(struct scratch *scratch, struct job *job)
{
    const char *const given = getenv("TMPDIR"), *const parent = given && given[0] ? given : "/tmp";
    snprintf(scratch->path, sizeof scratch->path, "%s/lattask-study.XXXXXX", parent);
    if (!mkdtemp(scratch->path)) {
        app_failure_set(&job->failure, STATUS_FAILED,
                        "cannot make a folder in %s: %s (TMPDIR names another place)", parent,
                        strerror(errno));
        return;
    }
    int ends[2] = {-1, -1};
    scratch->remover = pipe(ends) == 0 ? app_progress_fork(job->progress) : -1;
    if (scratch->remover == 0)
        remove_at_end(scratch->path, ends);
    if (scratch->remover < 0) {
        app_failure_set(&job->failure, STATUS_FAILED, "cannot start a process: %s", strerror(errno));
        rmdir(scratch->path);
    }
    close(ends[0]);
    scratch->lifeline = ends[1];
}

bool app_scratch_open(struct scratch *scratch, struct job *job)
{
    if (app_rank() == 0)
        make(scratch, job);
    app_group_follow_first(app_all_ranks(), scratch->path, sizeof scratch->path);
    return app_group_share(app_all_ranks(), &job->failure);
}

void app_scratch_close(const struct scratch *scratch)
{
    if (scratch->remover <= 0)
        return;
    close(scratch->lifeline);
    waitpid(scratch->remover, NULL, 0);
}
