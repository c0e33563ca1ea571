/* Fails the allocations of operators, solvers, subspaces, low modes and multigrid. */
#include "tests/memory/job.h"

static void nested_solve(job *own)
{
    const lattask_staggered_options quarks = action_options(LATTASK_NAIVE);
    lattask_solve_options outer = short_solve(), inner = outer;
    outer.solver = inner.solver = LATTASK_CG;
    inner.steps = 1;
    lattask_staggered *links = NULL;
    lattask_operator *a = NULL, *steps = NULL, *solver = NULL;
    lattask_field *fields[3] = {NULL};
    lattask_solve_report reports[2];
    for (int i = 0; i < 3; i++)
        did(own, lattask_vector_create(own->lattice, LATTASK_DOUBLE, LATTASK_EVEN, 1, &fields[i]));
    (void)(own->status == LATTASK_OK && did(own, lattask_point_source(fields[2], (int[4]){0})) &&
           did(own, lattask_staggered_create(own->gauge, &quarks, &links)) &&
           did(own, lattask_staggered_operator(links, 1, LATTASK_EVEN, &a)) &&
           did(own, lattask_solver_create(a, NULL, &inner, &steps)) &&
           did(own, lattask_solver_create(a, steps, &outer, &solver)) &&
           did(own, lattask_solve(solver, fields[0], fields[2], reports)) &&
           did(own, lattask_solve_shifts(solver, 2, (double[]){1, 2}, fields, fields[2], reports)) &&
           did(own, lattask_solve_shifts_to(solver, 2, (double[]){1, 2}, (double[]){1e-8, 1e-4}, fields,
                                            fields[2], reports)) &&
           did(own, lattask_norm2(fields[1], own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 1)));
    lattask_operator_free(solver);
    lattask_operator_free(steps);
    lattask_operator_free(a);
    lattask_staggered_free(links);
    for (int i = 0; i < 3; i++)
        lattask_field_free(fields[i]);
}

static lattask_status apply_doubling(void *context, const lattask_product *product)
{
    (void)context;
    return lattask_combine(&(lattask_pass){product->out, .terms = {{product->in, .re = 2}}});
}

/* Its many steps are alike, and an operator with one eigenvalue takes the fewest. */
static void find_modes(job *own)
{
    lattask_operator_definition doubling = LATTASK_OPERATOR_DEFINITION;
    doubling.space = (lattask_space){own->lattice, LATTASK_SCALAR, LATTASK_EVEN};
    doubling.flags = LATTASK_POSITIVE;
    doubling.apply = apply_doubling;
    lattask_operator *a = NULL;
    lattask_eigenpairs *pairs = NULL;
    if (did(own, lattask_operator_create(&doubling, &a)) && did(own, lattask_eigensolve(a, 2, NULL, &pairs)))
        own->values[0] = lattask_eigenpairs_describe(pairs)->values[1];
    lattask_eigenpairs_free(pairs);
    lattask_operator_free(a);
}

static void compose(job *own)
{
    enum { M, ADJOINT, NORMAL, SHIFTED, FILTER, COUNT };
    lattask_field *in = new_noise(own, LATTASK_SPINOR, LATTASK_EVEN, 1);
    lattask_field *out = new_field(own, LATTASK_SPINOR, LATTASK_EVEN, 1);
    lattask_wilson *wilson = NULL;
    lattask_operator *a[COUNT] = {NULL};
    lattask_result *two = NULL;
    (void)(did(own, lattask_wilson_create(own->gauge, NULL, &wilson)) &&
           did(own, lattask_wilson_operator(wilson, LATTASK_EVEN, &a[M])) &&
           did(own, lattask_adjoint_operator(a[M], &a[ADJOINT])) &&
           did(own, lattask_normal_operator(a[ADJOINT], &a[NORMAL])) &&
           did(own, lattask_shifted_operator(a[NORMAL], 2, 1, &a[SHIFTED])) &&
           did(own, lattask_chebyshev_operator(a[SHIFTED], 1, 9, 3, &a[FILTER])) &&
           did(own, lattask_operator_apply(a[FILTER], out, in, false)) &&
           did(own, lattask_result_create(own->lattice, &two)) &&
           did(own, lattask_coefficients(two, 1, (double[]){2, 0})) &&
           did(own, lattask_calculate(own->result, LATTASK_RECIPROCAL, two, NULL)) &&
           did(own, lattask_combine(&(lattask_pass){out, .terms = {{out, 1, 0, own->result}}})) &&
           did(own, lattask_norm2(out, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 1)));
    for (int i = 0; i < COUNT; i++)
        lattask_operator_free(a[i]);
    lattask_result_free(two);
    lattask_wilson_free(wilson);
}

static void operators(void)
{
    fail_each(nested_solve, 1, 0);
    fail_some(compose, 1, 0);
}

