/* Fuzzes the reading and checking of workflow files, from the seeds in workflows/. */
#include "tests/fuzz/input.h"

#include "workflow/reading/workflow.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names
int __real_glob64(const char *pattern, int flags, int (*failed)(const char *, int), glob_t *found);
int __wrap_glob64(const char *pattern, int flags, int (*failed)(const char *, int), glob_t *found);

/* No pattern leaves the fuzzer's folder. */
int __wrap_glob64(const char *pattern, int flags, int (*failed)(const char *, int), glob_t *found)
{
    const bool leaves =
        pattern[0] == '/' || pattern[0] == '.' || strstr(pattern, "/.") || strchr(pattern, '\\');
    return leaves ? GLOB_NOMATCH : __real_glob64(pattern, flags, failed, found);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

int LLVMFuzzerInitialize(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
    static const char *const configurations[] = {"gauge.1", "gauge.2", "gauge.10"};
    for (size_t i = 0; i < sizeof configurations / sizeof *configurations; i++) {
        FILE *const file = fopen(configurations[i], "w");
        expect(file != NULL && fclose(file) == 0);
    }
    app_json_setup();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct progress progress = {.lock = PTHREAD_MUTEX_INITIALIZER};
    static struct workflow workflow;
    struct job job = {.progress = &progress};
    unfold(data, size);
    const bool accepted = app_workflow_read(&workflow, (struct origin){.path = FUZZED_FILE},
                                            (struct destinations){.folder = "out"}, &job);
    expect(accepted ? job.failure.status == STATUS_DONE && workflow.step_count > 0
                    : job.failure.message[0] != '\0');
    app_workflow_free(&workflow);
    return 0;
}
