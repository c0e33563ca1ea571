/* An application's kernels, compiled by lattask_add_kernels(), against plain loops on the host. */
#include "apps/examples/wilson_loop/kernel.h"
#include "runtime/lattice/scope.h"
#include "tests/kernels/site/samples.h"
#include "tests/reference/gauge.h"
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <jansson.h>

#include <math.h>

enum { BATCH = 2 };

#define SUBMIT(name, result, options, ...)                                                                   \
    lattask_submit(&name##_codelet, &(struct name){__VA_ARGS__}, sizeof(struct name), result, options)

#define CHECK_REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static size_t reals_of(lattask_field *field)
{
    const lattask_field_info *info = lattask_field_describe(field);
    return (size_t)lattask_lattice_volume(lattask_field_lattice(field)) *
           (size_t)(info->batch * info->member_reals);
}

static double *exported(lattask_field *field)
{
    double *values = test_alloc(reals_of(field), sizeof *values);
    REQUIRE_OK(lattask_field_export(field, values, reals_of(field) * sizeof *values, NULL));
    return values;
}

static lattask_field *noise_of(setting on, lattask_kind kind)
{
    lattask_field *field = make_field(on, kind, LATTASK_BOTH, BATCH);
    REQUIRE_OK(lattask_noise(field, LATTASK_GAUSSIAN, 7, 0));
    return field;
}

static double wilson_loop(setting on, lattask_field *gauge, int r, int t)
{
    lattask_result *result = make_result(on);
    REQUIRE_OK(SUBMIT(wilson_loop, result, NULL, lattask_read_box(gauge, r > t ? r : t), r, t));
    return *wait_for(result, 1) / (9 * (double)lattask_lattice_volume(on.lattice));
}

static double plain_wilson_loop(ref_field gauge, int r, int t)
{
    long double total = 0;
    for (int i = 1; i <= 3; i++) {
        int *steps = test_alloc(2 * (size_t)(r + t) + 1, sizeof *steps);
        for (int k = 0; k < r + t; k++) {
            steps[k] = k < r ? i : 4;
            steps[r + t + k] = -steps[k];
        }
        for (size_t site = 0; site < gauge.volume; site++)
            total += creal(ref_trace(ref_path(gauge, site, steps)));
    }
    return (double)(total / (9 * (long double)gauge.volume));
}

static void wilson_loops_match_a_plain_loop_and_no_tiling_changes_a_bit(void)
{
    const int sides[][2] = {{1, 1}, {2, 2}, {3, 1}, {4, 4}};
    const ref_field host = ref_random_gauge(SHAPES[0], 1, 0.3);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const double expected = plain_wilson_loop(host, sides[i][0], sides[i][1]);
        double on_one_tile[2] = {0};
        for (setting on = {.dims = SHAPES[0]}; next_setting(&on);) {
            const double loop = wilson_loop(on, upload(on, host), sides[i][0], sides[i][1]);
            CHECK_CLOSE(loop, expected, 4 * on.epsilon);
            if (on.turn <= 2)
                on_one_tile[on.precision] = loop;
            CHECK_SAME_BITS(&loop, &on_one_tile[on.precision], 1);
        }
    }
}

static void no_device_or_simd_width_changes_a_bit(void)
{
    const ref_field host = ref_random_gauge(SHAPES[3], 2, 0.3);
    double first[2] = {0};
    for (lattask_simd simd = LATTASK_SIMD_BEST; simd <= LATTASK_SIMD_NEON; simd++) {
        lattask_runtime_options options = test_runtime_options();
        options.simd = simd;
        options.devices = simd == LATTASK_SIMD_BEST ? options.devices : LATTASK_DEVICES_CPU;
        if (restart_test_runtime(&options) != LATTASK_OK) { /* this CPU or this build lacks it */
            REQUIRE(simd != LATTASK_SIMD_BEST);
            continue;
        }
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
            const size_t mark = defer_mark();
            const setting on = make_setting(SHAPES[3], 1, 2, precision);
            const double loop = wilson_loop(on, upload(on, host), 2, 2);
            if (simd == LATTASK_SIMD_BEST)
                first[precision] = loop;
            CHECK_SAME_BITS(&loop, &first[precision], 1);
            release_to(mark);
        }
    }
}

