/* No state of the cache of bus measurements, or of StarPU's own files, stops a start. Each start is in a
 * child process, because StarPU measures once in a process and answers damage by aborting. */
#include "tests/support/harness.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const two_nodes = "pack:2 [numa(memory=4000000000)] core:1 pu:1";
static const char *const measuring = "No performance model for the bus";

/* What a child does after its environment is set; true where all went well. */
typedef bool child_job(void);

static bool start(lattask_runtime **runtime)
{
    const lattask_runtime_options options = test_runtime_options();
    return lattask_start(&options, runtime) == LATTASK_OK;
}

static bool start_and_stop(void)
{
    lattask_runtime *runtime = NULL;
    const bool started = start(&runtime);
    if (started)
        lattask_stop(runtime);
    return started;
}

/* The child's home and temporary folders are in the scratch folder, and its output goes to "output" there. */
static pid_t spawn(child_job *job, const char *variable, const char *value)
{
    const char *const home = scratch_path("home"), *const temporary = scratch_path("tmp");
    const char *const output = scratch_path("output");
    mkdir(home, S_IRWXU);
    mkdir(temporary, S_IRWXU);
    fflush(NULL);
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child > 0)
        return child;

    const char *const cleared[] = {"XDG_CACHE_HOME", "STARPU_HOME",     "STARPU_PERF_MODEL_DIR",
                                   "STARPU_SILENT",  "STARPU_HOSTNAME", "HWLOC_SYNTHETIC",
                                   "STARPU_USE_NUMA"};
    for (size_t i = 0; i < COUNT_OF(cleared); i++)
        unsetenv(cleared[i]);
    setenv("HOME", home, 1);
    setenv("TMPDIR", temporary, 1);
    if (variable != NULL)
        setenv(variable, value, 1);
    const int file = creat(output, S_IRUSR | S_IWUSR);
    _exit(dup2(file, STDOUT_FILENO) >= 0 && dup2(file, STDERR_FILENO) >= 0 && job() ? 0 : 1);
}