static void rotate_and_project(job *own)
{
    const double matrix[] = {1, 0, 0, 1, 2, 0, 1, 1};
    lattask_field *x = new_noise(own, LATTASK_VECTOR, LATTASK_EVEN, 2);
    const lattask_space space = {own->lattice, LATTASK_VECTOR, LATTASK_EVEN};
    lattask_subspace *v = NULL;
    (void)(did(own, lattask_subspace_create(space, LATTASK_DOUBLE, 2, &v)) &&
           did(own, lattask_subspace_set(v, 0, x)) && did(own, lattask_subspace_rotate(v, matrix, 2)) &&
           did(own, lattask_subspace_get(v, 0, x)) && did(own, lattask_subspace_combine(v, matrix, x)) &&
           did(own, lattask_subspace_dots(v, x, own->values)) &&
           did(own, lattask_subspace_gram(v, v, &own->values[COUNT_OF(matrix)])));
    lattask_subspace_free(v);
}

static void eigensolver(void)
{
    fail_some(rotate_and_project, 2, 0);
    fail_each(find_modes, 1, 0);
}

enum { DEFLATED_CONDENSATE, LOW_MODE_AVERAGE, VECTORS_FROM_ELSEWHERE, USES };

static void use_modes(job *own)
{
    const lattask_staggered_meson shifted_pion = {{15, 14, 1}, {15, 14, 1}};
    lattask_staggered_hadron_options hadrons = LATTASK_STAGGERED_HADRON_OPTIONS;
    lattask_all_to_all_options low = LATTASK_ALL_TO_ALL_OPTIONS;
    hadrons.gauge = low.gauge = own->gauge;
    hadrons.mesons = low.mesons = &shifted_pion;
    hadrons.meson_count = low.meson_count = 1;
    lattask_condensate_options noise = LATTASK_CONDENSATE_OPTIONS;
    noise.hits = 1;
    lattask_solve_options solver = short_solve();
    solver.deflation = own->modes;
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    lattask_staggered_quark quark = {.mass = 2, .deflation = own->modes};
    lattask_staggered_spectrum spectrum = {own->values, .reports = &(lattask_solve_report){0}};
    if (!did(own, lattask_staggered_create(own->gauge, &naive, &quark.links)))
        return;
    if (own->variant == DEFLATED_CONDENSATE)
        did(own, lattask_staggered_condensate(quark.links, 1, &quark.mass, &noise, &solver,
                                              &(lattask_condensate){0}, own->values));
    else if (own->variant == LOW_MODE_AVERAGE)
        did(own, lattask_low_mode_average(1, &quark, &hadrons, &solver, &spectrum, &own->values[VALUES / 2]));
    else
        did(own, lattask_subspace_all_to_all(quark.links, lattask_eigenpairs_vectors(own->modes),
                                             (double[]){1}, 1, &quark.mass, &low, own->values));
    lattask_staggered_free(quark.links);
}

static void low_modes(void)
{
    for (int use = 0; use < USES; use++)
        fail_some_with_modes(use_modes, use);
}

static void set_up_and_cycle(job *own)
{
    lattask_multigrid_options options = LATTASK_MULTIGRID_OPTIONS;
    options.levels = 2;
    options.level[0] = (lattask_multigrid_level){{2, 2, 2, 2}, 8, .setup_iterations = 1, .smoothing = 1};
    options.level[1] = (lattask_multigrid_level){.iterations = 1};
    const lattask_wilson_options light = wilson_options(0.12, 1), heavy = wilson_options(0.1, 1);
    lattask_field *b = new_noise(own, LATTASK_SPINOR, LATTASK_BOTH, 1);
    lattask_field *x = new_field(own, LATTASK_SPINOR, LATTASK_BOTH, 1);
    lattask_solve_options solver = short_solve();
    solver.solver = LATTASK_MULTIGRID;
    lattask_wilson *first = NULL, *second = NULL;
    lattask_multigrid *multigrid = NULL;
    if (did(own, lattask_wilson_create(own->gauge, &light, &first)))
        did(own, lattask_multigrid_create(first, &options, &multigrid));
    solver.multigrid = multigrid;
    (void)(did(own, lattask_wilson_create(own->gauge, &heavy, &second)) &&
           did(own, lattask_wilson_solve(second, x, b, &solver, &(lattask_solve_report){0})) &&
           did(own, lattask_norm2(x, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 1)));
    lattask_multigrid_free(multigrid);
    lattask_wilson_free(second);
    lattask_wilson_free(first);
}

static void multigrid(void)
{
    fail_some(set_up_and_cycle, 1, 0);
}

TEST_SUITE(TEST(operators), TEST(eigensolver), TEST(low_modes), TEST(multigrid))
