/* The command on the mock's GPUs (tests/mock/mock.h): several of them, GPU ranks, a CUDA-aware MPI and
 * eviction all give the bits of one core. */
#include "tests/apps/campaign.h"

#include <starpu_config.h>

/* What earlier runs have measured would give the cores of so slow a GPU more to do. */
#define ON_MOCK "XDG_CACHE_HOME=$(mktemp -d $PWD/cache.XXXXXX) MOCK_REPORT=$PWD/counts '" LATTASK_ON_MOCK "'"
#define ON_RANKS MPIRUN " -n 2 env "

static const char *const jobs[] = {
    "smear " SAMPLE " --method hyp --steps 1 --output out --format nersc",
    "pion " SAMPLE " --action hisq --mass 2,3 --precision half --tolerance 1e-4",
    "pion " SAMPLE " --action clover --kappa 0.03 --tolerance 1e-4 --source wall",
};

static const char *results_of(json_t *report)
{
    return test_format("%s %s", dump_results(report), shell("[ ! -f out ] || { cksum out; rm out; }").out);
}

/* Returns the mock's counts for the last job: a list, by the GPUs that each process has opened. */
static json_t *compare(const char *setting, const char *words, size_t job_count)
{
    if (!scratch_has(SAMPLE))
        make_sample("6x4x6x8");
    for (size_t i = 0; i < job_count; i++) {
        const char *expected = results_of(lattask_json("%s --devices cpu --threads 1", jobs[i]));
        json_t *report =
            report_of(shell("rm -f counts; %s " ON_MOCK " %s %s --json", setting, jobs[i], words));
        const char *results = results_of(report);
        test_context("%s %s %s", setting, jobs[i], words);
        CHECK_TEXT(results, expected);
    }
    return member(report_of(shell("echo \"{\\\"all\\\": [$(sort counts | paste -s -d ,)]}\"")), "all");
}

static void one_process_drives_several_gpus(void)
{
    json_t *counts = compare("MOCK_GPUS=2", "--devices gpu", COUNT_OF(jobs));
    CHECK(number_at(counts, "0/computed") == 3 && number_at(counts, "0/bytes_between_gpus") > 0);
    CHECK(number_at(counts, "0/early_launches") > 0);
    counts = compare("MOCK_GPUS=4 MOCK_BUSY=0", "--tiles 2,2 --cpu-share 0.25", 1);
    CHECK(number_at(counts, "0/opened") == 14 && number_at(counts, "0/computed") == 14);
    compare("MOCK_GPUS=2", "--tiles 2,2 --scheduler dmda --threads 1", 1);
}

static void tiles_that_do_not_fit_wait_on_the_host(void)
{
    const double kept = number_at(compare("", "--devices gpu --tiles 3,4", 2), "0/bytes_to_host");
    CHECK(number_at(compare("", "--devices gpu --tiles 3,4 --gpu-memory 0.006", 2), "0/bytes_to_host") >
          kept + 1e6);
}

/* Of a deflated solve whose modes take more than the GPU's memory, on a bus that any core beats. */
static double bytes_fetched(const char *setting, const char *words)
{
    static const char job[] = "pion " SAMPLE " --action naive --mass 0.1 --eigenvectors modes --source wall "
                              "--hits 4 --batch 1 --tolerance 1e-4";
    const char *expected = dump_results(lattask_json("%s --devices cpu --threads 1", job));
    json_t *report =
        report_of(shell("rm -f counts; %s MOCK_BUS=400 " ON_MOCK " %s %s --json", setting, job, words));
    CHECK_TEXT(dump_results(report), expected);
    return number_at(report_of(shell("head -n 1 counts")), "bytes_from_host");
}

