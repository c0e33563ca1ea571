/* (1 + s gamma_mu) has rank 2, so a hop multiplies only its upper two spins by the link. The lower two follow
 * from those. */
#include "codelets/wilson/hop.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS BY_PRECISION(2, 4)
#include "codelets/wilson/clover.h"
#include "codelets/wilson/stored_link.h"
#include <lattask/site/define.h>
#include <lattask/site/fermion.h>
#include <lattask/site/neighbours.h>

/* s is -1 for a step forward, and the reverse in the adjoint. */
SITE_FUNCTION number sign_of_hop(int step, bool dagger)
{
    return dagger == (step > 0) ? 1 : -1;
}

SITE_FUNCTION bool is_projected(const struct lt_wilson_hop *op, const struct site *site, struct shift by)
{
    return !PACKED && (by.z != 0 || by.t != 0) && is_halved(site, &op->in, by);
}

/* What a CPU will need from memory at later sites. All hops ask for all of it in turns, since a core loses
 * requests that come in bursts. */
enum { SPINOR_STREAMS = 6 };

struct later_needs {
    struct lines links, spinors[SPINOR_STREAMS];
};

SITE_FUNCTION struct lines spinors_ahead(const struct lt_wilson_hop *op, const struct site *site, int mu,
                                         int step)
{
    const struct shift by = moved(here(), mu, step);
    const struct span span = one_member(SPIN_COLOURS, site->part);
    return neighbours_ahead(plane_at(span, site, &op->in, by, is_projected(op, site, by)), span, site, by);
}

SITE_FUNCTION struct later_needs later_needs_of(const struct lt_wilson_hop *op, const struct site *site,
                                                struct segments links)
{
    struct later_needs needs = {links_ahead(links),
                                {members_ahead(one_member(SPIN_COLOURS, site->part), site, &op->out)}};
    UNROLL
    for (int k = 1; LANES > 1 && k < SPINOR_STREAMS; k++) /* ahead in y, and both ways in z and t */
        needs.spinors[k] = spinors_ahead(op, site, LT_Y + k / 2, k % 2 ? 1 : -1);
    return needs;
}

/* Each hop has a turn after each of its components. */
SITE_FUNCTION void ask_ahead(const struct later_needs *needs, int hop, int component, cplx *after)
{
    const int turn = hop * HALF_SPINOR + component, turns = LT_WILSON_LINKS * HALF_SPINOR;
    prefetch_in_turn(needs->links, turn, turns, after);
    UNROLL
    for (int k = 0; k < SPINOR_STREAMS; k++)
        prefetch_in_turn(needs->spinors[k], (turn + k) % turns, turns, after);
}

/* Where a hop finds its spinor. A halo has it projected already, and stands in for the lower spins too, with
 * an s of zero, which keeps the code straight. */
struct neighbour {
    const number *upper, *lower;
    real s;
};

SITE_FUNCTION struct neighbour find_neighbour(struct gathered *spare, const struct lt_wilson_hop *op,
                                              const struct site *site, int mu, int step)
{
    const struct shift by = moved(here(), mu, step);
    const bool halved = is_projected(op, site, by);
    const struct span span = one_member(SPIN_COLOURS, site->part);
    const number *rows = rows_in(spare, plane_at(span, site, &op->in, by, halved), span, site, by);
    const struct neighbour found = {rows, rows + (halved ? 0 : HALF_SPINOR * COMPONENT_ROWS * LT_BLOCK),
                                    splat(halved ? 0 : 1) * sign_of_hop(step, op->dagger)};
    return found;
}

/* Component k of (1 + s gamma_mu) psi, among the upper spins. In half precision it is in steps, whose sum is
 * exact. */
SITE_FUNCTION cplx projected(struct neighbour psi, struct gamma g, int k)
{
    const int spin = k / COLOURS, power = power_in(g, spin);
    const ptrdiff_t partner = COLOURS * (spin ^ g.flip) + k % COLOURS - HALF_SPINOR;
#if PACKED
    const cplx bias = make_cplx(splat(STEP_BIAS), splat(STEP_BIAS));
    const cplx upper = minus(biased_steps(load_real(psi.upper + (ptrdiff_t)(1 + k) * LT_BLOCK)),
                             turned_plus(psi.s, power, bias, bias));
    const cplx lower = biased_steps(load_real(psi.lower + (1 + partner) * LT_BLOCK));
#else
    cplx upper, lower;
    load_rows(&upper, one_member(1, 0), psi.upper + (ptrdiff_t)2 * k * LT_BLOCK);
    load_rows(&lower, one_member(1, 0), psi.lower + 2 * partner * LT_BLOCK);
#endif
    return turned_plus(psi.s, power, lower, upper);
}

