#include "codelets/wilson/laplacian.h"

#define GPU_RESIDENT_BLOCKS 4
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

SITE_FUNCTION void add_neighbour(cplx *sum, const struct lt_laplacian *op, const struct site *site, int mu,
                                 int step)
{
    const matrix link = link_at(site, any_links(&op->gauge), mu, moved(here(), mu, step < 0 ? step : 0));
    cplx in[COLOURS];
    load_at(in, one_member(COLOURS, site->part), site, &op->in, moved(here(), mu, step));
    UNROLL
    for (int k = 0; k < ELEMENTS; k++) {
        const int i = k % COLOURS, j = k / COLOURS;
        sum[i] = step > 0 ? times_plus(ROW(link, i)[j], in[j], sum[i])
                          : conjugate_times_plus(ROW(link, j)[i], in[j], sum[i]);
    }
}

SITE_FUNCTION void laplacian_site(const struct lt_laplacian *op, const struct site *site)
{
    cplx sum[COLOURS] = {cplx_of(0), cplx_of(0), cplx_of(0)}, own[COLOURS];
    UNROLL_ON_GPU
    for (int mu = LT_X; mu < LT_T; mu++) {
        add_neighbour(sum, op, site, mu, 1);
        add_neighbour(sum, op, site, mu, -1);
    }
    load(own, one_member(COLOURS, site->part), site, &op->in.local);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        sum[k] = scaled_plus(splat(op->weight), sum[k], scaled(splat(1 - 6 * op->weight), own[k]));
    store(sum, one_member(COLOURS, site->part), site, &op->out);
}

COST_FUNCTION laplacian_cost(const struct lt_laplacian *op)
{
    const double own = member_bytes(&op->out, COLOURS);
    return cost(450, 2 * own + own / site_bytes(&op->out) * member_bytes(&op->gauge.local, 3 * ELEMENTS));
}

SITE_CODELET(laplacian, lt_laplacian, OPERANDS(out, in, gauge), SUMS(0), MAXIMA(0))