static void cores_deflate_with_the_modes_that_do_not_fit(void)
{
    make_sample("4x4x4x4");
    lattask_json("eigen " SAMPLE " --action naive --count 376 --output modes");
    const double modes = 4.7e6, over_bus = bytes_fetched("", "--gpu-memory 0.005 --devices gpu");
    CHECK(bytes_fetched("", "--gpu-memory 0.005 --devices all") < over_bus - 4 * modes);
    bytes_fetched("", "--gpu-memory 0.005 --devices all --tiles 2,2");
#ifdef WITH_MPI
    bytes_fetched(ON_RANKS "MOCK_GPUS=2", "--gpu-memory 0.0025 --devices all --threads 1");
#endif
}

#define LOW_MODES "lma " SAMPLE " --action naive --mass 1 --channels pion5 --eigenvectors modes"

static void modes_that_do_not_fit_get_thin_tiles(void)
{
    make_sample("4x4x4x8");
    lattask_json("eigen " SAMPLE " --action naive --count 96 --output modes");
    const char *expected = dump_results(lattask_json(LOW_MODES " --devices cpu"));
    CHECK(number_at(report_of(shell(ON_MOCK " " LOW_MODES " --devices gpu --json")), "run/tiles/1") == 1);
    json_t *report = report_of(shell(ON_MOCK " " LOW_MODES " --devices gpu --gpu-memory 0.008 --json"));
    CHECK(number_at(report, "run/tiles/1") == 4);
    CHECK_TEXT(dump_results(report), expected);
    write_text("w.yaml",
               "configurations: " SAMPLE
               "\nsteps:\n- {name: a, lma: {action: naive, mass: 1, channels: pion5, deflate: 96}}\n");
    report_of(shell(ON_MOCK " run w.yaml --output out --devices gpu --gpu-memory 0.008 --json"));
    CHECK(number_at(stored_result(SAMPLE, "a"), "run/tiles/1") == 4);
}

/* It would give them sums and halos, which the model takes to be quicker there. */
static void dmda_gives_short_tasks_to_no_core_beside_a_gpu(void)
{
    json_t *trials = member(report_of(shell(ON_MOCK " schedule cg --lattice 4x4x8x8 --tiles 2,2 --length 1 "
                                                    "--threads 1 --schedulers lattask,dmda --json")),
                            "run/trials");
    CHECK(number_at(trials, "1/cpu_idle") == 1 && number_at(trials, "1/gpu_idle") < 1);
}

static void a_campaign_shares_a_gpu_between_streams(void)
{
    make_ensemble("4x4x4x4", 12);
    write_workflow("- {name: a, flow: {action: wilson, time: 0.2}}\n"
                   "- {name: b, pion: {action: hisq, mass: 0.5}}\n");
    run_workflow();
    json_t *report = report_of(shell(ON_MOCK " run w.yaml --output mocked --devices gpu --json"));
    CHECK(number_at(report, "run/devices/gpu_streams") > 1);
    json_t *counts = report_of(shell("cat counts"));
    CHECK(number_at(counts, "graph_launches") > 0);
    CHECK(number_at(counts, "early_launches") == 0); /* which hang an H100 with several streams */
    CHECK(shell("cmp out/results.txt mocked/results.txt").status == 0);
}

static void streams_do_not_starve_each_other_of_memory(void)
{
    make_ensemble("4x4x4x4", 4);
    write_workflow("- {name: a, pion: {action: hisq, mass: 2, tolerance: 1e-3}}\n");
    run_workflow();
    static const char *const policies[] = {"lattask", "dmda"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        json_t *report = report_of(shell(
            ON_MOCK
            " run w.yaml --output %s --scheduler %s --devices gpu --memory 0.2 --gpu-memory 0.004 --json",
            policies[i], policies[i]));
        CHECK(number_at(report, "run/devices/gpu_streams") > 1);
        CHECK(shell("cmp out/results.txt %s/results.txt", policies[i]).status == 0);
    }
}

