/* D, and solves with one mass or many. */
#include "arrays.h"
#include "deflation.h"
#include "links.h"

#include <math.h>

enum { NEW_LINKS = -1, BEST_BATCH = 12 };

/* On fewer sites, refining each shift costs more than a lower precision saves. MILC's own tests, at 6^4, also
 * need double precision there: their values include the error that its CG leaves at a loose tolerance. */
enum { LEAST_FOR_MIXED_SHIFTS = 1 << 15 };

static lattask_parity parity_of(QudaInvertArgs_t arguments)
{
    MILC_REQUIRE(arguments.evenodd <= QUDA_ODD_PARITY, "the parity is %d, but must be even (0) or odd (1)",
                 (int)arguments.evenodd);
    return arguments.evenodd == QUDA_EVEN_PARITY ? LATTASK_EVEN : LATTASK_ODD;
}

void qudaDslash(int precision, int inner_precision, QudaInvertArgs_t arguments, const void *fat,
                const void *naik, void *in, void *out, int *iterations)
{
    (void)inner_precision;
    milc_begin(__func__, precision);
    const lattask_parity parity = parity_of(arguments);
    lattask_staggered *links = milc_links(fat, naik, *iterations == NEW_LINKS);
    lattask_field *x = milc_import_vectors(parity == LATTASK_EVEN ? LATTASK_ODD : LATTASK_EVEN, 1, &in),
                  *dx = milc_new_vectors(parity, 1);
    milc_check(lattask_staggered_apply(links, dx, 1, x, 0, NULL));
    milc_export_vectors(dx, &out);
    lattask_field_free(x);
    lattask_field_free(dx);
    *iterations = 0;
}

/* MILC may give none, but lattask needs a tolerance on the norm. Where the relative tolerance is still unmet
 * after that, the solve goes on in double precision. */
static double usable_tolerance(double tolerance, double relative_tolerance)
{
    const double loosest = 0.5, finest = milc.block.precision == LATTASK_SINGLE ? 1e-7 : 1e-14;
    if (tolerance == 0)
        return relative_tolerance > 0 ? relative_tolerance / 100 : finest;
    return tolerance > loosest ? loosest : tolerance;
}

/* (4 mass^2 - D^2) x = b on one parity. */
struct system {
    double mass;
    lattask_parity parity;
    lattask_operator *a;
    lattask_solve_options options;
};

static struct system begin_system(lattask_staggered *links, double mass, QudaInvertArgs_t arguments,
                                  int inner_precision)
{
    struct system system = {mass, parity_of(arguments), .options = LATTASK_SOLVE_OPTIONS};
    milc_check(lattask_staggered_operator(links, mass, system.parity, &system.a));
    system.options.solver = LATTASK_CG;
    system.options.max_iterations = arguments.max_iter;
    if (arguments.mixed_precision == 2)
        system.options.precision = LATTASK_HALF;
    else if (arguments.mixed_precision == 0 && inner_precision == 2)
        system.options.precision = LATTASK_DOUBLE;
    return system;
}

/* `guess` may be NULL. */
static lattask_operator *new_solver(struct system system, lattask_field *guess, lattask_field *b)
{
    system.options.use_guess = guess != NULL;
    system.options.deflation = milc_modes(system.a, system.mass, guess, b);
    lattask_operator *solver = NULL;
    milc_check(lattask_solver_create(system.a, NULL, &system.options, &solver));
    return solver;
}

/* A solve that only rounding errors stopped counts as converged: MILC asks up to 1e-14 of its shifts. */
static void merge(struct system system, lattask_solve_report *worst, lattask_solve_report report)
{
    const double rounding = 1e-10;
    report.converged |= report.true_residual <= rounding && report.iterations < system.options.max_iterations;
    lattask_solve_report_merge(worst, &report);
}

/* MILC takes a multi-shift solve to have converged, whatever it reports. */
static void tell(lattask_solve_report worst)
{
    if (!worst.converged)
        milc_say(QUDA_SILENT, "WARNING: not converged after %d iterations; the residual is %.2e",
                 worst.iterations, worst.true_residual);
    else
        milc_say(QUDA_VERBOSE, "%d iterations; the residual is %.2e", worst.iterations, worst.true_residual);
}

static void solve_batch(struct system system, int count, void *const *b_arrays, void *const *x_arrays,
                        lattask_solve_report *worst)
{
    lattask_field *b = milc_import_vectors(system.parity, count, b_arrays),
                  *x = milc_import_guesses(system.parity, count, x_arrays);
    lattask_operator *solver = new_solver(system, x, b);
    lattask_solve_report reports[BEST_BATCH];
    milc_check(lattask_solve(solver, x, b, reports));
    milc_export_vectors(x, x_arrays);
    for (int k = 0; k < count; k++)
        merge(system, worst, reports[k]);
    lattask_operator_free(solver);
    lattask_field_free(b);
    lattask_field_free(x);
}

