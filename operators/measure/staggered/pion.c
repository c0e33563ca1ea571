/* The staggered pion, for several masses at once. */
#include "operators/measure/pion.h"

#include "operators/dirac/staggered/links.h"
#include "operators/dirac/staggered/operator.h"
#include "runtime/base/error.h"

struct flavours {
    lattask_staggered *links;
    int count;
    const double *masses;
};

static void solve_flavours(void *context, lattask_field *const *x, lattask_field *b,
                           const lattask_solve_options *options, lattask_solve_report *reports)
{
    const struct flavours *f = context;
    lt_try(lattask_staggered_solve_masses(f->links, f->count, f->masses, x, b, options, reports));
}

lattask_status lattask_staggered_pion(lattask_staggered *links, int count, const double *masses,
                                      const lattask_pion_options *options,
                                      const lattask_solve_options *solver, double *correlators,
                                      lattask_solve_report *reports)
{
    if (!LT_GIVEN(links) || !LT_GIVEN(correlators) || !LT_GIVEN(reports) || !lt_check_masses(count, masses))
        return lt_finish();
    const struct lt_quarks quarks = {
        .lattice = links->lattice,
        .kind = LATTASK_VECTOR,
        .mass_count = count,
        .solve = solve_flavours,
        .context = &(struct flavours){links, count, masses},
    };
    lt_measure_pion(&quarks, options, solver, correlators, reports);
    return lt_finish();
}
