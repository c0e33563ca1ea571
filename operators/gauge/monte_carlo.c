/* Sweeps of the Wilson gauge action. */
#include "codelets/gauge/monte_carlo.h"

#include "operators/fields/gauge_field.h"
#include "runtime/base/error.h"
#include "runtime/operations/submit.h"

#include <lattask/gauge.h>

static const double largest_beta = 1e6;

static void sweep_with(const struct lattask_codelet *update, lattask_field *gauge, struct lt_link_update op)
{
    for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_ODD; parity++) {
        lattask_field *staples = lt_matrices_new(gauge, parity, 1);
        op.gauge = lattask_update(gauge);
        op.staples = lattask_read(staples);
        for (op.mu = 0; op.mu < LT_DIRECTIONS; op.mu++) {
            lt_submit((struct lt_call){.codelet = &lt_staple_sum_codelet},
                      &(struct lt_staple_sum){lattask_write(staples), lattask_read_box(gauge, 1), op.mu});
            lt_submit((struct lt_call){.codelet = update}, &op);
        }
        lattask_field_free(staples);
    }
    lt_note_rebuilt_rows(gauge);
}

lattask_status lattask_heat_bath(lattask_field *gauge, double beta, uint64_t seed, uint32_t sweep)
{
    if (lt_require_gauge(gauge, "gauge") && lt_require_range("beta", beta, 0, largest_beta))
        sweep_with(&lt_heat_bath_codelet, gauge,
                   (struct lt_link_update){.beta = beta, .seed = seed, .sweep = sweep});
    return lt_finish();
}

lattask_status lattask_overrelax(lattask_field *gauge)
{
    if (lt_require_gauge(gauge, "gauge"))
        sweep_with(&lt_overrelax_codelet, gauge, (struct lt_link_update){0});
    return lt_finish();
}