/* Frees the system's operator. */
static lattask_solve_report solve_sources(struct system system, double tolerance, double relative_tolerance,
                                          int count, void *const *b, void *const *x)
{
    system.options.tolerance = usable_tolerance(tolerance, relative_tolerance);
    system.options.relative_tolerance = relative_tolerance;
    lattask_solve_report worst = {.converged = true};
    for (int first = 0; first < count; first += BEST_BATCH)
        solve_batch(system, count - first < BEST_BATCH ? count - first : BEST_BATCH, b + first, x + first,
                    &worst);
    tell(worst);
    lattask_operator_free(system.a);
    return worst;
}

static void report(lattask_solve_report from, double *residual, double *relative_residual, int *iterations)
{
    *residual = from.true_residual;
    *relative_residual = from.relative_residual;
    *iterations = from.iterations;
}

void qudaInvert(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments, double tolerance,
                double relative_tolerance, const void *fat, const void *naik, void *b, void *x,
                double *residual, double *relative_residual, int *iterations)
{
    milc_begin(__func__, precision);
    const struct system system =
        begin_system(milc_links(fat, naik, *iterations == NEW_LINKS), fabs(mass), arguments, inner_precision);
    report(solve_sources(system, tolerance, relative_tolerance, 1, &b, &x), residual, relative_residual,
           iterations);
}

void qudaInvertMsrc(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments,
                    double tolerance, double relative_tolerance, const void *fat, const void *naik, void **b,
                    void **x, double *residual, double *relative_residual, int *iterations, int count)
{
    milc_begin(__func__, precision);
    const struct system system =
        begin_system(milc_links(fat, naik, *iterations == NEW_LINKS), fabs(mass), arguments, inner_precision);
    report(solve_sources(system, tolerance, relative_tolerance, count, b, x), residual, relative_residual,
           iterations);
}

static int lowest_shift(int count, const double *shifts)
{
    MILC_REQUIRE(count >= 1 && count <= LATTASK_MAX_SHIFTS, "there are %d shifts, but must be from 1 to %d",
                 count, LATTASK_MAX_SHIFTS);
    int lowest = 0;
    for (int i = 0; i < count; i++) {
        MILC_REQUIRE(shifts[i] >= 0, "shift %d is %g, but must be zero or more", i, shifts[i]);
        lowest = shifts[i] < shifts[lowest] ? i : lowest;
    }
    return lowest;
}

/* The solver takes one for all shifts. */
static double finest_relative_tolerance(int count, const double *tolerances)
{
    double finest = 0;
    for (int i = 0; i < count; i++)
        if (tolerances[i] != 0 && (finest == 0 || tolerances[i] < finest))
            finest = tolerances[i];
    return finest;
}

/* The lowest shift goes into the operator as a mass. */
void qudaMultishiftInvert(int precision, int inner_precision, int count, const double *shifts,
                          QudaInvertArgs_t arguments, const double *tolerances,
                          const double *relative_tolerances, const void *fat, const void *naik, void *b,
                          void **x, double *residuals, double *relative_residuals, int *iterations)
{
    milc_begin(__func__, precision);
    const int lowest = lowest_shift(count, shifts);
    const double least = shifts[lowest];
    struct system system = begin_system(milc_links(fat, naik, *iterations == NEW_LINKS), sqrt(least) / 2,
                                        arguments, inner_precision);
    system.options.tolerance = usable_tolerance(tolerances[lowest], relative_tolerances[lowest]);
    system.options.relative_tolerance = finest_relative_tolerance(count, relative_tolerances);
    if (lattask_lattice_volume(milc.lattice) < LEAST_FOR_MIXED_SHIFTS)
        system.options.precision = LATTASK_DOUBLE;
    double above_least[LATTASK_MAX_SHIFTS], usable[LATTASK_MAX_SHIFTS];
    lattask_field *source = milc_import_vectors(system.parity, 1, &b), *solutions[LATTASK_MAX_SHIFTS];
    for (int i = 0; i < count; i++) {
        above_least[i] = shifts[i] - least;
        usable[i] = tolerances[i] != 0 ? usable_tolerance(tolerances[i], 0) : 0;
        solutions[i] = milc_new_vectors(system.parity, 1);
    }
    lattask_operator *solver = new_solver(system, NULL, source);
    lattask_solve_report reports[LATTASK_MAX_SHIFTS], worst = {.converged = true};
    milc_check(lattask_solve_shifts_to(solver, count, above_least, usable, solutions, source, reports));
    for (int i = 0; i < count; i++) {
        milc_export_vectors(solutions[i], &x[i]);
        lattask_field_free(solutions[i]);
        report(reports[i], &residuals[i], &relative_residuals[i], iterations);
        merge(system, &worst, reports[i]);
    }
    *iterations = worst.iterations;
    tell(worst);
    lattask_operator_free(solver);
    lattask_operator_free(system.a);
    lattask_field_free(source);
}
