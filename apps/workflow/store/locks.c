#include "locks.h"

#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool app_locks_open(struct locks *locks, const char *folder, struct failure *failure)
{
    char *const path = app_path_within(folder, LOCK_FILE);
    *locks = (struct locks){folder, open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    const bool done = locks->descriptor >= 0 || FAIL(failure, "%s: cannot write: %s", path, strerror(errno));
    free(path);
    return done;
}

void app_locks_close(struct locks *locks)
{
    if (locks->folder && locks->descriptor >= 0)
        close(locks->descriptor);
}

static int set_lock(const struct locks *locks, const char *configuration, short type)
{
    const off_t byte =
        configuration ? 1 + (off_t)libdeflate_crc32(0, configuration, strlen(configuration)) : 0;
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(locks->descriptor, configuration ? F_OFD_SETLK : F_OFD_SETLKW, &range);
}

bool app_lock(const struct locks *locks, const char *configuration)
{
    return set_lock(locks, configuration, F_WRLCK) == 0 || (errno != EAGAIN && errno != EACCES);
}

void app_unlock(const struct locks *locks, const char *configuration)
{
    set_lock(locks, configuration, F_UNLCK);
}

static bool is_held(const struct locks *locks, off_t first, off_t end)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = first, .l_len = end - first};
    return end > first && fcntl(locks->descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* Past the configurations' bytes, each name has a range, and each recipe a byte of that. */
bool app_lock_recipe(const struct locks *locks, const char *step, const json_t *recipe)
{
    const off_t recipes = 1 << 24;
    char *const text = json_dumps(recipe, JSON_REAL_PRECISION(17));
    const off_t first = ((off_t)1 << 33) + recipes * libdeflate_crc32(0, step, strlen(step));
    const off_t own = first + libdeflate_crc32(0, text, strlen(text)) % recipes;
    free(text);
    fcntl(locks->descriptor, F_OFD_SETLK,
          &(struct flock){.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = own, .l_len = 1});
    return !is_held(locks, first, own) && !is_held(locks, own + 1, first + recipes);
}
