/* Subspaces of every kind, against plain loops on the host. */
#include "tests/support/fixtures.h"

#include <complex.h>
#include <math.h>

static const lattask_kind KINDS[] = {LATTASK_SCALAR, LATTASK_COMPLEX, LATTASK_VECTOR,
                                     LATTASK_SPINOR, LATTASK_MATRIX,  LATTASK_ALGEBRA};

static bool is_real(lattask_kind kind)
{
    return kind == LATTASK_SCALAR || kind == LATTASK_ALGEBRA;
}

/* Vectors on the host, each a row of numbers in which the inner product is the plain one. */
typedef struct rows {
    int count;
    size_t length;
    double complex *at;
} rows;

static rows rows_of(lattask_field *field)
{
    const lattask_field_info *info = lattask_field_describe(field);
    const size_t sites = (size_t)lattask_lattice_volume(lattask_field_lattice(field)),
                 reals = (size_t)info->member_reals, batch = (size_t)info->batch,
                 numbers = is_real(info->kind) ? reals + (info->kind == LATTASK_ALGEBRA) : reals / 2;
    double *values = test_alloc(sites * batch * reals, sizeof *values);
    REQUIRE_OK(lattask_field_export(field, values, sites * batch * reals * sizeof *values, NULL));
    const rows made = {info->batch, sites * numbers,
                       test_alloc(sites * batch * numbers, sizeof(double complex))};
    for (size_t i = 0; i < sites * batch; i++, values += reals) {
        double complex *to = made.at + i % batch * made.length + i / batch * numbers;
        for (size_t k = 0; k < numbers; k++) {
            if (info->kind == LATTASK_ALGEBRA)
                to[k] = k == reals ? values[6] + values[7] : values[k] * sqrt(k < 6 ? 2 : 1);
            else
                to[k] = is_real(info->kind) ? values[k] : CMPLX(values[2 * k], values[2 * k + 1]);
        }
    }
    return made;
}

static rows vectors_of(setting on, const lattask_subspace *v)
{
    const lattask_space space = lattask_field_space(lattask_subspace_panel(v, 0));
    lattask_field *all = make_field(on, space.kind, space.parity, lattask_subspace_count(v));
    REQUIRE_OK(lattask_subspace_get(v, 0, all));
    return rows_of(all);
}

static double complex *random_matrix(int count, int columns)
{
    uint64_t state = 5;
    double *numbers = test_alloc((size_t)count * (size_t)columns, sizeof(double complex));
    for (int k = 0; k < 2 * count * columns; k++)
        numbers[k] = ref_random(&state);
    return (double complex *)numbers;
}

static void check_dots(const double complex *found, rows v, rows x, double epsilon)
{
    double worst = 0;
    for (size_t i = 0; i < (size_t)v.count; i++) {
        for (size_t j = 0; j < (size_t)x.count; j++) {
            long double complex sum = 0;
            for (size_t k = 0; k < v.length; k++)
                sum += conj(v.at[i * v.length + k]) * x.at[j * v.length + k];
            const double error = cabs(*found++ - (double complex)sum);
            worst = error <= worst ? worst : error;
        }
    }
    CHECK_CLOSE(worst, 0, 2 * epsilon * (double)v.length);
}

/* found = start + v c, where `start` may have no rows. */
static void check_product(rows found, rows start, rows v, const double complex *c, bool real,
                          double tolerance)
{
    double worst = 0;
    for (size_t j = 0; j < (size_t)found.count; j++) {
        for (size_t k = 0; k < v.length; k++) {
            double complex sum = start.count > 0 ? start.at[j * v.length + k] : 0;
            for (size_t i = 0; i < (size_t)v.count; i++) {
                const double complex factor = c[i * (size_t)found.count + j];
                sum += v.at[i * v.length + k] * (real ? creal(factor) : factor);
            }
            const double error = cabs(found.at[j * v.length + k] - sum);
            worst = error <= worst ? worst : error;
        }
    }
    CHECK_CLOSE(worst, 0, tolerance);
}