static void release_json(void *json)
{
    json_decref(json);
}

static void release_file(void *file)
{
    lattask_gauge_file_close(file);
}

static void release_field(void *field)
{
    lattask_field_free(field);
}

static void check_reference_loops(const json_t *entry)
{
    const json_t *parameters = json_object_get(entry, "parameters"),
                 *times = json_object_get(parameters, "t");
    lattask_gauge_file *file;
    lattask_field *gauge;
    REQUIRE_OK(
        lattask_gauge_file_open(reference_path(json_string_value(json_object_get(entry, "file"))), &file));
    defer(release_file, file);
    const setting on = make_setting(lattask_gauge_file_describe(file)->dims, 2, 2, LATTASK_DOUBLE);
    REQUIRE_OK(lattask_gauge_file_read(file, on.lattice, NULL, &gauge));
    defer(release_field, gauge);
    const int r = (int)json_integer_value(json_object_get(parameters, "r"));
    for (size_t k = 0; k < json_array_size(times); k++)
        CHECK_CLOSE(wilson_loop(on, gauge, r, (int)json_integer_value(json_array_get(times, k))),
                    json_real_value(json_array_get(json_object_get(entry, "values"), k)), 1e-13);
}

static void wilson_loops_match_the_reference_values(void)
{
    json_t *entries = defer(release_json, json_load_file(reference_path("spectrum.json"), 0, NULL));
    int found = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (strcmp(json_string_value(json_object_get(entry, "kind")), "wilson_loops") == 0) {
            check_reference_loops(entry);
            found++;
        }
    }
    CHECK(found > 0);
}

static void lines_go_either_way(void)
{
    const setting on = make_setting(SHAPES[2], 2, 3, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(on.dims, 3, 0.4);
    lattask_field *gauge = upload(on, host);
    lattask_result *result = make_result(on);
    for (int turn = 0; turn < 4 * 7; turn++) {
        const int mu = turn / 7, length = turn % 7 - 3;
        int steps[4] = {0};
        for (int k = 0; k < abs(length); k++)
            steps[k] = length < 0 ? -1 - mu : 1 + mu;
        double complex expected = 0;
        for (size_t site = 0; site < host.volume; site++)
            expected += ref_trace(ref_path(host, site, steps));
        REQUIRE_OK(SUBMIT(line_trace, result, NULL, lattask_read_axes(gauge, 3), mu, length));
        const double *trace = wait_for(result, 2);
        CHECK_CLOSE(cabs(trace[0] + I * trace[1] - expected), 0, 1e-14 * (double)host.volume);
    }
}

static void every_kind_is_read_near_and_far_and_stored(void)
{
    const lattask_kind kinds[] = {LATTASK_SCALAR, LATTASK_COMPLEX, LATTASK_VECTOR,
                                  LATTASK_SPINOR, LATTASK_MATRIX,  LATTASK_ALGEBRA};
    const int by[] = {-3, 1, 4, -2};
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);)
        for (const lattask_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
            lattask_field *in = noise_of(on, *kind), *shifted = make_field(on, *kind, LATTASK_BOTH, BATCH),
                          *copied = make_field(on, *kind, LATTASK_BOTH, BATCH);
            REQUIRE_OK(SUBMIT(shift_kind, NULL, NULL, lattask_write(shifted), lattask_write(copied),
                              lattask_read(in), lattask_read_box(in, 4), *kind,
                              {by[0], by[1], by[2], by[3]}));
            const size_t volume = (size_t)lattask_lattice_volume(on.lattice), each = reals_of(in) / volume;
            const double *values = exported(in);
            double *expected = test_alloc(reals_of(in), sizeof *expected);
            for (size_t site = 0; site < volume; site++) {
                ref_site far = ref_site_at(on.dims, site);
                for (int mu = 0; mu < 4; mu++)
                    far = ref_shifted(on.dims, far, mu, by[mu]);
                memcpy(expected + each * site, values + each * ref_index(on.dims, far),
                       each * sizeof *values);
            }
            CHECK_SAME_BITS(exported(shifted), expected, reals_of(in));
            CHECK_SAME_BITS(exported(copied), values, reals_of(in));
        }
}

static setting for_links(setting on)
{
    return on.precision == LATTASK_HALF ? in_precision(on, LATTASK_SINGLE) : on;
}

