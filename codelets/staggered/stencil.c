#include "codelets/staggered/stencil.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS (PACKED ? 8 : 4)
#include "codelets/staggered/stored_link.h"
#include <lattask/site/define.h>
#include <lattask/site/neighbours.h>

enum { MAX_COMPONENTS = 3 * COLOURS };

/* sum += link in, or backwards sum -= link^dagger in, for each member of `in` */
SITE_FUNCTION void add_product(cplx *sum, matrix link, bool backward, const number *in, int members,
                               struct stretch stored)
{
    UNROLL
    for (int member = 0; member < members; member++, sum += COLOURS) {
        const struct span span = one_member(COLOURS, member);
        cplx vector[COLOURS];
        load_rows(vector, span, in + first_row_offset(span));
        UNROLL
        for (int k = 0; k < ELEMENTS; k++) {
            const int i = k % COLOURS, j = k / COLOURS;
            sum[i] = backward ? conjugate_times_minus(ROW(link, j)[i], vector[j], sum[i])
                              : times_plus(ROW(link, i)[j], vector[j], sum[i]);
            stream_ahead(stored, member * ELEMENTS + k, members * ELEMENTS, &sum[i]);
        }
    }
}

/* sum += U_mu(x) in(x + mu) - U_mu(x - mu)^dagger in(x - mu), over all mu */
SITE_FUNCTION void add_hops(cplx *sum, struct span vectors, const struct lt_stencil *op,
                            const struct site *site, int range, int reals, bool by_vector)
{
    const struct lt_link_form form = {range == LT_FAR ? 3 : 1, reals, 1, op->forms[range].antiperiodic};
    const struct segments links = segments_to_read(site, &op->links[range], by_vector);
    UNROLL_ON_GPU
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        const cplx arguments = stored_arguments(links, form, mu);
        UNROLL
        for (int backward = 0; backward < 2; backward++) {
            struct gathered spare;
            const number *in = rows_at(&spare, vectors, site, &op->in,
                                       moved(here(), mu, backward ? -form.length : form.length));
            add_product(sum, stored_link(links, arguments, form, mu, backward), backward, in, vectors.members,
                        link_stretch(links, form, mu, backward));
        }
    }
}

/* Each form has its own straight code, in which a GPU can issue loads far ahead of their use. */
SITE_FUNCTION void add_form(cplx *sum, struct span vectors, const struct lt_stencil *op,
                            const struct site *site, int range, bool by_vector)
{
    if (op->forms[range].reals == LT_FULL_REALS)
        add_hops(sum, vectors, op, site, range, LT_FULL_REALS, by_vector);
    else if (op->forms[range].reals == LT_U3_REALS)
        add_hops(sum, vectors, op, site, range, LT_U3_REALS, by_vector);
    else
        add_hops(sum, vectors, op, site, range, LT_SU3_REALS, by_vector);
}

SITE_FUNCTION void add_range(cplx *sum, struct span vectors, const struct lt_stencil *op,
                             const struct site *site, int range)
{
    if (is_by_vector(&op->links[range]))
        add_form(sum, vectors, op, site, range, true);
    else
        add_form(sum, vectors, op, site, range, false);
}

SITE_FUNCTION void stencil(const struct lt_stencil *op, const struct site *site, int members)
{
    const struct span vectors = {COLOURS, members, site->part * members, PACKED};
    const int components = members * COLOURS;
    cplx out[MAX_COMPONENTS], x[MAX_COMPONENTS];
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = x[k] = cplx_of(0);

    if (is_present(&op->links[LT_FAR])) {
        add_range(out, vectors, op, site, LT_FAR);
        const real weight = stored_weight(op->forms[LT_FAR]);
        UNROLL
        for (int k = 0; k < components; k++)
            out[k] = scaled(weight, out[k]);
    }
    add_range(out, vectors, op, site, LT_NEAR);

    if (is_present(&op->x))
        load(x, vectors, site, &op->x);
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = scaled_plus(splat(op->a), x[k], scaled(splat(op->scale), out[k]));
    store(out, vectors, site, &op->out);
    UNROLL
    for (int k = 0; k < components; k += COLOURS)
        contribute(site, k / COLOURS, real_dot(&x[k], &out[k]));
}

/* 570 and 1146 flops for the hops, as is customary: rebuilding a link does not count. */
COST_FUNCTION stencil_cost(const struct lt_stencil *op, int members)
{
    const int added = op->x.field != NULL;
    const double part_bytes = members * member_bytes(&op->out, COLOURS),
                 share = part_bytes / site_bytes(&op->out);
    return cost(members * ((op->links[LT_FAR].field != NULL ? 1146 : 570) + 24 * added),
                share * (site_bytes(&op->links[LT_NEAR]) + site_bytes(&op->links[LT_FAR])) +
                    (2 + added) * part_bytes);
}

CODELET_VARIANT(stencil_x1, stencil, OPERANDS(out, links, in, x), SUMS(1), 1)

#undef GPU_RESIDENT_BLOCKS
#define GPU_RESIDENT_BLOCKS BY_PRECISION(4, 6)
CODELET_VARIANT(stencil_x3, stencil, OPERANDS(out, links, in, x), SUMS(3), 3)
