/* A matrix product in which every element is one chain of multiply-adds, so that any way to cut the block
 * gives the same bits. It is bound by arithmetic, unlike the other kernels. */
#include "codelets/subspace/bundles.h"

#include "codelets/subspace/block_rows.h"
#include <lattask/site/define.h>

enum { BUNDLED_COLOUR = 2 * LATTASK_PANEL };

/* Where a panel has the sites of a corner, among so many. */
SITE_FUNCTION const number *corner_in(const struct lt_corner_gram *op, const struct lattask_scalars *bundle,
                                      int panel, int corner, int corners)
{
    return (const number *)bundle->values +
           ((ptrdiff_t)panel * corners + corner) * op->sites * LT_BUNDLED_SITE;
}

SITE_FUNCTION number *block_of(const struct lt_corner_gram *op, int corner)
{
    return (number *)op->blocks.values + (ptrdiff_t)corner * op->left_panels * LATTASK_PANEL * LT_BLOCK_ROW;
}

#ifdef __CUDACC__

#include <cuda_pipeline_primitives.h>

/* A thread block takes a corner. A thread has a left panel and a quad, which is 16 bytes, of a right one. */
enum {
    QUAD = 16 / sizeof(number),
    QUADS = LATTASK_PANEL / QUAD,
    THREADS = LT_BUNDLE_PANELS * LT_BUNDLE_PANELS * QUADS,
    STAGED_SITES = BY_PRECISION(2, 4),
    STAGED_QUADS = STAGED_SITES * LT_BUNDLED_SITE / QUAD,
    COPIERS = THREADS / (2 * LT_BUNDLE_PANELS) /* of each panel */
};

struct __align__(16) quad
{
    number each[QUAD];
};

/* The left panels, and then the right ones. An odd number of quads puts each in other banks. */
typedef struct quad stage[2 * LT_BUNDLE_PANELS][STAGED_QUADS + 1];

/* A thread's share of a panel, of which so many sites are left. */
SITE_FUNCTION void start_copies(struct quad *to, const struct quad *from, int sites)
{
    UNROLL
    for (int k = 0; k < STAGED_QUADS; k += COPIERS)
        if (k + (int)threadIdx.x % COPIERS < sites * (LT_BUNDLED_SITE / QUAD))
            __pipeline_memcpy_async(to + k, from + k, sizeof *to);
    __pipeline_commit();
}

SITE_FUNCTION void add_colour(cplx sums[LATTASK_PANEL][QUAD], const struct quad *left,
                              const struct quad *right)
{
    const struct quad b_re = right[0], b_im = right[QUADS];
    UNROLL
    for (int rows = 0; rows < QUADS; rows++) {
        const struct quad a_re = left[rows], a_im = left[QUADS + rows];
        UNROLL
        for (int k = 0; k < QUAD * QUAD; k++) {
            const int i = k / QUAD, j = k % QUAD;
            sums[rows * QUAD + i][j] =
                conjugate_times_plus(make_cplx(a_re.each[i], a_im.each[i]),
                                     make_cplx(b_re.each[j], b_im.each[j]), sums[rows * QUAD + i][j]);
        }
    }
}

SITE_FUNCTION void store_sums(number *to, const cplx sums[LATTASK_PANEL][QUAD])
{
    UNROLL
    for (int i = 0; i < LATTASK_PANEL; i++) {
        struct quad re, im;
        UNROLL
        for (int j = 0; j < QUAD; j++) {
            re.each[j] = sums[i][j].re;
            im.each[j] = sums[i][j].im;
        }
        *(struct quad *)(to + i * LT_BLOCK_ROW) = re;
        *(struct quad *)(to + i * LT_BLOCK_ROW + LT_BUNDLE) = im;
    }
}

static __global__ void __launch_bounds__(THREADS, BY_PRECISION(1, 2))
    corner_gram_kernel(const __grid_constant__ struct lt_corner_gram op)
{
    __shared__ stage stages[2];
    const int thread = (int)threadIdx.x, corner = (int)blockIdx.x;
    const int right = thread % LT_BUNDLE_PANELS, left = thread / LT_BUNDLE_PANELS % LT_BUNDLE_PANELS,
              quad = thread / (LT_BUNDLE_PANELS * LT_BUNDLE_PANELS);
    const int copied = thread / COPIERS, panel = copied % LT_BUNDLE_PANELS, share = thread % COPIERS;
    const bool copies_left = copied < LT_BUNDLE_PANELS,
               copies = panel < (copies_left ? op.left_panels : op.right_panels),
               multiplies = left < op.left_panels && right < op.right_panels;
    const struct quad *from = (const struct quad *)corner_in(&op, copies_left ? &op.left : &op.right, panel,
                                                             corner, (int)gridDim.x) +
                              share;
    cplx sums[LATTASK_PANEL][QUAD] = {};
    lt_await_earlier_kernels();
    start_copies(&stages[0][copied][share], from, copies ? op.sites : 0);
    NO_UNROLL
    for (int sites = op.sites, turn = 0; sites > 0; sites -= STAGED_SITES, turn ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();
        from += STAGED_QUADS;
        start_copies(&stages[turn ^ 1][copied][share], from, copies ? sites - STAGED_SITES : 0);
        const struct quad *a = stages[turn][left], *b = &stages[turn][LT_BUNDLE_PANELS + right][quad];
        NO_UNROLL
        for (int site = multiplies ? min(sites, (int)STAGED_SITES) : 0; site > 0; site--) {
            UNROLL
            for (int colour = 0; colour < COLOURS; colour++, a += 2 * QUADS, b += 2 * QUADS)
                add_colour(sums, a, b);
        }
    }
    if (left < op.left_panels)
        store_sums(block_of(&op, corner) + (left * LT_BLOCK_ROW + right) * LATTASK_PANEL + quad * QUAD, sums);
}