/* Eight neighbours of size 1 add their rounding errors, and the sum, of up to 16, is rounded again. */
static void hops_match_the_reference_in_every_precision(void)
{
    const int *dims = SHAPES[2];
    const ref_field links = ref_random_gauge(dims, 4, 0.4), vectors = ref_noise(dims, BATCH, 5),
                    spinors = ref_noise(dims, 4 * BATCH, 6);
    const ref_field difference = ref_dirac((ref_links){links, ref_zero(dims, 0)}, 0.5, vectors),
                    hop = ref_hop(links, LATTASK_PERIODIC, spinors);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const setting on = make_setting(dims, 2, 3, precision);
        lattask_field *gauge = upload(for_links(on), links), *out = make_vector(on, LATTASK_EVEN, BATCH),
                      *spinor_out = make_spinor(on, LATTASK_BOTH, BATCH);
        lattask_result *norms = make_result(on);
        REQUIRE_OK(SUBMIT(covariant_difference, norms, NULL, lattask_read_axes(gauge, 1),
                          lattask_read_axes(upload_parity(on, vectors, LATTASK_ODD), 1), lattask_write(out),
                          lattask_read(upload(on, vectors))));
        const ref_field expected = restricted(difference, LATTASK_EVEN);
        CHECK_FIELDS_CLOSE(download(out, BATCH), expected, 32 * on.epsilon);
        CHECK_CLOSE(wait_for(norms, BATCH)[1] / ref_norm2(ref_member(expected, 1)), 1, 32 * on.epsilon);

        REQUIRE_OK(SUBMIT(plain_wilson_hop, norms, NULL, lattask_write(spinor_out),
                          lattask_read_axes(upload_spinors(on, spinors, LATTASK_BOTH), 1),
                          lattask_read_axes(gauge, 1)));
        CHECK_FIELDS_CLOSE(download(spinor_out, 4 * BATCH), hop, 32 * on.epsilon);
        const double *each = wait_for(norms, BATCH);
        CHECK_CLOSE((each[0] + each[1]) / ref_norm2(hop), 1, 64 * on.epsilon);
    }
}

static void results_go_in_and_out_without_a_wait(void)
{
    enum { T = 3, VALUES = 2 * BATCH };
    const setting on = make_setting(SHAPES[3], 2, 2, LATTASK_DOUBLE);
    lattask_field *in = noise_of(on, LATTASK_SCALAR);
    lattask_result *factors = make_result(on), *result = make_result(on);
    lattask_submit_options options = LATTASK_SUBMIT_OPTIONS;
    options.by_slice = true;
    REQUIRE_OK(lattask_norm2(in, factors));
    REQUIRE_OK(SUBMIT(reciprocal, NULL, NULL, lattask_scalars(factors, LATTASK_UPDATE), BATCH));
    REQUIRE_OK(
        SUBMIT(slice_sum, result, &options, lattask_read(in), lattask_scalars(factors, LATTASK_READ), T));
    const double *found = wait_for(result, VALUES * (1 + (size_t)on.dims[3])), *values = exported(in);
    for (int member = 0; member < BATCH; member++) {
        double norm = 0, sum = 0, largest = 0;
        for (size_t site = 0; site < reals_of(in) / BATCH; site++) {
            const double value = values[BATCH * site + (size_t)member];
            norm += value * value;
            sum += ref_site_at(on.dims, site).x[3] == T ? value : 0;
            largest = fmax(largest, value * value);
        }
        CHECK_CLOSE(found[2 * member], sum / norm, 1e-15);
        CHECK(found[2 * member + 1] == largest);
        for (int t = 0; t < on.dims[3]; t++)
            CHECK(found[VALUES * (1 + t) + 2 * member] == (t == T ? found[2 * member] : 0));
    }
}

static void a_sum_is_a_coefficient(void)
{
    const setting on = make_setting(SHAPES[2], 1, 2, LATTASK_DOUBLE);
    lattask_field *in = noise_of(on, LATTASK_VECTOR), *out = make_vector(on, LATTASK_BOTH, BATCH);
    lattask_result *norms = make_result(on);
    REQUIRE_OK(SUBMIT(covariant_difference, norms, NULL, lattask_read_axes(make_gauge(on), 1),
                      lattask_read_axes(in, 1), .out = lattask_write(out)));
    REQUIRE_OK(lattask_combine(&(lattask_pass){.out = out, .terms = {{in, 1, 0, norms}}}));
    CHECK(exported(out)[6] == wait_for(norms, BATCH)[1] * exported(in)[6]);
}