static void a_campaign_deals_whole_configurations_to_gpus_and_cores(void)
{
    make_ensemble("4x4x4x4", 32);
    write_workflow("- {name: a, flow: {action: wilson, time: 0.04}}\n"
                   "- {name: b, pion: {action: hisq, mass: 2, tolerance: 1e-3}}\n");
    run_workflow();
    json_t *report =
        report_of(shell("MOCK_GPUS=2 " ON_MOCK " run w.yaml --output mocked --threads 12 --json"));
    json_t *placed = member(report, "run/by_rank/0/configurations");
    CHECK(number_at(placed, "gpu") + number_at(placed, "cpu") == 32 && number_at(placed, "gpu") >= 2);
    json_t *counts = report_of(shell("cat counts"));
    CHECK(number_at(counts, "computed") == 3);
    CHECK(number_at(counts, "bytes_between_gpus") == 0);
    CHECK(shell("cmp out/results.txt mocked/results.txt").status == 0);
    /* A GPU that takes over from the cores has to make room for that. */
    report_of(shell(ON_MOCK " run w.yaml --output full --threads 12 --memory 0.2 --gpu-memory 0.006 --json"));
    CHECK(shell("cmp out/results.txt full/results.txt").status == 0);
}

#ifdef WITH_MPI

static void each_rank_opens_only_its_own_gpu(void)
{
    json_t *counts = compare(ON_RANKS "MOCK_GPUS=2", "--cpu-share 0.5 --threads 1 --tiles 2,2", 2);
    CHECK(number_at(counts, "0/opened") == 1 && number_at(counts, "1/opened") == 2);
    counts = compare(ON_RANKS "MOCK_GPUS=4 STARPU_NCUDA=1 STARPU_MPI_GPUDIRECT=0", "", 2);
    CHECK(number_at(counts, "0/opened") == 1 && number_at(counts, "1/opened") == 4);
    counts = compare(ON_RANKS "MOCK_GPUS=1", "", 1);
    CHECK(number_at(counts, "0/computed") == 1 && number_at(counts, "1/computed") == 1);
}

static void a_cuda_aware_mpi_carries_halos_between_gpus(void)
{
    json_t *counts = compare(ON_RANKS "MOCK_GPUS=2 MOCK_AWARE=1", "--devices gpu", COUNT_OF(jobs));
    CHECK(number_at(counts, "0/opened") == 1 && number_at(counts, "1/opened") == 2);
    CHECK(number_at(counts, "0/gpu_messages") > 0 && number_at(counts, "1/gpu_messages") > 0);
    compare(ON_RANKS "MOCK_GPUS=4 MOCK_AWARE=1", "--devices gpu", 1);
    compare(ON_RANKS "MOCK_GPUS=2 MOCK_AWARE=1", "--devices gpu --tiles 3,4 --gpu-memory 0.004", 1);
}

static void a_rank_beyond_starpus_gpus_is_told_what_to_set(void)
{
    make_sample("4x4x4x4");
    CHECK_REFUSED(shell(ON_RANKS "MOCK_GPUS=%d " ON_MOCK " info " SAMPLE, 2 * STARPU_MAXCUDADEVS), 1,
                  "CUDA_VISIBLE_DEVICES");
}

#define RANK_TESTS                                                                                           \
    TEST(each_rank_opens_only_its_own_gpu), TEST(a_cuda_aware_mpi_carries_halos_between_gpus),               \
        TEST(a_rank_beyond_starpus_gpus_is_told_what_to_set)
#else
#define RANK_TESTS
#endif

TEST_SUITE(TEST(one_process_drives_several_gpus), TEST(tiles_that_do_not_fit_wait_on_the_host),
           TEST(cores_deflate_with_the_modes_that_do_not_fit), TEST(modes_that_do_not_fit_get_thin_tiles),
           TEST(dmda_gives_short_tasks_to_no_core_beside_a_gpu),
           TEST(a_campaign_shares_a_gpu_between_streams), TEST(streams_do_not_starve_each_other_of_memory),
           TEST(a_campaign_deals_whole_configurations_to_gpus_and_cores), RANK_TESTS)
