/* The Goldstone pion: C(t) is |M^-1|^2, summed over a time slice and over all source and sink colours. */
#include "operators/algebra.h"
#include "operators/staggered/links.h"
#include "operators/vector.h"
#include "runtime/error.h"

enum { COLOURS = 3 };

static lattask_solve_report worst_of(const lattask_solve_report reports[COLOURS])
{
    lattask_solve_report worst = reports[0];
    for (int colour = 1; colour < COLOURS; colour++) {
        const lattask_solve_report *report = &reports[colour];
        worst.converged = worst.converged && report->converged;
        if (report->iterations > worst.iterations)
            worst.iterations = report->iterations;
        if (!(report->true_residual <= worst.true_residual))
            worst.true_residual = report->true_residual;
        if (!(report->relative_residual <= worst.relative_residual))
            worst.relative_residual = report->relative_residual;
    }
    return worst;
}

static void contract(lattask_field *propagator, double *correlator)
{
    struct lt_scalars *norms = lt_scalars_new(propagator->lattice, COLOURS);
    lt_combine((struct lt_pass){.terms = {lt_times(1, propagator)}, .sums = norms});
    const double *sums = lt_scalars_wait(norms);
    for (ptrdiff_t t = 0; sums != NULL && t < propagator->lattice->dims[LT_T]; t++) {
        const double *slice = sums + COLOURS * (1 + t);
        correlator[t] = slice[0] + slice[1] + slice[2];
    }
    lt_scalars_free(norms);
}

lattask_status lattask_pion(lattask_links *links, double mass, const lattask_solve_options *options,
                            double *correlator, lattask_solve_report *report)
{
    if (!LT_GIVEN(links) || !LT_GIVEN(correlator) || !LT_GIVEN(report))
        return lt_finish();
    const int origin[LT_DIRECTIONS] = {0};
    lattask_solve_report reports[COLOURS];
    lattask_field *source = lt_vector_new(links->lattice, LATTASK_DOUBLE, LATTASK_BOTH, COLOURS);
    lattask_field *propagator = lt_field_like(source);
    if (lt_ok() && lt_try(lattask_point_source(source, origin)) &&
        lt_try(lattask_staggered_solve(links, mass, propagator, source, options, reports))) {
        contract(propagator, correlator);
        *report = worst_of(reports);
    }
    lattask_field_free(source);
    lattask_field_free(propagator);
    return lt_finish();
}