static void kernels_fuse_count_their_cost_and_obey_the_gate(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_field *in = noise_of(on, LATTASK_VECTOR), *out = make_vector(on, LATTASK_BOTH, BATCH);
    const struct covariant_difference op = {lattask_read_axes(make_gauge(on), 1), lattask_read_axes(in, 1),
                                            .out = lattask_write(out)};
    lattask_result *gate = make_result(on);
    REQUIRE_OK(lattask_norm2(out, gate));
    REQUIRE(*wait_for(gate, BATCH) == 0);

    const lattask_runtime_info *info = lattask_runtime_describe(test_runtime()), before = *info;
    const struct lt_scope outer = lt_enter_scope(on.lattice, gate);
    const lattask_status statuses[] = {
        lattask_submit(&covariant_difference_codelet, &op, sizeof op, NULL, NULL), lattask_scale(2, out)};
    lt_leave_scope(on.lattice, outer);
    REQUIRE(statuses[0] == LATTASK_OK && statuses[1] == LATTASK_OK);
    REQUIRE_OK(lattask_field_wait(out));
    CHECK(info->tasks == before.tasks + 1);
    CHECK(ref_norm2(download(out, BATCH)) == 0);

    const double flops = info->flops;
    REQUIRE_OK(lattask_submit(&covariant_difference_codelet, &op, sizeof op, NULL, NULL));
    REQUIRE_OK(lattask_field_wait(out));
    CHECK(info->flops - flops == 600 * BATCH * 256);
    CHECK(ref_norm2(download(out, BATCH)) > 0);
}

static const double mass2 = 0.1;

/* The context is the gauge field in double and in single precision. */
static lattask_status apply_laplacian(void *context, const lattask_product *product)
{
    lattask_field *const *gauges = context;
    lattask_field *gauge = gauges[lattask_field_describe(product->in)->precision != LATTASK_DOUBLE];
    return SUBMIT(massive_laplacian, product->dot, NULL, lattask_write(product->out),
                  lattask_read_axes(product->in, 1), lattask_read_axes(gauge, 1), mass2);
}

static ref_field plain_laplacian(ref_field gauge, ref_field in)
{
    const ref_field out = ref_combine(8 + mass2, in, 0, in);
    for (size_t site = 0; site < in.volume; site++)
        for (int hop = 0; hop < 8; hop++) {
            const int mu = hop / 2, step = hop % 2 ? -1 : 1;
            const size_t far = ref_index(in.dims, ref_shifted(in.dims, ref_site_at(in.dims, site), mu, step));
            const ref_matrix link = REF_PATH(gauge, site, step * (1 + mu));
            for (int k = 0; k < 9 * in.batch; k++)
                ref_colours(out, site, k / 9)[k / 3 % 3] -=
                    link.at[k / 3 % 3][k % 3] * ref_colours(in, far, k / 9)[k % 3];
        }
    return out;
}

static void release_operator(void *a)
{
    lattask_operator_free(a);
}

static ref_field solve_laplacian(setting on, ref_field links, ref_field b, lattask_precision precision)
{
    lattask_field *gauges[] = {upload(on, links), upload(in_precision(on, LATTASK_SINGLE), links)},
                  *x = make_vector(on, LATTASK_BOTH, BATCH);
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space = lattask_field_space(x);
    definition.flags = LATTASK_POSITIVE | LATTASK_GIVES_DOT;
    definition.precision = LATTASK_HALF;
    definition.apply = apply_laplacian;
    definition.context = gauges;
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = LATTASK_CG;
    options.precision = precision;

    lattask_operator *laplacian, *solver;
    lattask_solve_report reports[BATCH];
    REQUIRE_OK(lattask_operator_create(&definition, &laplacian));
    defer(release_operator, laplacian);
    REQUIRE_OK(lattask_solver_create(laplacian, NULL, &options, &solver));
    defer(release_operator, solver);
    REQUIRE_OK(lattask_solve(solver, x, upload(on, b), reports));
    CHECK(reports[0].converged && reports[1].converged);
    return download(x, BATCH);
}

