/* Starting, joining and stopping the runtime, and freeing what tasks still use. */
#include "runtime/data/handle.h"
#include "tests/support/fixtures.h"

#include <starpu.h>

static const int DIMS[4] = {4, 4, 4, 6};

static double plaquette_after_a_sweep(void)
{
    const size_t mark = defer_mark();
    const setting on = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on);
    REQUIRE_OK(lattask_heat_bath(gauge, 6, 1, 0));
    const double plaquette = *measure(on, lattask_plaquette, gauge, 2);
    release_to(mark);
    return plaquette;
}

static void the_runtime_starts_again_and_again(void)
{
    const double expected = plaquette_after_a_sweep();
    for (int round = 0; round < 4; round++) {
        stop_test_runtime();
        CHECK(!starpu_is_initialized());
        CHECK_CLOSE(plaquette_after_a_sweep(), expected, 0);
    }
}

static void shut_down_starpu(void *unused)
{
    (void)unused;
    stop_test_runtime();
    starpu_shutdown();
}

static void set_flag(void *buffers[], void *flag)
{
    (void)buffers;
    *(bool *)flag = true;
}

static bool an_application_task_runs(void)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {set_flag}};
    bool ran = false;
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelet;
    task->cl_arg = &ran;
    task->synchronous = 1;
    return starpu_task_submit(task) == 0 && ran;
}

static void the_runtime_joins_a_running_starpu(void)
{
    const double expected = plaquette_after_a_sweep();
    stop_test_runtime();
    struct starpu_conf conf;
    REQUIRE(starpu_conf_init(&conf) == 0);
    conf.precedence_over_environment_variables = 1;
    conf.ncpus = 1;
    conf.sched_policy_name = "eager";
    REQUIRE(starpu_init(&conf) == 0);
    defer(shut_down_starpu, NULL);

    for (int round = 0; round < 2; round++) {
        const lattask_runtime_info *info = lattask_runtime_describe(test_runtime());
        CHECK(info->cpu_workers == 1);
        CHECK_CONTAINS(info->scheduler, "eager");
        CHECK_CLOSE(plaquette_after_a_sweep(), expected, 0);
        CHECK(an_application_task_runs());
        stop_test_runtime();
        REQUIRE(starpu_is_initialized());
        CHECK(an_application_task_runs());
    }
}

static void two_runtimes_outlive_each_other(void)
{
    const double expected = plaquette_after_a_sweep();
    stop_test_runtime();
    const lattask_runtime_options options = test_runtime_options();
    lattask_runtime *first = NULL;
    REQUIRE_OK(lattask_start(&options, &first));
    CHECK_CLOSE(plaquette_after_a_sweep(), expected, 0);
    lattask_stop(first);
    CHECK_CLOSE(plaquette_after_a_sweep(), expected, 0);
    stop_test_runtime();
    CHECK(!starpu_is_initialized());
}

static void another_policys_note_on_a_handle_is_left_alone(void)
{
    enum { NUMBERS = 512 };
    static const double untouched[NUMBERS];
    static double note[NUMBERS];
    lattask_runtime_options options = test_runtime_options();
    options.scheduler = "eager";
    REQUIRE_OK(restart_test_runtime(&options));
    void *handle = lt_handle_new(sizeof(double), LT_KEEP_FOR_REUSE);
    starpu_data_set_sched_data(handle, note);
    lt_handle_free(handle);
    CHECK_SAME_BITS(note, untouched, NUMBERS);
}

static void check_start_fails(lattask_runtime_options options, lattask_status status, const char *cause)
{
    CHECK_FAILS(restart_test_runtime(&options), status, cause);
    CHECK(!starpu_is_initialized());
}

