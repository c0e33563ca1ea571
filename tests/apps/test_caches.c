/* Tuning is done once, and no state of its cache changes a bit or stops the command. */
#include "tests/apps/command.h"

#include <string.h>
#include <unistd.h>

/* Its stencils last long enough on a CPU to be tuned, and its tile is thicker than the thinner slabs. */
#define PION                                                                                                 \
    "XDG_CACHE_HOME=$PWD/cache \"$0\" pion " SAMPLE                                                          \
    " --action naive --mass 1 --devices cpu --threads 1 --tiles 1,1 --json"
#define CACHE "cache/lattask/tuning-*"

static const char *untuned_results(void)
{
    make_sample("4x6x10x6");
    const char *results = dump_results(report_of(shell(PION " --no-tune")));
    CHECK(shell("ls " CACHE).status != 0);
    return results;
}

static void the_search_ends_and_is_kept(void)
{
    const char *expected = untuned_results(), *before = "";
    bool settled = false;
    for (int run = 0; run < 12 && !settled; run++) { /* kernels that run once need a run for each trial */
        CHECK_TEXT(dump_results(report_of(shell(PION))), expected);
        const outcome file = shell("stat -c '%%i %%y' " CACHE);
        REQUIRE(file.status == 0);
        settled = strcmp(file.out, before) == 0;
        before = file.out;
    }
    CHECK(settled);
}

static void a_spoiled_cache_does_no_harm(void)
{
    const char *const faults[] = {
        ": >$f",
        "truncate -s 50 $f",
        "printf 'garbage!' | dd of=$f bs=1 seek=72 conv=notrunc",
        "yes | head -c 2000000 >$f",
        "chmod 400 $f",
        "rm $f; mkfifo $f",
        "rm $f; mkdir $f",
        "rm -r cache; touch cache",
    };
    const char *expected = untuned_results();
    report_of(shell(PION));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        REQUIRE(shell("f=$(ls -d " CACHE ") && { %s; }", faults[i]).status == 0);
        CHECK_TEXT(dump_results(report_of(shell(PION))), expected);
        if (i < 4)
            CHECK(shell("grep -q stencil " CACHE " && ! grep -q garbage " CACHE).status == 0);
    }
}

static void two_jobs_may_share_the_cache(void)
{
    const char *expected = untuned_results();
    REQUIRE(shell(PION " >first & " PION " >second && wait $!").status == 0);
    CHECK_TEXT(dump_results(report_of(shell("cat first"))), expected);
    CHECK_TEXT(dump_results(report_of(shell("cat second"))), expected);
    CHECK_TEXT(shell("ls " CACHE " | wc -l").out, "1\n");
    CHECK_TEXT(dump_results(report_of(shell(PION))), expected);
}

static void a_read_only_cache_does_no_harm(void)
{
    const char *as_user =
        geteuid() == 0 ? "setpriv --bounding-set=-dac_override" : ""; /* root writes anywhere */
    if (shell("mkdir -m 500 shut && %s true && ! %s touch shut/file", as_user, as_user).status != 0)
        skip_test("no folder can be made read-only");
    const char *expected = untuned_results();
    report_of(shell(PION));
    REQUIRE(shell("truncate -s 9 cache/lattask/* && chmod -R a-w cache").status == 0);
    const outcome ran = shell("%s env " PION, as_user);
    CHECK_TEXT(shell("chmod -R u+w cache && stat -c %%s cache/lattask/* | uniq").out, "9\n");
    CHECK_TEXT(dump_results(report_of(ran)), expected);
}

TEST_SUITE(TEST(a_read_only_cache_does_no_harm), TEST(the_search_ends_and_is_kept),
           TEST(a_spoiled_cache_does_no_harm), TEST(two_jobs_may_share_the_cache))