static void a_kernel_is_a_solvers_operator(void)
{
    const int *dims = SHAPES[2];
    const ref_field links = ref_random_gauge(dims, 8, 0.3), b = ref_noise(dims, BATCH, 9);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const ref_field x = solve_laplacian(make_setting(dims, 1, 1, LATTASK_DOUBLE), links, b, precision);
        CHECK(ref_norm2(ref_combine(1, b, -1, plain_laplacian(links, x))) <= 1e-20 * ref_norm2(b));
        CHECK_FIELDS_SAME(solve_laplacian(make_setting(dims, 2, 3, LATTASK_DOUBLE), links, b, precision), x);
    }
}

static lattask_status submit_difference(lattask_field *gauge, lattask_field *in, int reach,
                                        lattask_field *out, lattask_field *added)
{
    return SUBMIT(covariant_difference, NULL, NULL, lattask_read_axes(gauge, 1), lattask_read_axes(in, reach),
                  lattask_write(out), lattask_read(added));
}

static void fields_that_do_not_fit_are_refused(void)
{
    const setting on = make_setting(SHAPES[0], 1, 1, LATTASK_DOUBLE),
                  other = make_setting(SHAPES[0], 1, 1, LATTASK_DOUBLE),
                  single = in_precision(on, LATTASK_SINGLE), half = in_precision(on, LATTASK_HALF);
    lattask_field *gauge = make_gauge(on), *in = make_vector(on, LATTASK_BOTH, 1),
                  *out = make_vector(on, LATTASK_BOTH, 1), *even = make_vector(on, LATTASK_EVEN, 1),
                  *odd = make_vector(on, LATTASK_ODD, 1), *packed = make_vector(half, LATTASK_BOTH, 1);
    CHECK_REFUSED(submit_difference(NULL, in, 1, out, NULL), "covariant_difference: gauge is NULL");
    CHECK_REFUSED(submit_difference(gauge, in, 1, NULL, NULL), "out is NULL");
    CHECK_REFUSED(submit_difference(in, in, 1, out, NULL), "gauge is not a gauge field, but a vector");
    CHECK_REFUSED(submit_difference(gauge, in, 1, out, gauge), "added is not a vector, but a gauge field");
    CHECK_REFUSED(submit_difference(gauge, in, 1, in, NULL), "cannot be the same field as the output out");
    CHECK_REFUSED(submit_difference(gauge, in, -1, out, NULL), "the reach of in is -1");
    CHECK_REFUSED(submit_difference(gauge, in, 5, out, NULL), "shortest extent, 4");
    CHECK_REFUSED(submit_difference(gauge, odd, 1, out, NULL),
                  "in has one parity, but the kernel runs at all sites");
    CHECK_REFUSED(submit_difference(gauge, odd, 0, out, NULL), "in has one parity");
    CHECK_REFUSED(submit_difference(gauge, odd, 0, even, NULL), "in has a reach of 0");
    CHECK_REFUSED(submit_difference(gauge, in, 1, even, odd), "no parity in common");
    CHECK_REFUSED(submit_difference(make_gauge(other), in, 1, out, NULL),
                  "gauge and in are on different lattices");
    CHECK_REFUSED(submit_difference(make_gauge(single), in, 1, out, NULL),
                  "gauge is in single precision, so in must be in single, not double");
    CHECK_REFUSED(submit_difference(gauge, packed, 1, out, NULL),
                  "in is in half precision, so gauge must be in single, not double");
    CHECK_REFUSED(submit_difference(gauge, in, 1, make_vector(on, LATTASK_BOTH, 2), NULL),
                  "in and out differ in batch size, 1 and 2");
    CHECK_REFUSED(SUBMIT(shift_kind, NULL, NULL, .shifted = lattask_write(packed)), "WITH_HALF_PRECISION");
    REQUIRE_OK(submit_difference(gauge, in, 1, out, out));
    REQUIRE_OK(lattask_field_wait(out));
}

