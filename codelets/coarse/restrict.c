#include "codelets/coarse/restrict.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS 4
#include "codelets/coarse/sites.h"

enum { CHIRAL_SPINOR = SPIN_COLOURS / 2, SPINOR_STRIDE = (1 + SPIN_COLOURS) * LT_BLOCK };

SITE_FUNCTION int chiral_components(const struct lt_blocking *blocking, bool of_spinors)
{
    return of_spinors ? (int)CHIRAL_SPINOR : blocking->fine.components / 2;
}

/* The first x of a parity in a row of a block, on this site's plane. */
SITE_FUNCTION int first_in_row(const struct site *site, int begin, int y, int parity)
{
    return begin + ((begin + y + global_z(site) + global_t(site) + parity) & 1);
}

/* Component j, of each lane's own null vector and chirality, at the fine site that begins with lane `fine`.
 */
SITE_FUNCTION cplx of_own_vector(struct half_plane plane, unsigned fine, int j, int first_component,
                                 bool of_spinors)
{
    real first = splat(0), second = splat(0);
    EACH_LANE (lane) {
        const ptrdiff_t vector = (first_component + lane) / 2, chirality = (first_component + lane) % 2;
        const number *from =
            of_spinors ? site_in(plane, fine) + vector * SPINOR_STRIDE
                       : site_in(plane, fine + (unsigned)(2 * j + chirality)) + vector * MEMBER_STRIDE;
        LANE(first, lane) = from[0];
        LANE(second, lane) = from[(of_spinors ? 1 + chirality * CHIRAL_SPINOR + j : 1) * LT_BLOCK];
    }
    return of_spinors ? scaled(first, signed_steps(second, splat(1))) : make_cplx(first, second);
}

SITE_FUNCTION void transpose(const struct lt_transpose_vectors *op, const struct site *site, bool of_spinors)
{
    const struct lt_blocking *blocking = &op->blocking;
    const struct coarse_site own = coarse_site_of(site, &blocking->coarse);
    const struct lt_range xs = block_range(blocking, LT_X, own.at[LT_X]),
                          ys = block_range(blocking, LT_Y, own.at[LT_Y]);
    const int y = ys.begin + site->part / op->places_in_row,
              x = first_in_row(site, xs.begin, y, op->parity) + 2 * (site->part % op->places_in_row);
    if (x >= xs.end || y >= ys.end)
        return;
    const struct half_plane plane =
        foreign_plane(&op->vectors, &blocking->fine, own.at[LT_Z], own.at[LT_T], op->parity);
    const int count = chiral_components(blocking, of_spinors);
    cplx values[LT_MOST_COMPONENTS / 2];
    for (int j = 0; j < count; j++)
        values[j] = of_own_vector(plane, lane_at(&blocking->fine, x, y), j, own.component, of_spinors);
    store_packed(values, one_member(count, site->part), site, &op->out);
}

COST_FUNCTION transpose_cost(const struct lt_transpose_vectors *op, bool of_spinors)
{
    const int count = of_spinors ? (int)CHIRAL_SPINOR : op->blocking.fine.components / 2;
    return cost(10 * count, member_bytes(&op->out, count) + member_bytes(&op->vectors, count));
}

COARSE_CODELET(SITE_KERNEL, transpose_spinors, transpose, lt_transpose_vectors, OPERANDS(out, vectors), true)
COARSE_CODELET(SITE_KERNEL, transpose_coarse, transpose, lt_transpose_vectors, OPERANDS(out, vectors), false)

SITE_FUNCTION struct lt_range selected_range(const struct lt_blocking *blocking,
                                             struct lt_selection selection, int mu, int block)
{
    const struct lt_range all = block_range(blocking, mu, block);
    const int side = selection.axes >> mu & 1 ? selection.side : 0;
    const struct lt_range range = {side > 0 ? all.end - 1 : all.begin, side < 0 ? all.begin + 1 : all.end};
    return range;
}

