/* Every vector operation, as a pass, against plain arithmetic on the host. */
#include "tests/support/fixtures.h"

#include <float.h>
#include <math.h>

#define CHECK_REFUSED(text, ...)                                                                             \
    CHECK_FAILS(lattask_combine(&(lattask_pass){__VA_ARGS__}), LATTASK_ERROR_ARGUMENT, text)

enum { NONE = -1, X, Y, Z, W, U, FIELDS };
enum { REAL, COMPLEX, COMPLEX_B };

/* Of a, b and c. With these, no output exceeds LARGEST_OUTPUT. */
static const double complex COEFFICIENTS[][3] = {[REAL] = {0.7, -0.4, 0.3},
                                                 [COMPLEX] = {0.7 - 0.2 * I, -0.4 + 0.5 * I, 0.3 + 0.6 * I},
                                                 [COMPLEX_B] = {0.7, -0.4 + 0.5 * I}};
enum { LARGEST_OUTPUT = 4, ROUNDINGS = 8 };

static lattask_term times(double complex factor, lattask_field *field)
{
    return (lattask_term){field, creal(factor), cimag(factor), NULL};
}

/* clang-format off */
#define SET(field, ...) .out = (field), .terms = {__VA_ARGS__}
#define THEN(field, ...) .then_out = (field), .then_terms = {__VA_ARGS__}
#define AXPY SET(y, times(1, y), times(a, x))
#define XPAY SET(y, times(1, x), times(a, y))
#define AXPBY SET(y, times(a, x), times(b, y))
#define AXPBYPZ SET(z, times(1, z), times(a, x), times(b, y))
#define YMBW THEN(y, times(1, y), times(-b, w))
#define XMAZ THEN(x, times(1, x), times(-a, z))
#define AX_BXPY SET(x, times(a, x)), THEN(y, times(1, y), times(b, x))

