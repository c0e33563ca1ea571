/* The cache file is an archive of StarPU's bus folder: a CRC-32 that starts from the machine's key, then each
 * file's name and text, both ended by a zero byte. */
#include "runtime/bus_cache.h"

#include "runtime/cache_file.h"
#include "runtime/error.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <hwloc.h>
#include <limits.h>
#include <starpu_config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MAX_ARCHIVE = 1 << 20, /* ample for eight GPUs */
    MAX_FOLDER = 160,      /* StarPU cuts paths at 256 bytes, the host's name included */
    MAX_OPEN_FOLDERS = 8,
};

struct lt_bus_cache {
    char folder[MAX_FOLDER]; /* StarPU's private one */
    char bus[MAX_FOLDER + sizeof "/bus"];
    char file[PATH_MAX]; /* the archive; empty where the user has no place for it */
    uint32_t key;
    uint32_t loaded_checksum;
    bool loaded;
};

struct archive {
    uint32_t checksum;
    char text[MAX_ARCHIVE];
};

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static uint32_t mix_bitmap(uint32_t key, hwloc_const_bitmap_t bitmap)
{
    char text[1024] = "";
    hwloc_bitmap_list_snprintf(text, sizeof text, bitmap);
    return lt_mix_text(key, text);
}

/* Stands for everything that the measurements and their format depend on. */
static uint32_t machine_key(void)
{
    static const int build[] = {STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION, STARPU_RELEASE_VERSION,
                                STARPU_MAXNODES,      STARPU_MAXCUDADEVS,   STARPU_MAXNUMANODES};
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",  "HWLOC_SYNTHETIC",
                                            "HWLOC_XMLFILE",        "STARPU_HWLOC_INPUT", "STARPU_HOSTNAME"};
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    uint32_t key = lt_mix_text(lt_mix_bytes(0, build, sizeof build), host);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        key = lt_mix_text(key, getenv(variables[i]));

    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0)
        return key;
    if (hwloc_topology_load(topology) == 0) {
        key = mix_bitmap(key, hwloc_topology_get_allowed_cpuset(topology));
        key = mix_bitmap(key, hwloc_topology_get_allowed_nodeset(topology));
    }
    hwloc_topology_destroy(topology);
    return key;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

