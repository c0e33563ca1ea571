/* (1 + s gamma_mu) has rank 2, so a hop multiplies only its upper two spins by the link. The lower two follow
 * from those. */
#include "codelets/wilson/hop.h"

#define WITH_HALF_PRECISION
#ifndef RB1
#define RB1 BY_PRECISION(3, 5)
#define RB3 BY_PRECISION(2, 3)
#endif
#define GPU_RESIDENT_BLOCKS RB1
#include "codelets/site/define.h"
#include "codelets/site/gamma.h"
#include "codelets/site/neighbours.h"
#include "codelets/wilson/clover.h"
#include "codelets/wilson/stored_link.h"

enum { MOST_MEMBERS = 3 };

typedef struct {
    cplx c[SPIN_COLOURS];
} spinor;

/* s is -1 for a step forward, and the reverse in the adjoint. */
SITE_FUNCTION double sign_of_hop(int step, bool dagger)
{
    return dagger ? step : -step;
}

/* The upper spins of (1 + s gamma_mu) psi. */
SITE_FUNCTION void project(cplx *half, const spinor *psi, int mu, real s)
{
    const struct gamma g = gamma_along(mu);
    UNROLL
    for (int k = 0; k < HALF_SPINOR; k++) {
        const int spin = k / COLOURS;
        half[k] =
            turned_plus(s, power_in(g, spin), psi->c[COLOURS * (spin ^ g.flip) + k % COLOURS], psi->c[k]);
    }
}

/* A halo has them already. It stands in for the lower spins too, with a factor of zero, which keeps the code
 * straight. */
SITE_FUNCTION void load_projected(cplx *half, const struct lt_wilson_hop *op, const struct site *site,
                                  int member, int mu, int step)
{
    const struct shift by = moved(here(), mu, step);
    const bool halved = !PACKED && mu >= LT_Z && is_halved(site, &op->in, by);
    struct gathered spare;
    const number *rows = find_rows(&spare, one_member(SPIN_COLOURS, member), site, &op->in, by, halved);
    spinor psi;
    if (PACKED) {
        load_rows(psi.c, one_member(SPIN_COLOURS, 0), rows);
    } else {
        load_rows(psi.c, one_member(HALF_SPINOR, 0), rows);
        load_rows(psi.c + HALF_SPINOR, one_member(HALF_SPINOR, 0),
                  rows + (halved ? 0 : first_row_offset(one_member(HALF_SPINOR, 1))));
    }
    project(half, &psi, mu, splat(halved ? 0 : sign_of_hop(step, op->dagger)));
}

SITE_FUNCTION double boundary_sign(const struct lt_wilson_hop *op, const struct site *site, int mu, int step)
{
    const int t = global_t(site) + step;
    return mu == LT_T && op->antiperiodic && (t < 0 || t >= site->launch->tile.dims[LT_T]) ? -1 : 1;
}

/* sum += (1 + s gamma_mu) U in(x + mu), or backwards the same with U^dagger in(x - mu) */
SITE_FUNCTION void add_hop(spinor *sum, const struct lt_wilson_hop *op, const struct site *site, int member,
                           int mu, int step, matrix link, struct stretch stored)
{
    const struct gamma g = gamma_along(mu);
    const double edge = boundary_sign(op, site, mu, step);
    const real upper = splat(edge), lower = splat(edge * sign_of_hop(step, op->dagger));
    cplx half[HALF_SPINOR];
    load_projected(half, op, site, member, mu, step);
    UNROLL
    for (int k = 0; k < HALF_SPINOR; k++) {
        const int i = k % COLOURS, partner = k / COLOURS ^ g.flip;
        const cplx *in = &half[k - i], column[COLOURS] = {ROW(link, 0)[i], ROW(link, 1)[i], ROW(link, 2)[i]};
        const cplx *row = ROW(link, i);
        cplx carried = step > 0 ? times_plus(row[2], in[2], times_plus(row[1], in[1], times(row[0], in[0])))
                                : dot(column, in);
        stream_ahead(stored, k, HALF_SPINOR, &carried);
        sum->c[k] = scaled_plus(upper, carried, sum->c[k]);
        sum->c[COLOURS * partner + i] =
            turned_plus(lower, power_in(g, partner), carried, sum->c[COLOURS * partner + i]);
    }
}

SITE_FUNCTION void add_hops(spinor *sums, const struct lt_wilson_hop *op, const struct site *site,
                            int members)
{
    const struct slices links = slices_to_read(site, &op->links, is_by_vector(site));
    const struct lt_operand *third_rows = is_present(&op->third_rows) ? &op->third_rows : NULL;
    UNROLL
    for (int which = 0; which < LT_WILSON_LINKS; which++) {
        const matrix link = stored_link(links, third_rows, which);
        UNROLL_ON_GPU
        for (int k = 0; k < members; k++)
            add_hop(&sums[k], op, site, site->part * members + k, which / 2, which % 2 ? -1 : 1, link,
                    link_stretch(links, which));
    }
}

