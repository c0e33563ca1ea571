/* Under MPI a workflow's chain has one rank's files and results. */
#include "tests/apps/chain.h"

static void it_is_spread_or_dealt(void)
{
    static const char *const ways[] = {"-n 2 " RUN, "-n 2 " RUN "--deal",
                                       "-n 4 " RUN "--ranks-per-configuration 2"};
    const char *exported = measure_listed("--count 4 --bits 32");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        REQUIRE(shell("rm -rf e out").status == 0);
        write_chain("count: 1, bits: 32");
        report_of(shell(MPIRUN " %s --output out", ways[i]));
        write_chain("count: 4, bits: 32");
        json_t *report = report_of(shell("rm e/" FIRST "; " MPIRUN " %s --output out", ways[i]));
        CHECK_TEXT(dump_at(report, "skipped"), "[\"" FIRST "\"]");
        check_as_listed(exported);
    }
}

static void its_failure_ends_every_rank(void)
{
    static const char *const ways[] = {"", "--deal"};
    lattask_json(SAME_CHAIN "--count 2 --output e");
    REQUIRE(shell("cp e/" FIRST " e/" SECOND).status == 0);
    write_chain("count: 5");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const outcome ran = shell("rm -rf out; " MPIRUN " -n 2 " RUN "--output out %s", ways[i]);
        CHECK(ran.status == 1);
        CHECK_CONTAINS(text_at(parse_output(ran), "failures/0/message"),
                       "is not the file that this chain wrote");
        CHECK_TEXT(dump_at(parse_output(ran), "done"), "[\"" FIRST "\",\"" SECOND "\"]");
    }
}

TEST_SUITE(TEST(it_is_spread_or_dealt), TEST(its_failure_ends_every_rank))
