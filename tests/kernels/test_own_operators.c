/* Solves with operators that an application makes from its own kernels. */
#include "apps/examples/laplacian/kernel.h"
#include "tests/kernels/site/samples.h"
#include "tests/support/fixtures.h"

#include <math.h>

static const int DIMS[4] = {4, 6, 4, 4};
static const double MASS = 0.3;

static ref_field plain_laplacian(ref_field gauge, ref_field in)
{
    const ref_field out = ref_combine(8 + MASS * MASS, in, 0, in);
    for (size_t x = 0; x < in.volume; x++) {
        for (int way = 0; way < 8; way++) {
            const int mu = way / 2, step = way % 2 ? -1 : 1;
            const size_t y = ref_index(DIMS, ref_shifted(DIMS, ref_site_at(DIMS, x), mu, step));
            const ref_matrix link = step > 0 ? gauge.links[x][mu] : ref_dagger(gauge.links[y][mu]);
            for (int k = 0; k < 9 * in.batch; k++)
                ref_colours(out, x, k / 9)[k % 3] -=
                    link.at[k % 3][k / 3 % 3] * ref_colours(in, y, k / 9)[k / 3 % 3];
        }
    }
    return out;
}

static lattask_status apply_laplacian(void *context, const lattask_product *product)
{
    lattask_field *gauge = ((lattask_field **)context)[lattask_field_describe(product->in)->precision];
    const struct laplacian op = {lattask_write(product->out), lattask_read_axes(product->in, 1),
                                 lattask_read_axes(gauge, 1), MASS};
    return lattask_submit(&laplacian_codelet, &op, sizeof op, product->dot, NULL);
}

static lattask_operator *define(lattask_space space, unsigned flags,
                                lattask_status (*apply)(void *, const lattask_product *), void *context)
{
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space = space;
    definition.flags = LATTASK_POSITIVE | flags;
    definition.precision = LATTASK_SINGLE;
    definition.apply = apply;
    definition.context = context;
    lattask_operator *a = NULL;
    REQUIRE_OK(lattask_operator_create(&definition, &a));
    return keep_operator(a);
}

static lattask_operator *solver_for(lattask_operator *a, lattask_operator *preconditioner,
                                    lattask_solver method, int steps)
{
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = method;
    options.steps = steps;
    return make_solver(a, preconditioner, options);
}

static ref_field solved_laplacian(int tiles, unsigned flags, bool by_gcr)
{
    const setting on = make_setting(DIMS, tiles, tiles, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 1, 0.3), b = ref_noise(DIMS, 2, 2);
    lattask_field **gauge = test_alloc(2, sizeof(lattask_field *)), *x = make_vector(on, LATTASK_BOTH, 2);
    gauge[LATTASK_DOUBLE] = upload(on, host);
    gauge[LATTASK_SINGLE] = upload(in_precision(on, LATTASK_SINGLE), host);
    lattask_operator *a = define(lattask_field_space(x), flags, apply_laplacian, gauge);
    lattask_solve_report reports[2];
    REQUIRE_OK(lattask_solve(by_gcr ? solver_for(a, solver_for(a, NULL, LATTASK_CG, 8), LATTASK_GCR, 0)
                                    : solver_for(a, NULL, LATTASK_CG, 0),
                             x, upload(on, b), reports));
    const ref_field found = download(x, 2), r = ref_combine(1, b, -1, plain_laplacian(host, found));
    for (int k = 0; k < 2; k++) {
        CHECK(reports[k].converged && !reports[k].fell_back && (reports[k].iterations < 12) == by_gcr);
        CHECK_CLOSE(sqrt(ref_norm2(ref_member(r, k)) / ref_norm2(ref_member(b, k))), reports[k].true_residual,
                    1e-14);
    }
    return found;
}

