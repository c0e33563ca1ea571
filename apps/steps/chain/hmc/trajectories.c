#include "trajectories.h"

#include "base/memory.h"
#include "base/paths.h"
#include "command/outputs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADING "# trajectory steps delta_h accepted plaquette"
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { NUMBER, STEPS, DELTA_H, ACCEPTED, PLAQUETTE, COLUMNS };

struct trajectories app_trajectories_of(const char *directory)
{
    return (struct trajectories){.path = app_path_within(directory, TRAJECTORIES_FILE)};
}

void app_trajectories_free(struct trajectories *trajectories)
{
    free(trajectories->path);
    free(trajectories->each);
}

void app_trajectories_grow(struct trajectories *trajectories)
{
    trajectories->each =
        app_grow(trajectories->each, (size_t)trajectories->count, sizeof *trajectories->each);
}

bool app_is_trajectories_file(const char *path)
{
    return app_file_starts_with(path, HEADING);
}

static bool parse_columns(const char *line, double columns[COLUMNS])
{
    for (int i = 0; i < COLUMNS; i++) {
        char *end = NULL;
        columns[i] = strtod(line, &end);
        if (end == line || !isfinite(columns[i]) || !strchr(BLANKS, *end))
            return false;
        line = end;
    }
    return line[strspn(line, BLANKS)] == '\0';
}

/* A line that is cut short may still parse. A whole one ends with an exponent such as e-01. */
static bool is_whole(const char *line)
{
    const char *const exponent = strrchr(line, 'e');
    return strchr(line, '\n') || (exponent && strlen(exponent) == strlen("e-01"));
}

static bool take_line(struct trajectories *trajectories, const char *line)
{
    double columns[COLUMNS];
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    if (strchr("#", line[strspn(line, BLANKS)]))
        return true; /* a comment, or nothing */
    if (!is_whole(line) || !parse_columns(line, columns) || columns[NUMBER] != trajectories->count + 1 ||
        columns[STEPS] < 1 || columns[STEPS] > LATTASK_MAX_STEPS)
        return false;
    app_trajectories_grow(trajectories);
    trajectories->each[trajectories->count++] = (lattask_trajectory){
        columns[DELTA_H], columns[PLAQUETTE], (int)columns[STEPS], .accepted = columns[ACCEPTED] != 0};
    return true;
}

static bool fail_to(const char *verb, const struct trajectories *trajectories, struct failure *failure)
{
    return FAIL(failure, "%s: cannot %s: %s", trajectories->path, verb, strerror(errno));
}

static bool take_lines(struct trajectories *trajectories, FILE *file, struct failure *failure)
{
    char *line = NULL;
    size_t room = 0;
    for (long number = 1; !trajectories->bad_line && getline(&line, &room, file) >= 0; number++)
        if (!take_line(trajectories, line))
            trajectories->bad_line = number;
    free(line);
    return !ferror(file) || fail_to("read", trajectories, failure);
}

bool app_trajectories_read(struct trajectories *trajectories, struct failure *failure)
{
    struct stat status;
    trajectories->count = 0;
    trajectories->bad_line = 0;
    if (stat(trajectories->path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return FAIL(failure, "%s: cannot read: not a plain file", trajectories->path);
    FILE *const file = fopen(trajectories->path, "re");
    if (!file)
        return fail_to("read", trajectories, failure);
    const bool done = take_lines(trajectories, file, failure);
    fclose(file);
    return done;
}

bool app_trajectories_check_length(const struct trajectories *trajectories, long long needed,
                                   struct failure *failure)
{
    if (trajectories->count >= needed)
        return true;
    if (trajectories->bad_line)
        return FAIL(failure, "%s:%ld: this is not the line of trajectory %d", trajectories->path,
                    trajectories->bad_line, trajectories->count + 1);
    return FAIL(failure, "%s has %d of the chain's %lld trajectories", trajectories->path,
                trajectories->count, needed);
}

bool app_trajectories_check_own(const struct trajectories *trajectories, const json_t *settings,
                                const json_t *plaquettes, struct failure *failure)
{
    const int separation = (int)app_member_integer(settings, "separation");
    long long number = (int)app_member_integer(settings, "thermalization");
    for (size_t i = 0; i < json_array_size(plaquettes) && number <= trajectories->count;
         i++, number += separation)
        if (number > 0 &&
            trajectories->each[number - 1].plaquette != json_number_value(json_array_get(plaquettes, i)))
            return FAIL(failure,
                        "%s is not this chain's: trajectory %lld has another plaquette than the record",
                        trajectories->path, number);
    return true;
}

static void print_line(FILE *file, const struct trajectories *trajectories, int index)
{
    const lattask_trajectory *const one = &trajectories->each[index];
    fprintf(file, "%d %d % .16e %d %.16e\n", index + 1, one->steps, one->delta_h, one->accepted,
            one->plaquette);
}

static bool fill(FILE *file, void *context)
{
    const struct trajectories *const trajectories = context;
    fputs(HEADING "\n", file);
    for (int i = 0; i < trajectories->count; i++)
        print_line(file, trajectories, i);
    return true;
}

bool app_trajectories_write(const struct trajectories *trajectories, struct failure *failure)
{
    struct trajectories context = *trajectories;
    return lattask_output_write(trajectories->path, fill, &context) == LATTASK_OK ||
           FAIL(failure, "%s", lattask_error_message());
}

/* A file that has gone is not made anew, since it would lack the earlier lines. */
static FILE *open_at_end(const struct trajectories *trajectories)
{
    return access(trajectories->path, F_OK) == 0 ? fopen(trajectories->path, "ae") : NULL;
}

bool app_trajectories_append(const struct trajectories *trajectories, struct failure *failure)
{
    FILE *const file = open_at_end(trajectories);
    if (file)
        print_line(file, trajectories, trajectories->count - 1);
    return (file && fclose(file) == 0) || fail_to("write", trajectories, failure);
}

bool app_trajectories_sync(const struct trajectories *trajectories, struct failure *failure)
{
    FILE *const file = open_at_end(trajectories);
    const bool done =
        (file && (fsync(fileno(file)) == 0 || errno == EINVAL)) || fail_to("write", trajectories, failure);
    if (file)
        fclose(file);
    return done;
}