SITE_FUNCTION number boundary_sign(const struct lt_wilson_hop *op, const struct site *site, int mu, int step)
{
    const int edge = step > 0 ? site->launch->tile.dims[LT_T] - 1 : 0;
    return mu == LT_T && (op->antiperiodic & (global_t(site) == edge)) ? -1 : 1;
}

/* The twist's phase goes onto the spinor, so that the links stay in SU(3) and keep their two rows. */
SITE_FUNCTION void add_twist(cplx *colours, const struct lt_wilson_hop *op, int mu, int step)
{
    const cplx phase = make_cplx(splat(op->twist[mu][0]), splat(op->twist[mu][1]));
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        colours[i] = step > 0 ? times(phase, colours[i]) : conjugate_times(phase, colours[i]);
}

/* sum += (1 + s gamma_mu) U in(x + mu), or backwards the same with U^dagger in(x - mu) */
SITE_FUNCTION void add_hop(spinor *sum, const struct lt_wilson_hop *op, const struct site *site, int mu,
                           int step, const matrix *link, const struct later_needs *needs, bool is_twisted)
{
    const struct gamma g = gamma_along(mu);
    struct gathered spare;
    const struct neighbour psi = find_neighbour(&spare, op, site, mu, step);
    const real upper = boundary_sign(op, site, mu, step) * (PACKED ? load_real(psi.upper) : splat(1)),
               lower = sign_of_hop(step, op->dagger) * upper;
    UNROLL
    for (int spin = 0; spin < 2; spin++) {
        const int first = COLOURS * spin, partner = spin ^ g.flip;
        cplx in[COLOURS] = {projected(psi, g, first), projected(psi, g, first + 1),
                            projected(psi, g, first + 2)};
        if (is_twisted && mu != LT_T)
            add_twist(in, op, mu, step);
        UNROLL
        for (int i = 0; i < COLOURS; i++) {
            const cplx *row = ROW(*link, i),
                       column[COLOURS] = {ROW(*link, 0)[i], ROW(*link, 1)[i], ROW(*link, 2)[i]};
            cplx carried = step > 0
                               ? times_plus(row[2], in[2], times_plus(row[1], in[1], times(row[0], in[0])))
                               : dot(column, in);
            ask_ahead(needs, 2 * mu + (step < 0), first + i, &carried);
            sum->c[first + i] = scaled_plus(upper, carried, sum->c[first + i]);
            sum->c[COLOURS * partner + i] =
                turned_plus(lower, power_in(g, partner), carried, sum->c[COLOURS * partner + i]);
        }
    }
}

/* The usual form of links has code of its own, without branches. */
SITE_FUNCTION void add_hops(spinor *sum, const struct lt_wilson_hop *op, const struct site *site,
                            bool is_usual, bool is_twisted)
{
    struct segments links =
        segments_to_read(site, &op->links, is_usual ? LANES > 1 : is_by_vector(&op->links));
    links.is_prefetched = true;
    const struct lattask_local *third_rows =
        !is_usual && is_present(&op->third_rows) ? &op->third_rows : NULL;
    const struct later_needs needs = later_needs_of(op, site, links);
    UNROLL
    for (int which = 0; which < LT_WILSON_LINKS; which++) {
        matrix link;
        load_link(&link, links, third_rows, which);
        add_hop(sum, op, site, which / 2, which % 2 ? -1 : 1, &link, &needs, is_twisted);
    }
}

