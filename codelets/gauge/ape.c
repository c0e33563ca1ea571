#include "codelets/gauge/ape.h"

#include "codelets/gauge/project.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include "codelets/site/polar.h"
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

SITE_FUNCTION void ape(const struct lt_ape *op, const struct site *site, bool max_trace)
{
    const struct lt_decorated_link *link = &op->links[site->part];
    if (link->pair_count == 0) {
        store_matrix(own_matrix(site, &op->gauge, link->mu), site, &op->out, site->part);
        return;
    }
    const struct links inner = {&op->inner, SU3_ROWS, op->inner_rows};
    matrix staples = diagonal(0);
    NO_UNROLL
    for (const struct lt_staple_pair *pair = link->pairs; pair < link->pairs + link->pair_count; pair++) {
        const struct staple_plane plane = {link->mu, pair->nu, inner, inner, pair->sides, pair->middle};
        staples = add_staples(staples, site, plane);
    }
    const matrix v = multiple_plus(splat(op->alpha / (2 * link->pair_count)), staples,
                                   multiple(splat(1 - op->alpha), own_su3_link(site, &op->gauge, link->mu)));
    const mask finite = frobenius2(v) >= 0;

    const struct polar polar =
        polar_factor(v, BY_PRECISION(LT_SVD_BELOW_DOUBLE, LT_SVD_BELOW_SINGLE), site->is_real);
    matrix w = with_unit_determinant(polar.w);
    if (max_trace)
        w = with_largest_trace(w, v, site->is_real & opposite(polar.failed));
    if (any_lane(polar.failed & finite))
        w = choose_matrix(polar.failed & finite, own_matrix(site, &op->gauge, link->mu), w);
    if (op->out_rows == COLOURS)
        store_matrix(with_third_row(w), site, &op->out, site->part);
    else
        store_two_rows(w, site, &op->out, 2 * site->part);
}

/* The largest trace takes about 20 sweeps. */
COST_FUNCTION ape_cost(const struct lt_ape *op, bool max_trace)
{
    const double own = op->inner.local.field != op->gauge.field ? 2 * site_bytes(&op->gauge) / COLOURS : 0;
    const int parts = op->out.view.rows / (2 * COLOURS * op->out_rows);
    return cost(2 * op->links->pair_count * STAPLE_FLOPS + POLAR_FLOPS + 500 + (max_trace ? 20 * 600 : 0),
                (site_bytes(&op->out) + 2 * site_bytes(&op->inner.local) / op->inner_rows + own) / parts);
}

CODELET_VARIANT(ape_polar, ape, OPERANDS(out, gauge, inner), SUMS(0), false)
CODELET_VARIANT(ape_max_trace, ape, OPERANDS(out, gauge, inner), SUMS(0), true)
