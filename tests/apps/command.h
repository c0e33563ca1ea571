/* Runs the built lattask command as a user would: through the shell, in the test's scratch folder.
 *
 * The environment variable LATTASK_COMMAND overrides the executable's path. All that is returned lasts
 * until the test ends. */
#ifndef LATTASK_TESTS_APPS_COMMAND_H
#define LATTASK_TESTS_APPS_COMMAND_H

#include "tests/support/harness.h"

#include <jansson.h>

typedef struct outcome {
    int status; /* above 128 after a signal */
    const char *out;
    const char *err;
} outcome;

/* Variables that split the host's memory into two nodes, of one core each. */
#define TWO_MEMORY_NODES "HWLOC_SYNTHETIC='pack:2 [numa(memory=4000000000)] core:1 pu:1' STARPU_USE_NUMA=1"

/* Runs a line of shell, in which `lattask` is the command and "$0" its path.
 * It names the line for the checks that follow. */
outcome shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs `lattask <words>` on the devices of LATTASK_TEST_DEVICES, unless the words choose others or need none.
 */
outcome lattask(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same with --json. Both end the test unless the status is 0 and the output is one JSON object. */
json_t *lattask_json(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_t *report_of(outcome ran);

/* Standard output as one JSON object, whatever the status. */
json_t *parse_output(outcome ran);

/* Generates a rough field in gauge.0000.ildg. */
#define SAMPLE "gauge.0000.ildg"
void make_sample(const char *lattice);

/* That file, as the library reads it. */
lattask_field *read_sample(lattask_lattice *lattice);

/* A member, by a path such as "correlators/0/mass". One that is missing or of another type ends the test. */
json_t *member(json_t *report, const char *path);
double number_at(json_t *report, const char *path);
const char *text_at(json_t *report, const char *path);

/* Over all six planes, from what `info` prints. */
double mean_plaquette(json_t *info);

/* Compact JSON of a member, to 17 digits: equal texts mean equal bits. */
const char *dump_at(json_t *report, const char *path);

/* Likewise for all but `run`. */
const char *dump_results(json_t *report);

bool scratch_has(const char *name);
bool have_gpu(void);

#define CHECK_TEXT(actual, expected) check_text((actual), (expected), __FILE__, __LINE__)
bool check_text(const char *actual, const char *expected, const char *file, int line);

/* The command ended with `status`, printed no results, and gave a message that contains `part`. */
#define CHECK_REFUSED(ran, status, part) check_refused((ran), (status), (part), __FILE__, __LINE__)
void check_refused(outcome ran, int status, const char *part, const char *file, int line);

#endif
