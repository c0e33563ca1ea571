/* An application's own codelet sees the layout that the header states, and takes its place in the graph. */
#include "tests/support/fixtures.h"

#include <starpu.h>

#include <math.h>

struct scaling {
    int reals;
    lattask_parity parity;
    double factor;
};

static double weight(const int x[4], int real)
{
    return 1 + x[0] + 0.1 * x[1] + 0.01 * x[2] + 0.001 * x[3] + 0.5 * real;
}

/* Multiplies each number by a factor and its weight, and sums the products. */
static void scale_on_cpu(void *buffers[], void *argument)
{
    const lattask_tile *tile = argument;
    const struct scaling *scaling = tile->arguments;
    double *values = (double *)STARPU_VARIABLE_GET_PTR(buffers[0]); // NOLINT(performance-no-int-to-ptr)
    double *sums = (double *)STARPU_VARIABLE_GET_PTR(buffers[1]);   // NOLINT(performance-no-int-to-ptr)
    const size_t plane_sites = (size_t)tile->extent[0] * (size_t)tile->extent[1];
    for (size_t n = 0; n < plane_sites * (size_t)tile->extent[2] * (size_t)tile->extent[3]; n++) {
        const ref_site own = ref_site_at(tile->extent, n);
        const ref_site site = {{own.x[0], own.x[1], own.x[2] + tile->origin[2], own.x[3] + tile->origin[3]}};
        if (n % plane_sites == 0)
            sums[n / plane_sites] = 0;
        for (int k = 0; k < scaling->reals && (scaling->parity >> ref_parity(site) & 1); k++) {
            double *value = values + lattask_site_offset(tile, own.x, scaling->reals, scaling->parity) +
                            (size_t)k * LATTASK_STRIDE;
            *value *= scaling->factor * weight(site.x, k);
            sums[n / plane_sites] += *value;
        }
    }
}

static struct starpu_codelet scale = {
    .cpu_funcs = {scale_on_cpu}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_W}};

static lattask_codelet_call call_on(setting on, lattask_field *field, const struct scaling *scaling)
{
    lattask_codelet_call call = LATTASK_CODELET_CALL;
    call.codelet = &scale;
    call.fields[0] = field;
    call.arguments = scaling;
    call.argument_bytes = sizeof *scaling;
    call.sums = 1;
    call.result = make_result(on);
    return call;
}

static const int dims[] = {6, 12, 6, 4};

static void it_reads_and_writes_between_the_librarys_tasks(void)
{
    enum { BATCH = 2, REALS = 6 * BATCH, VALUES = 1 + 4 };
    for (lattask_parity parity = LATTASK_ODD; parity <= LATTASK_BOTH; parity++) {
        const ref_field host = restricted(ref_noise(dims, BATCH, 3), parity), expected = ref_copy(host);
        double sums[VALUES] = {0};
        for (size_t i = 0; i < host.count; i++) {
            const ref_site site = ref_site_at(dims, i / REALS);
            const double product = 4 * host.values[i] * (3 * weight(site.x, (int)(i % REALS)));
            expected.values[i] = 2 * product;
            sums[0] += product;
            sums[1 + site.x[3]] += product;
        }
        const double *untiled = NULL;
        for (int tiles = 1; tiles <= 2; tiles++) {
            const setting on = make_setting(dims, tiles, tiles, LATTASK_DOUBLE);
            lattask_field *vector = upload_parity(on, host, parity);
            const lattask_codelet_call call = call_on(on, vector, &(struct scaling){REALS, parity, 3});
            REQUIRE_OK(lattask_scale(4, vector));
            REQUIRE_OK(lattask_codelet_submit(&call));
            REQUIRE_OK(lattask_scale(2, vector));
            CHECK_FIELDS_CLOSE(download(vector, BATCH), expected, 1e-12);
            const double *found = wait_for(call.result, VALUES);
            for (int i = 0; i < VALUES; i++)
                CHECK_CLOSE(found[i], sums[i], 1e-8);
            untiled = untiled ? untiled : found;
            CHECK_SAME_BITS(found, untiled, VALUES);
        }
    }
}

/* The library would otherwise trust old halos, and rebuild third rows that no longer follow. */
static void what_it_writes_counts_as_changed(void)
{
    const setting on = make_setting(dims, 1, 2, LATTASK_DOUBLE);
    lattask_field *gauge = upload(on, ref_random_gauge(dims, 4, 0.3));
    REQUIRE_OK(lattask_reunitarize(gauge));
    measure(on, lattask_plaquette, gauge, 2);
    const lattask_codelet_call call = call_on(on, gauge, &(struct scaling){72, LATTASK_BOTH, 0.1});
    REQUIRE_OK(lattask_codelet_submit(&call));
    const double *found = measure(on, lattask_plaquette, gauge, 2);
    CHECK_SAME_BITS(found, measure(on, lattask_plaquette, upload(on, download(gauge, 0)), 2), 2);
}

