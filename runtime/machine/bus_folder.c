#include "runtime/machine/bus_folder.h"

#include "runtime/base/error.h"

#include <starpu.h>

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define HOST_NAME "lattask" /* which starts each file's name */

enum { NEEDED_BYTES = 1 << 20, MAX_OPEN_FOLDERS = 8 };

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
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

static bool make_private_folder(struct lt_bus_folder *folder)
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
            disk.f_bavail * disk.f_frsize >= NEEDED_BYTES &&
            snprintf(folder->path, sizeof folder->path, "%s/lattask-XXXXXX", roots[i]) <
                (int)sizeof folder->path &&
            mkdtemp(folder->path) != NULL)
            return true;
    }
    folder->path[0] = '\0';
    lt_fail(LATTASK_ERROR_FILE, "StarPU needs a temporary folder, and $TMPDIR, /tmp and /dev/shm are all "
                                "missing, full or read-only");
    return false;
}

/* The history models of an application's own codelets stay in the folder that the user names. */
static void link_codelet_models(const struct lt_bus_folder *folder)
{
    const char *const named = lt_nonempty_variable("STARPU_PERF_MODEL_DIR");
    char root[PATH_MAX], target[PATH_MAX], link[PATH_MAX];
    if (named == NULL || realpath(named, root) == NULL || !join(target, root, "codelets"))
        return;
    mkdir(target, S_IRWXU);
    if (access(target, W_OK | X_OK) == 0 && join(link, folder->path, "codelets") &&
        symlink(target, link) != 0)
        rmdir(target);
}

/* Where any count is not what StarPU finds, it measures after all. */
static void print_counts(FILE *file, const struct lt_bus *bus)
{
    (void)fprintf(file, "%d\n%d\n%d\n%d\n", bus->cores, bus->numa_nodes, bus->gpus, bus->opencl_devices);
    for (int kind = STARPU_OPENCL_RAM + 1; kind < STARPU_NRAM; kind++)
        (void)fputs("0\n", file);
}

/* The NUMA nodes for each GPU, the nearest first. */
static void print_affinities(FILE *file, const struct lt_bus *bus)
{
    (void)fputs("# GPU\tNUMA0\t\n", file);
    for (int gpu = 0; gpu < bus->gpus; gpu++) {
        (void)fprintf(file, "%d\t", gpu);
        for (int k = 0; k < bus->numa_nodes; k++)
            (void)fprintf(file, "%d\t", (bus->nearest_numa_node[gpu] + k) % bus->numa_nodes);
        (void)fputc('\n', file);
    }
}

static void print_links(FILE *file, const struct lt_bus *bus, bool latencies)
{
    for (int from = 0; from < STARPU_MAXNODES; from++) {
        for (int to = 0; to < STARPU_MAXNODES; to++) {
            const struct lt_link link = bus->links[from][to];
            (void)fprintf(file, "%.0f%c", latencies ? 1e6 * link.latency : 1e-6 * link.bytes_per_second,
                          to + 1 < STARPU_MAXNODES ? '\t' : '\n');
        }
    }
}

static void print_latencies(FILE *file, const struct lt_bus *bus)
{
    print_links(file, bus, true);
}

static void print_bandwidths(FILE *file, const struct lt_bus *bus)
{
    print_links(file, bus, false);
}

static bool write_files(const struct lt_bus_folder *folder, const struct lt_bus *bus)
{
    static const struct {
        const char *name;
        void (*print)(FILE *file, const struct lt_bus *bus); /* NULL where it need only be there */
    } files[] = {
        {"bus/" HOST_NAME ".config", print_counts},     {"bus/" HOST_NAME ".affinity", print_affinities},
        {"bus/" HOST_NAME ".latency", print_latencies}, {"bus/" HOST_NAME ".bandwidth", print_bandwidths},
        {"bus/" HOST_NAME ".platform.xml", NULL},       {"bus/" HOST_NAME ".platform.v4.xml", NULL},
    };
    char path[PATH_MAX];
    bool written = join(path, folder->path, "bus") && mkdir(path, S_IRWXU) == 0;
    for (size_t i = 0; written && i < sizeof files / sizeof *files; i++) {
        FILE *const file = join(path, folder->path, files[i].name) ? fopen(path, "we") : NULL;
        if (file == NULL)
            return false;
        if (files[i].print != NULL)
            files[i].print(file, bus);
        written = !ferror(file);
        written &= fclose(file) == 0;
    }
    return written;
}

void lt_bus_folder_make(struct lt_bus_folder *folder, const struct lt_bus *bus,
                        struct lt_environment *environment)
{
    if (!make_private_folder(folder))
        return;
    if (!write_files(folder, bus))
        lt_fail(LATTASK_ERROR_FILE, "%s: cannot write StarPU's files: %s", folder->path, strerror(errno));
    link_codelet_models(folder);
    lt_environment_set(environment, "STARPU_PERF_MODEL_DIR", folder->path);
    lt_environment_set(environment, "XDG_CACHE_HOME", folder->path);
    lt_environment_set(environment, "STARPU_HOSTNAME", HOST_NAME);
    lt_environment_set(environment, "STARPU_MPI_HOSTNAMES", NULL);
}

void lt_bus_folder_clear(const struct lt_bus_folder *folder)
{
    char files[PATH_MAX];
    if (folder->path[0] == '\0' || !join(files, folder->path, "bus"))
        return;
    remove_tree(files);
    rmdir(folder->path); /* which stays if it holds more */
}

void lt_bus_folder_remove(struct lt_bus_folder *folder)
{
    if (folder->path[0] != '\0')
        remove_tree(folder->path);
    folder->path[0] = '\0';
}
