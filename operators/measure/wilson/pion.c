/* The Wilson pion, and the PCAC mass from the same propagators. */
#include "operators/measure/pion.h"

#include "operators/dirac/wilson/fields.h"
#include "operators/measure/wilson/pcac.h"
#include "runtime/base/error.h"

struct pion {
    lattask_wilson *wilson;
    double pcac_sum;
    int sources;
};

static void solve(void *context, lattask_field *const *x, lattask_field *b,
                  const lattask_solve_options *options, lattask_solve_report *reports)
{
    lt_try(lattask_wilson_solve(((const struct pion *)context)->wilson, *x, b, options, reports));
}

static void inspect(void *context, const lattask_propagator *propagator, int time)
{
    struct pion *pion = context;
    pion->pcac_sum += lt_pcac_mass(propagator, time);
    pion->sources++;
}

lattask_status lattask_wilson_pion(lattask_wilson *wilson, const lattask_pion_options *options,
                                   const lattask_solve_options *solver, double *correlators,
                                   lattask_solve_report *report, double *pcac_mass)
{
    if (!LT_GIVEN(wilson) || !LT_GIVEN(correlators) || !LT_GIVEN(report))
        return lt_finish();
    struct pion pion = {.wilson = wilson};
    const struct lt_quarks quarks = {
        .lattice = wilson->lattice,
        .kind = LATTASK_SPINOR,
        .mass_count = 1,
        .solve = solve,
        .inspect = pcac_mass != NULL ? inspect : NULL,
        .context = &pion,
    };
    lt_measure_pion(&quarks, options, solver, correlators, report);
    if (lt_ok() && pcac_mass != NULL)
        *pcac_mass = pion.pcac_sum / pion.sources;
    return lt_finish();
}
