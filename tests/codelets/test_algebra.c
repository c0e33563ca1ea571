/* Import, export, copies, point sources, axpy and norms, against the host. */
#include "tests/support/fixtures.h"

static const lattask_parity PARITIES[] = {LATTASK_EVEN, LATTASK_ODD, LATTASK_BOTH};
static const int BATCHES[] = {1, 2, 3, 4, 6};

static ref_field rounded(ref_field field, lattask_precision precision)
{
    const ref_field out = ref_copy(field);
    for (size_t i = 0; precision == LATTASK_SINGLE && i < out.count; i++)
        out.values[i] = (float)out.values[i];
    return out;
}

static void new_fields_are_unit_or_zero(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);) {
        CHECK_FIELDS_CLOSE(download(make_gauge(on), 0), ref_random_gauge(on.dims, 0, 0), 1e-300);
        CHECK_FIELDS_SAME(download(make_vector(on, LATTASK_BOTH, 2), 2), ref_zero(on.dims, 2));
    }
}

static void export_returns_what_was_imported(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
        for (setting on = {.dims = SHAPES[shape]}; next_setting(&on);) {
            const ref_field gauge = ref_noise(on.dims, 0, 1), vector = ref_noise(on.dims, 2, 2);
            CHECK_FIELDS_SAME(download(upload(on, gauge), 0), rounded(gauge, on.precision));
            for (size_t p = 0; p < COUNT_OF(PARITIES); p++)
                CHECK_FIELDS_SAME(download(upload_parity(on, vector, PARITIES[p]), 2),
                                  restricted(rounded(vector, on.precision), PARITIES[p]));
        }
}

static void check_copy(setting from, lattask_precision precision, int batch, lattask_parity in_parity,
                       lattask_parity out_parity)
{
    setting to = from;
    to.precision = precision;
    const ref_field source = rounded(ref_noise(from.dims, batch, 3), from.precision);
    const ref_field before = rounded(ref_noise(from.dims, batch, 4), precision);
    lattask_field *out = upload_parity(to, before, out_parity);
    REQUIRE_OK(lattask_field_copy(out, upload_parity(from, source, in_parity)));

    const ref_field copied = restricted(rounded(source, precision), in_parity);
    const ref_field kept = ref_combine(1, before, -1, restricted(before, in_parity));
    CHECK_FIELDS_SAME(download(out, batch), restricted(ref_combine(1, copied, 1, kept), out_parity));
}

static void copy_converts_the_shared_sites_alone(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);)
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
            check_copy(on, precision, 0, LATTASK_BOTH, LATTASK_BOTH);
            check_copy(on, precision, 3, LATTASK_BOTH, LATTASK_BOTH);
            for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_ODD; parity++) {
                check_copy(on, precision, 1, parity, parity);
                check_copy(on, precision, 2, parity, LATTASK_BOTH);
                check_copy(on, precision, 2, LATTASK_BOTH, parity);
            }
        }
}

static void point_source_replaces_the_vector(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
        for (setting on = {.dims = SHAPES[shape]}; next_setting(&on);) {
            const int *dims = on.dims;
            const ref_site sites[] = {
                {{0, 0, 0, 0}}, {{1, 2, 3, 1}}, {{dims[0] - 1, dims[1] - 1, dims[2] - 1, dims[3] - 1}}};
            lattask_field *vector = upload(on, ref_noise(dims, 4, 5));
            for (size_t i = 0; i < COUNT_OF(sites); i++) {
                REQUIRE_OK(lattask_point_source(vector, sites[i].x));
                CHECK_FIELDS_SAME(download(vector, 4), ref_point_source(dims, 4, sites[i]));
            }
            lattask_field *odd = make_vector(on, LATTASK_ODD, 1);
            REQUIRE_OK(lattask_point_source(odd, sites[1].x));
            CHECK_FIELDS_SAME(download(odd, 1), ref_point_source(dims, 1, sites[1]));
        }
}

static void check_axpy_and_norm(setting on, lattask_parity parity, int batch)
{
    const ref_field x = ref_noise(on.dims, batch, 6), y = ref_noise(on.dims, batch, 7);
    lattask_field *sum = upload_parity(on, y, parity);
    REQUIRE_OK(lattask_axpy(-0.3, upload_parity(on, x, parity), sum));
    const ref_field expected = restricted(ref_combine(-0.3, x, 1, y), parity);
    CHECK_FIELDS_CLOSE(download(sum, batch), expected, 4 * on.epsilon);

    const double *norms = measure(on, lattask_norm2, sum, (size_t)batch);
    for (int k = 0; k < batch; k++)
        CHECK_CLOSE(norms[k] / ref_norm2(ref_member(expected, k)), 1, 8 * on.epsilon);
}

static void axpy_and_norm_match_the_reference(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
        for (setting on = {.dims = SHAPES[shape]}; next_setting(&on);)
            for (size_t p = 0; p < COUNT_OF(PARITIES); p++)
                check_axpy_and_norm(on, PARITIES[p], BATCHES[(shape + p) % COUNT_OF(BATCHES)]);
}

static void the_largest_batch_works(void)
{
    check_axpy_and_norm(make_setting(SHAPES[2], 2, 2, LATTASK_DOUBLE), LATTASK_BOTH, LATTASK_MAX_BATCH);
}

static void a_vector_may_be_both_operands(void)
{
    for (setting on = {.dims = SHAPES[2]}; next_setting(&on);) {
        const ref_field x = rounded(ref_noise(on.dims, 2, 8), on.precision);
        lattask_field *vector = upload(on, x);
        REQUIRE_OK(lattask_axpy(1, vector, vector));
        REQUIRE_OK(lattask_field_copy(vector, vector));
        CHECK_FIELDS_SAME(download(vector, 2), ref_combine(1, x, 1, x));
    }
}

TEST_SUITE(TEST(new_fields_are_unit_or_zero), TEST(export_returns_what_was_imported),
           TEST(copy_converts_the_shared_sites_alone), TEST(point_source_replaces_the_vector),
           TEST(axpy_and_norm_match_the_reference), TEST(the_largest_batch_works),
           TEST(a_vector_may_be_both_operands))
