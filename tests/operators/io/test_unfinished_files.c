/* A new file takes its name only if it reads back, and one that a kill has left is removed. This executable
 * has its own pwrite and renameat, to stand in for bad storage and for a kill. */
#include "tests/operators/io/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static _Atomic off_t bad_byte = -1;
static int signal_at_rename;
static char renamed[64];

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    const ssize_t count = syscall(SYS_pwrite64, descriptor, bytes, size, offset);
    if (bad_byte >= offset && bad_byte < offset + count) {
        const unsigned char flipped = ((const unsigned char *)bytes)[bad_byte - offset] ^ 1U;
        syscall(SYS_pwrite64, descriptor, &flipped, (size_t)1, (off_t)bad_byte);
    }
    return count;
}

int renameat(int old_folder, const char *old_name, int new_folder, const char *new_name)
{
    snprintf(renamed, sizeof renamed, "%s", old_name);
    if (signal_at_rename != 0)
        raise(signal_at_rename);
    return (int)syscall(SYS_renameat2, old_folder, old_name, new_folder, new_name, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static bool write_text(FILE *file, void *text)
{
    return fputs(text, file) >= 0;
}

static lattask_status write_note(const char *name)
{
    return lattask_output_write(scratch_path(name), write_text, "a note");
}

/* The formats that are only read lend their numbers to other kinds of file. */
enum { NOTE = LATTASK_FORMAT_SCIDAC, PROPAGATOR = LATTASK_FORMAT_DDALPHAAMG, KINDS };

static lattask_status write_kind(int kind, lattask_field *gauge, lattask_field *vector)
{
    lattask_gauge_write_options options = LATTASK_GAUGE_WRITE_OPTIONS;
    options.format = (lattask_format)kind;
    if (kind == PROPAGATOR)
        return lattask_propagator_write(&(lattask_propagator){vector, vector, 0, 2}, scratch_path("output"),
                                        32, NULL);
    return kind == NOTE ? write_note("output")
                        : lattask_gauge_file_write(gauge, scratch_path("output"), &options);
}

static void a_file_that_does_not_read_back_replaces_nothing(void)
{
    const setting on = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    lattask_field *gauge = field_of(on, sample_links()), *vector = upload(on, ref_noise(DIMS, 2, 1));
    const blob old = text_blob("old");
    for (int kind = 0; kind < KINDS; kind++) {
        REQUIRE_OK(write_kind(kind, gauge, vector));
        const off_t size = (off_t)load(scratch_path("output")).size, places[] = {0, size / 2, size - 1};
        const char *path = save("output", old);
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            test_context("kind %d, byte %jd", kind, (intmax_t)places[i]);
            bad_byte = places[i];
            CHECK_FAILS(write_kind(kind, gauge, vector), LATTASK_ERROR_FILE, "does not read back");
            bad_byte = -1;
            CHECK(same_bytes(load(path), old) && files_in_scratch_folder() == 1);
        }
    }
}

static void each_file_has_a_fresh_hidden_name(void)
{
    REQUIRE_OK(write_note("output"));
    const char *first = test_format("%s", renamed);
    REQUIRE_OK(write_note("output"));
    CHECK(strcmp(first, renamed) != 0);
    CHECK(fnmatch(LATTASK_UNFINISHED_FILES, renamed, 0) == 0);
}

/* Gives the process, which has got the signal just before it would rename its file. */
static pid_t interrupted_writer(int signal)
{
    const char *path = scratch_path("interrupted");
    const pid_t child = fork();
    if (child == 0) {
        signal_at_rename = signal;
        _exit((int)lattask_output_write(path, write_text, "late"));
    }
    REQUIRE(child > 0 && waitpid(child, NULL, WUNTRACED) == child);
    return child;
}

static const char *hidden_file(void)
{
    glob_t found;
    const bool is_there = glob(scratch_path(LATTASK_UNFINISHED_FILES), 0, NULL, &found) == 0;
    const char *path = is_there ? test_format("%s", found.gl_pathv[0]) : NULL;
    globfree(&found);
    return path;
}

static void set_age(const char *path, time_t seconds)
{
    const struct timespec then = {.tv_sec = time(NULL) - seconds};
    CHECK(path != NULL && utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0) == 0);
}

static void the_next_output_removes_what_a_kill_has_left(void)
{
    const pid_t gone = interrupted_writer(SIGKILL);
    REQUIRE(hidden_file() != NULL);
    set_age(save(test_format(".lattask-%d-0.tmp", gone), text_blob("as release 0.1 names it")), 4000);
    REQUIRE_OK(write_note("other"));
    CHECK(files_in_scratch_folder() == 1);
}

static void a_slow_writer_keeps_its_file(void)
{
    const pid_t slow = interrupted_writer(SIGSTOP);
    CHECK(write_note("other") == LATTASK_OK);
    set_age(hidden_file(), 100000);
    CHECK(write_note("other") == LATTASK_OK);
    int status = -1;
    REQUIRE(kill(slow, SIGCONT) == 0 && waitpid(slow, &status, 0) == slow);
    CHECK(status == 0 && same_bytes(load(scratch_path("interrupted")), text_blob("late")));
}

/* None of these files has a lock. */
static void only_age_tells_that_another_hosts_writer_is_gone(void)
{
    const pid_t gone = interrupted_writer(SIGKILL);
    const char *remote = save(test_format(".lattask-%d-00000000-0123456789abcdef.tmp", gone), text_blob("a"));
    const char *living = save(test_format(".lattask-%d-0.tmp", gone), text_blob("of 0.1, on any host"));
    const char *users = save(".lattask-notes.tmp", text_blob("c"));
    set_age(remote, 3000);
    set_age(users, 100000);
    REQUIRE_OK(write_note("other"));
    CHECK(files_in_scratch_folder() == 4);
    set_age(remote, 4000);
    REQUIRE_OK(write_note("other"));
    CHECK(access(remote, F_OK) != 0 && access(living, F_OK) == 0 && access(users, F_OK) == 0);
}

static void a_large_folder_is_searched_once(void)
{
    for (int i = 0; i < 200; i++)
        save(test_format("%d", i), text_blob("a"));
    for (int i = 0; i < 2; i++) {
        set_age(save(".lattask-1-0.tmp", text_blob("b")), 4000);
        REQUIRE_OK(write_note("other"));
        CHECK((hidden_file() != NULL) == (i == 1));
    }
}

TEST_SUITE(TEST(each_file_has_a_fresh_hidden_name), TEST(the_next_output_removes_what_a_kill_has_left),
           TEST(a_slow_writer_keeps_its_file), TEST(only_age_tells_that_another_hosts_writer_is_gone),
           TEST(a_file_that_does_not_read_back_replaces_nothing), TEST(a_large_folder_is_searched_once))
