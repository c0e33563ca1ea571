/* What every suite needs, on top of CUnit. A suite is
 *
 *     static void zero_has_no_norm(void) { REQUIRE_OK(...); CHECK_CLOSE(norm, 0, 1e-14); }
 *     TEST_SUITE(TEST(zero_has_no_norm), TEST(...))
 *
 * Its executable runs the tests named on the command line, or all, and exits with 1 if any fails.
 * A failed CHECK lets the test go on; a failed REQUIRE ends it. Each CHECK is true where it holds.
 *
 * Environment: LATTASK_TEST_DEVICES (all, cpu or gpu), LATTASK_REFERENCE_DIR and TMPDIR. */
#ifndef LATTASK_TESTS_HARNESS_H
#define LATTASK_TESTS_HARNESS_H

#include <lattask/lattask.h>

#include <CUnit/CUnit.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Ranks that outnumber the cores must give way while they wait. */
#define MPIRUN                                                                                               \
    "timeout 120 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1"

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

#define TEST(function) ((test_case){#function, function})

#define TEST_SUITE(...)                                                                                      \
    int main(int argc, char **argv)                                                                          \
    {                                                                                                        \
        const test_case tests[] = {__VA_ARGS__};                                                             \
        return run_suite(tests, COUNT_OF(tests), argc, argv);                                                \
    }

#define CHECK(condition) check_that((condition), __FILE__, __LINE__, "%s", #condition)
#define REQUIRE(condition) ((condition) ? (void)CU_TRUE : fail_test(__FILE__, __LINE__, #condition))

/* As CHECK, with a printf message in place of the condition's text. */
#define CHECK_THAT(condition, ...) check_that((condition), __FILE__, __LINE__, __VA_ARGS__)

#define REQUIRE_OK(call) require_ok((call), __FILE__, __LINE__, #call)

/* The call returns `status`, and lattask_error_message() contains `text`. */
#define CHECK_FAILS(call, status, text) check_fails((call), (status), (text), __FILE__, __LINE__, #call)

/* |actual - expected| <= tolerance, which a NaN never is. */
#define CHECK_CLOSE(actual, expected, tolerance)                                                             \
    check_close((actual), (expected), (tolerance), __FILE__, __LINE__, #actual)

/* Two arrays of `count` doubles. */
#define CHECK_SAME_BITS(actual, expected, count)                                                             \
    check_same_bits((actual), (expected), (count), __FILE__, __LINE__, #actual)

#define CHECK_CONTAINS(text, part) check_contains((text), (part), __FILE__, __LINE__)

/* Names the case that a loop has reached, for the messages of the checks that follow in this test. */
void test_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the test without failing it. */
_Noreturn void skip_test(const char *reason);

/* Gives `object` back, and releases it when the test ends, however it ends; latest first. */
void *defer(void (*release)(void *), void *object);

/* For loops: releases what has been deferred since the mark. */
size_t defer_mark(void);
void release_to(size_t mark);

/* Zeroed memory and a formatted string, both deferred. */
void *test_alloc(size_t count, size_t size);
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets a variable of the environment, or unsets it for NULL. Its old value is deferred. */
void set_variable(const char *name, const char *value);

/* An empty folder of this test's own, removed with all it holds when the test ends, and a path inside it. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);

/* The deferred path of a file in LATTASK_REFERENCE_DIR. Skips the test where that is unset or empty. */
const char *reference_path(const char *name);

/* The default options, with the devices of LATTASK_TEST_DEVICES. */
lattask_runtime_options test_runtime_options(void);

/* Whether this build has those kernels. */
bool simd_is_built(lattask_simd simd);

/* The runtime that the tests share, started on first use. */
lattask_runtime *test_runtime(void);

/* Replaces the shared runtime until the test ends. Free what was made from the old one first. After a
 * failure none is running, and test_runtime() starts the default one. */
lattask_status restart_test_runtime(const lattask_runtime_options *options);
void stop_test_runtime(void);

/* For the macros. */
int run_suite(const test_case *tests, size_t count, int argc, char **argv);
_Noreturn void fail_test(const char *file, int line, const char *text);
bool check_that(bool holds, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool check_fails(lattask_status actual, lattask_status expected, const char *part, const char *file, int line,
                 const char *text);
bool check_close(double actual, double expected, double tolerance, const char *file, int line,
                 const char *text);
bool check_same_bits(const double *actual, const double *expected, size_t count, const char *file, int line,
                     const char *text);
bool check_contains(const char *text, const char *part, const char *file, int line);

static inline void require_ok(lattask_status status, const char *file, int line, const char *text)
{
    if (status != LATTASK_OK)
        fail_test(file, line, test_format("%s: status %d: %s", text, status, lattask_error_message()));
}

#endif
