/* The eigensolver: on spectra that are known, and against the reference's operator. */
#include "tests/operators/problem.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static const int DIMS[4] = {4, 4, 4, 4};
enum { DIMENSION = 384 };

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void check_orthonormal(const lattask_eigenpairs *pairs)
{
    const lattask_eigen_info *info = lattask_eigenpairs_describe(pairs);
    const lattask_subspace *v = lattask_eigenpairs_vectors(pairs);
    const size_t count = (size_t)info->count;
    double complex *gram = test_alloc(count * count, sizeof *gram);
    REQUIRE_OK(lattask_subspace_gram(v, v, (double *)gram));
    double worst = 0;
    for (size_t i = 0; i < count * count; i++)
        worst = fmax(worst, cabs(gram[i] - (i / count == i % count)));
    CHECK_CLOSE(worst, 0, info->precision == LATTASK_DOUBLE ? 1e-13 : 5e-6);
}

/* A value is off by no more than its residual. */
static void check_values(const lattask_eigenpairs *pairs, const double *expected)
{
    const lattask_eigen_info *info = lattask_eigenpairs_describe(pairs);
    CHECK_THAT(info->converged == info->count, "%d of %d converged", info->converged, info->count);
    for (int i = 0; i < info->count; i++)
        if (!CHECK_CLOSE(info->values[i], expected[i], info->tolerance) ||
            !CHECK(info->residuals[i] <= info->tolerance &&
                   (i == 0 || info->values[i - 1] <= info->values[i])))
            break;
    check_orthonormal(pairs);
}

static void check_against_reference(problem p, const lattask_eigenpairs *pairs, int i)
{
    const lattask_eigen_info *info = lattask_eigenpairs_describe(pairs);
    lattask_field *field = make_vector(p.on, LATTASK_EVEN, 1);
    REQUIRE_OK(lattask_subspace_get(lattask_eigenpairs_vectors(pairs), i, field));
    const ref_field v = download(field, 1),
                    residual = ref_combine(1, ref_normal(p, 0, v), -info->values[i], v);
    CHECK_CLOSE(sqrt(ref_norm2(residual) / ref_norm2(v)), info->residuals[i], 1e-13);
}

/* The trace of -D^2 on the even sites holds the squared length of each column of D. */
static double trace_of(problem p)
{
    double trace = 0;
    for (size_t site = 0; site < p.host_links.fat.volume; site++)
        if (ref_parity(ref_site_at(p.on.dims, site)) == 0)
            trace += ref_norm2(
                ref_dirac(p.host_links, 0, ref_point_source(p.on.dims, 3, ref_site_at(p.on.dims, site))));
    return trace;
}

static void every_count_finds_the_start_of_the_whole_spectrum(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_HISQ);
    lattask_operator *a = staggered_operator(p.links, 0, LATTASK_EVEN);
    const lattask_eigenpairs *all = find_pairs(a, DIMENSION, LATTASK_DOUBLE, 0);
    const lattask_eigen_info *whole = lattask_eigenpairs_describe(all);
    check_values(all, whole->values);
    double sum = 0;
    for (int i = 0; i < DIMENSION; i++)
        sum += whole->values[i];
    CHECK_CLOSE(sum, trace_of(p), 1e-9);
    CHECK(whole->largest > whole->values[DIMENSION - 1] &&
          whole->largest < 1.05 * whole->values[DIMENSION - 1]);

    const int counts[] = {1, 13, 50, 150, 250};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
            test_context("%d in precision %d", counts[i], precision);
            const lattask_eigenpairs *pairs = find_pairs(a, counts[i], precision, 0);
            check_values(pairs, whole->values);
            check_against_reference(p, pairs, counts[i] - 1);
        }
    }
}

/* Each momentum, with three colours. The even sites have half of each value. */
static double *free_spectrum(const int dims[4], bool antiperiodic)
{
    const size_t volume = (size_t)dims[0] * (size_t)dims[1] * (size_t)dims[2] * (size_t)dims[3];
    double *all = test_alloc(3 * volume, sizeof *all);
    for (size_t i = 0; i < 3 * volume; i++)
        for (int mu = 0; mu < 4; mu++) {
            const int wave = ref_site_at(dims, i / 3).x[mu];
            all[i] += pow(2 * sin(2 * M_PI * (wave + 0.5 * (antiperiodic && mu == 3)) / dims[mu]), 2);
        }
    qsort(all, 3 * volume, sizeof *all, ascending);
    for (size_t i = 0; i < 3 * volume / 2; i++)
        all[i] = all[2 * i];
    return all;
}