#define GRAM_KERNEL(codelet, kernel, function, type, sums, maxima)                                           \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        lt_gpu_launch((const void *)function##_kernel, launch->parts, THREADS, &arguments, launch->stream);  \
    }

#else

/* The sums of ROWS left vectors and COLUMNS right ones stay in registers, and so many sites of the right
 * bundle in the first cache. */
enum {
    VECTORS = sizeof(real) == 64 ? 3 : 1,
    ROWS = sizeof(real) == 64 ? 4 : 6,
    COLUMNS = VECTORS * LANES,
    STAGED_SITES = BY_PRECISION(4, 8)
};

/* A block's row for each site and colour, since SIMD vectors do not fit panels. */
struct stage {
    number rows[STAGED_SITES * COLOURS][LT_BLOCK_ROW] __attribute__((aligned(64)));
    int count;
};

SITE_FUNCTION void stage_panel(struct stage *stage, ptrdiff_t panel, const number *from)
{
    for (int k = 0; k < stage->count; k++, from += BUNDLED_COLOUR) {
        number *to = &stage->rows[k][panel * LATTASK_PANEL];
        memcpy(to, from, LATTASK_PANEL * sizeof *to);
        memcpy(to + LT_BUNDLE, from + LATTASK_PANEL, LATTASK_PANEL * sizeof *to);
    }
}

LARGE_SITE_FUNCTION void add_stage(number *block, const number *left, const struct stage *stage, int column)
{
    cplx sums[ROWS][VECTORS];
    UNROLL
    for (ptrdiff_t k = 0; k < (ptrdiff_t)ROWS * VECTORS; k++)
        sums[k / VECTORS][k % VECTORS] = in_row(block + k / VECTORS * LT_BLOCK_ROW + k % VECTORS * LANES);
    NO_UNROLL
    for (int k = 0; k < stage->count; k++, left += BUNDLED_COLOUR) {
        __builtin_prefetch(left + (ptrdiff_t)STAGED_SITES * LT_BUNDLED_SITE, 0, 2);
        UNROLL
        for (int i = 0; i < ROWS; i++) {
            const cplx a = make_cplx(splat((double)left[i]), splat((double)left[LATTASK_PANEL + i]));
            UNROLL
            for (int j = 0; j < VECTORS; j++)
                sums[i][j] = conjugate_times_plus(a, in_row(&stage->rows[k][column + j * LANES]), sums[i][j]);
        }
    }
    UNROLL
    for (ptrdiff_t k = 0; k < (ptrdiff_t)ROWS * VECTORS; k++) {
        number *to = block + k / VECTORS * LT_BLOCK_ROW + k % VECTORS * LANES;
        store_real(to, sums[k / VECTORS][k % VECTORS].re);
        store_real(to + LT_BUNDLE, sums[k / VECTORS][k % VECTORS].im);
    }
}

SITE_FUNCTION void corner_gram(const struct lt_corner_gram *op, int corner, int corners, struct stage *stage)
{
    const ptrdiff_t rows = (ptrdiff_t)op->left_panels * LATTASK_PANEL;
    number *block = memset(block_of(op, corner), 0, (size_t)rows * LT_BLOCK_ROW * sizeof *block);
    for (int site = 0; site < op->sites; site += STAGED_SITES) {
        const ptrdiff_t done = (ptrdiff_t)site * LT_BUNDLED_SITE;
        stage->count = COLOURS * (op->sites - site < STAGED_SITES ? op->sites - site : STAGED_SITES);
        for (int panel = 0; panel < op->right_panels; panel++)
            stage_panel(stage, panel, corner_in(op, &op->right, panel, corner, corners) + done);
        for (ptrdiff_t row = 0; row < rows; row += ROWS) {
            const number *left = corner_in(op, &op->left, (int)(row / LATTASK_PANEL), corner, corners);
            for (int column = 0; column < op->right_panels * LATTASK_PANEL; column += COLUMNS)
                add_stage(block + row * LT_BLOCK_ROW + column, left + done + row % LATTASK_PANEL, stage,
                          column);
        }
    }
}

#define GRAM_KERNEL(codelet, kernel, function, type, sums, maxima)                                           \
    void kernel(const struct lt_launch *launch, const void *arguments)                                       \
    {                                                                                                        \
        struct stage stage = {0};                                                                            \
        for (int corner = 0; corner < launch->parts; corner++)                                               \
            function(arguments, corner, launch->parts, &stage);                                              \
    }

#endif

COST_FUNCTION corner_gram_cost(const struct lt_corner_gram *op)
{
    const double rows = op->left_panels * LATTASK_PANEL, columns = op->right_panels * LATTASK_PANEL,
                 terms = (double)COLOURS * op->sites;
    return cost(8 * rows * columns * terms,
                2 * op->number_bytes * ((rows + columns) * terms + rows * (double)LT_BUNDLE));
}

LT_LAUNCHED_BY(GRAM_KERNEL, corner_gram, corner_gram, lt_corner_gram, OPERANDS(blocks, left, right), SUMS(0),
               MAXIMA(0))
