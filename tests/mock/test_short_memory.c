/* What the default policy moves for a GPU that cannot hold its data. */
#include "tests/mock/mock.h"
#include "tests/support/fixtures.h"
#include "tests/support/stall.h"

enum { FIELDS = 12, FITTING = 10, SWEEPS = 8, BATCH = 21 };

static const int dims[4] = {4, 4, 4, 8};
static const double field_bytes =
    2 * 32 * 4 * 8 * BATCH * 48; /* with each parity of a plane padded to 32 sites */

static void start(double gpu_bytes, bool fuse)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = gpu_bytes > 0 ? LATTASK_DEVICES_GPU : LATTASK_DEVICES_CPU;
    options.threads = 1;
    options.gpu_bytes = gpu_bytes;
    options.fuse = fuse;
    REQUIRE_OK(restart_test_runtime(&options));
}

/* Nothing starts until all is submitted, so the policy sees the same on every run. */
static void sweep(lattask_field *const *fields, lattask_field *sum, int sweeps)
{
    hold_up(sum);
    for (int k = 0; k < sweeps * FIELDS; k++)
        REQUIRE_OK(lattask_axpy(1, fields[k % FIELDS], sum));
    may_go_on = true;
    REQUIRE_OK(lattask_field_wait(sum));
}

/* Evicting what was used longest ago would fetch every field in every sweep. */
static void what_is_needed_last_leaves_first_and_is_saved_once(void)
{
    start((FITTING + 1.5) * field_bytes, false);
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    const ref_field noise = ref_noise(dims, BATCH, 1);
    lattask_field *first = upload(on, noise), *sum = make_vector(on, LATTASK_BOTH, BATCH), *fields[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        fields[i] = make_vector(on, LATTASK_BOTH, BATCH);
        REQUIRE_OK(lattask_field_copy(fields[i], first));
    }
    sweep(fields, sum, 1);
    const struct mock_counts before = mock_counts;
    sweep(fields, sum, SWEEPS);
    const double fetched = (double)(mock_counts.bytes_from_host - before.bytes_from_host) / field_bytes,
                 saved = (double)(mock_counts.bytes_to_host - before.bytes_to_host) / field_bytes;
    CHECK_THAT(fetched >= SWEEPS * (FIELDS - FITTING - 1) && fetched < SWEEPS * FIELDS / 2.0, "%g fetched",
               fetched);
    CHECK_THAT(saved < FIELDS + 2, "%g saved", saved);
    CHECK_FIELDS_CLOSE(download(sum, BATCH), ref_combine((1 + SWEEPS) * FIELDS, noise, 0, noise), 1e-11);
}

enum { MODES = 100, EXTENT = 8 };

static void contract(double gpu_bytes, int z_tiles, int t_tiles, double correlator[2 * EXTENT])
{
    static const int larger[4] = {8, 8, 4, EXTENT};
    start(gpu_bytes, true);
    const size_t mark = defer_mark();
    const setting on = make_setting(larger, z_tiles, t_tiles, LATTASK_DOUBLE);
    const lattask_spin_taste o = {15, 11, 1};
    const lattask_all_to_all_options options = {sizeof options,
                                                LATTASK_POINT,
                                                1,
                                                NULL,
                                                &(lattask_staggered_meson){o, o},
                                                1,
                                                .gauge = upload(on, ref_random_gauge(larger, 1, 0.4))};
    REQUIRE_OK(lattask_subspace_all_to_all(
        make_links(options.gauge, action_options(LATTASK_ASQTAD)),
        noise_subspace(in_precision(on, LATTASK_SINGLE), LATTASK_VECTOR, LATTASK_EVEN, MODES, 1),
        test_alloc(MODES, sizeof(double)), 1, &(double){0.1}, &options, correlator));
    release_to(mark);
}

static void modes_that_do_not_fit_give_the_same_bits(void)
{
    double expected[2 * EXTENT], found[2 * EXTENT];
    contract(0, 1, 1, expected);
    for (int z_tiles = 1; z_tiles <= 2; z_tiles++) {
        const int64_t before = mock_counts.bytes_to_host;
        contract(6e6, z_tiles, 4 / z_tiles, found);
        CHECK_SAME_BITS(found, expected, COUNT_OF(found));
        CHECK(mock_counts.bytes_to_host - before > 1000000);
    }
}

TEST_SUITE(TEST(what_is_needed_last_leaves_first_and_is_saved_once),
           TEST(modes_that_do_not_fit_give_the_same_bits))
