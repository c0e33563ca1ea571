/* Arrays on a GPU. The mock aborts where a kernel meets another GPU's pointer, and faults where a core does.
 */
#include "tests/mock/mock.h"
#include "tests/reference/host_array.h"
#include "tests/support/fixtures.h"

#include <string.h>

static const int dims[4] = {4, 6, 4, 8};

static void check_both_ways(setting on, int gpu, lattask_layout layout)
{
    const ref_field wanted = ref_noise(dims, 8, 1);
    const ref_arrays expected = ref_to_arrays(wanted, 4, layout, false);
    void *array = NULL;
    REQUIRE_OK(lattask_device_array_create(gpu, expected.bytes, &array));
    CHECK(mock_gpu_of(array) == gpu);

    lattask_field *from = upload_spinors(on, wanted, LATTASK_BOTH), *to = make_spinor(on, LATTASK_BOTH, 2);
    REQUIRE_OK(lattask_field_export_device(from, gpu, array, expected.bytes, &layout));
    CHECK(memcmp(mock_host_address(array), expected.each[0], expected.bytes) == 0);
    REQUIRE_OK(lattask_field_import_device(to, gpu, array, expected.bytes, &layout));
    memset(mock_host_address(array), 0, expected.bytes); /* which is free again */
    CHECK_FIELDS_SAME(download(to, 8), restricted(wanted, layout.parity));
    lattask_device_array_free(gpu, expected.bytes, array);
}

static void check_layouts(int array_gpu, int lattice_gpu)
{
    const setting on = make_setting(dims, 2, 3, LATTASK_DOUBLE);
    CHECK(lattask_lattice_gpu(on.lattice) == lattice_gpu);
    for (int number = 0; number < 9; number++) {
        test_context("layout %d", number);
        lattask_layout layout = LATTASK_LAYOUT;
        layout.sites = (lattask_site_order)(number % 3);
        layout.indices = (lattask_index_order)(number / 3);
        layout.parity = number % 4 == 3 ? LATTASK_ODD : LATTASK_BOTH;
        check_both_ways(on, array_gpu, layout);
    }
}

static void one_gpu_converts_its_array_in_place(void)
{
    REQUIRE_OK(restart_test_runtime(NULL));
    check_layouts(0, 0);
}

static void other_arrays_take_the_long_way(void)
{
    set_variable("MOCK_GPUS", "2");
    const struct {
        const char *workers;
        int lattice_gpu;
    } cases[] = {{"2", -1}, {"1", 0}, {"0", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t mark = defer_mark();
        set_variable("STARPU_NCUDA", cases[i].workers);
        REQUIRE_OK(restart_test_runtime(NULL));
        check_layouts(1, cases[i].lattice_gpu);
        release_to(mark);
    }
}

static void a_gpu_that_is_not_there_is_refused(void)
{
    void *array = &array;
    CHECK_FAILS(lattask_device_array_create(1, 8, &array), LATTASK_ERROR_DEVICE, "no GPU 1");
    CHECK(array == NULL);
    lattask_field *field = make_gauge(make_setting(dims, 1, 1, LATTASK_DOUBLE));
    CHECK_FAILS(lattask_field_export_device(field, -1, &array, 8, NULL), LATTASK_ERROR_DEVICE, "no GPU -1");
}

TEST_SUITE(TEST(one_gpu_converts_its_array_in_place), TEST(other_arrays_take_the_long_way),
           TEST(a_gpu_that_is_not_there_is_refused))
