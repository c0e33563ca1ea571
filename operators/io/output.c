/* Atomic output: write a file beside the target, flush it to the disk, read it back, rename it. Where the
 * file system allows, the file has no name until it is whole, so that even a killed process leaves nothing
 * behind. */
#include "operators/io/output.h"

#include "operators/io/bytes.h"
#include "runtime/base/error.h"
#include "runtime/ranks/ranks.h"

#include <lattask/output.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

enum { NEW_FILE_MODE = 0666 /* less the umask */ };

static bool succeeds(int result)
{
    return lt_check_write(result < 0 ? errno : 0);
}

/* Whether `path` leads to a file that may be replaced. Fails if anything else is there. */
static bool find_old_file(const char *path, struct stat *old)
{
    if (stat(path, old) != 0) {
        if (errno != ENOENT)
            lt_check_write(errno);
        else if (lstat(path, old) == 0)
            lt_fail(LATTASK_ERROR_FILE, "cannot write: it is a symbolic link that leads nowhere");
        return false;
    }
    if (!S_ISREG(old->st_mode)) {
        lt_fail(LATTASK_ERROR_FILE, "cannot write: it is %s, not a regular file",
                S_ISDIR(old->st_mode) ? "a directory" : "a device, pipe or socket");
        return false;
    }
    return succeeds(faccessat(AT_FDCWD, path, W_OK, AT_EACCESS));
}

/* The path of an old file is resolved, so that a symbolic link to it stays one. */
static bool take_path(struct lt_output *output, const char *path)
{
    if (realpath(path, output->path) != NULL)
        return true;
    if (errno != ENOENT)
        return lt_check_write(errno);
    const bool fits = (size_t)snprintf(output->path, sizeof output->path, "%s", path) < sizeof output->path;
    return lt_check_write(fits ? 0 : ENAMETOOLONG);
}

static bool open_folder(struct lt_output *output)
{
    char *slash = strrchr(output->path, '/');
    const char *folder = ".";
    output->name = output->path;
    if (slash != NULL) {
        *slash = '\0';
        folder = slash == output->path ? "/" : output->path;
        output->name = slash + 1;
    }
    if (output->name[0] == '\0')
        return lt_check_write(ENOENT);
    output->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return succeeds(output->folder);
}

