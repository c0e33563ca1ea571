/* Fields of every kind: their shapes, arrays, copies, algebra and noise, against the host. */
#include "tests/support/fixtures.h"

#include <complex.h>
#include <math.h>

enum { BATCH = 3 };

static const struct kind {
    lattask_kind kind;
    int reals, spins, colours;
    double mean_norm2; /* of a site's noise */
} KINDS[] = {
    {LATTASK_SCALAR, 1, 1, 1, 1},   {LATTASK_COMPLEX, 2, 1, 1, 1}, {LATTASK_VECTOR, 6, 1, 3, 3},
    {LATTASK_SPINOR, 24, 4, 3, 12}, {LATTASK_MATRIX, 18, 1, 3, 9}, {LATTASK_ALGEBRA, 8, 1, 3, 4},
};

static size_t reals_of(lattask_field *field)
{
    const lattask_field_info *info = lattask_field_describe(field);
    return (size_t)lattask_lattice_volume(lattask_field_lattice(field)) * (size_t)info->batch *
           (size_t)info->member_reals;
}

static double *exported(lattask_field *field)
{
    double *values = test_alloc(reals_of(field), sizeof *values);
    REQUIRE_OK(lattask_field_export(field, values, reals_of(field) * sizeof *values, NULL));
    return values;
}

static lattask_field *noise_of(setting on, lattask_kind kind, lattask_distribution distribution, uint32_t hit)
{
    lattask_field *field = make_field(on, kind, LATTASK_BOTH, BATCH);
    REQUIRE_OK(lattask_noise(field, distribution, 7, hit));
    return field;
}

static void fields_know_their_kind(void)
{
    const setting on = make_setting(SHAPES[2], 1, 1, LATTASK_SINGLE);
    for (const struct kind *one = KINDS; one < KINDS + COUNT_OF(KINDS); one++) {
        lattask_field *field = make_field(on, one->kind, LATTASK_ODD, BATCH);
        const lattask_field_info *info = lattask_field_describe(field);
        const lattask_space space = lattask_field_space(field);
        CHECK(info->kind == one->kind && info->member_reals == one->reals);
        CHECK(info->spins == one->spins && info->colours == one->colours);
        CHECK(space.lattice == on.lattice && space.kind == one->kind && space.parity == LATTASK_ODD);
        CHECK_SAME_BITS(exported(field), test_alloc(reals_of(field), sizeof(double)), reals_of(field));
    }
    CHECK(lattask_field_describe(make_gauge(on))->kind == LATTASK_LINKS);
}

static void arrays_and_copies_keep_every_real(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);)
        for (const struct kind *one = KINDS; one < KINDS + COUNT_OF(KINDS); one++) {
            lattask_field *field = make_field(on, one->kind, LATTASK_BOTH, BATCH),
                          *copy =
                              make_field(in_precision(on, 1 - on.precision), one->kind, LATTASK_BOTH, BATCH);
            const size_t count = reals_of(field);
            double *values = test_alloc(count, sizeof *values);
            for (size_t i = 0; i < count; i++)
                values[i] = (double)i - 100.5;
            REQUIRE_OK(lattask_field_import(field, values, count * sizeof *values, NULL));
            REQUIRE_OK(lattask_field_copy(copy, field));
            CHECK_SAME_BITS(exported(copy), values, count);
        }
}

/* One site's (x, y). The Lie algebra's is Tr x^dagger y. */
static double complex site_product(const struct kind *kind, const double *x, const double *y)
{
    if (kind->kind == LATTASK_SCALAR)
        return *x * *y;
    double complex sum = 0;
    for (int k = 0; k < kind->reals; k += 2)
        sum += CMPLX(x[k], -x[k + 1]) * CMPLX(y[k], y[k + 1]);
    if (kind->kind != LATTASK_ALGEBRA)
        return sum;
    const double diagonal = x[6] * y[6] + x[7] * y[7];
    return 2 * creal(sum) - diagonal + (x[6] + x[7]) * (y[6] + y[7]);
}

static void check_algebra(setting on, const struct kind *kind)
{
    lattask_field *x = noise_of(on, kind->kind, LATTASK_GAUSSIAN, 0),
                  *y = noise_of(on, kind->kind, LATTASK_GAUSSIAN, BATCH);
    const double *host_x = exported(x);
    double *expected = exported(y);
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_combine(&(lattask_pass){.out = y,
                                               .terms = {{.x = y, .re = 1}, {.x = x, .re = -0.3}},
                                               .dot = {x, y},
                                               .norm2 = y,
                                               .result = result}));
    const double *found = exported(y), *sums = wait_for(result, 3 * (size_t)BATCH);

    double worst = 0;
    double complex dots[BATCH] = {0}, norms[BATCH] = {0};
    for (size_t i = 0; i < reals_of(x); i++) {
        expected[i] -= 0.3 * host_x[i];
        worst = fmax(worst, fabs(found[i] - expected[i]));
    }
    for (size_t i = 0, member = 0; i < reals_of(x); i += (size_t)kind->reals, member++) {
        dots[member % BATCH] += site_product(kind, host_x + i, expected + i);
        norms[member % BATCH] += site_product(kind, expected + i, expected + i);
    }
    CHECK_CLOSE(worst, 0, 8 * on.epsilon);
    for (ptrdiff_t k = 0; k < BATCH; k++) {
        const double allowed = 32 * on.epsilon * creal(norms[k]);
        CHECK_CLOSE(cabs(CMPLX(sums[3 * k], sums[3 * k + 1]) - dots[k]), 0, allowed);
        CHECK_CLOSE(sums[3 * k + 2], creal(norms[k]), allowed);
    }
}