LARGE_SITE_FUNCTION void apply_block(cplx *psi, struct slices clover, int first)
{
    cplx out[HALF_SPINOR], element;
    UNROLL
    for (int row = 0; row < HALF_SPINOR; row += 2) {
        load_slice(&element, clover, first + row / 2, 1);
        out[row] = scaled(element.re, psi[row]);
        out[row + 1] = scaled(element.im, psi[row + 1]);
    }
    UNROLL
    for (int row = 1; row < HALF_SPINOR; row++) {
        UNROLL
        for (int column = 0; column < row; column++) {
            load_slice(&element, clover, first + LT_BELOW_DIAGONAL(row, column), 1);
            out[row] = times_plus(element, psi[column], out[row]);
            out[column] = conjugate_times_plus(element, psi[row], out[column]);
        }
    }
    UNROLL
    for (int row = 0; row < HALF_SPINOR; row++)
        psi[row] = out[row];
}

SITE_FUNCTION void apply_clover(spinor *psi, const struct lt_wilson_hop *op, const struct site *site)
{
    const struct slices clover = slices_to_read(site, &op->clover, is_by_vector(site));
    apply_block(psi->c, clover, 0);
    apply_block(psi->c + HALF_SPINOR, clover, LT_BLOCK_COMPONENTS);
}

SITE_FUNCTION void add_sums(const spinor *out, const struct lt_wilson_hop *op, const struct site *site,
                            struct span span, int first)
{
    spinor with;
    read_ahead(span, site, &op->with);
    load(with.c, span, site, &op->with);
    cplx product = cplx_of(0);
    real norm = splat(0);
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k += COLOURS) {
        product = plus(product, dot(&with.c[k], &out->c[k]));
        norm += length2(&out->c[k]);
    }
    contribute(site, first, product.re);
    contribute(site, first + 1, product.im);
    contribute(site, first + 2, norm);
}

SITE_FUNCTION void finish_member(spinor *out, const struct lt_wilson_hop *op, const struct site *site,
                                 int member, int first_sum)
{
    const struct span span = one_member(SPIN_COLOURS, member);
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k++)
        out->c[k] = scaled(splat(op->scale), out->c[k]);
    if (is_present(&op->x)) {
        spinor x;
        read_ahead(span, site, &op->x);
        load(x.c, span, site, &op->x);
        if (is_present(&op->clover) && op->clover_on_x)
            apply_clover(&x, op, site);
        UNROLL
        for (int k = 0; k < SPIN_COLOURS; k++)
            out->c[k] = plus(x.c[k], out->c[k]);
    }
    if (is_present(&op->clover) && !op->clover_on_x)
        apply_clover(out, op, site);
    if (is_present(&op->with))
        add_sums(out, op, site, span, first_sum);
    store(out->c, span, site, &op->out);
}

SITE_FUNCTION void wilson_hop(const struct lt_wilson_hop *op, const struct site *site, int members)
{
    spinor sums[MOST_MEMBERS];
    UNROLL_ON_GPU
    for (int member = 0; member < members; member++) {
        UNROLL
        for (int k = 0; k < SPIN_COLOURS; k++)
            sums[member].c[k] = cplx_of(0);
    }
    if (is_present(&op->in))
        add_hops(sums, op, site, members);
    UNROLL_ON_GPU
    for (int member = 0; member < members; member++)
        finish_member(&sums[member], op, site, site->part * members + member, 3 * member);
}

/* 1320 flops for the hops and 504 for the clover term, as is customary: rebuilding a link does not count. */
COST_FUNCTION wilson_hop_cost(const struct lt_wilson_hop *op, int members)
{
    const int hops = op->in.field != NULL, added = op->x.field != NULL, summed = op->with.field != NULL;
    const int fields = 1 + hops + added + (summed && op->with.field != op->x.field);
    const double part_bytes = members * member_bytes(&op->out, SPIN_COLOURS),
                 share = part_bytes / site_bytes(&op->out);
    return cost(members * (1320 * hops + 504 * (op->clover.field != NULL) + 24 * added + 144 * summed),
                share * (site_bytes(&op->links) + site_bytes(&op->third_rows) + site_bytes(&op->clover)) +
                    fields * part_bytes);
}

CODELET_VARIANT(wilson_hop_x1, wilson_hop, LT_WILSON_HOP_OPERANDS, SUMS(3), 1)

#undef GPU_RESIDENT_BLOCKS
#define GPU_RESIDENT_BLOCKS RB3
CODELET_VARIANT(wilson_hop_x3, wilson_hop, LT_WILSON_HOP_OPERANDS, SUMS(9), 3)

SITE_FUNCTION void project_spins_site(const struct lt_halve *op, const struct site *site)
{
    const real s = splat(sign_of_hop(op->step, op->variant != 0));
    spinor psi;
    cplx half[HALF_SPINOR];
    load(psi.c, one_member(SPIN_COLOURS, site->part), site, &op->field);
    if (op->mu == LT_Z)
        project(half, &psi, LT_Z, s);
    else
        project(half, &psi, LT_T, s);
    store(half, one_member(HALF_SPINOR, site->part), site, &op->halo);
}

FIXED_COST(project_spins, SPIN_COLOURS, 3 * SPIN_COLOURS)
SITE_CODELET(project_spins, lt_halve, OPERANDS(2), SUMS(0), MAXIMA(0))