/* QUDA's name, the coefficients, what it does, the fields of its dot product and its norm, and the pass. */
#define OPERATIONS(ROW)                                                                                      \
    ROW(ax, REAL, (x = a * x), NONE, NONE, NONE, SET(x, times(a, x)))                                        \
    ROW(xpy, REAL, (y += x), NONE, NONE, NONE, SET(y, times(1, y), times(1, x)))                             \
    ROW(mxpy, REAL, (y -= x), NONE, NONE, NONE, SET(y, times(1, y), times(-1, x)))                           \
    ROW(axpy, REAL, (y += a * x), NONE, NONE, NONE, AXPY)                                                    \
    ROW(xpay, REAL, (y = x + a * y), NONE, NONE, NONE, XPAY)                                                 \
    ROW(axpby, REAL, (y = a * x + b * y), NONE, NONE, NONE, AXPBY)                                           \
    ROW(caxpy, COMPLEX, (y += a * x), NONE, NONE, NONE, AXPY)                                                \
    ROW(caxpby, COMPLEX, (y = a * x + b * y), NONE, NONE, NONE, AXPBY)                                       \
    ROW(cxpaypbz, COMPLEX, (z = x + a * y + b * z), NONE, NONE, NONE,                                        \
        SET(z, times(1, x), times(a, y), times(b, z)))                                                       \
    ROW(axpyBzpcx, REAL, (y += a * x, x = b * z + c * x), NONE, NONE, NONE,                                  \
        AXPY, THEN(x, times(b, z), times(c, x)))                                                             \
    ROW(axpyZpbx, REAL, (y += a * x, x = z + b * x), NONE, NONE, NONE,                                       \
        AXPY, THEN(x, times(1, z), times(b, x)))                                                             \
    ROW(caxpbypz, COMPLEX, (z += a * x + b * y), NONE, NONE, NONE, AXPBYPZ)                                  \
    ROW(caxpbypczpw, COMPLEX, (w += a * x + b * y + c * z), NONE, NONE, NONE,                                \
        SET(w, times(1, w), times(a, x), times(b, y), times(c, z)))                                          \
    ROW(caxpbypzYmbw, COMPLEX, (z += a * x + b * y, y -= b * w), NONE, NONE, NONE, AXPBYPZ, YMBW)            \
    ROW(cabxpyAx, COMPLEX_B, (x = a * x, y += b * x), NONE, NONE, NONE, AX_BXPY)                             \
    ROW(caxpyXmaz, COMPLEX, (y += a * x, x -= a * z), NONE, NONE, NONE, AXPY, XMAZ)                          \
    ROW(norm, REAL, (void)0, NONE, NONE, X, .norm2 = x)                                                      \
    ROW(cDotProduct, REAL, (void)0, X, Y, NONE, .dot = {x, y}) /* and reDotProduct */                        \
    ROW(axpyNorm, REAL, (y += a * x), NONE, NONE, Y, AXPY, .norm2 = y)                                       \
    ROW(caxpyNorm, COMPLEX, (y += a * x), NONE, NONE, Y, AXPY, .norm2 = y)                                   \
    ROW(xmyNorm, REAL, (y = x - y), NONE, NONE, Y, SET(y, times(1, x), times(-1, y)), .norm2 = y)            \
    ROW(caxpyXmazNormX, COMPLEX, (y += a * x, x -= a * z), NONE, NONE, X, AXPY, XMAZ, .norm2 = x)            \
    ROW(cabxpyAxNorm, COMPLEX_B, (x = a * x, y += b * x), NONE, NONE, Y, AX_BXPY, .norm2 = y)                \
    ROW(xpaycDotzy, REAL, (y = x + a * y), Z, Y, NONE, XPAY, .dot = {z, y})                                  \
    ROW(caxpyDotzy, COMPLEX, (y += a * x), Z, Y, NONE, AXPY, .dot = {z, y})                                  \
    ROW(cDotProductNormA, REAL, (void)0, X, Y, X, .dot = {x, y}, .norm2 = x)                                 \
    ROW(cDotProductNormB, REAL, (void)0, X, Y, Y, .dot = {x, y}, .norm2 = y)                                 \
    ROW(caxpbypzYmbwcDotProductUYNormY, COMPLEX, (z += a * x + b * y, y -= b * w), U, Y, Y,                  \
        AXPBYPZ, YMBW, .dot = {u, y}, .norm2 = y)                                                            \
    /* Beyond QUDA's: the sums see the new value of a field that the pass has written. */                    \
    ROW(dot_of_both_outputs, COMPLEX, (y += a * x, x -= a * z), Y, X, Y,                                     \
        AXPY, XMAZ, .dot = {y, x}, .norm2 = y)                                                               \
    ROW(dot_of_the_output_with_itself, COMPLEX, (y += a * x), Y, Y, NONE, AXPY, .dot = {y, y})               \
    ROW(one_output_twice, COMPLEX, (y += a * x, y -= b * w), NONE, NONE, Y, AXPY, YMBW, .norm2 = y)

#define NAME_OPERANDS(type, operands)                                                                        \
    __attribute__((unused)) const double complex a = abc[0], b = abc[1], c = abc[2];                         \
    __attribute__((unused)) type x = (operands)[X], y = (operands)[Y], z = (operands)[Z],                    \
                                 w = (operands)[W], u = (operands)[U]

#define DEFINE_OPERATION(name, kind, does, left, right, norm, ...)                                           \
    static void name##_on_host(double complex *numbers, const double complex *abc)                           \
    {                                                                                                        \
        NAME_OPERANDS(double complex, numbers);                                                              \
        does;                                                                                                \
        numbers[X] = x, numbers[Y] = y, numbers[Z] = z, numbers[W] = w;                                      \
    }                                                                                                        \
    static lattask_pass name##_as_pass(const field_pointer *fields, const double complex *abc)               \
    {                                                                                                        \
        NAME_OPERANDS(field_pointer, fields);                                                                \
        return (lattask_pass){__VA_ARGS__};                                                                  \
    }