static void the_free_field_has_its_multiplicities(void)
{
    const struct {
        int dims[4], count;
        lattask_boundary boundary;
        lattask_precision precision;
        double roughness;
    } cases[] = {
        {{4, 4, 4, 8}, 12, LATTASK_ANTIPERIODIC, LATTASK_SINGLE, 0},
        {{4, 4, 4, 8}, 32, LATTASK_PERIODIC, LATTASK_SINGLE, 0},
        {{4, 4, 4, 4}, 64, LATTASK_PERIODIC, LATTASK_SINGLE, 0},
        {{4, 4, 4, 8}, 49, LATTASK_ANTIPERIODIC, LATTASK_DOUBLE, 0},
        {{4, 4, 4, 8}, 80, LATTASK_PERIODIC, LATTASK_SINGLE, 0},
        {{4, 4, 6, 6}, 130, LATTASK_PERIODIC, LATTASK_DOUBLE, 0},
        {{4, 6, 4, 8}, 60, LATTASK_ANTIPERIODIC, LATTASK_SINGLE, 1e-7},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("case %zu", i);
        const setting on = make_setting(cases[i].dims, 1, 1, LATTASK_DOUBLE);
        lattask_staggered_options naive = action_options(LATTASK_NAIVE);
        naive.time_boundary = cases[i].boundary;
        lattask_staggered *links =
            make_links(upload(on, ref_random_gauge(on.dims, 1, cases[i].roughness)), naive);
        check_values(
            find_pairs(staggered_operator(links, 0, LATTASK_EVEN), cases[i].count, cases[i].precision, 0),
            free_spectrum(on.dims, cases[i].boundary == LATTASK_ANTIPERIODIC));
    }
}

/* Its vectors may all be eigenvectors, and yet not the lowest. */
static void a_search_that_is_cut_short_counts_only_what_is_sure(void)
{
    enum { COUNT = 73 };
    const setting on = make_setting((const int[]){4, 4, 4, 8}, 1, 1, LATTASK_DOUBLE);
    lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    naive.time_boundary = LATTASK_PERIODIC;
    lattask_operator *a = staggered_operator(make_links(make_gauge(on), naive), 0, LATTASK_EVEN);
    const double *expected = free_spectrum(on.dims, false);
    lattask_eigen_options options = LATTASK_EIGEN_OPTIONS;
    options.tolerance = 1e-3;
    for (options.max_restarts = 0; options.max_restarts < 4; options.max_restarts++) {
        lattask_eigenpairs *pairs = NULL;
        REQUIRE_OK(lattask_eigensolve(a, COUNT, &options, &pairs));
        const lattask_eigen_info *info = lattask_eigenpairs_describe(pairs);
        CHECK(options.max_restarts > 0 || info->converged < COUNT);
        for (int i = 0; i < info->converged; i++)
            CHECK_CLOSE(info->values[i], expected[i], options.tolerance);
        lattask_eigenpairs_free(pairs);
    }
}

/* An application's operator: `rest` times 1, plus the projectors on some vectors times their weights. */
typedef struct low_rank {
    const lattask_subspace *v;
    double rest, weights[LATTASK_MAX_BATCH];
} low_rank;

static lattask_status apply_low_rank(void *context, const lattask_product *product)
{
    const low_rank *a = context;
    const size_t count = (size_t)lattask_subspace_count(a->v),
                 row = 2 * (size_t)lattask_field_describe(product->in)->batch;
    double *dots = test_alloc(count * row, sizeof *dots);
    REQUIRE_OK(lattask_subspace_dots(a->v, product->in, dots));
    for (size_t k = 0; k < count * row; k++)
        dots[k] *= a->weights[k / row];
    REQUIRE_OK(lattask_combine(&(lattask_pass){product->out, .terms = {{product->in, .re = a->rest}}}));
    return lattask_subspace_combine(a->v, dots, product->out);
}

