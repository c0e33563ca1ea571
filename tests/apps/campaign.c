#include "tests/apps/campaign.h"

#include <stdio.h>

void make_ensemble(const char *lattice, int count)
{
    lattask_json(
        "generate --lattice %s --beta 5.8 --count %d --seed 7 --thermalization 3 --separation 1 --output e",
        lattice, count);
}

void write_text(const char *name, const char *text)
{
    FILE *file = fopen(scratch_path(name), "we");
    REQUIRE(file);
    const bool written = fputs(text, file) >= 0;
    REQUIRE(fclose(file) == 0 && written);
}

void write_workflow(const char *steps)
{
    write_text("w.yaml", test_format("configurations: e/*.ildg\nsteps:\n%s", steps));
}

json_t *run_workflow(void)
{
    return lattask_json("run w.yaml --output out");
}

json_t *stored_result(const char *configuration, const char *step)
{
    return report_of(shell("cat 'out/%s/%s.json'", configuration, step));
}

double least_bytes(const char *steps)
{
    write_workflow(steps);
    return number_at(lattask_json("run w.yaml --dry-run"), "run/estimate/least_bytes");
}

double check_planned_memory(const char *steps)
{
    const double planned = least_bytes(steps);
    REQUIRE(shell("rm -rf out").status == 0);
    const double used =
        number_at(lattask_json("run w.yaml --output out --side-by-side 1"), "run/peak_field_bytes");
    CHECK_THAT(used <= planned && planned < 1.3 * used, "%splanned %g, used %g", steps, planned, used);
    return used;
}

const char *list_files(const char *pattern)
{
    const outcome listed = shell("stat -c '%%n %%i %%z' %s", pattern);
    REQUIRE(listed.status == 0);
    return listed.out;
}

const char *checksum_of(const char *name)
{
    return shell("gzip <'%s' | tail -c 8 | od -An -N4 -tx4 | tr -d ' \\n'", name).out;
}

/* The leak checker cannot run under a tracer. */
const char *count_openings(const char *pattern)
{
    report_of(shell("LSAN_OPTIONS=detect_leaks=0 strace -f --seccomp-bpf -e trace=openat -o log " RUN
                    "--output out"));
    return shell("grep -c '\"%s\"' log", pattern).out;
}