#define LIST_OPERATION(name, kind, does, left, right, norm, ...)                                             \
    {#name, COEFFICIENTS[kind], name##_on_host, name##_as_pass, {left, right}, norm},
/* clang-format on */

typedef lattask_field *field_pointer;

OPERATIONS(DEFINE_OPERATION)

static const struct operation {
    const char *name;
    const double complex *abc;
    void (*on_host)(double complex *numbers, const double complex *abc);
    lattask_pass (*as_pass)(const field_pointer *fields, const double complex *abc);
    int dot[2], norm;
} operations[] = {OPERATIONS(LIST_OPERATION)};

/* What the fields of a pass agree in. On the host, each spin of a member is a colour vector of its own. */
typedef struct form {
    setting on;
    lattask_parity parity;
    int batch, spins;
} form;

enum { FORM_COUNT = 5 * 3 * 2 };

/* Each precision and spin count meets every parity, and every shape with its tiling and batch size. */
static form make_form(int turn)
{
    static const struct {
        int dims[4], z_tiles, t_tiles, batch;
    } cases[] = {{{6, 4, 4, 4}, 1, 1, 5},
                 {{10, 4, 4, 4}, 2, 1, 2},
                 {{4, 4, 4, 10}, 1, 3, 3},
                 {{4, 6, 6, 4}, 3, 2, 1},
                 {{32, 4, 4, 4}, 1, 2, 1}};
    const int i = turn / 6;
    return (form){
        make_setting(cases[i].dims, cases[i].z_tiles, cases[i].t_tiles, (lattask_precision)(turn % 3)),
        (lattask_parity)(LATTASK_EVEN + (i + turn) % 3), cases[i].batch, turn % 2 ? 4 : 1};
}

static void for_each_form(void (*check)(form))
{
    const size_t mark = defer_mark();
    for (int turn = 0; turn < FORM_COUNT; turn++, release_to(mark))
        check(make_form(turn));
}

static ref_field noise(form f, uint64_t seed)
{
    return ref_noise(f.on.dims, f.batch * f.spins, seed);
}

static lattask_field *put(form f, ref_field host)
{
    lattask_field *field = (f.spins == 4 ? make_spinor : make_vector)(f.on, f.parity, f.batch);
    REQUIRE_OK(lattask_field_import(field, host.values, host.count * sizeof(double), NULL));
    return field;
}

static ref_field get(form f, lattask_field *field)
{
    return download(field, f.batch * f.spins);
}

static double arithmetic_error(form f)
{
    return ROUNDINGS * (f.on.precision == LATTASK_DOUBLE ? DBL_EPSILON : FLT_EPSILON);
}

/* For numbers up to `largest`: the arithmetic, and one rounding to the stored format. */
static double stored_error(form f, double largest)
{
    return largest * (arithmetic_error(f) + f.on.epsilon / 2);
}

static double complex member_dot(form f, ref_field x, ref_field y, int member)
{
    double complex sum = 0;
    const size_t mark = defer_mark();
    for (int k = member * f.spins; k < (member + 1) * f.spins; k++)
        sum += ref_dot(ref_member(x, k), ref_member(y, k));
    release_to(mark);
    return sum;
}

static void check_sums(form f, const struct operation *op, const ref_field *host, lattask_result *result)
{
    const int each = 2 * (op->dot[0] != NONE) + (op->norm != NONE);
    const double *sums = wait_for(result, (size_t)each * (size_t)f.batch);
    for (int k = 0; k < f.batch; k++, sums += each) {
        if (op->dot[0] != NONE) {
            const ref_field x = host[op->dot[0]], y = host[op->dot[1]];
            const double lengths = sqrt(creal(member_dot(f, x, x, k) * member_dot(f, y, y, k)));
            CHECK_CLOSE(cabs(sums[0] + I * sums[1] - member_dot(f, x, y, k)), 0,
                        arithmetic_error(f) * lengths);
        }
        if (op->norm != NONE)
            CHECK_CLOSE(sums[each - 1] / creal(member_dot(f, host[op->norm], host[op->norm], k)), 1,
                        arithmetic_error(f));
    }
}

static void check_operation(form f, const struct operation *op, const ref_field *inputs,
                            const ref_field *stored)
{
    lattask_field *fields[FIELDS];
    ref_field expected[FIELDS];
    for (int k = 0; k < FIELDS; k++) {
        fields[k] = put(f, inputs[k]);
        expected[k] = ref_copy(stored[k]);
    }
    for (size_t i = 0; i < expected->count / 2; i++) {
        double complex numbers[FIELDS];
        for (int k = 0; k < FIELDS; k++)
            numbers[k] = ((double complex *)expected[k].values)[i];
        op->on_host(numbers, op->abc);
        for (int k = 0; k < FIELDS; k++)
            ((double complex *)expected[k].values)[i] = numbers[k];
    }

    lattask_pass pass = op->as_pass(fields, op->abc);
    pass.result = op->dot[0] != NONE || op->norm != NONE ? make_result(f.on) : NULL;
    REQUIRE_OK(lattask_combine(&pass));
    for (int k = 0; k < FIELDS; k++)
        CHECK_FIELDS_CLOSE(
            get(f, fields[k]), expected[k],
            fields[k] == pass.out || fields[k] == pass.then_out ? stored_error(f, LARGEST_OUTPUT) : 0);
    if (pass.result)
        check_sums(f, op, expected, pass.result);
}

static void check_operations(form f)
{
    ref_field inputs[FIELDS], stored[FIELDS];
    for (int k = 0; k < FIELDS; k++) {
        inputs[k] = noise(f, (uint64_t)k + 1);
        stored[k] = get(f, put(f, inputs[k]));
        CHECK_FIELDS_CLOSE(stored[k], restricted(inputs[k], f.parity), stored_error(f, 1));
    }
    const size_t mark = defer_mark();
    for (size_t i = 0; i < COUNT_OF(operations); i++, release_to(mark)) {
        test_context("%s, precision %d, parity %d, %d spins, batch %d, x extent %d", operations[i].name,
                     f.on.precision, f.parity, f.spins, f.batch, f.on.dims[0]);
        check_operation(f, &operations[i], inputs, stored);
    }
}

static void every_operation_matches_the_host(void)
{
    for_each_form(check_operations);
}

static void check_short_calls(form f)
{
    lattask_field *x = put(f, noise(f, 1)), *y = put(f, noise(f, 2));
    const ref_field host[] = {[X] = get(f, x), [Y] = get(f, y)};
    lattask_result *result = make_result(f.on);
    REQUIRE_OK(lattask_dot(x, y, result));
    check_sums(f, &(struct operation){.dot = {X, Y}, .norm = NONE}, host, result);
    REQUIRE_OK(lattask_norm2(y, result));
    check_sums(f, &(struct operation){.dot = {NONE, NONE}, .norm = Y}, host, result);
    REQUIRE_OK(lattask_axpy(0.3, x, y));
    CHECK_FIELDS_CLOSE(get(f, y), ref_combine(0.3, host[X], 1, host[Y]), stored_error(f, 1.3));
    REQUIRE_OK(lattask_scale(-3, x));
    CHECK_FIELDS_CLOSE(get(f, x), ref_combine(-3, host[X], 0, host[X]), stored_error(f, 3));
    REQUIRE_OK(lattask_zero(x));
    CHECK(ref_norm2(get(f, x)) == 0);
}

static void the_short_calls_match_the_host(void)
{
    for_each_form(check_short_calls);
}

/* z = a (x, y) x + b |y|^2 y, and then y = c (x, y) z, with no wait between the passes. */
static void check_coefficients_from_results(form f)
{
    lattask_field *x = put(f, noise(f, 1)), *y = put(f, noise(f, 2)), *z = put(f, noise(f, 3));
    const ref_field host_x = get(f, x), host_y = get(f, y), new_y = get(f, y), new_z = get(f, z);
    const double count = (double)host_x.count / f.batch;
    const double complex a = (0.3 - 0.4 * I) / sqrt(count), b = (1 + 0.5 * I) / count, c = 0.5 / sqrt(count);
    lattask_result *dot = make_result(f.on), *norm = make_result(f.on);
    /* Of a dot product and a norm together, the dot product is the coefficient. */
    REQUIRE_OK(
        lattask_combine(&(lattask_pass){.dot = {x, y}, .norm2 = f.batch % 2 ? x : NULL, .result = dot}));
    REQUIRE_OK(lattask_norm2(y, norm));
    REQUIRE_OK(
        lattask_combine(&(lattask_pass){SET(z, {x, creal(a), cimag(a), dot}, {y, creal(b), cimag(b), norm}),
                                        THEN(y, {z, creal(c), 0, dot})}));

    for (int k = 0; k < f.batch; k++) {
        const double complex xy = member_dot(f, host_x, host_y, k), yy = member_dot(f, host_y, host_y, k);
        for (size_t site = 0; site < host_x.volume; site++)
            for (int i = 0, first = k * f.spins; i < 3 * f.spins; i++) {
                const double complex sum = a * xy * ref_colours(host_x, site, first)[i] +
                                           b * yy * ref_colours(host_y, site, first)[i];
                ref_colours(new_z, site, first)[i] = sum;
                ref_colours(new_y, site, first)[i] = c * xy * sum;
            }
    }
    CHECK_FIELDS_CLOSE(get(f, z), new_z, stored_error(f, 2));
    CHECK_FIELDS_CLOSE(get(f, y), new_y, stored_error(f, 2));
}

static void coefficients_may_come_from_results(void)
{
    for_each_form(check_coefficients_from_results);
}

/* Neighbouring members and sites differ by many orders of magnitude, and each keeps its own accuracy. */
static void check_copies(form from)
{
    const ref_field plain = noise(from, 1), graded = ref_copy(plain);
    const size_t per_member = 6 * (size_t)from.spins;
    const double sizes[] = {1, 0x1p-60, 0x1p40, 0x1p-20, 0x1p10, 0x1p-7, 0x1p90};
    for (size_t i = 0; i < graded.count; i++)
        graded.values[i] *= sizes[i / per_member % COUNT_OF(sizes)];
    lattask_field *in = put(from, graded);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        form to = from;
        to.on = in_precision(from.on, precision);
        lattask_field *out = put(to, noise(to, 2));
        REQUIRE_OK(lattask_field_copy(out, in));
        const ref_field copied = get(to, out);
        if (precision <= from.on.precision)
            CHECK_FIELDS_SAME(copied, get(from, in));
        for (size_t i = 0; i < copied.count; i++)
            copied.values[i] /= sizes[i / per_member % COUNT_OF(sizes)];
        CHECK_FIELDS_CLOSE(copied, restricted(plain, from.parity),
                           stored_error(from, 1) + stored_error(to, 1));
    }
}