/* A name in /tmp that has been given up may have become someone else's. */
static void remove_tree(const char *folder)
{
    struct stat status;
    if (lstat(folder, &status) == 0 && status.st_uid == geteuid())
        nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool unpack(const struct lt_bus_cache *cache, struct archive *archive)
{
    const ssize_t size =
        lt_read_small_file(cache->file, archive, sizeof *archive) - (ssize_t)sizeof archive->checksum;
    if (size <= 0 || archive->text[size - 1] != '\0' ||
        archive->checksum != lt_mix_bytes(cache->key, archive->text, (size_t)size) ||
        mkdir(cache->bus, S_IRWXU) != 0)
        return false;

    const char *const end = archive->text + size;
    for (const char *name = archive->text; name < end;) {
        const char *const text = name + strlen(name) + 1;
        char path[PATH_MAX];
        if (text == end || strchr(name, '/') != NULL || !join(path, cache->bus, name) ||
            !lt_write_and_close(creat(path, S_IRUSR | S_IWUSR), text, strlen(text))) {
            remove_tree(cache->bus);
            return false;
        }
        name = text + strlen(text) + 1;
    }
    return true;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* The size of the archive's text, or 0. */
static size_t pack(const struct lt_bus_cache *cache, struct archive *archive)
{
    struct dirent **entries = NULL;
    const int count = scandir(cache->bus, &entries, is_visible, alphasort);
    size_t size = 0;
    bool whole = true;
    for (int i = 0; i < count; i++) {
        const size_t name_size = strlen(entries[i]->d_name) + 1;
        const size_t text = size + name_size;
        char path[PATH_MAX];
        ssize_t length = -1;
        if (text < MAX_ARCHIVE && join(path, cache->bus, entries[i]->d_name))
            length = lt_read_small_file(path, archive->text + text, MAX_ARCHIVE - text);
        if (length >= 0) {
            memcpy(archive->text + size, entries[i]->d_name, name_size);
            size = text + (size_t)length;
            archive->text[size++] = '\0';
        } else {
            whole = false;
        }
        free(entries[i]);
    }
    free(entries);
    archive->checksum = lt_mix_bytes(cache->key, archive->text, size);
    return whole ? size : 0;
}

/* StarPU measures once in a process and from then on repeats those figures, whatever the machine. */
static bool first_measured_here(uint32_t key)
{
    static bool measured;
    static uint32_t first_key;
    if (!measured)
        first_key = key;
    measured = true;
    return key == first_key;
}

static void store_if_new(const struct lt_bus_cache *cache, struct archive *archive)
{
    const size_t size = pack(cache, archive);
    if (size == 0 || (cache->loaded && archive->checksum == cache->loaded_checksum))
        return;
    if (first_measured_here(cache->key))
        lt_cache_replace(cache->file, archive, sizeof archive->checksum + size);
}

static bool make_private_folder(struct lt_bus_cache *cache)
{
    const int table_bytes = 8 * STARPU_MAXNODES * STARPU_MAXNODES;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)table_bytes) {
        lt_fail(LATTASK_ERROR_FILE, "StarPU needs files of %d bytes, and the limit on file size is %ju",
                table_bytes, (uintmax_t)limit.rlim_cur);
        return false;
    }
    const char *const roots[] = {lt_nonempty_variable("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        struct statvfs disk;
        if (roots[i] != NULL && statvfs(roots[i], &disk) == 0 &&
            disk.f_bavail * disk.f_frsize >= MAX_ARCHIVE &&
            snprintf(cache->folder, MAX_FOLDER, "%s/lattask-XXXXXX", roots[i]) < MAX_FOLDER &&
            mkdtemp(cache->folder) != NULL) {
            snprintf(cache->bus, sizeof cache->bus, "%s/bus", cache->folder);
            return true;
        }
    }
    lt_fail(LATTASK_ERROR_FILE, "StarPU needs a temporary folder, and $TMPDIR, /tmp and /dev/shm are all "
                                "missing, full or read-only");
    return false;
}

/* The history models of an application's own codelets stay in the folder that the user names. */
static void link_codelet_models(const struct lt_bus_cache *cache)
{
    const char *const named = lt_nonempty_variable("STARPU_PERF_MODEL_DIR");
    char root[PATH_MAX], target[PATH_MAX], link[PATH_MAX];
    if (named == NULL || realpath(named, root) == NULL || !join(target, root, "codelets"))
        return;
    mkdir(target, S_IRWXU);
    if (access(target, W_OK | X_OK) == 0 && join(link, cache->folder, "codelets") &&
        symlink(target, link) != 0)
        rmdir(target);
}

struct lt_bus_cache *lt_bus_cache_open(struct lt_environment *environment)
{
    struct lt_bus_cache *const cache = lt_allocate(1, sizeof *cache, "the cache of bus measurements");
    if (cache == NULL || !make_private_folder(cache)) {
        free(cache);
        return NULL;
    }
    cache->key = machine_key();
    lt_cache_locate(cache->file, "bus", cache->key);
    link_codelet_models(cache);

    struct archive *const archive = malloc(sizeof *archive);
    cache->loaded = archive != NULL && unpack(cache, archive);
    if (cache->loaded)
        cache->loaded_checksum = archive->checksum;
    free(archive);

    lt_environment_set(environment, "STARPU_PERF_MODEL_DIR", cache->folder);
    lt_environment_set(environment, "XDG_CACHE_HOME", cache->folder);
    lt_environment_offer(environment, "STARPU_SILENT", 1); /* or it reports on its measuring */
    if (lt_ok())
        return cache;
    lt_bus_cache_close(cache);
    return NULL;
}

void lt_bus_cache_keep(struct lt_bus_cache *cache)
{
    struct archive *const archive = malloc(sizeof *archive);
    if (archive != NULL)
        store_if_new(cache, archive);
    free(archive);

    /* StarPU has read the files, so a run that is killed need leave nothing. The folder stays if it holds
     * more. */
    remove_tree(cache->bus);
    rmdir(cache->folder);
}

void lt_bus_cache_close(struct lt_bus_cache *cache)
{
    if (cache == NULL)
        return;
    remove_tree(cache->folder);
    free(cache);
}