static lattask_operator *low_rank_operator(low_rank *a, unsigned flags)
{
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space = lattask_field_space(lattask_subspace_panel(a->v, 0));
    definition.flags = flags;
    definition.apply = apply_low_rank;
    definition.context = a;
    lattask_operator *made = NULL;
    REQUIRE_OK(lattask_operator_create(&definition, &made));
    return keep_operator(made);
}

/* The first solve is of a multiple of 1, or of zero, and only gives orthonormal vectors for the second. */
static void an_applications_operator_of_any_kind_is_solved(void)
{
    enum { RANK = 20 };
    const struct {
        lattask_kind kind;
        int count;
        double scale;
    } cases[] = {{LATTASK_SCALAR, 25, 1},
                 {LATTASK_SCALAR, 128, 1e-9},
                 {LATTASK_ALGEBRA, 7, 1e9},
                 {LATTASK_COMPLEX, 100, 1},
                 {LATTASK_SPINOR, 30, 1}};
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("case %zu", i);
        const double scale = cases[i].scale;
        double expected[128];
        low_rank *a = test_alloc(2, sizeof *a);
        a[0] = (low_rank){noise_subspace(on, cases[i].kind, LATTASK_ODD, 1, 1), .rest = (double)(i % 2)};
        for (size_t k = 0; k < COUNT_OF(expected); k++)
            expected[k] = a[0].rest;
        const lattask_eigenpairs *flat =
            find_pairs(low_rank_operator(a, LATTASK_HERMITIAN), RANK, LATTASK_SINGLE, 0);
        CHECK(lattask_eigenpairs_describe(flat)->precision == LATTASK_DOUBLE);
        check_values(flat, expected);

        a[1] = (low_rank){lattask_eigenpairs_vectors(flat), .rest = 2 * scale};
        for (size_t k = 0; k < RANK; k++)
            a[1].weights[k] = -scale * (k < 15 ? 3 : 1 / (double)k);
        for (size_t k = 0; k < COUNT_OF(expected); k++)
            expected[k] = a[1].rest + (k < RANK ? a[1].weights[k] : 0);
        check_values(
            find_pairs(low_rank_operator(a + 1, LATTASK_HERMITIAN), cases[i].count, LATTASK_DOUBLE, 0),
            expected);
    }
}

typedef struct heard {
    int64_t products;
    int calls, converged;
} heard;

static void listen(void *context, int64_t products, int converged)
{
    heard *so_far = context;
    CHECK(products > so_far->products);
    *so_far = (heard){products, so_far->calls + 1, converged};
}

static void falling_short_is_told(void)
{
    const problem p = small_problem();
    const struct {
        double tolerance;
        int max_restarts, least, most;
    } cases[] = {{2e-6, 100, 40, 40}, {1e-9, 100, 0, 0}, {1e-5, 0, 0, 39}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        heard progress = {0};
        const lattask_eigen_options options = {
            sizeof options, cases[i].tolerance, LATTASK_SINGLE, cases[i].max_restarts, listen, &progress};
        lattask_eigenpairs *pairs = NULL;
        REQUIRE_OK(lattask_eigensolve(staggered_operator(p.links, 0, LATTASK_EVEN), 40, &options, &pairs));
        const lattask_eigen_info *info = lattask_eigenpairs_describe(pairs);
        int met = 0;
        for (int k = 0; k < info->count; k++)
            met += info->residuals[k] <= options.tolerance;
        CHECK_THAT(met >= info->converged && info->converged >= cases[i].least && met <= cases[i].most,
                   "case %zu: %d converged", i, met);
        CHECK(progress.calls > 5 && progress.converged == info->converged &&
              progress.products == info->products);
        check_against_reference(p, pairs, 39);
        lattask_eigenpairs_free(pairs);
    }
}