static void the_examples_laplacian_is_solved_alike_on_any_tiling(void)
{
    for (int by_gcr = 0; by_gcr < 2; by_gcr++) {
        const ref_field expected = solved_laplacian(1, LATTASK_GIVES_DOT, by_gcr);
        CHECK_FIELDS_SAME(solved_laplacian(2, LATTASK_GIVES_DOT, by_gcr), expected);
        CHECK_FIELDS_CLOSE(solved_laplacian(2, 0, by_gcr), expected, 1e-9);
    }
}

/* out(x) = 2.1 in(x) - in(x + y + t) - in(x - y - t), with temporaries that it frees at once. */
static lattask_status apply_difference(void *context, const lattask_product *product)
{
    (void)context;
    const lattask_field_info *info = lattask_field_describe(product->in);
    lattask_field *in = product->in, *shifted[2] = {NULL};
    lattask_status status = LATTASK_OK;
    for (int side = 0; side < 2 && status == LATTASK_OK; side++) {
        status = lattask_field_create(lattask_field_space(in), info->precision, info->batch, &shifted[side]);
        const struct shift_kind op = {lattask_write(shifted[side]),
                                      lattask_write(product->out),
                                      lattask_read(in),
                                      lattask_read_axes(in, 1),
                                      info->kind,
                                      {0, 1 - 2 * side, 0, 1 - 2 * side}};
        if (status == LATTASK_OK)
            status = lattask_submit(&shift_kind_codelet, &op, sizeof op, NULL, NULL);
    }
    if (status == LATTASK_OK)
        status = lattask_combine(&(lattask_pass){
            .out = product->out, .terms = {{in, .re = 2.1}, {shifted[0], .re = -1}, {shifted[1], .re = -1}}});
    lattask_field_free(shifted[0]);
    lattask_field_free(shifted[1]);
    return status;
}

static void check_solution(setting on, lattask_operator *a, double shift, lattask_field *x, lattask_field *b)
{
    lattask_field *r = make_field(on, lattask_field_describe(x)->kind, LATTASK_BOTH, 2);
    REQUIRE_OK(lattask_operator_apply(a, r, x, false));
    REQUIRE_OK(
        lattask_combine(&(lattask_pass){.out = r, .terms = {{r, .re = 1}, {x, .re = shift}, {b, .re = -1}}}));
    const double *left = measure(on, lattask_norm2, r, 2), *whole = measure(on, lattask_norm2, b, 2);
    CHECK(left[0] < 1e-20 * whole[0] && left[1] < 1e-20 * whole[1]);
}

static void every_kind_of_field_is_solved_for(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const lattask_kind kinds[] = {LATTASK_SCALAR, LATTASK_COMPLEX, LATTASK_SPINOR, LATTASK_MATRIX,
                                  LATTASK_ALGEBRA};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        lattask_field *b = make_field(on, kinds[i], LATTASK_BOTH, 2),
                      *x[] = {make_field(on, kinds[i], LATTASK_BOTH, 2),
                              make_field(on, kinds[i], LATTASK_BOTH, 2)};
        REQUIRE_OK(lattask_noise(b, LATTASK_GAUSSIAN, 3, 0));
        lattask_operator *a = define(lattask_field_space(b), 0, apply_difference, NULL);
        lattask_solve_report reports[4];
        for (lattask_solver method = LATTASK_BICGSTAB; method <= LATTASK_CG; method++) {
            test_context("kind %d, solver %d", kinds[i], method);
            REQUIRE_OK(lattask_solve(solver_for(a, NULL, method, 0), x[0], b, reports));
            CHECK(!reports->fell_back);
            check_solution(on, a, 0, x[0], b);
        }
        REQUIRE_OK(
            lattask_solve_shifts(solver_for(a, NULL, LATTASK_CG, 0), 2, (double[]){0.5, 0}, x, b, reports));
        check_solution(on, a, 0.5, x[0], b);
        check_solution(on, a, 0, x[1], b);
    }
}

TEST_SUITE(TEST(the_examples_laplacian_is_solved_alike_on_any_tiling),
           TEST(every_kind_of_field_is_solved_for))
