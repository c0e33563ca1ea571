#include "operators/measure/wilson/pcac.h"

#include "codelets/wilson/flux.h"
#include "operators/fields/source.h"
#include "operators/fields/space.h"
#include "operators/measure/solutions.h"
#include "runtime/base/error.h"
#include "runtime/operations/submit.h"

/* The flux of a solution through a time slice falls by 2 m |psi|^2. This is that m, over the half furthest
 * from the source. */
double lt_pcac_mass(const lattask_propagator *propagator, int time)
{
    lattask_field *x = propagator->solution;
    const int extent = x->lattice->dims[LT_T], first = extent / 4 + 1, count = 2 * x->shape.batch;
    lattask_result *scalars = lt_result_new(x->lattice, count);
    lt_submit((struct lt_call){&lt_flux_codelet, .parts = x->shape.batch, .sums = scalars},
              &(struct lt_flux){lattask_read(x)});
    const double *sums = lt_result_wait(scalars);
    double mass = 0;
    for (int t = time + first; sums != NULL && t <= time + extent - first; t++) {
        const double *slices[] = {sums + count * (1 + (t - 1) % extent), sums + count * (1 + t % extent),
                                  sums + count * (1 + (t + 1) % extent)};
        double fall = 0, norm = 0;
        for (int k = 2 * propagator->first; k < 2 * (propagator->first + propagator->count); k += 2) {
            fall += slices[0][k + 1] - slices[2][k + 1];
            norm += slices[1][k];
        }
        mass += fall / (4 * norm) / (extent - 2 * first + 1);
    }
    lattask_result_free(scalars);
    return mass;
}

lattask_status lattask_pcac_mass(const lattask_propagator *propagator, int time, double *mass)
{
    if (LT_GIVEN(mass) && lt_check_solutions(propagator) &&
        lt_require_kind(propagator->solution, "the solution", LATTASK_SPINOR) &&
        lt_require_source_coordinate(propagator->solution->lattice, LT_T, time))
        *mass = lt_pcac_mass(propagator, time);
    return lt_finish();
}
