#include "codelets/staggered/stencil.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS (PACKED ? 8 : 4)
#include "codelets/staggered/stored_link.h"
#include <lattask/site/define.h>
#include <lattask/site/neighbours.h>

enum { MAX_COMPONENTS = 3 * COLOURS };

/* A CPU does not unroll the directions. It saves a fifth of its instructions by finding a range's neighbours
 * first, with constant shifts. AVX-512 is bound by memory, and loses more by not prefetching meanwhile. */
enum { FINDS_FIRST = LANES > 1 && sizeof(real) < 64 };

/* Where a hop finds its vectors, and those that it asks a CPU to fetch for later sites. */
struct neighbour {
    const number *rows;
    struct lines ahead;
};

/* Those of one range, by 2 mu + backward. Only hops along x and y may have to gather. */
struct neighbours {
    struct neighbour hops[LT_SITE_LINKS];
    struct gathered spares[2 * LT_Z];
};

SITE_FUNCTION struct neighbour find_neighbour(struct neighbours *found, struct span vectors,
                                              const struct lt_stencil *op, const struct site *site, int range,
                                              int hop)
{
    const struct shift by = moved(here(), hop / 2, (hop % 2 ? -1 : 1) * (range == LT_FAR ? 3 : 1));
    const struct half_plane plane = plane_at(vectors, site, &op->in, by, 0);
    struct gathered *spare = &found->spares[FINDS_FIRST && hop < 2 * LT_Z ? hop : 0];
    struct neighbour neighbour = {rows_in(spare, plane, vectors, site, by),
                                  neighbours_ahead(plane, vectors, site, by)};
    if (range == LT_NEAR && by.x != 0) /* those are in the cache, so it asks for `out` or `x` */
        neighbour.ahead = members_ahead(vectors, site, by.x < 0 && is_present(&op->x) ? &op->x : &op->out);
    return neighbour;
}

/* What a hop asks a CPU to fetch. */
struct later_needs {
    struct lines own_links, fat_links, vectors;
};

/* Fat links have the most bytes and the least arithmetic, so each range asks for half of them. */
SITE_FUNCTION struct lines fat_links_ahead(const struct lt_stencil *op, const struct site *site, int range,
                                           bool by_vector)
{
    const struct lt_link_form fat = {1, LT_FULL_REALS, 1, false};
    return share_of(links_ahead(unscaled_segments(site, &op->links[LT_NEAR], by_vector), fat),
                    range == LT_NEAR, LT_RANGES);
}

/* A count that has been through memory is no constant, so that of the vectors is made anew. */
SITE_FUNCTION struct later_needs later_needs_of(const struct lt_stencil *op, struct segments links,
                                                struct lt_link_form form, int hop, struct neighbour in,
                                                struct span vectors)
{
    const struct site *site = links.site;
    const bool is_far = form.length > 1, is_fat = !is_far && form.reals == LT_FULL_REALS;
    struct later_needs needs = {
        {NULL, 0}, {NULL, 0}, lines_from((const number *)in.ahead.first, row_count(vectors))};
    if (!is_fat)
        needs.own_links = share_of(links_ahead(links, form), hop, LT_SITE_LINKS);
    if (is_fat || is_far)
        needs.fat_links = share_of(fat_links_ahead(op, site, is_far ? LT_FAR : LT_NEAR, links.by_vector), hop,
                                   LT_SITE_LINKS);
    return needs;
}

/* sum += link in, or backwards sum -= link^dagger in, for each member of `in`. Unrolled, the members would
 * take each other's registers on a CPU. */
SITE_FUNCTION void add_product(cplx *sum, matrix link, bool backward, const number *in, int members,
                               struct later_needs needs)
{
    UNROLL_ON_GPU
    for (int member = 0; member < members; member++, sum += COLOURS) {
        const struct span span = one_member(COLOURS, member);
        cplx vector[COLOURS], total[COLOURS] = {sum[0], sum[1], sum[2]};
        load_rows(vector, span, in + first_row_offset(span));
        UNROLL
        for (int k = 0; k < ELEMENTS; k++) {
            const int i = k % COLOURS, j = k / COLOURS;
            total[i] = backward ? conjugate_times_minus(ROW(link, j)[i], vector[j], total[i])
                                : times_plus(ROW(link, i)[j], vector[j], total[i]);
            prefetch_in_turn(share_of(needs.own_links, member, members), k, ELEMENTS, &total[i]);
            prefetch_in_turn(share_of(needs.fat_links, member, members), k, ELEMENTS, &total[i]);
            prefetch_in_turn(share_of(needs.vectors, member, members), k, ELEMENTS, &total[i]);
        }
        UNROLL
        for (int i = 0; i < COLOURS; i++)
            sum[i] = total[i];
    }
}

/* sum += U_mu(x) in(x + mu) - U_mu(x - mu)^dagger in(x - mu), over all mu */
SITE_FUNCTION void add_hops(cplx *sum, struct span vectors, const struct lt_stencil *op,
                            const struct site *site, struct neighbours *found, int range, int reals,
                            bool by_vector)
{
    const struct lt_link_form form = {range == LT_FAR ? 3 : 1, reals, 1, op->forms[range].antiperiodic};
    struct segments links = segments_to_read(site, &op->links[range], by_vector);
    links.is_prefetched = true;
    if (LANES > 1 && range == LT_NEAR && reals == LT_FULL_REALS && !is_present(&op->links[LT_FAR]))
        prefetch(fat_links_ahead(op, site, LT_FAR, by_vector)); /* the half that no far hop has asked for */
    UNROLL_ON_GPU
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        const cplx arguments = stored_arguments(links, form, mu);
        UNROLL
        for (int backward = 0; backward < 2; backward++) {
            const int hop = 2 * mu + backward;
            const struct neighbour in =
                FINDS_FIRST ? found->hops[hop] : find_neighbour(found, vectors, op, site, range, hop);
            add_product(sum, stored_link(links, arguments, form, mu, backward), backward, in.rows,
                        vectors.members, later_needs_of(op, links, form, hop, in, vectors));
        }
    }
}

/* Each form has its own straight code, in which a GPU can issue loads far ahead of their use. */
SITE_FUNCTION void add_form(cplx *sum, struct span vectors, const struct lt_stencil *op,
                            const struct site *site, struct neighbours *found, int range, bool by_vector)
{
    if (op->forms[range].reals == LT_FULL_REALS)
        add_hops(sum, vectors, op, site, found, range, LT_FULL_REALS, by_vector);
    else if (op->forms[range].reals == LT_U3_REALS)
        add_hops(sum, vectors, op, site, found, range, LT_U3_REALS, by_vector);
    else
        add_hops(sum, vectors, op, site, found, range, LT_SU3_REALS, by_vector);
}

SITE_FUNCTION void add_range(cplx *sum, struct span vectors, const struct lt_stencil *op,
                             const struct site *site, int range)
{
    struct neighbours found;
    UNROLL
    for (int hop = 0; FINDS_FIRST && hop < LT_SITE_LINKS; hop++)
        found.hops[hop] = find_neighbour(&found, vectors, op, site, range, hop);
    if (is_by_vector(&op->links[range]))
        add_form(sum, vectors, op, site, &found, range, true);
    else
        add_form(sum, vectors, op, site, &found, range, false);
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