static void the_filter_is_chebyshevs_polynomial(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_operator *a = staggered_operator(p.links, 0, LATTASK_EVEN), *filter = NULL;
    const lattask_eigenpairs *pairs = find_pairs(a, LATTASK_PANEL, LATTASK_DOUBLE, 0);
    const double *values = lattask_eigenpairs_describe(pairs)->values, low = values[5], high = 20;
    lattask_field *v = lattask_subspace_panel(lattask_eigenpairs_vectors(pairs), 0),
                  *out = make_vector(p.on, LATTASK_EVEN, LATTASK_PANEL);
    lattask_result *dot = make_result(p.on);
    for (int degree = 1; degree <= 4; degree++) {
        REQUIRE_OK(lattask_chebyshev_operator(a, low, high, degree, &filter));
        REQUIRE_OK(lattask_operator_apply(keep_operator(filter), out, v, false));
        REQUIRE_OK(lattask_dot(v, out, dot));
        const double *found = wait_for(dot, (size_t)2 * LATTASK_PANEL);
        for (size_t k = 0; k < LATTASK_PANEL; k++)
            CHECK_CLOSE(found[2 * k],
                        creal(ccos(degree * cacos((high + low - 2 * values[k]) / (high - low)))), 1e-12);
    }
}

#define REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static void bad_requests_are_refused_before_any_work(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_operator *a = staggered_operator(p.links, 0, LATTASK_EVEN),
                     *m = staggered_operator(p.links, 1, LATTASK_BOTH), *filter = NULL;
    lattask_eigenpairs *pairs = NULL;
    lattask_eigen_options half = LATTASK_EIGEN_OPTIONS, negative = half;
    half.precision = LATTASK_HALF;
    negative.tolerance = -1;
    REFUSED(lattask_eigensolve(a, DIMENSION + 1, NULL, &pairs), "has only 384");
    REFUSED(lattask_eigensolve(a, 0, NULL, &pairs), "number of eigenvalues");
    REFUSED(lattask_eigensolve(m, 1, NULL, &pairs), "hermitian");
    REFUSED(lattask_eigensolve(a, 1, &half, &pairs), "double or single");
    REFUSED(lattask_eigensolve(a, 1, &negative, &pairs), "tolerance");
    REFUSED(lattask_chebyshev_operator(m, 0, 1, 2, &filter), "hermitian");
    REFUSED(lattask_chebyshev_operator(a, 1, 1, 2, &filter), "interval");
    REFUSED(lattask_chebyshev_operator(a, 0, 1, 0, &filter), "degree");

    own_operator own = {0};
    lattask_operator_definition huge = define_own(p, &own, LATTASK_HERMITIAN);
    huge.space.lattice = make_setting((const int[]){128, 128, 128, 128}, 1, 1, LATTASK_DOUBLE).lattice;
    REQUIRE_OK(lattask_operator_create(&huge, &a));
    CHECK_FAILS(lattask_eigensolve(a, 4000, NULL, &pairs), LATTASK_ERROR_MEMORY,
                "the search for 4000 eigenvectors");
    lattask_operator_free(a);
    CHECK(own.calls == 0 && pairs == NULL);
}

static void a_broken_operator_ends_the_search(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_eigenpairs *pairs = NULL;
    own_operator *own = test_alloc(1, sizeof *own);
    own->failing_call = 40;
    CHECK_FAILS(lattask_eigensolve(make_own(p, own, LATTASK_HERMITIAN, LATTASK_SINGLE), 5, NULL, &pairs),
                LATTASK_ERROR_NUMERIC, "apply function");
    low_rank *a = test_alloc(1, sizeof *a);
    *a = (low_rank){noise_subspace(p.on, LATTASK_VECTOR, LATTASK_EVEN, 1, 1), 1, {NAN}};
    CHECK_FAILS(lattask_eigensolve(low_rank_operator(a, LATTASK_HERMITIAN), 5, NULL, &pairs),
                LATTASK_ERROR_NUMERIC, "not finite");
    CHECK(pairs == NULL);
}

TEST_SUITE(TEST(every_count_finds_the_start_of_the_whole_spectrum),
           TEST(the_free_field_has_its_multiplicities), TEST(an_applications_operator_of_any_kind_is_solved),
           TEST(falling_short_is_told), TEST(a_search_that_is_cut_short_counts_only_what_is_sure),
           TEST(the_filter_is_chebyshevs_polynomial), TEST(bad_requests_are_refused_before_any_work),
           TEST(a_broken_operator_ends_the_search))
