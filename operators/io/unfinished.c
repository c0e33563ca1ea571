/* A name is .lattask-PROCESS-HOST-RANDOM.tmp. A free lock does not prove that a writer is gone, since on some
 * file systems each node sees only its own locks. */
#include "operators/io/unfinished.h"

#include "operators/io/bytes.h"

#include <lattask/output.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".lattask-"
#define SUFFIX ".tmp"

/* Far longer than a writer takes to flush and read back the largest file. */
enum { LONGEST_PAUSE_SECONDS = 3600 };

/* A byte that no data reach, since some file systems enforce locks. */
static const struct flock writers_lock = {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT64_MAX - 1, .l_len = 1};

static uint32_t this_host(void)
{
    struct utsname system = {0};
    (void)uname(&system);
    return libdeflate_crc32(0, system.nodename, strlen(system.nodename));
}

bool lt_name_unfinished(char name[LT_UNFINISHED_NAME_SIZE])
{
    uint64_t random = 0;
    if (getentropy(&random, sizeof random) != 0)
        return lt_check_write(errno);
    (void)snprintf(name, LT_UNFINISHED_NAME_SIZE, PREFIX "%d-%08" PRIx32 "-%016" PRIx64 SUFFIX, getpid(),
                   this_host(), random);
    return true;
}

void lt_hold_unfinished(int descriptor)
{
    (void)fcntl(descriptor, F_OFD_SETLK, &writers_lock);
}

/* Gives `guess` where the file is another user's secret, or the file system has no locks. */
static bool is_held(int folder, const char *name, bool guess)
{
    const int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return guess;
    struct flock lock = writers_lock;
    const bool held = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 ? lock.l_type != F_UNLCK : guess;
    close(descriptor);
    return held;
}

struct writer {
    pid_t process;
    bool is_on_this_host;
};

/* False for a name that lattask does not give. Those of release 0.1, .lattask-PROCESS-ATTEMPT.tmp, may be
 * from any host. */
static bool find_writer(const char *name, struct writer *writer)
{
    char process[8], host[9], random[17];
    int end = 0;
    const bool has_host =
        sscanf(name, PREFIX "%7[0-9]-%8[0-9a-f]-%16[0-9a-f]" SUFFIX "%n", process, host, random, &end) == 3;
    if (!has_host)
        (void)sscanf(name, PREFIX "%7[0-9]-%3[0-9]" SUFFIX "%n", process, random, &end);
    if (name[end] != '\0')
        return false;
    *writer = (struct writer){(pid_t)strtol(process, NULL, 10),
                              .is_on_this_host = has_host && strtoul(host, NULL, 16) == this_host()};
    return true;
}

static bool is_abandoned(int folder, const char *name)
{
    struct writer writer;
    struct stat status;
    if (!find_writer(name, &writer) || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    const bool has_ended = writer.is_on_this_host && kill(writer.process, 0) != 0 && errno == ESRCH;
    return (has_ended || time(NULL) - status.st_mtime > LONGEST_PAUSE_SECONDS) &&
           !is_held(folder, name, writer.is_on_this_host && !has_ended);
}

/* Returns the number of the folder's entries. */
static size_t sweep(int folder)
{
    size_t count = 0;
    const int listed = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = listed >= 0 ? fdopendir(listed) : NULL;
    for (const struct dirent *entry = NULL; entries != NULL && (entry = readdir(entries)) != NULL; count++)
        if (fnmatch(LATTASK_UNFINISHED_FILES, entry->d_name, 0) == 0 && is_abandoned(folder, entry->d_name))
            (void)unlinkat(folder, entry->d_name, 0);
    if (entries != NULL)
        closedir(entries);
    else if (listed >= 0)
        close(listed);
    return count;
}

/* Listing a folder for each of its files would take quadratic time, so a thread lists a large one once. */
enum { LARGE_FOLDER = 100, FOLDERS_KEPT = 32 };

void lt_sweep_unfinished(int folder)
{
    static _Thread_local struct folder {
        dev_t device;
        ino_t inode;
    } swept[FOLDERS_KEPT];
    static _Thread_local size_t count;
    struct stat status;
    if (fstat(folder, &status) != 0)
        return;
    for (size_t i = 0; i < count && i < FOLDERS_KEPT; i++)
        if (swept[i].device == status.st_dev && swept[i].inode == status.st_ino)
            return;
    if (sweep(folder) > LARGE_FOLDER)
        swept[count++ % FOLDERS_KEPT] = (struct folder){status.st_dev, status.st_ino};
}