static void copies_cross_all_precisions(void)
{
    for_each_form(check_copies);
}

static void check_poison(form f)
{
    const double poisons[] = {NAN, INFINITY};
    const size_t per_site = 6 * (size_t)(f.spins * f.batch), at = f.parity == LATTASK_ODD ? per_site + 3 : 3;
    for (size_t i = 0; i < COUNT_OF(poisons); i++) {
        const ref_field host = noise(f, 1);
        host.values[at] = poisons[i];
        form half = f;
        half.on = in_precision(f.on, LATTASK_HALF);
        lattask_field *x = put(f, host), *copy = put(half, noise(f, 2)), *sum = put(half, noise(f, 3));
        REQUIRE_OK(lattask_field_copy(copy, x));
        REQUIRE_OK(lattask_axpy(0.5, copy, sum));
        const double found = get(half, sum).values[at];
        CHECK(isnan(poisons[i]) ? isnan(found) : !isfinite(found));
        const double *norms = measure(f.on, lattask_norm2, sum, (size_t)f.batch);
        for (int k = 0; k < f.batch; k++)
            CHECK((bool)isfinite(norms[k]) == (k > 0));
        REQUIRE_OK(lattask_zero(sum));
        CHECK(ref_norm2(get(half, sum)) == 0);
    }
}