/* One fine site's share, where `rows` has the null vectors there. */
SITE_FUNCTION void add_spinor(cplx *sums, int members, const struct site *site, const number *rows,
                              const number *in)
{
    cplx vector[CHIRAL_SPINOR];
    UNROLL
    for (ptrdiff_t j = 0; j < CHIRAL_SPINOR; j++)
        vector[j] = signed_steps(load_real(rows + (1 + j) * LT_BLOCK), splat(1));
    const real scale = load_real(rows);
    UNROLL_ON_GPU
    for (int m = 0; m < members; m++, in += SPINOR_STRIDE) {
        cplx sum = cplx_of(0);
        UNROLL
        for (ptrdiff_t j = 0; j < CHIRAL_SPINOR; j++) {
            const real row = by_chirality(site, in + (1 + j) * LT_BLOCK, (ptrdiff_t)CHIRAL_SPINOR * LT_BLOCK);
            sum = conjugate_times_plus(vector[j], signed_steps(row, splat(1)), sum);
        }
        sums[m] = scaled_plus(scale * in_all_lanes(in), sum, sums[m]);
    }
}

SITE_FUNCTION void add_coarse(cplx *sums, int members, const struct site *site, const number *rows, int count,
                              struct half_plane in, unsigned lane)
{
    enum { AT_ONCE = LT_COMPONENT_CHUNK / 2 };
    const real scale = load_real(rows);
    NO_UNROLL
    for (int first = 0; first < count; first += AT_ONCE) {
        const number *chunk = site_in(in, lane + 2 * (unsigned)first);
        UNROLL_ON_GPU
        for (ptrdiff_t j = 0; j < AT_ONCE; j++) {
            const cplx vector =
                scaled(scale, signed_steps(load_real(rows + (1 + first + j) * LT_BLOCK), splat(1)));
            UNROLL
            for (ptrdiff_t m = 0; m < members; m++)
                sums[m] = conjugate_times_plus(
                    vector, shared_component(site, chunk + 2 * j + m * MEMBER_STRIDE, 1), sums[m]);
        }
    }
}

SITE_FUNCTION void add_parity(cplx *sums, int members, const struct lt_restrict *op, const struct site *site,
                              const int *block, int parity, bool of_spinors)
{
    const struct lt_blocking *blocking = &op->blocking;
    const struct lt_range xs = selected_range(blocking, op->selection, LT_X, block[LT_X]),
                          ys = selected_range(blocking, op->selection, LT_Y, block[LT_Y]);
    const int x_origin = block_range(blocking, LT_X, block[LT_X]).begin,
              y_origin = block_range(blocking, LT_Y, block[LT_Y]).begin,
              count = chiral_components(blocking, of_spinors);
    struct half_plane in = foreign_plane(&op->in, &blocking->fine, global_z(site), global_t(site), parity);
    in.start += (ptrdiff_t)site->part * members * (of_spinors ? (int)SPINOR_STRIDE : (int)MEMBER_STRIDE);
    NO_UNROLL
    for (int y = ys.begin; y < ys.end; y++) {
        NO_UNROLL
        for (int x = first_in_row(site, xs.begin, y, parity); x < xs.end; x += 2) {
            const struct span place =
                one_member(count, (y - y_origin) * op->places_in_row + ((x - x_origin) >> 1));
            const number *rows = own_numbers(place, site, &op->transposed[parity]);
            const unsigned lane = lane_at(&blocking->fine, x, y);
            if (of_spinors) {
                read_ahead(place, site, &op->transposed[parity]);
                add_spinor(sums, members, site, rows, site_in(in, lane));
            } else {
                add_coarse(sums, members, site, rows, count, in, lane);
            }
        }
    }
}

SITE_FUNCTION bool is_within(struct lt_range range, int coordinate)
{
    return coordinate >= range.begin && coordinate < range.end;
}