static void bad_options_start_nothing(void)
{
    const size_t size = sizeof(lattask_runtime_options);
    const struct {
        lattask_runtime_options options;
        const char *cause;
    } cases[] = {
        {{0, LATTASK_DEVICES_CPU, 0, NULL, LATTASK_SIMD_BEST, true, true, .streams = 1}, "options"},
        {{size, (lattask_devices)7, 0, NULL, LATTASK_SIMD_BEST, true, true, .streams = 1}, "devices"},
        {{size, LATTASK_DEVICES_CPU, -1, NULL, LATTASK_SIMD_BEST, true, true, .streams = 1}, "thread"},
        {{size, LATTASK_DEVICES_CPU, 1 << 20, NULL, LATTASK_SIMD_BEST, true, true, .streams = 1}, "thread"},
        {{size, LATTASK_DEVICES_CPU, 0, "no-such-policy", LATTASK_SIMD_BEST, true, true, .streams = 1},
         "no-such-policy"},
        {{size, LATTASK_DEVICES_CPU, 0, NULL, (lattask_simd)7, true, true, .streams = 1}, "SIMD"},
        {{size, LATTASK_DEVICES_CPU, 0, NULL, LATTASK_SIMD_BEST, true, true, .streams = 0}, "streams"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_start_fails(cases[i].options, LATTASK_ERROR_ARGUMENT, cases[i].cause);
    CHECK_FAILS(lattask_start(NULL, NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK(plaquette_after_a_sweep() > 0);
}

static void a_missing_gpu_is_an_error(void)
{
    REQUIRE_OK(restart_test_runtime(NULL));
    if (lattask_runtime_describe(test_runtime())->gpus > 0)
        skip_test("there is a GPU");
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = LATTASK_DEVICES_GPU;
    check_start_fails(options, LATTASK_ERROR_DEVICE, "GPU");
}

static void operands_may_be_freed_while_tasks_are_pending(void)
{
    const ref_field host = ref_random_gauge(DIMS, 2, 0.4), noise = ref_noise(DIMS, 1, 3);
    const ref_field expected = ref_dirac(ref_make_links(host, action_options(LATTASK_HISQ)), 0, noise);
    for (setting on = {.dims = DIMS}; next_setting(&on);) {
        lattask_field *out = make_vector(on, LATTASK_BOTH, 1);
        const size_t mark = defer_mark();
        lattask_field *in = upload(on, noise), *gauge = upload(on, host);
        REQUIRE_OK(lattask_topology(gauge, make_result(on)));
        REQUIRE_OK(
            lattask_staggered_apply(make_links(gauge, action_options(LATTASK_HISQ)), out, 1, in, 0, NULL));
        release_to(mark);
        CHECK_FIELDS_CLOSE(download(out, 1), expected, 128 * on.epsilon);

        /* Nobody waits for this one before its lattice goes. */
        REQUIRE_OK(lattask_overrelax(make_gauge(on)));
    }
    lattask_field_free(NULL);
    lattask_staggered_free(NULL);
    lattask_result_free(NULL);
    lattask_lattice_free(NULL);
}

static void a_result_is_of_the_field_when_it_was_submitted(void)
{
    for (setting on = {.dims = DIMS}; next_setting(&on);) {
        lattask_field *gauge = make_gauge(on);
        lattask_result *before = make_result(on), *after = make_result(on);
        REQUIRE_OK(lattask_plaquette(gauge, before));
        REQUIRE_OK(lattask_link_trace(gauge, after));
        REQUIRE_OK(lattask_heat_bath(gauge, 6, 4, 0));
        REQUIRE_OK(lattask_plaquette(gauge, after));
        CHECK(wait_for(after, 2)[0] < 0.9);
        CHECK(wait_for(before, 2)[0] == 1);
    }
}

static void the_counts_follow_the_work(void)
{
    stop_test_runtime();
    const lattask_runtime_info *info = lattask_runtime_describe(test_runtime());
    plaquette_after_a_sweep();
    const lattask_runtime_info once = *info;
    CHECK(once.tasks > 0 && once.flops > 0 && once.bytes > 0);
    CHECK(once.peak_bytes >= ref_zero(DIMS, 0).count * sizeof(double));
    plaquette_after_a_sweep();
    CHECK(info->tasks == 2 * once.tasks);
    CHECK_CLOSE(info->flops / once.flops, 2, 1e-12);
    CHECK_CLOSE(info->bytes / once.bytes, 2, 1e-12);
    CHECK(info->peak_bytes == once.peak_bytes);
}

TEST_SUITE(TEST(the_runtime_starts_again_and_again), TEST(the_runtime_joins_a_running_starpu),
           TEST(two_runtimes_outlive_each_other), TEST(another_policys_note_on_a_handle_is_left_alone),
           TEST(bad_options_start_nothing), TEST(a_missing_gpu_is_an_error),
           TEST(operands_may_be_freed_while_tasks_are_pending),
           TEST(a_result_is_of_the_field_when_it_was_submitted), TEST(the_counts_follow_the_work))
