/* Runs a table of tests under CUnit, and owns what they share: deferred objects, scratch and the runtime. */
#include "tests/support/harness.h"

#include "runtime/machine/simd.h"

#include <CUnit/TestRun.h>

#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 2048, OPEN_FOLDERS = 16 };

typedef struct deferred {
    void (*release)(void *);
    void *object;
    struct deferred *earlier;
} deferred;

static const test_case *current_test;
static jmp_buf end_of_test;
static const char *skip_reason;
static char context[MESSAGE_SIZE];
static deferred *latest_deferred;
static size_t deferred_count;
static char *scratch;
static lattask_runtime *runtime;
static bool runtime_is_default;

bool check_that(bool holds, const char *file, int line, const char *format, ...)
{
    char message[MESSAGE_SIZE] = "";
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
    }
    if (!holds && context[0])
        snprintf(message + strlen(message), sizeof message - strlen(message), " [%.500s]", context);
    return CU_assertImplementation(holds, (unsigned)line, message, file, "", CU_FALSE);
}

void fail_test(const char *file, int line, const char *text)
{
    check_that(false, file, line, "%s", text);
    longjmp(end_of_test, 1);
}

void skip_test(const char *reason)
{
    skip_reason = reason;
    longjmp(end_of_test, 1);
}

bool check_fails(lattask_status actual, lattask_status expected, const char *part, const char *file, int line,
                 const char *text)
{
    const char *message = actual == LATTASK_OK ? "" : lattask_error_message();
    return check_that(actual == expected && message[0] && strstr(message, part), file, line,
                      "%s: status %d \"%s\", expected %d with \"%s\"", text, actual, message, expected, part);
}

bool check_close(double actual, double expected, double tolerance, const char *file, int line,
                 const char *text)
{
    return check_that(fabs(actual - expected) <= tolerance, file, line, "%s is %.17g, expected %.17g +- %.3g",
                      text, actual, expected, tolerance);
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool check_same_bits(const double *actual, const double *expected, size_t count, const char *file, int line,
                     const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (bits_of(actual[i]) != bits_of(expected[i]))
            return check_that(false, file, line, "%s[%zu of %zu] is %.17g, expected %.17g", text, i, count,
                              actual[i], expected[i]);
    return check_that(count > 0, file, line, "%s is empty", text);
}

bool check_contains(const char *text, const char *part, const char *file, int line)
{
    return check_that(text && strstr(text, part), file, line, "no \"%s\" in \"%s\"", part, text ? text : "");
}

void test_context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void *defer(void (*release)(void *), void *object)
{
    deferred *entry = malloc(sizeof *entry);
    REQUIRE(entry);
    *entry = (deferred){release, object, latest_deferred};
    latest_deferred = entry;
    deferred_count++;
    return object;
}

size_t defer_mark(void)
{
    return deferred_count;
}

void release_to(size_t mark)
{
    for (; deferred_count > mark; deferred_count--) {
        deferred *entry = latest_deferred;
        latest_deferred = entry->earlier;
        entry->release(entry->object);
        free(entry);
    }
}

void *test_alloc(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    REQUIRE(memory);
    return defer(free, memory);
}

char *test_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0);
    return defer(free, text);
}

static const char *environment(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && value[0] ? value : fallback;
}

static void put_variable(void *pair)
{
    const char *const *texts = pair;
    CHECK((texts[1] ? setenv(texts[0], texts[1], 1) : unsetenv(texts[0])) == 0);
}

void set_variable(const char *name, const char *value)
{
    const char **before = test_alloc(2, sizeof *before), *old = getenv(name);
    before[0] = test_format("%s", name);
    before[1] = old ? test_format("%s", old) : NULL;
    defer(put_variable, (void *)before);
    put_variable((const char *[]){name, value});
}

const char *scratch_folder(void)
{
    if (!scratch) {
        char *path = test_format("%s/lattask-test-XXXXXX", environment("TMPDIR", "/tmp"));
        REQUIRE(mkdtemp(path));
        scratch = strdup(path);
        REQUIRE(scratch);
    }
    return scratch;
}

const char *scratch_path(const char *name)
{
    return test_format("%s/%s", scratch_folder(), name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status;
    (void)kind;
    (void)position;
    return remove(path);
}

static void remove_scratch(void)
{
    if (scratch)
        CHECK(nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
    free(scratch);
    scratch = NULL;
}

const char *reference_path(const char *name)
{
    const char *folder = environment("LATTASK_REFERENCE_DIR", NULL);
    if (!folder)
        skip_test("LATTASK_REFERENCE_DIR is not set");
    return test_format("%s/%s", folder, name);
}

lattask_runtime_options test_runtime_options(void)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    const char *devices = environment("LATTASK_TEST_DEVICES", "all");
    if (strcmp(devices, "cpu") == 0)
        options.devices = LATTASK_DEVICES_CPU;
    else if (strcmp(devices, "gpu") == 0)
        options.devices = LATTASK_DEVICES_GPU;
    else if (strcmp(devices, "all") != 0)
        fail_test(__FILE__, __LINE__, "LATTASK_TEST_DEVICES must be all, cpu or gpu");
    return options;
}

bool simd_is_built(lattask_simd simd)
{
    return lt_simd_is_built((enum lt_target)(simd - LATTASK_SIMD_PORTABLE));
}

lattask_runtime *test_runtime(void)
{
    if (!runtime) {
        const lattask_runtime_options options = test_runtime_options();
        REQUIRE_OK(lattask_start(&options, &runtime));
        runtime_is_default = true;
    }
    return runtime;
}

lattask_status restart_test_runtime(const lattask_runtime_options *options)
{
    stop_test_runtime();
    return lattask_start(options, &runtime);
}

void stop_test_runtime(void)
{
    if (runtime)
        lattask_stop(runtime);
    runtime = NULL;
    runtime_is_default = false;
}

static void run_current_test(void)
{
    skip_reason = NULL;
    context[0] = '\0';
    if (setjmp(end_of_test) == 0)
        current_test->run();
    release_to(0);
    remove_scratch();
    if (!runtime_is_default)
        stop_test_runtime();
}

static bool run_test(CU_pSuite suite, const test_case *test)
{
    enum { MOST_FAILURES_SHOWN = 20 };
    current_test = test;
    printf("%s ... ", test->name);
    fflush(stdout);
    const bool passed = CU_run_test(suite, CU_add_test(suite, test->name, run_current_test)) == CUE_SUCCESS &&
                        CU_get_number_of_failure_records() == 0;
    if (!passed)
        printf("FAILED %u checks\n", CU_get_number_of_failure_records());
    else if (skip_reason)
        printf("skipped: %s\n", skip_reason);
    else
        printf("ok\n");
    CU_pFailureRecord failure = CU_get_failure_list();
    for (int shown = 0; failure && shown < MOST_FAILURES_SHOWN; shown++, failure = failure->pNext)
        printf("    %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    fflush(stdout);
    return passed;
}

static const test_case *find_test(const test_case *tests, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(tests[i].name, name) == 0)
            return &tests[i];
    printf("no test is named %s\n", name);
    return NULL;
}

int run_suite(const test_case *tests, size_t count, int argc, char **argv)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    const size_t chosen = argc > 1 ? (size_t)argc - 1 : count;
    bool passed = true;
    for (size_t i = 0; i < chosen; i++) {
        const test_case *test = argc > 1 ? find_test(tests, count, argv[i + 1]) : &tests[i];
        if (!test || !run_test(suite, test))
            passed = false;
    }
    stop_test_runtime();
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
