/* StarPU takes lattask's rates of the buses and measures none, and no state of its own files stops a start.
 * Each start is in a child process, because StarPU answers damage by aborting. */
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

static bool start_aloud(void)
{
    return setenv("STARPU_SILENT", "0", 1) == 0 && setenv("HWLOC_SYNTHETIC", two_nodes, 0) == 0 &&
           start_and_stop();
}

/* Of paths in the scratch folder. */
static size_t count_matches(const char *pattern)
{
    glob_t found = {0};
    const size_t count = glob(scratch_path(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void make_empty_file(const char *path)
{
    REQUIRE(close(creat(path, S_IRUSR | S_IWUSR)) == 0);
}

static void starpu_never_measures(void)
{
    static const char *const settings[][2] = {{"STARPU_USE_NUMA", "1"},
                                              {"STARPU_BUS_CALIBRATE", "1"},
                                              {"STARPU_HOSTNAME", "another"},
                                              {"STARPU_MPI_HOSTNAMES", "a b"},
                                              {"HWLOC_SYNTHETIC", "pack:2 [numa] core:3 pu:2"},
                                              {"HWLOC_SYNTHETIC", "numa:40 core:1 pu:1"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        run(start_aloud, settings[i][0], settings[i][1]);
        CHECK_THAT(!strstr(child_output(), "calibrating") && !strstr(child_output(), "NUMA 0 -> 1"), "%s",
                   child_output());
    }
}

static void a_start_prints_nothing_and_leaves_nothing(void)
{
    run(start_and_stop, NULL, NULL);
    CHECK_THAT(child_output()[0] == '\0', "it printed: %s", child_output());
    CHECK(count_matches("tmp/*") == 0);
    CHECK(count_matches("home/.starpu") == 0);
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
    CHECK(count_matches("tmp/*") == 0);
}

/* Permissions do not stop root, so plain files stand where folders should be. */
static void unwritable_places_do_no_harm(void)
{
    const char *const variables[] = {"HOME", "XDG_CACHE_HOME", "STARPU_HOME", "STARPU_PERF_MODEL_DIR",
                                     "TMPDIR"};
    make_empty_file(scratch_path("file"));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        test_context("%s", variables[i]);
        run(start_and_stop, variables[i], scratch_path("file"));
    }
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

    run(start_and_stop, NULL, NULL);
    run(start_and_stop, "STARPU_PERF_MODEL_DIR", scratch_path("home/.starpu/sampling"));
    CHECK(count_matches("home/.starpu/sampling/codelets") == 1);
    CHECK(count_matches("tmp/*") == 0);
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
    CHECK(count_matches("tmp/*") == 0);
}

TEST_SUITE(TEST(starpu_never_measures), TEST(a_start_prints_nothing_and_leaves_nothing),
           TEST(a_killed_run_leaves_no_temporary_folder), TEST(unwritable_places_do_no_harm),
           TEST(a_tiny_file_size_limit_is_an_error), TEST(damaged_files_of_starpu_are_not_read),
           TEST(restarts_work_and_restore_the_environment))
