#include "operators/dynamics/pseudofermion_solves.h"

#include "operators/dirac/staggered/operator.h"
#include "operators/solvers/multi_shift.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <math.h>
#include <stdlib.h>

struct method {
    lattask_precision precision;
    double aims[LATTASK_MAX_POLES]; /* the residual to reach for each pole, none above the tolerance */
};

/* One that reaches the limit fails even where it is close enough, so that the limit decides no bit. */
static void require_convergence(struct lt_pole_solver solver, const lattask_rational *r,
                                const lattask_solve_report *reports, int batch)
{
    for (int k = 0; k < r->poles * batch; k++)
        if (!(reports[k].true_residual <= solver.tolerance) || reports[k].iterations >= solver.max_iterations)
            lt_fail(LATTASK_ERROR_NUMERIC,
                    "the solve with the shift %g has %s, with a residual of %.2g after %d iterations; the "
                    "tolerance is %g",
                    r->shifts[k / batch],
                    reports[k].iterations < solver.max_iterations ? "stalled" : "reached its limit",
                    reports[k].true_residual, reports[k].iterations, solver.tolerance);
}

/* The lowest shift goes into the stencil as a mass. */
static void solve(struct lt_pole_solver solver, const struct method *method, const lattask_rational *r,
                  lattask_field **x, lattask_field *b)
{
    if (!lt_ok() || r->poles == 0)
        return;
    const int batch = b->shape.batch;
    lattask_solve_report *reports =
        lt_allocate((size_t)r->poles * (size_t)batch, sizeof *reports, "the reports of solves");
    if (reports == NULL)
        return;
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = LATTASK_CG;
    options.tolerance = solver.tolerance;
    options.max_iterations = solver.max_iterations;
    options.precision = method->precision;
    double shifts[LATTASK_MAX_POLES];
    for (int i = 0; i < r->poles; i++) {
        shifts[i] = r->shifts[i] - r->shifts[0];
        x[i] = lt_field_like(b);
    }
    lattask_operator *least = lt_staggered_operator(solver.links, sqrt(r->shifts[0]) / 2, LATTASK_EVEN);
    struct lt_solver cg;
    lt_solver_begin(&cg, least, NULL, &options);
    if (lt_ok())
        lt_solve_shifts(&cg, r->poles, shifts, method->aims, x, b, reports);
    if (lt_ok() && !lt_is_dry(b->lattice))
        require_convergence(solver, r, reports, batch);
    lt_solver_end(&cg);
    lattask_operator_free(least);
    free(reports);
}

/* The lower the precision, the more is left to refine. Half pays only in a long solve that memory bounds. */
static lattask_precision precision_for(const lattask_rational *r, double tolerance,
                                       const lattask_lattice *lattice)
{
    const double finest_for_single = 1e-7, finest_for_half = 1e-5, long_below = 0.01;
    const int64_t large = 1 << 17;
    if (tolerance >= finest_for_half && r->shifts[0] < long_below && lattask_lattice_volume(lattice) >= large)
        return LATTASK_HALF;
    return tolerance >= finest_for_single ? LATTASK_SINGLE : LATTASK_DOUBLE;
}

/* All poles add about as much to the force's error, at equal residuals. */
void lt_solve_poles(struct lt_pole_solver solver, const lattask_rational *r, lattask_field **x,
                    lattask_field *b)
{
    struct method method = {.precision = precision_for(r, solver.tolerance, b->lattice)};
    for (int i = 0; i < r->poles; i++)
        method.aims[i] = solver.tolerance;
    solve(solver, &method, r, x, b);
}

/* About a pole's largest share of the function, which multiplies its residual in the result. */
static double weight_of(const lattask_rational *r, int pole)
{
    const double places[] = {0, fmin(r->shifts[pole], r->high), r->high};
    double weight = 0;
    for (size_t k = 0; k < sizeof places / sizeof *places; k++)
        weight = fmax(weight, fabs(r->residues[pole] / (places[k] + r->shifts[pole]) /
                                   lattask_rational_value(r, places[k])));
    return weight;
}

/* The lowest pole takes the most iterations, and weighs little. The others go on until they add no more error
 * than it does. In single precision the rounding errors would add up in an energy, even at the same
 * residuals. */
void lt_apply_rational(struct lt_pole_solver solver, const lattask_rational *r, lattask_field *out,
                       lattask_field *b)
{
    const double least_share = 1e-6;
    struct method method = {.precision = LATTASK_DOUBLE};
    lattask_field *x[LATTASK_MAX_POLES] = {0};
    for (int i = 0; i < r->poles; i++)
        method.aims[i] = solver.tolerance * fmax(least_share, fmin(1, weight_of(r, 0) / weight_of(r, i)));
    solve(solver, &method, r, x, b);
    lt_combine((struct lt_pass){.out = out, .terms = {lt_times(r->constant, b)}});
    for (int i = 0; i < r->poles; i++) {
        lt_combine((struct lt_pass){.out = out, .terms = {lt_just(out), lt_times(r->residues[i], x[i])}});
        lattask_field_free(x[i]);
    }
}