static void calls_that_do_not_fit_are_refused(void)
{
    const setting on = make_setting(SHAPES[0], 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on), *in = noise_of(on, LATTASK_SCALAR);
    lattask_result *result = make_result(on), *factors = make_result(on);
    const struct line_trace op = {lattask_read_axes(gauge, 1), 0, 1};
    lattask_submit_options options = LATTASK_SUBMIT_OPTIONS;
    options.parts = -1;
    CHECK_REFUSED(lattask_submit(NULL, &op, sizeof op, NULL, NULL), "codelet is NULL");
    CHECK_REFUSED(lattask_submit(&line_trace_codelet, NULL, sizeof op, NULL, NULL), "arguments is NULL");
    CHECK_REFUSED(lattask_submit(&line_trace_codelet, &op, sizeof op.gauge, NULL, NULL),
                  "line_trace: its arguments have");
    CHECK_REFUSED(lattask_submit(&line_trace_codelet, &op, sizeof op, NULL, &options), "parts is -1");
    CHECK_REFUSED(lattask_submit(&line_trace_codelet, &op, sizeof op,
                                 make_result(make_setting(SHAPES[0], 1, 1, LATTASK_DOUBLE)), NULL),
                  "different lattices");
    CHECK_REFUSED(SUBMIT(shift_kind, result, NULL, .shifted = lattask_write(in)), "it has no sums");

    struct lattask_codelet stale = line_trace_codelet;
    stale.interface--;
    CHECK_REFUSED(lattask_submit(&stale, &op, sizeof op, NULL, NULL), "another version of lattask");

    const struct lattask_scalars read = lattask_scalars(factors, LATTASK_READ);
    CHECK_REFUSED(SUBMIT(slice_sum, result, NULL, .in = lattask_read(in)), "factor is NULL");
    CHECK_REFUSED(SUBMIT(slice_sum, result, NULL, lattask_read(in), read, 0),
                  "nothing has been measured into factor");
    REQUIRE_OK(lattask_plaquette(gauge, factors));
    CHECK_REFUSED(SUBMIT(slice_sum, result, NULL, lattask_read(in), read, 0),
                  "only lattask_result_wait() completes");
    REQUIRE_OK(lattask_norm2(in, factors));
    CHECK_REFUSED(SUBMIT(slice_sum, factors, NULL, lattask_read(in), read, 0), "factor is also the result");
    CHECK_REFUSED(
        SUBMIT(slice_sum, result, NULL, lattask_read(in), lattask_scalars(factors, LATTASK_WRITE), 0),
        "may only read");
}

static void the_most_operands_are_the_same_on_any_tiling(void)
{
    for (int tiles = 1; tiles <= 2; tiles++) {
        const setting on = make_setting((const int[]){4, 4, 4, 4}, tiles, tiles, LATTASK_DOUBLE);
        lattask_field *in = make_field(on, LATTASK_SCALAR, LATTASK_BOTH, 1);
        lattask_result *result = make_result(on);
        struct many_boxes op = {0};
        REQUIRE_OK(lattask_noise(in, LATTASK_Z2, 1, 0));
        op.in[0] = lattask_read_box(in, 1);
        REQUIRE_OK(lattask_submit(&many_boxes_codelet, &op, sizeof op, result, NULL));
        const double one = *wait_for(result, 1);
        for (int k = 1; k < 6; k++)
            op.in[k] = op.in[0];
        REQUIRE_OK(lattask_submit(&many_boxes_codelet, &op, sizeof op, result, NULL));
        op.in[6] = op.in[0];
        CHECK_REFUSED(lattask_submit(&many_boxes_codelet, &op, sizeof op, result, NULL),
                      "it has 70 operands");
        CHECK(*wait_for(result, 1) == 6 * one);
    }
}

TEST_SUITE(TEST(wilson_loops_match_a_plain_loop_and_no_tiling_changes_a_bit),
           TEST(no_device_or_simd_width_changes_a_bit), TEST(wilson_loops_match_the_reference_values),
           TEST(lines_go_either_way), TEST(every_kind_is_read_near_and_far_and_stored),
           TEST(hops_match_the_reference_in_every_precision), TEST(results_go_in_and_out_without_a_wait),
           TEST(a_sum_is_a_coefficient), TEST(kernels_fuse_count_their_cost_and_obey_the_gate),
           TEST(a_kernel_is_a_solvers_operator), TEST(fields_that_do_not_fit_are_refused),
           TEST(calls_that_do_not_fit_are_refused), TEST(the_most_operands_are_the_same_on_any_tiling))
