/* Spawns the shell, and reads what the command printed. */
#include "tests/apps/command.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINE_SIZE = 2048 };

#define FORMAT_LINE(line, format)                                                                            \
    char line[LINE_SIZE];                                                                                    \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const int length = vsnprintf(line, sizeof(line), format, arguments);                                     \
    va_end(arguments);                                                                                       \
    REQUIRE(length < LINE_SIZE)

static char *command_path(void)
{
    const char *chosen = getenv("LATTASK_COMMAND");
    char *path = realpath(chosen && chosen[0] ? chosen : LATTASK_COMMAND, NULL);
    REQUIRE(path);
    return defer(free, path);
}

static void close_stream(void *stream)
{
    fclose(stream);
}

static FILE *make_capture(void)
{
    FILE *stream = tmpfile();
    REQUIRE(stream);
    return defer(close_stream, stream);
}

static const char *read_capture(FILE *stream)
{
    REQUIRE(fseek(stream, 0, SEEK_END) == 0);
    const size_t size = (size_t)ftell(stream);
    char *text = test_alloc(size + 1, 1);
    REQUIRE(fseek(stream, 0, SEEK_SET) == 0 && fread(text, 1, size, stream) == size);
    return text;
}

outcome shell(const char *format, ...)
{
    FORMAT_LINE(line, format);
    test_context("%s", line);
    char *script = test_format("lattask() { \"$0\" \"$@\"; }; cd \"$1\" || exit 127; %s", line);
    char *words[] = {test_format("sh"),
                     test_format("-c"),
                     script,
                     command_path(),
                     test_format("%s", scratch_folder()),
                     NULL};
    FILE *out = make_capture();
    FILE *err = make_capture();

    posix_spawn_file_actions_t redirections;
    posix_spawn_file_actions_init(&redirections);
    posix_spawn_file_actions_adddup2(&redirections, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&redirections, fileno(err), STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, "/bin/sh", &redirections, NULL, words, environ);
    posix_spawn_file_actions_destroy(&redirections);
    int status = 0;
    REQUIRE(error == 0 && waitpid(child, &status, 0) == child);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_capture(out),
                     read_capture(err)};
}

outcome lattask(const char *format, ...)
{
    FORMAT_LINE(words, format);
    if (strncmp(words, "report ", strlen("report ")) == 0)
        return shell("lattask %s", words);
    /* The last of a repeated option counts, so the default goes first. */
    const int name = (int)strcspn(words, " ");
    return shell("lattask %.*s --devices \"${LATTASK_TEST_DEVICES:-all}\"%s", name, words, words + name);
}

json_t *lattask_json(const char *format, ...)
{
    FORMAT_LINE(words, format);
    return report_of(lattask("%s --json", words));
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *parse_output(outcome ran)
{
    json_error_t error;
    json_t *report = defer(release_json, json_loads(ran.out, JSON_REJECT_DUPLICATES, &error));
    if (!json_is_object(report))
        fail_test(__FILE__, __LINE__, test_format("no JSON object (%s): %s%s", error.text, ran.out, ran.err));
    return report;
}

json_t *report_of(outcome ran)
{
    if (ran.status != 0)
        fail_test(__FILE__, __LINE__, test_format("status %d: %s", ran.status, ran.err));
    return parse_output(ran);
}

void make_sample(const char *lattice)
{
    lattask_json("generate --lattice %s --beta 5.8 --count 1 --seed 7 --thermalization 3 --output .",
                 lattice);
}

static void free_field(void *field)
{
    lattask_field_free(field);
}

lattask_field *read_sample(lattask_lattice *lattice)
{
    lattask_gauge_file *file = NULL;
    lattask_field *gauge = NULL;
    REQUIRE_OK(lattask_gauge_file_open(scratch_path(SAMPLE), &file));
    const lattask_status status = lattask_gauge_file_read(file, lattice, NULL, &gauge);
    lattask_gauge_file_close(file);
    REQUIRE_OK(status);
    return defer(free_field, gauge);
}

json_t *member(json_t *report, const char *path)
{
    json_t *value = report;
    for (char *rest = test_format("%s", path); rest && value;) {
        const char *key = strsep(&rest, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    }
    if (!value)
        fail_test(__FILE__, __LINE__, test_format("the report has no %s", path));
    return value;
}

double number_at(json_t *report, const char *path)
{
    const json_t *value = member(report, path);
    REQUIRE(json_is_number(value));
    return json_number_value(value);
}

const char *text_at(json_t *report, const char *path)
{
    const json_t *value = member(report, path);
    REQUIRE(json_is_string(value));
    return json_string_value(value);
}

static const char *dump(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(17));
    REQUIRE(text);
    return defer(free, text);
}

const char *dump_at(json_t *report, const char *path)
{
    return dump(member(report, path));
}

const char *dump_results(json_t *report)
{
    json_t *results = defer(release_json, json_copy(report));
    REQUIRE(json_object_del(results, "run") == 0 && json_object_size(results) > 0);
    return dump(results);
}

double mean_plaquette(json_t *info)
{
    return (number_at(info, "plaq_spatial") + number_at(info, "plaq_temporal")) / 2;
}

bool scratch_has(const char *name)
{
    return access(scratch_path(name), F_OK) == 0;
}

bool have_gpu(void)
{
    json_t *report = lattask_json("generate --devices all --lattice 4x4x4x4 --beta 6 --count 1 --seed 0 "
                                  "--thermalization 0 --output probe --overwrite");
    return number_at(report, "run/devices/gpu") > 0;
}

bool check_text(const char *actual, const char *expected, const char *file, int line)
{
    return check_that(strcmp(actual, expected) == 0, file, line, "got %.700s, expected %.700s", actual,
                      expected);
}

void check_refused(outcome ran, int status, const char *part, const char *file, int line)
{
    check_that(ran.status == status, file, line, "status %d, expected %d: %s", ran.status, status, ran.err);
    check_that(ran.out[0] == '\0', file, line, "printed %s", ran.out);
    check_contains(ran.err, part, file, line);
}
