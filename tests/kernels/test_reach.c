/* Checked kernels that touch what they have not declared. Each ends its process, so the suite starts itself
 * again for each case. */
#include "tests/kernels/site/stray.h"
#include "tests/support/fixtures.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum oddity { NONE, ALONG_AXES, FROM_LOCAL, ABSENT, EVEN_SITES, READ_ONLY };

static const struct trial {
    const char *fault; /* NULL where there is none */
    int reach, by[4];
    enum oddity oddity;
    int member, sum;
} TRIALS[] = {
    {NULL, 2, .by = {2, -2, 2, -2}},
    {NULL, 2, {2, -2, 0, -2}, .oddity = ALONG_AXES},
    {NULL, 1, {1, 0, 0, -1}, .oddity = EVEN_SITES},
    {"reads in at (2, 0, 0, 0), beyond its reach of 1", 1, .by = {2, 0, 0, 0}},
    {"reads in at (-2, 0, 0, 0), beyond its reach of 1", 1, .by = {-2, 0, 0, 0}},
    {"reads in at (0, 2, 0, 0), beyond its reach of 1", 1, .by = {0, 2, 0, 0}},
    {"reads in at (0, -2, 0, 0), beyond its reach of 1", 1, .by = {0, -2, 0, 0}},
    {"reads in at (0, 0, 2, 0), beyond its reach of 1", 1, .by = {0, 0, 2, 0}},
    {"reads in at (0, 0, -2, 0), beyond its reach of 1", 1, .by = {0, 0, -2, 0}},
    {"reads in at (0, 0, 0, 2), beyond its reach of 1", 1, .by = {0, 0, 0, 2}},
    {"reads in at (0, 0, 0, -3), beyond its reach of 2", 2, .by = {0, 0, 0, -3}},
    {"reads in at (1, 0, 0, 0), beyond its reach of 0", 0, .by = {1, 0, 0, 0}},
    {"reads in at (0, 0, 1, -1), along both z and t", 1, {0, 0, 1, -1}, .oddity = ALONG_AXES},
    {"reads out at (0, 1, 0, 0), but that operand is local", 1, {0, 1, 0, 0}, .oddity = FROM_LOCAL},
    {"reads in at an odd site, which that field lacks", 1, {1, 0, 0, 0}, .oddity = EVEN_SITES},
    {"uses in, which is absent", 1, .oddity = ABSENT},
    {"writes out, which it may only read", 1, .oddity = READ_ONLY},
    {"uses a member that in does not have", 1, .member = 1},
    {"contributes to number 1, but has 1 sums and maxima", 1, .sum = 1},
};

/* On one tile, where nothing but the check would notice. */
static void run_trial(const struct trial *trial)
{
    lattask_runtime_options options = test_runtime_options();
    options.devices = LATTASK_DEVICES_CPU;
    REQUIRE_OK(restart_test_runtime(&options));
    const setting on = make_setting(SHAPES[1], 1, 1, LATTASK_DOUBLE);
    const lattask_parity parity = trial->oddity == EVEN_SITES ? LATTASK_EVEN : LATTASK_BOTH;
    lattask_field *out = make_field(on, LATTASK_SCALAR, parity, 1),
                  *in = trial->oddity == ABSENT ? NULL : make_field(on, LATTASK_SCALAR, parity, 1);
    const struct stray op = {
        trial->oddity == READ_ONLY ? lattask_read(out) : lattask_write(out),
        trial->oddity == ALONG_AXES ? lattask_read_axes(in, trial->reach)
                                    : lattask_read_box(in, trial->reach),
        {trial->by[0], trial->by[1], trial->by[2], trial->by[3]},
        trial->member,
        trial->sum,
        trial->oddity == FROM_LOCAL,
    };
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_submit(&stray_codelet, &op, sizeof op, result, NULL));
    CHECK(*wait_for(result, 1) == 0);
}

/* Returns the status of the process, and what it has printed. */
static int run_apart(size_t trial, char *output, size_t size)
{
    const char *path = scratch_path("output");
    char *words[] = {test_format("/proc/self/exe"), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    set_variable("LATTASK_TEST_TRIAL", test_format("%zu", trial));
    pid_t child;
    int status = posix_spawn(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(status == 0 && waitpid(child, &status, 0) == child);
    FILE *file = fopen(path, "r");
    REQUIRE(file != NULL);
    output[fread(output, 1, size - 1, file)] = '\0';
    fclose(file);
    return status;
}

static void a_kernel_that_strays_is_stopped_and_named(void)
{
    const char *chosen = getenv("LATTASK_TEST_TRIAL");
    if (chosen != NULL) {
        REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
        run_trial(&TRIALS[strtol(chosen, NULL, 10)]);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(TRIALS); i++) {
        char output[4096];
        test_context("trial %zu", i);
        const int status = run_apart(i, output, sizeof output);
        if (TRIALS[i].fault == NULL) {
            CHECK_THAT(status == 0, "%s", output);
        } else {
            CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
            CHECK_CONTAINS(output, test_format("the kernel stray %s", TRIALS[i].fault));
        }
    }
}

TEST_SUITE(TEST(a_kernel_that_strays_is_stopped_and_named))
