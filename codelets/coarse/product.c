/* Each direction has a sum of its own, and those are added in turn. So a GPU can give each a warp, which a
 * small lattice needs to keep it busy. */
#include "codelets/coarse/product.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS 4
#include "codelets/coarse/sites.h"

enum { COLUMNS_AT_ONCE = 4 };

SITE_FUNCTION void broadcast_columns(real *out, const number *from)
{
#if defined(__CUDACC__) && PACKED
    const float4 four = *(const float4 *)from;
    out[0] = four.x, out[1] = four.y, out[2] = four.z, out[3] = four.w;
#else
    UNROLL
    for (int j = 0; j < COLUMNS_AT_ONCE; j++)
        out[j] = in_all_lanes(from + j);
#endif
}

SITE_FUNCTION void add_columns(cplx *sums, int members, const real *rows, real odd_sign, const number *in)
{
    cplx elements[COLUMNS_AT_ONCE];
    UNROLL
    for (int j = 0; j < COLUMNS_AT_ONCE; j++)
        elements[j] = signed_steps(rows[j], j % 2 ? odd_sign : splat(1));
    UNROLL
    for (ptrdiff_t m = 0; m < members; m++) {
        real re[COLUMNS_AT_ONCE], im[COLUMNS_AT_ONCE];
        broadcast_columns(re, in + m * MEMBER_STRIDE);
        broadcast_columns(im, in + m * MEMBER_STRIDE + LT_BLOCK);
        UNROLL
        for (int j = 0; j < COLUMNS_AT_ONCE; j++)
            sums[m] = times_plus(elements[j], make_cplx(re[j], im[j]), sums[m]);
    }
}

/* A site's vector: where its plane is, and its first lane there. */
struct operand {
    struct half_plane plane;
    unsigned lane;
};

SITE_FUNCTION struct operand vector_at(const struct lt_coarse_product *op, const struct site *site,
                                       struct shift by)
{
    const struct lt_tile *tile = &site->launch->tile;
    const struct coarse_site own = coarse_site_of(site, &op->grid);
    const int width = op->grid.extents[LT_X], height = op->grid.extents[LT_Y];
    const int x = own.at[LT_X] + by.x, y = own.at[LT_Y] + by.y;
    const struct block block = {site->block.z + by.z, site->block.t + by.t,
                                (site->block.parity + by.x + by.y + by.z + by.t) & 1, 0};
    const struct lt_region *region =
        &op->in.around
             .regions[side_of(block.z, by.z, tile->z_extent)][side_of(block.t, by.t, tile->t_extent)];
    check_access(LATTASK_READ, vector_member(0), site, &op->in.local, by);
    const struct operand found = {
        half_plane_in(&op->in.local.view, region, &op->grid, block),
        lane_at(&op->grid, x + width * ((x < 0) - (x == width)), y + height * ((y < 0) - (y == height)))};
    return found;
}

/* This lane's row of one matrix, times the vector at a shift. */
SITE_FUNCTION void multiply(cplx *sums, int members, const struct lt_coarse_product *op,
                            const struct site *site, int matrix, struct shift by)
{
    const int columns = op->grid.components;
    const struct operand in = vector_at(op, site, by);
    const number *row = own_numbers(one_member(columns, matrix), site, &op->matrices);
    const real scale = load_real(row), odd_sign = splat(op->conjugated ? -1 : 1);
    UNROLL
    for (int m = 0; m < members; m++)
        sums[m] = cplx_of(0);
    NO_UNROLL
    for (int first = 0; first < columns; first += LT_COMPONENT_CHUNK) {
        const number *chunk =
            site_in(in.plane, in.lane + (unsigned)first) + (ptrdiff_t)site->part * members * MEMBER_STRIDE;
        read_rows_ahead(matrix * (1 + columns) + first, LT_COMPONENT_CHUNK, site, &op->matrices);
        real rows[LT_COMPONENT_CHUNK];
        UNROLL
        for (ptrdiff_t j = 0; j < LT_COMPONENT_CHUNK; j++)
            rows[j] = load_real(row + (1 + first + j) * LT_BLOCK);
        UNROLL_ON_GPU
        for (int j = 0; j < LT_COMPONENT_CHUNK; j += COLUMNS_AT_ONCE)
            add_columns(sums, members, rows + j, odd_sign, chunk + j);
    }
    UNROLL
    for (int m = 0; m < members; m++)
        sums[m] = scaled(scale, sums[m]);
}