static int create_named(struct lt_output *output)
{
    output->sink.descriptor =
        openat(output->folder, output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    return output->sink.descriptor;
}

static int link_unnamed(struct lt_output *output)
{
    char source[sizeof OPEN_FILES + 16];
    (void)snprintf(source, sizeof source, OPEN_FILES "/%d", output->sink.descriptor);
    return linkat(AT_FDCWD, source, output->folder, output->temporary, AT_SYMLINK_FOLLOW);
}

static void claim_name(struct lt_output *output, int (*claim)(struct lt_output *))
{
    if (lt_name_unfinished(output->temporary) && !succeeds(claim(output)))
        output->temporary[0] = '\0';
}

static void inherit_permissions(int descriptor, const struct stat *old)
{
    mode_t mode = old->st_mode & ACCESSPERMS;
    /* What the old group was allowed must not pass to another group. */
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 && fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode = (mode & ~(mode_t)S_IRWXG) | ((mode & S_IRWXO) << 3);
    /* This fails only where the file system has no permissions to keep. */
    (void)fchmod(descriptor, mode);
}

static void create(struct lt_output *output, const char *path)
{
    struct lt_sink *sink = &output->sink;
    struct stat old;
    const bool replaces = lt_ok() && find_old_file(path, &old);
    if (!lt_ok() || !take_path(output, path) || !open_folder(output))
        return;

    if (sink->ranks == NULL && access(OPEN_FILES, X_OK) == 0)
        sink->descriptor = openat(output->folder, ".", O_RDWR | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
    if (sink->descriptor < 0)
        claim_name(output, create_named);
    if (!lt_ok())
        return;
    lt_hold_unfinished(sink->descriptor);
    if (replaces)
        inherit_permissions(sink->descriptor, &old);
    output->describing = sink;
}

/* The other ranks open the first one's new file. */
static void join(struct lt_output *output, const char *path)
{
    struct lt_sink *sink = &output->sink;
    char(*names)[sizeof output->temporary] =
        lt_gather(sink->ranks, output->temporary, sizeof output->temporary);
    if (names != NULL && !lt_sink_is_first(sink)) {
        if (take_path(output, path) && open_folder(output))
            sink->descriptor = openat(output->folder, names[0], O_RDWR | O_CLOEXEC);
        if (lt_ok() && sink->descriptor < 0)
            lt_fail(
                LATTASK_ERROR_FILE,
                "cannot write: rank %d cannot open the file that rank 0 has begun; all need one file system",
                sink->ranks->own);
    }
    free(names);
    lt_agree(sink->ranks);
}

static void start(struct lt_output *output, const char *path, struct lt_ranks *ranks)
{
    *output = (struct lt_output){.folder = -1};
    lt_sink_init(&output->sink, ranks);
    if (lt_sink_is_first(&output->sink))
        create(output, path);
    if (output->sink.ranks != NULL)
        join(output, path);
}

bool lt_output_begin(struct lt_output *output, const char *path, struct lt_ranks *ranks)
{
    start(output, path, ranks);
    if (lt_ok() && lt_sink_is_first(&output->sink))
        lt_sweep_unfinished(output->folder);
    return lt_ok();
}

/* Makes the new name last through a crash. The file is in place by now, so a refusal is no failure. */
static void flush_folder(const struct lt_output *output)
{
    const int folder = openat(output->folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        close(folder);
    }
}

static void let_go(struct lt_output *output)
{
    lt_sink_close(&output->sink);
    if (output->temporary[0] != '\0')
        unlinkat(output->folder, output->temporary, 0);
    if (output->folder >= 0)
        close(output->folder);
}

static void put_in_place(struct lt_output *output)
{
    if (output->temporary[0] == '\0')
        claim_name(output, link_unnamed);
    if (lt_ok() && succeeds(renameat(output->folder, output->temporary, output->folder, output->name))) {
        output->temporary[0] = '\0';
        flush_folder(output);
    }
}

/* The first rank closes the file last, since it holds the lock. */
void lt_output_end(struct lt_output *output)
{
    struct lt_sink *sink = &output->sink;
    lt_sink_settle(sink);
    if (!lt_sink_is_first(sink))
        lt_sink_close(sink);
    if (lt_sink_agree(sink) && lt_sink_is_first(sink))
        put_in_place(output);
    let_go(output);
    lt_sink_agree(sink);
}

/* The stream keeps the cause of a failed write, which `errno` would not. */
struct stream {
    struct lt_sink *sink;
    int64_t offset;
    int cause;
};

static ssize_t pour(void *cookie, const char *bytes, size_t size)
{
    struct stream *stream = cookie;
    if (stream->cause == 0)
        stream->cause = lt_sink_write(stream->sink, stream->offset, bytes, size);
    stream->offset += (int64_t)size;
    return stream->cause == 0 ? (ssize_t)size : 0;
}

static void fill_through_stream(struct lt_sink *sink, bool (*fill)(FILE *, void *), void *context)
{
    struct stream stream = {.sink = sink};
    FILE *file = fopencookie(&stream, "w", (cookie_io_functions_t){.write = pour});
    if (file == NULL) {
        lt_check_write(errno);
        return;
    }
    const bool filled = fill(file, context);
    (void)fclose(file);
    if (lt_check_write(stream.cause) && !filled)
        lt_fail(LATTASK_ERROR_FILE, "cannot write: its content could not be made");
}

lattask_status lattask_output_write(const char *path, bool (*fill)(FILE *file, void *context), void *context)
{
    if (!LT_GIVEN(path) || !LT_GIVEN(fill))
        return lt_finish();
    struct lt_output output;
    if (lt_output_begin(&output, path, NULL))
        fill_through_stream(&output.sink, fill, context);
    lt_output_end(&output);
    lt_blame(path);
    return lt_finish();
}

/* Only trying tells: permissions say nothing of quotas, or of what a file server allows. */
lattask_status lattask_output_check(const char *path)
{
    if (!LT_GIVEN(path))
        return lt_finish();
    struct lt_output output;
    start(&output, path, NULL);
    let_go(&output);
    lt_blame(path);
    return lt_finish();
}
