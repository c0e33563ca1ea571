#include "runtime/base/cache_file.h"

#include "runtime/base/environment.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

uint32_t lt_mix_bytes(uint32_t key, const void *data, size_t size)
{
    return libdeflate_crc32(key, data, size);
}

uint32_t lt_mix_text(uint32_t key, const char *text)
{
    return text != NULL ? lt_mix_bytes(key, text, strlen(text) + 1) : lt_mix_bytes(key, "", 1);
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void lt_cache_locate(char path[PATH_MAX], const char *kind, uint32_t key)
{
    static const struct {
        const char *variable, *below;
    } places[] = {
        {"STARPU_PERF_MODEL_DIR", "lattask"}, {"XDG_CACHE_HOME", "lattask"}, {"HOME", ".cache/lattask"}};
    path[0] = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = lt_nonempty_variable(places[i].variable);
        if (root == NULL)
            continue;
        if (snprintf(path, PATH_MAX, "%s/%s/%s-%08" PRIx32, root, places[i].below, kind, key) < PATH_MAX)
            make_parents(path);
        else
            path[0] = '\0';
        return;
    }
}

ssize_t lt_read_small_file(const char *path, void *data, size_t capacity)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return -1;
    struct stat status;
    const bool fits =
        fstat(file, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size < capacity;
    const bool whole = fits && read(file, data, (size_t)status.st_size) == status.st_size;
    close(file);
    return whole ? status.st_size : -1;
}

static bool write_and_close(int file, const void *data, size_t size)
{
    const bool whole = write(file, data, size) == (ssize_t)size;
    return close(file) == 0 && whole;
}

void lt_cache_replace(const char *path, const void *data, size_t size)
{
    struct rlimit limit; /* a write past it would end the process */
    if (path[0] == '\0' || (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size))
        return;
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file >= 0 && (!write_and_close(file, data, size) || rename(draft, path) != 0))
        unlink(draft);
}