static void an_earlier_failure_reaches_its_result(void)
{
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(dims, 4, 0.3);
    host.values[0] = NAN;
    lattask_field *gauge = upload(on, host);
    REQUIRE_OK(lattask_unitarize(gauge, gauge, NULL, NULL));
    const lattask_codelet_call call = call_on(on, gauge, &(struct scaling){72, LATTASK_BOTH, 1});
    REQUIRE_OK(lattask_codelet_submit(&call));
    CHECK_FAILS(lattask_result_wait(call.result, (double[5]){0}, 5), LATTASK_ERROR_NUMERIC, "(0, 0, 0, 0)");
}

static void a_call_that_does_not_suit_its_codelet_is_refused(void)
{
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    const struct scaling scaling = {0};
    lattask_codelet_call call =
        call_on(on, make_vector(in_precision(on, LATTASK_HALF), LATTASK_BOTH, 1), &scaling);
    CHECK_FAILS(lattask_codelet_submit(&call), LATTASK_ERROR_ARGUMENT, "half precision");
    call.fields[0] = call.fields[1] = make_gauge(on);
    CHECK_FAILS(lattask_codelet_submit(&call), LATTASK_ERROR_ARGUMENT, "has 2 buffers, but the call needs 3");
    call.sums = 0;
    call.codelet = &(struct starpu_codelet){.nbuffers = 2, .modes = {STARPU_R, STARPU_REDUX}};
    CHECK_FAILS(lattask_codelet_submit(&call), LATTASK_ERROR_ARGUMENT, "buffer 1 has another mode");
    call.codelet->modes[1] = STARPU_R;
    CHECK_FAILS(lattask_codelet_submit(&call), LATTASK_ERROR_ARGUMENT, "no worker can run");
    call.codelet->cpu_funcs[0] = scale_on_cpu;
    call.codelet->where = STARPU_OPENCL;
    CHECK_FAILS(lattask_codelet_submit(&call), LATTASK_ERROR_ARGUMENT, "no worker can run");
}

static void note_worker(void *buffers[], void *argument)
{
    const lattask_tile *tile = argument;
    double *sums = (double *)STARPU_VARIABLE_GET_PTR(buffers[1]); // NOLINT(performance-no-int-to-ptr)
    for (int plane = 0; plane < tile->extent[2] * tile->extent[3]; plane++)
        sums[plane] = 1 + starpu_worker_get_id();
}

static int last_worker(void)
{
    return (int)starpu_worker_get_count() - 1;
}

static int second_function_on_last_worker(unsigned worker, struct starpu_task *task, unsigned implementation)
{
    (void)task;
    return (int)worker == last_worker() && implementation == 1;
}

static void it_runs_only_where_and_as_it_allows(void)
{
    static struct starpu_codelet choosy = {.cpu_funcs = {scale_on_cpu, note_worker},
                                           .can_execute = second_function_on_last_worker,
                                           .nbuffers = 2,
                                           .modes = {STARPU_RW, STARPU_W}};
    const setting on = make_setting(dims, 2, 2, LATTASK_DOUBLE);
    lattask_codelet_call call = call_on(on, make_gauge(on), &(struct scaling){0});
    call.codelet = &choosy;
    REQUIRE_OK(lattask_codelet_submit(&call));
    CHECK_CLOSE(wait_for(call.result, 5)[0], dims[2] * dims[3] * (1 + last_worker()), 0);
}

#ifdef WITH_CUDA
static void clear_on_gpu(void *buffers[], void *argument)
{
    (void)argument;
    void *values = (void *)STARPU_VARIABLE_GET_PTR(buffers[0]); // NOLINT(performance-no-int-to-ptr)
    cudaMemsetAsync(values, 0, STARPU_VARIABLE_GET_ELEMSIZE(buffers[0]), starpu_cuda_get_local_stream());
}

static struct starpu_codelet clear = {
    .cuda_funcs = {clear_on_gpu}, .cuda_flags = {STARPU_CUDA_ASYNC}, .nbuffers = 1, .modes = {STARPU_W}};
#else
static struct starpu_codelet clear;
#endif

static void it_runs_on_a_gpu(void)
{
    if (lattask_runtime_describe(test_runtime())->gpus == 0)
        skip_test("there is no GPU");
    const setting on = make_setting(dims, 1, 2, LATTASK_DOUBLE);
    lattask_codelet_call call = LATTASK_CODELET_CALL;
    call.codelet = &clear;
    call.fields[0] = make_gauge(on);
    CHECK(*measure(on, lattask_plaquette, call.fields[0], 2) == 1);
    REQUIRE_OK(lattask_codelet_submit(&call));
    CHECK(*measure(on, lattask_plaquette, call.fields[0], 2) == 0);
}

TEST_SUITE(TEST(it_reads_and_writes_between_the_librarys_tasks), TEST(what_it_writes_counts_as_changed),
           TEST(an_earlier_failure_reaches_its_result), TEST(it_runs_only_where_and_as_it_allows),
           TEST(it_runs_on_a_gpu), TEST(a_call_that_does_not_suit_its_codelet_is_refused))