SITE_FUNCTION void finish(cplx sum, const struct lt_coarse_product *op, const struct site *site, int member)
{
    const mask is_odd = ((lane_numbers() + site->first_lane) & 1) == 1;
    const real scale = choose(is_odd, splat(op->conjugated ? -op->scale : op->scale), splat(op->scale));
    const cplx x = is_present(&op->x) ? own_component(site, &op->x, member) : cplx_of(0);
    store_component(scaled_plus(scale, sum, x), site, &op->out, member);
}

SITE_FUNCTION void coarse_diagonal(const struct lt_coarse_product *op, const struct site *site, int members)
{
    cplx sums[LARGEST_GROUP];
    multiply(sums, members, op, site, 0, here());
    UNROLL
    for (int m = 0; m < members; m++)
        finish(sums[m], op, site, site->part * members + m);
}

SITE_FUNCTION struct shift along_link(int link)
{
    return moved(here(), link / 2, link % 2 ? -1 : 1);
}

#ifdef __CUDACC__

SITE_FUNCTION void coarse_hop(const struct lt_coarse_product *op, const struct site *site, int members)
{
    __shared__ cplx of_link[LARGEST_GROUP][LT_COARSE_LINKS][LT_BLOCK];
    const int warp = (int)(threadIdx.x / LT_BLOCK), lane = site->first_lane;
    cplx sums[LARGEST_GROUP];
    multiply(sums, members, op, site, warp, along_link(warp));
    UNROLL
    for (int m = 0; m < members; m++)
        of_link[m][warp][lane] = sums[m];
    __syncthreads();
    for (int m = warp; m < members; m += LT_COARSE_LINKS) {
        cplx sum = cplx_of(0);
        UNROLL
        for (int link = 0; link < LT_COARSE_LINKS; link++)
            sum = plus(sum, of_link[m][link][lane]);
        finish(sum, op, site, site->part * members + m);
    }
}

/* A thread block does what SITE_KERNEL gives a warp. */
#define HOP_KERNEL(codelet, kernel, function, type, sums, maxima)                                            \
    static __global__ void __launch_bounds__(LT_COARSE_LINKS *LT_BLOCK, 3) function##_kernel(                \
        const __grid_constant__ struct lt_launch launch, const __grid_constant__ struct type arguments)      \
    {                                                                                                        \
        struct site site;                                                                                    \
        if (find_site(&site, &launch, NULL, blockIdx.x))                                                     \
            function(&arguments, &site);                                                                     \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        const void *parameters[] = {launch, arguments};                                                      \
        lt_gpu_launch((const void *)function##_kernel, grid_of(launch, 1), LT_COARSE_LINKS *LT_BLOCK,        \
                      parameters, launch->stream);                                                           \
    }

#else

SITE_FUNCTION void coarse_hop(const struct lt_coarse_product *op, const struct site *site, int members)
{
    cplx sums[LARGEST_GROUP], of_link[LARGEST_GROUP];
    UNROLL
    for (int m = 0; m < members; m++)
        sums[m] = cplx_of(0);
    NO_UNROLL
    for (int link = 0; link < LT_COARSE_LINKS; link++) {
        multiply(of_link, members, op, site, link, along_link(link));
        UNROLL
        for (int m = 0; m < members; m++)
            sums[m] = plus(sums[m], of_link[m]);
    }
    NO_UNROLL
    for (int m = 0; m < members; m++)
        finish(sums[m], op, site, site->part * members + m);
}

#define HOP_KERNEL SITE_KERNEL

#endif

COST_FUNCTION product_cost(const struct lt_coarse_product *op, int members, int matrices)
{
    const double share = members * member_bytes(&op->out, 1) / site_bytes(&op->out);
    return cost(8.0 * op->grid.components * matrices * members,
                share * (site_bytes(&op->matrices) + 2 * site_bytes(&op->out) + site_bytes(&op->x)));
}

COST_FUNCTION coarse_hop_cost(const struct lt_coarse_product *op, int members)
{
    return product_cost(op, members, LT_COARSE_LINKS);
}

COST_FUNCTION coarse_diagonal_cost(const struct lt_coarse_product *op, int members)
{
    return product_cost(op, members, 1);
}

FOR_EACH_GROUP_SIZE(HOP_KERNEL, coarse_hop, lt_coarse_product, OPERANDS(out, matrices, in, x))
FOR_EACH_GROUP_SIZE(SITE_KERNEL, coarse_diagonal, lt_coarse_product, OPERANDS(out, matrices, in, x))