static void algebra_matches_the_host(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);)
        for (const struct kind *one = KINDS; one < KINDS + COUNT_OF(KINDS); one++)
            check_algebra(on, one);
}

/* Within five standard errors, each of which is below sqrt(2 / volume). */
static void noise_has_its_moments(void)
{
    const setting on = make_setting((int[]){8, 8, 8, 16}, 1, 2, LATTASK_DOUBLE);
    const double volume = (double)lattask_lattice_volume(on.lattice), error = 5 * sqrt(2 / volume);
    for (const struct kind *one = KINDS; one < KINDS + COUNT_OF(KINDS); one++)
        for (lattask_distribution distribution = LATTASK_GAUSSIAN; distribution <= LATTASK_Z2;
             distribution++) {
            test_context("kind %u, distribution %u", one->kind, distribution);
            lattask_field *noise = noise_of(on, one->kind, distribution, 0);
            lattask_result *overlap = make_result(on);
            REQUIRE_OK(lattask_dot(noise, noise_of(on, one->kind, distribution, BATCH), overlap));
            CHECK_CLOSE(*wait_for(overlap, 2 * (size_t)BATCH) / volume / one->mean_norm2, 0, error);
            CHECK_CLOSE(*measure(on, lattask_norm2, noise, BATCH) / volume / one->mean_norm2, 1,
                        distribution == LATTASK_Z2 ? 1e-13 : error);
        }

    const double *normal = exported(noise_of(on, LATTASK_SCALAR, LATTASK_GAUSSIAN, 0));
    double mean = 0, fourth = 0;
    for (size_t i = 0; i < (size_t)volume; i++) {
        mean += normal[i] / volume;
        fourth += pow(normal[i], 4) / volume;
    }
    CHECK_CLOSE(mean, 0, error);
    CHECK_CLOSE(fourth, 3, 7 * error);
}

static void noise_depends_on_the_hit_and_the_site_alone(void)
{
    for (const struct kind *one = KINDS; one < KINDS + COUNT_OF(KINDS); one++) {
        const setting whole = make_setting(SHAPES[3], 1, 1, LATTASK_DOUBLE),
                      cut = make_setting(SHAPES[3], 2, 2, LATTASK_DOUBLE);
        lattask_field *alone = make_field(cut, one->kind, LATTASK_BOTH, 1);
        REQUIRE_OK(lattask_noise(alone, LATTASK_GAUSSIAN, 7, 5));
        const double *found = exported(alone),
                     *batch = exported(noise_of(whole, one->kind, LATTASK_GAUSSIAN, 4));
        const size_t reals = (size_t)one->reals;
        for (size_t site = 0; site < reals_of(alone) / reals; site += 17)
            CHECK_SAME_BITS(found + site * reals, batch + (site * BATCH + 1) * reals, reals);
    }
}

static void half_precision_noise_is_the_same_rounded(void)
{
    const setting on = make_setting(SHAPES[2], 1, 1, LATTASK_DOUBLE), half = in_precision(on, LATTASK_HALF);
    CHECK_FIELDS_CLOSE(download(noise_of(half, LATTASK_VECTOR, LATTASK_Z2, 0), BATCH),
                       download(noise_of(on, LATTASK_VECTOR, LATTASK_Z2, 0), BATCH), half.epsilon);
}

static void misuse_of_a_kind_is_named(void)
{
    const setting on = make_setting(SHAPES[2], 1, 1, LATTASK_DOUBLE);
    lattask_field *made, *scalar = make_field(on, LATTASK_SCALAR, LATTASK_BOTH, 1),
                         *matrices = make_field(on, LATTASK_MATRIX, LATTASK_BOTH, 4);
    CHECK_FAILS(lattask_field_create((lattask_space){on.lattice, 0, LATTASK_BOTH}, LATTASK_DOUBLE, 1, &made),
                LATTASK_ERROR_ARGUMENT, "unknown kind");
    CHECK_FAILS(lattask_field_create(lattask_field_space(scalar), LATTASK_HALF, 1, &made),
                LATTASK_ERROR_ARGUMENT, "double or single");
    CHECK_FAILS(lattask_field_create(lattask_field_space(make_gauge(on)), LATTASK_DOUBLE, 3, &made),
                LATTASK_ERROR_ARGUMENT, "4 members");
    CHECK_FAILS(lattask_plaquette(matrices, make_result(on)), LATTASK_ERROR_ARGUMENT, "site matrix");
    CHECK_FAILS(lattask_noise(make_gauge(on), LATTASK_Z2, 1, 0), LATTASK_ERROR_ARGUMENT, "gauge field");
    CHECK_FAILS(lattask_noise(scalar, LATTASK_Z2 + 1, 1, 0), LATTASK_ERROR_ARGUMENT, "distribution");
    CHECK_FAILS(lattask_combine(&(lattask_pass){.out = scalar, .terms = {{.x = scalar, .im = 1}}}),
                LATTASK_ERROR_ARGUMENT, "real ones");
    REQUIRE_OK(lattask_field_copy(matrices, make_gauge(on)));
    CHECK(*measure(on, lattask_norm2, matrices, 4) == 3.0 * (double)lattask_lattice_volume(on.lattice));
}

TEST_SUITE(TEST(fields_know_their_kind), TEST(arrays_and_copies_keep_every_real),
           TEST(algebra_matches_the_host), TEST(noise_has_its_moments),
           TEST(noise_depends_on_the_hit_and_the_site_alone), TEST(half_precision_noise_is_the_same_rounded),
           TEST(misuse_of_a_kind_is_named))