static void check_products(setting on, lattask_kind kind, lattask_parity parity, int count, int batch)
{
    const size_t mark = defer_mark();
    test_context("kind %d, parity %d, %d vectors, %d members", kind, parity, count, batch);
    const lattask_subspace *v = noise_subspace(on, kind, parity, count, 1);
    lattask_field *x = make_field(on, kind, parity, batch);
    REQUIRE_OK(lattask_noise(x, LATTASK_GAUSSIAN, 2, 0));
    const rows host_v = vectors_of(on, v), host_x = rows_of(x);
    double complex *dots = random_matrix(count, batch), *c = random_matrix(count, batch);
    REQUIRE_OK(lattask_subspace_dots(v, x, (double *)dots));
    check_dots(dots, host_v, host_x, on.epsilon);
    REQUIRE_OK(lattask_subspace_combine(v, (const double *)c, x));
    check_product(rows_of(x), host_x, host_v, c, is_real(kind), 8 * count * on.epsilon);
    release_to(mark);
}

static void products_hold_for_every_kind(void)
{
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting((const int[]){6, 4, 4, 4}, 2, 1, precision);
        for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
            check_products(on, KINDS[i], LATTASK_BOTH, 13, 6);
            check_products(on, KINDS[i], LATTASK_ODD, 1, 2);
        }
    }
}

/* Planes of several blocks, whole and padded, and more panels than one kernel takes. */
static void products_hold_for_every_shape(void)
{
    const int dims[][4] = {{16, 20, 4, 4}, {14, 10, 4, 4}}, batches[] = {1, 3, 12};
    for (size_t shape = 0; shape < COUNT_OF(dims); shape++) {
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
            const setting on = make_setting(dims[shape], 1, 1 + (int)shape, precision);
            for (size_t i = 0; i < COUNT_OF(batches); i++)
                check_products(on, LATTASK_VECTOR, shape ? LATTASK_BOTH : LATTASK_EVEN,
                               batches[i] > 3 ? 7 : 50, batches[i]);
        }
    }
}

static void a_members_bits_do_not_depend_on_the_batch(void)
{
    enum { COUNT = 20, BATCH = 6 };
    const setting on = make_setting((const int[]){14, 10, 4, 4}, 1, 1, LATTASK_SINGLE);
    const lattask_subspace *v = noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, COUNT, 1);
    lattask_field *all = make_vector(on, LATTASK_EVEN, BATCH), *first = make_vector(on, LATTASK_EVEN, 1);
    double of_all[COUNT][BATCH][2], of_first[COUNT][2];
    REQUIRE_OK(lattask_noise(all, LATTASK_GAUSSIAN, 2, 0));
    REQUIRE_OK(lattask_noise(first, LATTASK_GAUSSIAN, 2, 0));
    REQUIRE_OK(lattask_subspace_dots(v, all, of_all[0][0]));
    REQUIRE_OK(lattask_subspace_dots(v, first, of_first[0]));
    for (int i = 0; i < COUNT; i++)
        CHECK_SAME_BITS(of_first[i], of_all[i][0], 2);
    REQUIRE_OK(lattask_subspace_combine(v, of_all[0][0], all));
    REQUIRE_OK(lattask_subspace_combine(v, of_first[0], first));
    CHECK_FIELDS_SAME(download(first, 1), ref_member(download(all, BATCH), 0));
}

static void gram_matrices_take_two_subspaces(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 2, LATTASK_DOUBLE);
    const lattask_subspace *v = noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, 61, 1),
                           *w = noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, 17, 2);
    double complex *gram = random_matrix(61, 17);
    REQUIRE_OK(lattask_subspace_gram(v, w, (double *)gram));
    check_dots(gram, vectors_of(on, v), vectors_of(on, w), on.epsilon);
}