static void what_is_not_finite_stays_so_in_half_precision(void)
{
    for_each_form(check_poison);
}

static void point_sources_cover_spin_and_colour(void)
{
    const ref_site site = {{3, 1, 2, 3}};
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++)
        for (int spins = 1; spins <= 4; spins += 3) {
            const form f = {make_setting(SHAPES[3], 2, 2, precision), LATTASK_BOTH, 13, spins};
            lattask_field *source = put(f, noise(f, 1));
            REQUIRE_OK(lattask_point_source(source, site.x));
            const ref_field expected = ref_zero(f.on.dims, f.batch * spins);
            for (int k = 0; k < f.batch; k++)
                ref_colours(expected, ref_index(f.on.dims, site), k * spins)[k % (3 * spins)] = 1;
            CHECK_FIELDS_CLOSE(get(f, source), expected, arithmetic_error(f));
        }
}

static void operands_must_agree(void)
{
    const setting other = make_setting(SHAPES[1], 1, 1, LATTASK_SINGLE),
                  on = make_setting(SHAPES[2], 1, 2, LATTASK_SINGLE);
    lattask_field *x = upload(on, ref_noise(on.dims, 2, 1));
    const ref_field before = download(x, 2);
    lattask_result *result = make_result(on);
    const struct {
        lattask_field *field;
        const char *cause;
    } cases[] = {{make_vector(in_precision(on, LATTASK_HALF), LATTASK_BOTH, 2), "precision"},
                 {make_vector(other, LATTASK_BOTH, 2), "lattice"},
                 {make_vector(on, LATTASK_EVEN, 2), "parity"},
                 {make_spinor(on, LATTASK_BOTH, 2), "kinds of field"},
                 {make_vector(on, LATTASK_BOTH, 3), "batch size"},
                 {make_gauge(on), "not a vector"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lattask_field *unlike = cases[i].field;
        const char *cause = cases[i].cause;
        CHECK_REFUSED(cause, SET(unlike, times(2, x)));
        CHECK_REFUSED(cause, SET(x, times(2, x), times(1, x), times(1, x), times(1, unlike)));
        CHECK_REFUSED(cause, SET(x, times(2, x)), THEN(unlike, times(1, x)));
        CHECK_REFUSED(cause, SET(x, times(2, x)), THEN(x, times(1, x), times(1, unlike)));
        CHECK_REFUSED(cause, SET(x, times(2, x)), .dot = {unlike, x}, .result = result);
        CHECK_REFUSED(cause, .dot = {x, unlike}, .result = result);
    }

    CHECK_REFUSED("no norm or dot product", SET(x, {x, 1, 0, result}));
    REQUIRE_OK(lattask_plaquette(make_gauge(on), result));
    CHECK_REFUSED("no norm or dot product", SET(x, {x, 1, 0, result}));
    REQUIRE_OK(lattask_norm2(make_vector(on, LATTASK_BOTH, 1), result));
    CHECK_REFUSED("batch size", SET(x, {x, 1, 0, result}));
    CHECK_REFUSED("lattice", SET(x, {x, 1, 0, make_result(other)}));
    CHECK_REFUSED("lattice", SET(x, times(2, x)), .norm2 = x, .result = make_result(other));
    CHECK_FIELDS_SAME(download(x, 2), before);
}

static void malformed_passes_are_refused(void)
{
    const setting on = make_setting(SHAPES[2], 1, 2, LATTASK_DOUBLE);
    const ref_field before = ref_noise(on.dims, 1, 1);
    lattask_field *x = upload(on, before), *y = upload(on, before), *z = upload(on, before);
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_norm2(x, result));
    const double norm = *wait_for(result, 1);

    CHECK_FAILS(lattask_combine(NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_zero(NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_scale(2, NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_dot(x, NULL, result), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_REFUSED("does nothing", .out = NULL);
    CHECK_REFUSED("no terms", .out = x);
    CHECK_REFUSED("no terms", SET(x, times(2, y)), .then_out = y);
    CHECK_REFUSED("output is NULL", SET(NULL, times(2, y)));
    CHECK_REFUSED("out is NULL", THEN(x, times(2, y)));
    CHECK_REFUSED("field is NULL", SET(x, times(2, y), times(1, NULL)));
    CHECK_REFUSED("finite", SET(x, {y, NAN, 0, NULL}));
    CHECK_REFUSED("finite", SET(x, {y, 1, INFINITY, NULL}));
    CHECK_REFUSED("no sum", SET(x, times(2, y)), .result = result);
    CHECK_REFUSED("NULL", SET(x, times(2, y)), .norm2 = x);
    CHECK_REFUSED("last output", SET(x, times(2, y)), .norm2 = y, .result = result);
    CHECK_REFUSED("last output", SET(x, times(2, y)), .dot = {x, y}, .result = result);
    CHECK_REFUSED("field of the dot product", .dot = {x, y}, .norm2 = z, .result = result);
    CHECK_REFUSED("result that it reads", SET(x, {y, 1, 0, result}), .norm2 = x, .result = result);
    CHECK_FIELDS_SAME(download(x, 1), before);
    CHECK(*wait_for(result, 1) == norm);
}

TEST_SUITE(TEST(every_operation_matches_the_host), TEST(the_short_calls_match_the_host),
           TEST(coefficients_may_come_from_results), TEST(copies_cross_all_precisions),
           TEST(what_is_not_finite_stays_so_in_half_precision), TEST(point_sources_cover_spin_and_colour),
           TEST(operands_must_agree), TEST(malformed_passes_are_refused))