SITE_FUNCTION void restrict_plane(const struct lt_restrict *op, const struct site *site, int members,
                                  bool of_spinors)
{
    const struct lt_blocking *blocking = &op->blocking;
    const struct coarse_site own = coarse_site_of(site, &blocking->coarse);
    const int z = own.at[LT_Z], t = own.at[LT_T];
    const int block[] = {own.at[LT_X], own.at[LT_Y], block_at(blocking, LT_Z, z),
                         block_at(blocking, LT_T, t)};
    if (!is_selected(op->selection, block) ||
        !is_within(selected_range(blocking, op->selection, LT_Z, block[LT_Z]), z) ||
        !is_within(selected_range(blocking, op->selection, LT_T, block[LT_T]), t))
        return;
    cplx sums[LARGEST_GROUP];
    UNROLL
    for (int m = 0; m < members; m++)
        sums[m] = cplx_of(0);
    NO_UNROLL
    for (int parity = 0; parity < 2; parity++)
        if (is_present(&op->transposed[parity]))
            add_parity(sums, members, op, site, block, parity, of_spinors);
    UNROLL
    for (int m = 0; m < members; m++)
        store_component(sums[m], site, &op->layers, site->part * members + m);
}

SITE_FUNCTION void restrict_spinors(const struct lt_restrict *op, const struct site *site, int members)
{
    restrict_plane(op, site, members, true);
}

SITE_FUNCTION void restrict_coarse(const struct lt_restrict *op, const struct site *site, int members)
{
    restrict_plane(op, site, members, false);
}

/* A selection takes half of the blocks, and a side about a quarter of those. */
COST_FUNCTION restrict_spinors_cost(const struct lt_restrict *op, int members)
{
    const double vectors = site_bytes(&op->transposed[0]) + site_bytes(&op->transposed[1]),
                 layers = site_bytes(&op->layers), share = members * member_bytes(&op->layers, 1) / layers,
                 selected = (op->selection.axes != 0 ? 0.5 : 1) * (op->selection.side != 0 ? 0.25 : 1);
    const double in = members * vectors * 2 / op->blocking.coarse.components;
    return cost(selected * 2 * vectors * members, selected * (share * (vectors + layers) + in));
}

#define restrict_coarse_cost restrict_spinors_cost

FOR_EACH_GROUP_SIZE(SITE_KERNEL, restrict_spinors, lt_restrict, OPERANDS(layers, transposed, in))
FOR_EACH_GROUP_SIZE(SITE_KERNEL, restrict_coarse, lt_restrict, OPERANDS(layers, transposed, in))

SITE_FUNCTION void add_layers_site(const struct lt_add_layers *op, const struct site *site)
{
    const struct lt_grid *coarse = &op->blocking.coarse;
    const struct coarse_site own = coarse_site_of(site, coarse);
    if (!is_selected(op->selection, own.at))
        return;
    const struct lt_range zs = selected_range(&op->blocking, op->selection, LT_Z, own.at[LT_Z]),
                          ts = selected_range(&op->blocking, op->selection, LT_T, own.at[LT_T]);
    const unsigned lane = (unsigned)(site->block.index * LT_BLOCK + site->first_lane);
    cplx sum = cplx_of(0);
    for (int t = ts.begin; t < ts.end; t++) {
        for (int z = zs.begin; z < zs.end; z++) {
            const struct half_plane layer =
                foreign_plane(&op->layers, coarse, z, t, own.at[LT_X] + own.at[LT_Y] + z + t);
            sum = plus(sum, load_component(site_in(layer, lane) + (ptrdiff_t)site->part * MEMBER_STRIDE));
        }
    }
    store_component(sum, site, &op->out, op->first + site->part);
}

COST_FUNCTION add_layers_cost(const struct lt_add_layers *op)
{
    const int *fine = op->blocking.fine.extents, *coarse = op->blocking.coarse.extents;
    const double layers = (double)fine[LT_Z] * fine[LT_T] / (coarse[LT_Z] * coarse[LT_T]);
    return cost(2 * layers, (1 + layers) * member_bytes(&op->out, 1));
}

SITE_CODELET(add_layers, lt_add_layers, OPERANDS(out, layers), SUMS(0), MAXIMA(0))