static int wait_for(pid_t child)
{
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

static const char *child_output(void)
{
    enum { CAPACITY = 1 << 14 };
    char *const text = test_alloc(CAPACITY, 1);
    const int file = open(scratch_path("output"), O_RDONLY);
    const ssize_t size = read(file, text, CAPACITY - 1);
    close(file);
    REQUIRE(size >= 0);
    return text;
}

static void run(child_job *job, const char *variable, const char *value)
{
    const int status = wait_for(spawn(job, variable, value));
    CHECK_THAT(status == 0, "the child's wait status is %d: %s", status, child_output());
}

static bool start_measures(void)
{
    run(start_and_stop, "STARPU_SILENT", "0");
    return strstr(child_output(), measuring) != NULL;
}

/* How many paths in the scratch folder match; `first`, if given, gets one of them. */
static size_t count_matches(const char *pattern, const char **first)
{
    glob_t found = {0};
    const size_t count = glob(scratch_path(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (first != NULL && count > 0)
        *first = test_format("%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static const char *cache_file(void)
{
    const char *path = "";
    REQUIRE(count_matches("home/.cache/lattask/*", &path) == 1);
    return path;
}

static struct stat status_of(const char *path)
{
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    return status;
}

static void make_empty_file(const char *path)
{
    REQUIRE(close(creat(path, S_IRUSR | S_IWUSR)) == 0);
}

static void only_the_first_start_measures(void)
{
    CHECK(start_measures());
    const ino_t written = status_of(cache_file()).st_ino;
    CHECK(!start_measures());
    CHECK(status_of(cache_file()).st_ino == written);
}

static void a_start_prints_nothing_and_leaves_only_the_cache(void)
{
    run(start_and_stop, NULL, NULL);
    CHECK_THAT(child_output()[0] == '\0', "it printed: %s", child_output());
    CHECK(count_matches("tmp/*", NULL) == 0);
    CHECK(count_matches("home/.starpu", NULL) == 0);
    CHECK(status_of(cache_file()).st_size > 0);
}

static bool start_and_be_killed(void)
{
    lattask_runtime *runtime = NULL;
    return start(&runtime) && raise(SIGKILL) == 0;
}

static void a_killed_run_leaves_no_temporary_folder(void)
{
    const int status = wait_for(spawn(start_and_be_killed, NULL, NULL));
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    CHECK(count_matches("tmp/*", NULL) == 0);
}

static bool empty(const char *path)
{
    return truncate(path, 0) == 0;
}

static bool halve(const char *path)
{
    return truncate(path, status_of(path).st_size / 2) == 0;
}

static bool overwrite_a_byte(const char *path)
{
    const off_t middle = status_of(path).st_size / 2;
    const int file = open(path, O_WRONLY);
    const bool written = pwrite(file, "\a", 1, middle) == 1;
    return close(file) == 0 && written;
}

static bool inflate(const char *path)
{
    return truncate(path, 1 << 24) == 0;
}

static bool replace_with_a_pipe(const char *path)
{
    return unlink(path) == 0 && mkfifo(path, S_IRUSR | S_IWUSR) == 0;
}

static void a_damaged_cache_is_replaced(void)
{
    bool (*const damages[])(const char *) = {empty, halve, overwrite_a_byte, inflate, replace_with_a_pipe};
    run(start_and_stop, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        test_context("damage %zu", i);
        REQUIRE(damages[i](cache_file()));
        CHECK(start_measures());
        CHECK(!start_measures());
    }
}

/* Permissions do not stop root, so plain files stand where folders should be, and the reverse. */
static void unwritable_places_do_no_harm(void)
{
    const char *const variables[] = {"HOME", "XDG_CACHE_HOME", "STARPU_HOME", "STARPU_PERF_MODEL_DIR",
                                     "TMPDIR"};
    make_empty_file(scratch_path("file"));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        test_context("%s", variables[i]);
        run(start_and_stop, variables[i], scratch_path("file"));
    }
    test_context("the cache file is a folder");
    const char *const path = cache_file();
    REQUIRE(unlink(path) == 0 && mkdir(path, S_IRWXU) == 0);
    CHECK(start_measures());
    CHECK(count_matches("home/.cache/lattask/*", NULL) == 1);
}

static bool be_refused_under_a_tiny_file_size_limit(void)
{
    const struct rlimit limit = {1024, 1024};
    return setrlimit(RLIMIT_FSIZE, &limit) == 0 && !start_and_stop() &&
           strstr(lattask_error_message(), "limit on file size") != NULL;
}

static void a_tiny_file_size_limit_is_an_error(void)
{
    run(be_refused_under_a_tiny_file_size_limit, NULL, NULL);
}

static void damaged_files_of_starpu_are_not_read(void)
{
    const char *const folders[] = {"home", "home/.starpu", "home/.starpu/sampling",
                                   "home/.starpu/sampling/bus"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        REQUIRE(mkdir(scratch_path(folders[i]), S_IRWXU) == 0);
    char host[65] = "";
    REQUIRE(gethostname(host, sizeof host - 1) == 0);
    host[strcspn(host, ".")] = '\0';
    make_empty_file(scratch_path(test_format("home/.starpu/sampling/bus/%s.config", host)));

    CHECK(start_measures());
    run(start_and_stop, "STARPU_PERF_MODEL_DIR", scratch_path("home/.starpu/sampling"));
    CHECK(count_matches("home/.starpu/sampling/lattask/bus-*", NULL) == 1);
    CHECK(count_matches("home/.starpu/sampling/codelets", NULL) == 1);
    CHECK(count_matches("tmp/*", NULL) == 0);
}

static void starts_at_the_same_time_share_one_cache(void)
{
    pid_t children[4];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = spawn(start_and_stop, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        CHECK(wait_for(children[i]) == 0);
    CHECK(count_matches("home/.cache/lattask/*", NULL) == 1);
    CHECK(!start_measures());
}

static void each_topology_has_its_own_cache(void)
{
    run(start_and_stop, NULL, NULL);
    run(start_and_stop, "HWLOC_SYNTHETIC", two_nodes);
    CHECK(count_matches("home/.cache/lattask/*", NULL) == 2);
    CHECK(!start_measures());
}

static bool start_on_two_topologies(void)
{
    return start_and_stop() && setenv("HWLOC_SYNTHETIC", two_nodes, 1) == 0 && start_and_stop();
}

static void figures_from_another_topology_are_not_kept(void)
{
    run(start_on_two_topologies, NULL, NULL);
    CHECK(count_matches("home/.cache/lattask/*", NULL) == 1);
}

static bool restart_with_the_same_environment(void)
{
    const char *const cache_home = scratch_path("elsewhere");
    for (int i = 0; i < 3; i++) {
        lattask_runtime *runtime = NULL;
        if (!start(&runtime))
            return false;
        const char *const value = getenv("XDG_CACHE_HOME");
        const bool same = value != NULL && strcmp(value, cache_home) == 0 &&
                          getenv("STARPU_SILENT") == NULL && getenv("STARPU_PERF_MODEL_DIR") == NULL;
        lattask_stop(runtime);
        if (!same)
            return false;
    }
    return true;
}

static void restarts_work_and_restore_the_environment(void)
{
    run(restart_with_the_same_environment, "XDG_CACHE_HOME", scratch_path("elsewhere"));
    CHECK(count_matches("elsewhere/lattask/*", NULL) == 1);
    CHECK(count_matches("tmp/*", NULL) == 0);
}

TEST_SUITE(TEST(only_the_first_start_measures), TEST(a_start_prints_nothing_and_leaves_only_the_cache),
           TEST(a_killed_run_leaves_no_temporary_folder), TEST(a_damaged_cache_is_replaced),
           TEST(unwritable_places_do_no_harm), TEST(a_tiny_file_size_limit_is_an_error),
           TEST(damaged_files_of_starpu_are_not_read), TEST(starts_at_the_same_time_share_one_cache),
           TEST(each_topology_has_its_own_cache), TEST(figures_from_another_topology_are_not_kept),
           TEST(restarts_work_and_restore_the_environment))