static void rotations_take_any_matrix(void)
{
    const int sizes[][2] = {{1, 1}, {12, 12}, {30, 13}, {61, 61}, {96, 50}, {96, 96}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const setting on =
            make_setting((const int[]){4, 4, 4, 4}, 1, 1, i % 2 ? LATTASK_SINGLE : LATTASK_DOUBLE);
        const int count = sizes[i][0], columns = sizes[i][1];
        const lattask_kind kind = i == 2 ? LATTASK_SCALAR : LATTASK_VECTOR;
        test_context("%d to %d", count, columns);
        lattask_subspace *v = noise_subspace(on, kind, LATTASK_ODD, count, 1);
        double complex *c = random_matrix(count, columns);
        for (int row = 0; row < count && columns > 2; row++) {
            c[row * columns + 1] = 0;
            c[row * columns + 2] = c[(ptrdiff_t)row * columns];
        }
        const rows before = vectors_of(on, v);
        REQUIRE_OK(lattask_subspace_rotate(v, (const double *)c, columns));
        REQUIRE(lattask_subspace_count(v) == columns);
        check_product(vectors_of(on, v), (rows){0}, before, c, is_real(kind), 8 * count * on.epsilon);

        const int last = (columns - 1) / LATTASK_PANEL;
        const double *norms = measure(on, lattask_norm2, lattask_subspace_panel(v, last), LATTASK_PANEL);
        CHECK(lattask_subspace_panel(v, last + 1) == NULL);
        for (int k = columns - last * LATTASK_PANEL; k < LATTASK_PANEL; k++)
            CHECK(norms[k] == 0);
    }
}

static void vectors_go_in_and_out_at_any_place(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 2, 1, LATTASK_SINGLE);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        lattask_subspace *v = noise_subspace(on, KINDS[i], LATTASK_EVEN, 30, 1);
        lattask_field *wide = make_field(in_precision(on, LATTASK_DOUBLE), KINDS[i], LATTASK_EVEN, 15);
        const rows before = vectors_of(on, v);
        REQUIRE_OK(lattask_subspace_get(v, 0, wide));
        REQUIRE_OK(lattask_subspace_set(v, 11, wide));
        const rows after = vectors_of(on, v);
        for (size_t k = 0; k < 30; k++)
            CHECK_SAME_BITS((const double *)(after.at + k * after.length),
                            (const double *)(before.at + (k >= 11 && k < 26 ? k - 11 : k) * after.length),
                            2 * after.length);
    }
}

#define REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static void bad_uses_are_refused(void)
{
    const setting on = make_setting((const int[]){16, 16, 4, 4}, 1, 1, LATTASK_SINGLE);
    const lattask_space space = {on.lattice, LATTASK_SPINOR, LATTASK_BOTH};
    lattask_subspace *v = noise_subspace(on, LATTASK_VECTOR, LATTASK_EVEN, 5, 1), *none = v;
    double matrix[5 * LATTASK_PANEL * 2] = {NAN};
    REFUSED(lattask_subspace_create(space, LATTASK_HALF, 1, &none), "double or single");
    CHECK(none == NULL);
    REFUSED(lattask_subspace_create(space, LATTASK_SINGLE, 0, &none), "number of vectors");
    REFUSED(lattask_subspace_create((lattask_space){on.lattice, LATTASK_LINKS, LATTASK_BOTH}, LATTASK_SINGLE,
                                    4, &none),
            "links");
    CHECK_FAILS(lattask_subspace_create(space, LATTASK_DOUBLE, 16000000, &none), LATTASK_ERROR_MEMORY,
                "16000000 vectors");
    REFUSED(lattask_subspace_get(v, 3, make_vector(on, LATTASK_EVEN, 3)), "from number 3 on");
    REFUSED(lattask_subspace_set(v, 0, make_vector(on, LATTASK_ODD, 1)), "odd sites");
    REFUSED(lattask_subspace_dots(v, make_vector(in_precision(on, LATTASK_DOUBLE), LATTASK_EVEN, 1), matrix),
            "precision");
    REFUSED(lattask_subspace_combine(v, matrix, lattask_subspace_panel(v, 0)), "is a panel");
    REFUSED(lattask_subspace_rotate(v, matrix, 6), "number of columns");
    REFUSED(lattask_subspace_rotate(v, matrix, 5), "holds nan");
}

TEST_SUITE(TEST(products_hold_for_every_kind), TEST(products_hold_for_every_shape),
           TEST(a_members_bits_do_not_depend_on_the_batch), TEST(gram_matrices_take_two_subspaces),
           TEST(rotations_take_any_matrix), TEST(vectors_go_in_and_out_at_any_place),
           TEST(bad_uses_are_refused))