LARGE_SITE_FUNCTION void apply_block(cplx *psi, struct segments clover, int first)
{
    cplx out[HALF_SPINOR], element;
    UNROLL
    for (int row = 0; row < HALF_SPINOR; row += 2) {
        load_segment(&element, clover, first + row / 2, 1);
        out[row] = scaled(element.re, psi[row]);
        out[row + 1] = scaled(element.im, psi[row + 1]);
    }
    UNROLL
    for (int row = 1; row < HALF_SPINOR; row++) {
        UNROLL
        for (int column = 0; column < row; column++) {
            load_segment(&element, clover, first + LT_BELOW_DIAGONAL(row, column), 1);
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
    const struct segments clover = segments_to_read(site, &op->clover, is_by_vector(&op->clover));
    apply_block(psi->c, clover, 0);
    apply_block(psi->c + HALF_SPINOR, clover, LT_BLOCK_COMPONENTS);
}

SITE_FUNCTION void add_sums(const spinor *out, const struct lt_wilson_hop *op, const struct site *site,
                            struct span span)
{
    spinor with = {{cplx_of(0)}};
    read_ahead(span, site, &op->with);
    load(with.c, span, site, &op->with);
    cplx product = cplx_of(0);
    real norm = splat(0);
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k += COLOURS) {
        product = plus(product, dot(&with.c[k], &out->c[k]));
        norm += length2(&out->c[k]);
    }
    contribute(site, 0, product.re);
    contribute(site, 1, product.im);
    contribute(site, 2, norm);
}

SITE_FUNCTION void finish(spinor *out, const struct lt_wilson_hop *op, const struct site *site)
{
    const struct span span = one_member(SPIN_COLOURS, site->part);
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
        add_sums(out, op, site, span);
    store(out->c, span, site, &op->out);
}

SITE_FUNCTION void wilson_hop_site(const struct lt_wilson_hop *op, const struct site *site)
{
    spinor sum;
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k++)
        sum.c[k] = cplx_of(0);
    const bool is_usual =
        is_by_vector(&op->links) == (LANES > 1) && (LT_BITS < 64 || !is_present(&op->third_rows));
    if (is_present(&op->in.local) && is_usual)
        add_hops(&sum, op, site, true, false);
    else if (is_present(&op->in.local))
        add_hops(&sum, op, site, false, false);
    finish(&sum, op, site);
}

/* 1320 flops for the hops and 504 for the clover term, as is customary: rebuilding a link does not count. */
COST_FUNCTION wilson_hop_cost(const struct lt_wilson_hop *op)
{
    const int hops = op->in.local.field != NULL, added = op->x.field != NULL, summed = op->with.field != NULL;
    const int fields = 1 + hops + added + (summed && op->with.field != op->x.field);
    const double own = member_bytes(&op->out, SPIN_COLOURS), share = own / site_bytes(&op->out);
    return cost(1320 * hops + 504 * (op->clover.field != NULL) + LT_SPINOR_REALS * added + 144 * summed,
                share * (site_bytes(&op->links) + site_bytes(&op->third_rows) + site_bytes(&op->clover)) +
                    fields * own);
}

SITE_CODELET(wilson_hop, lt_wilson_hop, OPERANDS(out, links, third_rows, in, x, clover, with), SUMS(3),
             MAXIMA(0))

SITE_FUNCTION void twisted_hop_site(const struct lt_wilson_hop *op, const struct site *site)
{
    spinor sum = zero_spinor();
    add_hops(&sum, op, site, false, true);
    finish(&sum, op, site);
}

COST_FUNCTION twisted_hop_cost(const struct lt_wilson_hop *op)
{
    const struct lt_cost plain = wilson_hop_cost(op);
    return cost(plain.flops + 6 * 6 * HALF_SPINOR, plain.bytes);
}

SITE_CODELET(twisted_hop, lt_wilson_hop, OPERANDS(out, links, third_rows, in, x, clover, with), SUMS(3),
             MAXIMA(0))

SITE_FUNCTION void project_spins_site(const struct lt_halve *op, const struct site *site)
{
    const number *rows = own_numbers(one_member(SPIN_COLOURS, site->part), site, &op->field);
    const struct neighbour psi = {rows, rows + HALF_SPINOR * COMPONENT_ROWS * LT_BLOCK,
                                  splat(1) * sign_of_hop(op->step, op->variant != 0)};
    cplx half[HALF_SPINOR];
    UNROLL
    for (int k = 0; k < HALF_SPINOR; k++)
        half[k] =
            op->mu == LT_Z ? projected(psi, gamma_along(LT_Z), k) : projected(psi, gamma_along(LT_T), k);
    store(half, one_member(HALF_SPINOR, site->part), site, &op->halo);
}

FIXED_COST(project_spins, SPIN_COLOURS, 3 * SPIN_COLOURS)
SITE_CODELET(project_spins, lt_halve, OPERANDS(halo, field), SUMS(0), MAXIMA(0))
