/* The memory limits of both versions of control groups, on trees of the test's own. */
#include "runtime/base/process_limits.h"
#include "tests/support/harness.h"

#include <math.h>
#include <sys/stat.h>

static void put(const char *name, const char *text)
{
    FILE *file = fopen(scratch_path(name), "w");
    REQUIRE(file != NULL);
    fputs(text, file);
    REQUIRE(fclose(file) == 0);
}

static double limit_for(const char *groups)
{
    put("groups", groups);
    return lt_control_group_limit(scratch_path("groups"), scratch_folder());
}

static void the_least_limit_above_the_process_counts(void)
{
    static const char *const folders[] = {"job", "job/step", "memory", "memory/job", "memory/job/step"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        REQUIRE(mkdir(scratch_path(folders[i]), S_IRWXU) == 0);
    put("job/memory.max", "3000\n");
    put("job/step/memory.max", "max\n");
    put("memory/job/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/job/step/memory.limit_in_bytes", "2000\n");

    CHECK(limit_for("0::/job/step\n") == 3000);
    CHECK(limit_for("12:cpu,cpuacct:/other\n4:memory:/job/step\n0::/\n") == 2000);
    CHECK(isinf(limit_for("4:cpuset:/job/step\n0::/other\n")));
    CHECK(isinf(lt_control_group_limit(scratch_path("missing"), scratch_folder())));
}

TEST_SUITE(TEST(the_least_limit_above_the_process_counts))
