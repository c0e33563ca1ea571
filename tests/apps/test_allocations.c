/* Fails a command's allocations in turn, the library's too. It then says so and ends with status 1, or does
 * without. Each takes a process, so all are tried only with LATTASK_TEST_EVERY_ALLOCATION. */
#include "tests/apps/campaign.h"
#include "tests/memory/allocator.h"

#include <string.h>

#define SHORT_OF_MEMORY "LATTASK_TEST_FAILING_ALLOCATION=%ld " LATTASK_SHORT_OF_MEMORY
#define ONE_CORE " --devices cpu --threads 1"
#define NEW_CHAIN "generate --lattice 4x4x4x4 --count 1 --seed 1 --thermalization 1 --output out "
#define SHORT_TRAJECTORY " --steps 1 --trajectory-length 0.01 --integrator leapfrog"

/* Each attempt starts from a copy of the folder `before`, or else from no folder `out`. */
#define RESET "rm -rf out; ! test -d before || cp -R before out; "

/* With a campaign's numbers. One that cannot count its stored solves makes them again, and says so. */
static const char *findings_of(outcome ran)
{
    json_t *report = report_of(ran);
    const json_t *first = json_array_get(json_object_get(report, "replaced"), 0);
    CHECK(!json_object_get(first, "new_solves") || number_at(report, "replaced/0/new_solves") == 1);
    const bool is_campaign = json_object_del(report, "replaced") == 0;
    return test_format("%s%s", dump_results(report),
                       is_campaign ? shell("find out -name results.txt | xargs cat").out : "");
}

static void fail_each(const char *words)
{
    const char *usual = findings_of(shell(RESET "lattask %s --json", words));
    long number = 0;
    for (bool failed = true; failed; number = next_to_fail(number)) {
        const size_t mark = defer_mark();
        const outcome ran = shell(RESET "timeout -k 5 120 env " SHORT_OF_MEMORY " %s --json", number, words);
        failed = strstr(ran.err, "no allocation failed") == NULL;
        if (failed && ran.status != 0) {
            CHECK(ran.status == 1);
            CHECK_CONTAINS(ran.err, "memory");
        } else {
            CHECK_TEXT(findings_of(ran), usual);
        }
        release_to(mark);
    }
    CHECK(number > 1);
}

static void chains(void)
{
    fail_each(NEW_CHAIN "--beta 6" ONE_CORE);
    fail_each(NEW_CHAIN
              "--action hisq --beta 6 --sea-masses 9 --flavours 1 --fit-error 1e-3 --force-fit-error 1e-3 "
              "--tolerance 1e-3 --force-tolerance 1e-3" SHORT_TRAJECTORY ONE_CORE);
}

static void gauge_commands(void)
{
    make_sample("4x4x4x4");
    fail_each("flow " SAMPLE " --action wilson --dt 0.02 --time 0.02 --slices" ONE_CORE);
    fail_each("fix " SAMPLE " --gauge coulomb --tolerance 0.1 --output out --format openqcd" ONE_CORE);
    fail_each("loops " SAMPLE " --r-max 1 --t-max 1 --stout-steps 1" ONE_CORE);
}

static void quark_commands(void)
{
    make_sample("4x4x4x4");
    lattask_json("eigen " SAMPLE " --action naive --count 1 --output modes");
    fail_each("hadrons " SAMPLE " --action wilson --kappa 0.01 --tolerance 1e-2" ONE_CORE);
    fail_each("pion " SAMPLE
              " --action wilson --kappa 0.01 --tolerance 1e-2 --source wall --solver multigrid "
              "--multigrid-vectors 8 --multigrid-setup-iterations 1" ONE_CORE);
    fail_each("lma " SAMPLE
              " --action naive --mass 4 --channels G5-G5X --eigenvectors modes --tolerance 1e-2" ONE_CORE);
    fail_each("condensate " SAMPLE " --action naive --mass 4 --hits 2 --deflate 1 --tolerance 1e-2" ONE_CORE);
}

#define STEPS(times)                                                                                         \
    "- {name: a, smear: {method: stout, steps: 1}}\n"                                                        \
    "- {name: b, from: a, pion: &quarks {action: naive, mass: 5, source-times: " times                       \
    ", tolerance: 1e-2}}\n"                                                                                  \
    "- {name: c, from: a, propagators: b, hadrons: {<<: *quarks, channels: [pion5, nucleon]}}\n"

static void a_campaign_that_is_extended(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow(STEPS("0"));
    fail_each("run w.yaml --output out" ONE_CORE);
    REQUIRE(shell("mv out before").status == 0);
    fail_each("report out");
    write_workflow(STEPS("[0, 1]"));
    fail_each("run w.yaml --output out" ONE_CORE);
}

static void a_campaign_with_a_chain(void)
{
    write_text("w.yaml",
               "configurations:\n"
               "  generate: {action: symanzik, lattice: 4x4x4x4, beta: 8, count: 1, seed: 1, thermalization: "
               "1, steps: 1,\n"
               "             bits: 32, output: out/chain}\n"
               "steps:\n- {name: a, eigen: {action: naive, count: 1, tolerance: 0.1, output: out/modes}}\n");
    fail_each("run w.yaml --output out/results" ONE_CORE);
}

TEST_SUITE(TEST(chains), TEST(gauge_commands), TEST(quark_commands), TEST(a_campaign_that_is_extended),
           TEST(a_campaign_with_a_chain))
