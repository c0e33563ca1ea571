#include "tests/operators/problem.h"

#include <math.h>

problem make_problem(const int dims[4], int z_tiles, int t_tiles, lattask_staggered_action action)
{
    problem p = {.on = make_setting(dims, z_tiles, t_tiles, LATTASK_DOUBLE)};
    p.links = make_links(upload(p.on, ref_random_gauge(dims, 1, 0.4)), action_options(action));
    p.host_links = download_links(p.on, p.links);
    return p;
}

problem small_problem(void)
{
    static const int dims[4] = {6, 4, 4, 4};
    return make_problem(dims, 1, 2, LATTASK_HISQ);
}

lattask_solve_options solve_options(lattask_precision precision, double tolerance)
{
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.precision = precision;
    options.tolerance = tolerance;
    return options;
}

lattask_solve_options method_options(lattask_solver solver, lattask_precision precision, int steps)
{
    lattask_solve_options options = solve_options(precision, 1e-10);
    options.solver = solver;
    options.steps = steps;
    return options;
}

static lattask_status apply_own(void *context, const lattask_product *product)
{
    own_operator *own = context;
    const lattask_precision precision = lattask_field_describe(product->in)->precision;
    own->lowest_seen = precision > own->lowest_seen ? precision : own->lowest_seen;
    if (++own->calls == own->failing_call)
        return LATTASK_ERROR_NUMERIC;
    return lattask_staggered_apply(own->links, product->out, product->dagger ? -1 : 1, product->in, 2 * MASS,
                                   product->in);
}

static void release_own(void *context)
{
    ((own_operator *)context)->releases++;
}

lattask_operator_definition define_own(problem p, own_operator *own, unsigned flags)
{
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    own->links = p.links;
    definition.space.lattice = p.on.lattice;
    definition.flags = flags;
    definition.apply = apply_own;
    definition.release = release_own;
    definition.context = own;
    return definition;
}

lattask_operator *make_own(problem p, own_operator *own, unsigned flags, lattask_precision precision)
{
    lattask_operator_definition definition = define_own(p, own, flags);
    definition.precision = precision;
    lattask_operator *a = NULL;
    REQUIRE_OK(lattask_operator_create(&definition, &a));
    return keep_operator(a);
}

solution solve_by(problem p, lattask_operator *solver, ref_field b)
{
    const lattask_parity parity = lattask_operator_space(solver).parity;
    lattask_field *x = upload_parity(p.on, ref_noise(p.on.dims, b.batch, 99), parity);
    lattask_solve_report *reports = test_alloc((size_t)b.batch, sizeof *reports);
    REQUIRE_OK(lattask_solve(solver, x, upload_parity(p.on, b, parity), reports));
    return (solution){restricted(download(x, b.batch), parity), reports};
}

ref_field ref_normal(problem p, double mass, ref_field in)
{
    return ref_combine(4 * mass * mass, in, -1, ref_dirac(p.host_links, 0, ref_dirac(p.host_links, 0, in)));
}

void check_reports(problem p, double mass, ref_field b, lattask_solve_options options, solution found,
                   bool converges)
{
    for (int k = 0; k < b.batch; k++) {
        const lattask_solve_report report = found.reports[k];
        const ref_field x = ref_member(found.x, k), source = ref_member(b, k);
        const double rounding = (8 + 4 * mass) * p.on.epsilon * sqrt(ref_norm2(x) / ref_norm2(source));
        const double residual = ref_residual(p.host_links, mass, x, source);
        CHECK_CLOSE(report.true_residual, residual, rounding + 1e-12 * residual);
        CHECK_THAT(report.converged == converges, "residual %g after %d iterations", residual,
                   report.iterations);
        CHECK(report.converged == (report.true_residual <= options.tolerance));
        CHECK(report.iterations > 0 && report.iterations <= options.max_iterations);
    }
}

void check_zero_member(solution found, int member)
{
    const lattask_solve_report report = found.reports[member];
    CHECK(ref_norm2(ref_member(found.x, member)) == 0);
    CHECK(report.converged && report.iterations == 0 && report.true_residual == 0);
}

ref_field unlike_sources(problem p)
{
    const int *dims = p.on.dims;
    ref_field smooth = ref_noise(dims, 1, 8);
    for (int i = 0; i < 3; i++)
        smooth = ref_dirac(p.host_links, MASS, smooth);
    const ref_field members[] = {ref_noise(dims, 1, 9), ref_zero(dims, 1),
                                 restricted(ref_noise(dims, 1, 10), LATTASK_ODD),
                                 ref_point_source(dims, 1, (ref_site){{1, 1, 0, 2}}), smooth};
    const ref_field batch = ref_zero(dims, COUNT_OF(members));
    for (size_t i = 0; i < batch.volume; i++)
        for (int k = 0; k < batch.batch; k++)
            for (int colour = 0; colour < 3; colour++)
                ref_colours(batch, i, k)[colour] = ref_colours(members[k], i, 0)[colour];
    return batch;
}
